/* Distances between allocations of the same indices. */
#include "polya/transport.h"
#include "traits.h"

#define MOST_PAIRS 2e7
#define MOST_STEPS 1e10

/* For each pair of traits that share an index, an arc from a's to b's, which follow a's. */
typedef struct overlaps {
    polya_arc *arcs;
    size_t count, capacity;
    double *sizes; /* the holders of a's traits, then of b's */
} overlaps;

static void free_overlaps(overlaps *found)
{
    polya_free(found->arcs);
    polya_free(found->sizes);
}

#define OWNED_OVERLAPS __attribute__((cleanup(free_overlaps))) overlaps

static polya_status add_arc(overlaps *found, size_t from, size_t to, double cost)
{
    POLYA_TRY(polya_reserve(&found->arcs, &found->capacity, found->count + 1, sizeof(polya_arc)));
    found->arcs[found->count++] = (polya_arc){(uint32_t)from, (uint32_t)to, cost};
    return POLYA_OK;
}

/* Each shared index adds 1 to the pair's `cost`, and 1 more if the multiplicities agree. */
static polya_status overlap_one(line trait, size_t from, const allocation *b, size_t offset,
                                size_t *latest, overlaps *found)
{
    const size_t start = found->count;
    for (size_t j = 0; j < trait.length; j++) {
        const line row = line_of(&b->rows, trait.items[j].place);
        for (const membership *other = row.items; other < row.items + row.length; other++) {
            if (latest[other->place] <= start) {
                POLYA_TRY(add_arc(found, from, offset + other->place, 0));
                latest[other->place] = found->count;
            }
            found->arcs[latest[other->place] - 1].cost +=
                1 + (other->count == trait.items[j].count);
        }
    }
    if ((double)found->count > MOST_PAIRS)
        return POLYA_FAIL(POLYA_LIMIT, "more than %g pairs of traits share an index", MOST_PAIRS);
    return POLYA_OK;
}

static polya_status check_comparable(const allocation *a, const allocation *b)
{
    if (a->n != b->n)
        return POLYA_FAIL(POLYA_INVALID, "one allocation has %zu indices, but the other has %zu",
                          a->n, b->n);
    double steps = 0;
    for (size_t i = 0; i < a->n; i++)
        steps += (double)line_of(&a->rows, i).length * (double)line_of(&b->rows, i).length;
    if (steps > MOST_STEPS)
        return POLYA_FAIL(POLYA_LIMIT, "the traits meet %g times, but the limit is %g", steps,
                          MOST_STEPS);
    return POLYA_OK;
}

static polya_status find_overlaps(const allocation *a, const allocation *b, overlaps *found)
{
    POLYA_TRY(check_comparable(a, b));
    OWNED_LINES columns = {0};
    POLYA_SCRATCH size_t *latest = polya_alloc_zeroed(b->k, sizeof *latest);
    POLYA_NEED(latest);
    POLYA_NEED(found->sizes = polya_alloc_zeroed(a->k + b->k, sizeof *found->sizes));
    POLYA_TRY(allocation_columns(a, &columns));
    for (size_t t = 0; t < a->k; t++) {
        found->sizes[t] = (double)line_of(&columns, t).length;
        POLYA_TRY(overlap_one(line_of(&columns, t), t, b, a->k, latest, found));
        POLYA_TRY(polya_poll((double)t, (double)a->k));
    }
    for (size_t j = 0; j < allocation_memberships(b); j++)
        found->sizes[a->k + b->rows.items[j].place]++;
    return POLYA_OK;
}

/* A flow from a's traits to b's. One that is matched with nothing passes through a hub. */
static polya_status hamming(polya_value first, polya_value second,
                            const polya_distance_options *options, polya_distance *distance)
{
    const allocation *a = first.object, *b = second.object;
    const size_t hub = a->k + b->k;
    OWNED_OVERLAPS found = {0};
    POLYA_SCRATCH double *excess = polya_alloc(hub + 1, sizeof *excess);
    POLYA_NEED(excess);
    POLYA_TRY(find_overlaps(a, b, &found));
    for (size_t j = 0; j < found.count; j++) {
        polya_arc *arc = &found.arcs[j];
        arc->cost = found.sizes[arc->from] + found.sizes[arc->to] - arc->cost;
    }
    for (size_t t = 0; t < hub; t++) {
        excess[t] = t < a->k ? 1 : -1;
        POLYA_TRY(add_arc(&found, t < a->k ? t : hub, t < a->k ? hub : t, found.sizes[t]));
    }
    excess[hub] = (double)b->k - (double)a->k;
    if (hub > 0)
        POLYA_TRY(polya_min_cost_flow(excess, hub + 1, found.arcs, found.count, &distance->value));
    distance->value = round(distance->value);
    return POLYA_OK;
}

/* Sums term(shared, size of one block, size of the other) over the contingency table. */
static polya_status sum_over_blocks(const allocation *a, const allocation *b,
                                    double (*term)(double, double, double), double *sum)
{
    if (!allocation_is_partition(a) || !allocation_is_partition(b))
        return POLYA_FAIL(POLYA_INVALID,
                          "this metric is between partitions, but %s is not one; use \"hamming\"",
                          polya_show(polya_wrap(allocation_is_partition(a) ? b : a)).text);
    OWNED_OVERLAPS found = {0};
    POLYA_TRY(find_overlaps(a, b, &found));
    for (size_t j = 0; j < found.count; j++) {
        const polya_arc arc = found.arcs[j];
        *sum += term(arc.cost / 2, found.sizes[arc.from], found.sizes[arc.to]);
    }
    return POLYA_OK;
}

static double information_term(double shared, double first, double second)
{
    return shared * log(first / shared * (second / shared));
}

static polya_status information(polya_value a, polya_value b, const polya_distance_options *options,
                                polya_distance *distance)
{
    POLYA_TRY(sum_over_blocks(a.object, b.object, information_term, &distance->value));
    distance->value /= fmax((double)((const allocation *)a.object)->n, 1);
    return POLYA_OK;
}

static double binder_term(double shared, double first, double second)
{
    return shared * (first + second - 2 * shared) / 2;
}

static polya_status binder(polya_value a, polya_value b, const polya_distance_options *options,
                           polya_distance *distance)
{
    return sum_over_blocks(a.object, b.object, binder_term, &distance->value);
}

static bool are_allocations(polya_value a, polya_value b)
{
    return polya_as(a, &allocation_type) && polya_as(b, &allocation_type);
}

#define METRIC                                                                                     \
    .abi = POLYA_ABI(polya_metric), .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,                    \
    .applies = are_allocations
#define EXAMPLE(name)                                                                              \
    .example = "local a, b = traits.from_clusters{1, 1, 2, 2}, traits.from_clusters{1, 2, 2, 2}\n" \
               "print(distance(a, b, {metric = \"" name "\"}))"

const polya_metric hamming_metric = {
    METRIC,
    .name = "hamming",
    .between = "allocations",
    .doc = {"The number of cells in which two count matrices differ, under the best matching of "
            "traits.",
            "Names play no part, and a trait may be matched with an empty one. It is exact, by a "
            "flow on the pairs of traits that share an index, of which there may be 2e7.",
            EXAMPLE("hamming")},
    .rank = POLYA_PREFERRED,
    .measure = hamming,
};

const polya_metric information_metric = {
    METRIC,
    .name = "vi",
    .between = "allocations that are partitions",
    .doc = {"The variation of information, in nats.", .formula = "H(a | b) + H(b | a)",
            EXAMPLE("vi")},
    .measure = information,
};

const polya_metric binder_metric = {
    METRIC,
    .name = "binder",
    .between = "allocations that are partitions",
    .doc = {"Binder's loss: the number of pairs of indices that only one partition puts together.",
            EXAMPLE("binder")},
    .measure = binder,
};
