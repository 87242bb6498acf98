/* Graphs with random weights: the ends of their edges are the members of a random partition. */
#include "graph.h"
#include "polya/law.h"
#include "polya/sort.h"
#include "polya/species.h"
#include "prediction.h"
#include "sample.h"

enum { MOST_DRAWS_PER_EDGE = 100, SPARE_DRAWS = 1000000 };

/* How many ends each vertex has. Starts as {}. */
typedef struct degrees {
    double *of;
    size_t count, capacity;
} degrees;

static void free_degrees(degrees *vertices)
{
    polya_free(vertices->of);
}

#define OWNED_DEGREES [[gnu::cleanup(free_degrees)]] degrees

static polya_status add_ends(degrees *vertices, size_t vertex, double ends)
{
    if (vertex >= vertices->count)
        POLYA_TRY(polya_reserve(&vertices->of, &vertices->capacity, vertex + 1, sizeof(double)));
    while (vertices->count <= vertex)
        vertices->of[vertices->count++] = 0;
    vertices->of[vertex] += ends;
    return POLYA_OK;
}

/* POLYA_UNDEFINED if what the model saw is no graph. */
static polya_status degrees_seen(const polya_model *model, degrees *vertices)
{
    const cell_list *cells = &record_history(model)->cells;
    uint64_t ends = 0;
    for (size_t j = 0; j < cells->count; j++) {
        const cell *each = &cells->items[j];
        if (ends / 2 != each->index || (ends + each->count - 1) / 2 != each->index)
            return IMPOSSIBLE_DATA;
        ends += each->count;
        POLYA_TRY(add_ends(vertices, each->trait, each->count));
    }
    return (double)ends == 2 * model->n ? POLYA_OK : IMPOSSIBLE_DATA;
}

static polya_status tally_seen(const polya_model *model, degrees *vertices, polya_tally **tally)
{
    POLYA_TRY(degrees_seen(model, vertices));
    return polya_tally_of_spectrum(vertices->of, nullptr, vertices->count, tally);
}

/* The vertices in the order in which a spectrum numbers its blocks; the caller frees the list. */
static polya_status by_degree(const degrees *vertices, size_t **order)
{
    POLYA_NEED(*order = polya_alloc(vertices->count, sizeof **order));
    return polya_argsort(vertices->of, vertices->count, *order, nullptr);
}

static polya_status log_probability(const polya_model *ends, const polya_spectrum *blocks,
                                    double *value)
{
    const polya_partition_rule *rule = polya_ask(ends, &polya_partition_interface);
    *value = 0;
    return blocks->n > 0 ? rule->log_probability(ends, blocks, value) : POLYA_OK;
}

/* An object: all that the evidence needs of the edges, so that `fit` does not go through them. */
typedef struct graph_digest {
    polya_object object;
    polya_tally *degrees;
    double log_ways; /* of the partitions of the ends that give this graph */
} graph_digest;

static void destroy_digest(void *object)
{
    polya_release(((graph_digest *)object)->degrees);
}

static const polya_type digest_type = {POLYA_ABI(polya_type), "graph_digest",
                                       .destroy = destroy_digest};

static polya_status make_digest(const polya_model *model, void **digest)
{
    OWNED_DEGREES vertices = {};
    POLYA_OWNED_VALUE seen = {};
    POLYA_OWNED graph_digest *made = polya_object_new(&digest_type, sizeof *made);
    POLYA_NEED(made);
    double log_copies;
    POLYA_TRY(tally_seen(model, &vertices, &made->degrees));
    POLYA_TRY(record_seen(model, &seen));
    POLYA_TRY(allocation_log_copies(seen.object, &log_copies));
    /* An edge that is no loop has two directions. */
    made->log_ways = ((double)allocation_memberships(seen.object) - model->n) * M_LN2 - log_copies;
    *digest = POLYA_STEAL(made);
    return POLYA_OK;
}

polya_status random_graph_log_evidence(const polya_model *model, polya_estimate *evidence)
{
    history *seen = record_history(model);
    const polya_status status = seen->digest ? POLYA_OK : make_digest(model, &seen->digest);
    evidence->value = -INFINITY;
    if (status != POLYA_OK)
        return status == POLYA_UNDEFINED ? POLYA_OK : status;
    const graph_digest *digest = seen->digest;
    POLYA_TRY(log_probability(record_law(model), &digest->degrees->spectrum, &evidence->value));
    evidence->value += digest->log_ways;
    return POLYA_OK;
}

polya_status random_graph_check_fit(const polya_model *posterior)
{
    const size_t vertices = record_names(posterior)->count;
    if (vertices == 1 || (double)vertices == 2 * posterior->n)
        return POLYA_FAIL(POLYA_UNDEFINED, "there is no best fit, since %s",
                          vertices == 1 ? "there is only one vertex" : "no two edges meet");
    return POLYA_OK;
}

/* The partition prior, given the degrees. */
static polya_status ends_given(const polya_model *model, degrees *vertices, polya_model **ends)
{
    POLYA_OWNED polya_tally *tally = nullptr;
    POLYA_TRY(tally_seen(model, vertices, &tally));
    POLYA_TRY(polya_model_clone(record_law(model), ends));
    const polya_param *params = (*ends)->family->data;
    polya_value data[POLYA_MAX_PARAMS] = {};
    polya_status status = POLYA_OK;
    for (size_t i = 0; params[i].name && status == POLYA_OK; i++)
        status = polya_check(&params[i], i == 0 ? polya_wrap(tally) : (polya_value){}, &data[i]);
    if (status == POLYA_OK && model->n > 0)
        status = polya_model_observe(*ends, data);
    polya_values_clear(data, POLYA_MAX_PARAMS);
    return status;
}

polya_status random_graph_expected_new(const polya_model *model, double more, double *mean)
{
    *mean = 2 * more;
    if (!graph_has_loops(model))
        return more <= 1 ? POLYA_OK
                         : POLYA_FAIL(POLYA_UNDEFINED,
                                      "with random weights this is known only for loops = true; "
                                      "count the vertices of samples instead");
    OWNED_DEGREES vertices = {};
    POLYA_OWNED polya_model *ends = nullptr;
    POLYA_TRY(ends_given(model, &vertices, &ends));
    return polya_species_expected(ends, 2 * more, mean);
}

/* The log probability after a loop at a vertex of class j; past the last class, at a new one. */
static polya_status after_loop(const polya_model *ends, const polya_spectrum *blocks, size_t j,
                               double *value)
{
    POLYA_SCRATCH double *times = polya_alloc(blocks->size + 1, sizeof *times);
    POLYA_SCRATCH double *labels = polya_alloc(blocks->size + 1, sizeof *labels);
    POLYA_NEED(times && labels);
    times[0] = 2 + (j < blocks->size ? blocks->times[j] : 0);
    labels[0] = 1;
    size_t size = 1;
    for (size_t i = 0; i < blocks->size; i++) {
        times[size] = blocks->times[i];
        labels[size] = blocks->labels[i] - (i == j);
        size += labels[size] > 0;
    }
    POLYA_OWNED polya_tally *after = nullptr;
    POLYA_TRY(polya_tally_of_spectrum(times, labels, size, &after));
    return log_probability(ends, &after->spectrum, value);
}

/*
 * For each class of vertices and then for the new ones: the mean number of the next edge's ends
 * that are at one vertex, less the chance that both are.
 */
static polya_status touch_chances(const polya_model *ends, const polya_spectrum *blocks,
                                  double *chances)
{
    double before, after;
    POLYA_TRY(polya_partition_predictive(ends, blocks, &chances[blocks->size], chances));
    POLYA_TRY(log_probability(ends, blocks, &before));
    for (size_t j = 0; j <= blocks->size; j++) {
        POLYA_TRY(after_loop(ends, blocks, j, &after));
        chances[j] = 2 * chances[j] - exp(after - before);
        POLYA_TRY(polya_poll((double)j, (double)blocks->size));
    }
    return POLYA_OK;
}

polya_status random_graph_predict(const polya_model *model, polya_value *result)
{
    POLYA_TRY(prediction_new(record_names(model), result));
    prediction *made = result->object;
    if (!graph_has_loops(model))
        return random_graph_expected_new(model, 1, &made->expected_new);
    OWNED_DEGREES vertices = {};
    POLYA_OWNED polya_tally *tally = nullptr;
    POLYA_SCRATCH size_t *order = nullptr;
    POLYA_TRY(tally_seen(model, &vertices, &tally));
    POLYA_TRY(by_degree(&vertices, &order));
    const polya_spectrum *blocks = &tally->spectrum;
    POLYA_SCRATCH double *chances = polya_alloc(blocks->size + 1, sizeof *chances);
    POLYA_NEED(chances);
    POLYA_TRY(touch_chances(record_law(model), blocks, chances));
    for (size_t j = 0, rank = 0; j < blocks->size; j++)
        for (size_t i = 0; i < (size_t)blocks->labels[j]; i++)
            made->chances->values[order[rank++]] = fmin(chances[j], 1);
    made->expected_new = chances[blocks->size];
    return POLYA_OK;
}

polya_status random_graph_draw(const polya_model *model, const polya_request *request,
                               polya_value *result)
{
    OWNED_DEGREES vertices = {};
    POLYA_OWNED polya_model *ends = nullptr;
    POLYA_SCRATCH size_t *order = nullptr;
    POLYA_TRY(ends_given(model, &vertices, &ends));
    POLYA_TRY(by_degree(&vertices, &order));
    if (!ends->family->draw)
        return POLYA_FAIL(POLYA_UNDEFINED, "the prior of the weights cannot draw them");
    POLYA_TRY(ends->family->draw(ends, request, result));
    polya_measure *weights = result->object;
    POLYA_SCRATCH double *ranked =
        polya_duplicate(weights->weights, vertices.count, sizeof(double));
    POLYA_NEED(ranked);
    for (size_t rank = 0; rank < vertices.count; rank++)
        weights->weights[order[rank]] = ranked[rank];
    polya_release(weights->names);
    POLYA_NEED(weights->names = polya_dictionary_keys(record_names(model)));
    return POLYA_OK;
}

typedef struct urn {
    const polya_model *ends;
    bool loops;
    const polya_request *request;
    degrees vertices; /* with the loops that were dropped */
    size_t edges, drawn;
    cell_list *cells;
} urn;

static void free_urn(urn *work)
{
    free_degrees(&work->vertices);
}

static polya_status draw_pairs(urn *work, size_t pairs)
{
    const size_t known = work->vertices.count;
    POLYA_OWNED polya_tally *tally = nullptr;
    POLYA_SCRATCH size_t *order = nullptr;
    POLYA_SCRATCH double *seats = polya_alloc(2 * pairs, sizeof *seats);
    POLYA_NEED(seats);
    POLYA_TRY(polya_tally_of_spectrum(work->vertices.of, nullptr, known, &tally));
    POLYA_TRY(by_degree(&work->vertices, &order));
    POLYA_TRY(
        polya_partition_seat(work->ends, &tally->spectrum, work->request->rng, 2 * pairs, seats));
    for (size_t j = 0; j < pairs && work->edges < work->request->count; j++) {
        size_t pair[2];
        for (size_t side = 0; side < 2; side++) {
            const size_t block = (size_t)(int64_t)seats[2 * j + side];
            pair[side] = block < known ? order[block] : block;
            POLYA_TRY(add_ends(&work->vertices, pair[side], 1));
        }
        if (pair[0] != pair[1] || work->loops)
            POLYA_TRY(add_edge(work->cells, work->edges++, pair[0], pair[1]));
        POLYA_TRY(polya_poll_every(j, 0));
    }
    work->drawn += pairs;
    return POLYA_OK;
}

/* Given the weights the ends are independent, so dropping the loops of one urn is exact. */
static polya_status run_urn(urn *work)
{
    while (work->edges < work->request->count) {
        if (work->drawn > MOST_DRAWS_PER_EDGE * work->edges + SPARE_DRAWS)
            return POLYA_FAIL(
                POLYA_LIMIT,
                "one vertex drew nearly all the weight: only %zu of %zu edges were not loops",
                work->edges, work->drawn);
        const double per_edge = (double)(work->drawn + 1) / (double)(work->edges + 1);
        const double missing = (double)(work->request->count - work->edges);
        POLYA_TRY(draw_pairs(work, (size_t)fmin(ceil(missing * per_edge * (work->loops ? 1 : 1.05)),
                                                fmax(2 * missing, 2 * (double)work->drawn))));
    }
    return POLYA_OK;
}

polya_status random_graph_sample(const polya_model *model, const polya_request *request,
                                 polya_value *result)
{
    OWNED_DRAFT sample = {};
    [[gnu::cleanup(free_urn)]]
    urn work = {record_law(model), graph_has_loops(model), request, .cells = &sample.cells};
    POLYA_TRY(check_sample_size((double)request->count, 3 * (double)request->count, 0));
    POLYA_TRY(polya_reserve(&sample.cells.items, &sample.cells.capacity, 2 * request->count,
                            sizeof(cell)));
    POLYA_TRY(degrees_seen(model, &work.vertices));
    const size_t known = work.vertices.count;
    POLYA_TRY(run_urn(&work));
    POLYA_TRY(draft_start(&sample, work.vertices.count));
    for (uint32_t t = 0; t < known; t++)
        sample.owners[t] = t;
    return draft_finish(&sample, model, request->count, nullptr, result);
}
