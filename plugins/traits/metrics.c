/* Distances between allocations of the same indices. */
#include "assignment.h"
#include "traits.h"

constexpr double MOST_PAIRS = 2e7;
constexpr double MOST_STEPS = 1e10;

/*
 * For each of a's traits, a line of b's that share an index with it. Each such index adds 1 to the
 * pair's count, and 1 more if the multiplicities agree: the cells that matching the two would save.
 */
typedef struct overlaps {
    sparse_lines pairs;
    size_t count, capacity;
    double *sizes; /* the holders of a's traits, then of b's */
} overlaps;

static void free_overlaps(overlaps *found)
{
    lines_free(&found->pairs);
    polya_free(found->sizes);
}

#define OWNED_OVERLAPS [[gnu::cleanup(free_overlaps)]] overlaps

static polya_status overlap_one(line trait, const allocation *b, size_t *latest, overlaps *found)
{
    const size_t start = found->count;
    POLYA_TRY(
        polya_reserve(&found->pairs.items, &found->capacity, start + b->k, sizeof(membership)));
    membership *pairs = found->pairs.items;
    for (size_t j = 0; j < trait.length; j++) {
        const line row = line_of(&b->rows, trait.items[j].place);
        for (const membership *other = row.items; other < row.items + row.length; other++) {
            if (latest[other->place] <= start) {
                pairs[found->count++] = (membership){other->place, 0};
                latest[other->place] = found->count;
            }
            pairs[latest[other->place] - 1].count += 1U + (other->count == trait.items[j].count);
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
    OWNED_LINES columns = {};
    POLYA_SCRATCH size_t *latest = polya_alloc_zeroed(b->k, sizeof *latest);
    POLYA_NEED(latest);
    POLYA_NEED(found->sizes = polya_alloc_zeroed(a->k + b->k, sizeof *found->sizes));
    POLYA_NEED(found->pairs.starts = polya_alloc_zeroed(a->k + 1, sizeof(size_t)));
    POLYA_TRY(allocation_columns(a, &columns));
    for (size_t t = 0; t < a->k; t++) {
        found->sizes[t] = (double)line_of(&columns, t).length;
        POLYA_TRY(overlap_one(line_of(&columns, t), b, latest, found));
        found->pairs.starts[t + 1] = found->count;
        POLYA_TRY(polya_poll((double)t, (double)a->k));
    }
    for (size_t j = 0; j < allocation_memberships(b); j++)
        found->sizes[a->k + b->rows.items[j].place]++;
    return POLYA_OK;
}

static polya_status hamming(polya_value first, polya_value second, const polya_distance_options *,
                            polya_distance *distance)
{
    const allocation *a = first.object, *b = second.object;
    OWNED_OVERLAPS found = {};
    double saved;
    POLYA_TRY(find_overlaps(a, b, &found));
    POLYA_TRY(best_assignment(&found.pairs, a->k, b->k, &saved));
    distance->value = (double)(allocation_memberships(a) + allocation_memberships(b)) - saved;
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
    OWNED_OVERLAPS found = {};
    POLYA_TRY(find_overlaps(a, b, &found));
    for (size_t t = 0; t < a->k; t++) {
        const line pairs = line_of(&found.pairs, t);
        for (size_t j = 0; j < pairs.length; j++)
            *sum += term(pairs.items[j].count / 2.0, found.sizes[t],
                         found.sizes[a->k + pairs.items[j].place]);
    }
    return POLYA_OK;
}

static double information_term(double shared, double first, double second)
{
    return shared * log(first / shared * (second / shared));
}

static polya_status information(polya_value a, polya_value b, const polya_distance_options *,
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

static polya_status binder(polya_value a, polya_value b, const polya_distance_options *,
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
