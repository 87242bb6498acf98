/* Edge-exchangeable multigraphs: indices are edges, and traits are vertices. */
#include "frequency.h"
#include "polya/levy.h"
#include "polya/species.h"
#include "sample.h"

enum { WEIGHTS, LOOPS, MOST_DRAWS_PER_EDGE = 100, SPARE_DRAWS = 1000000 };

static bool is_random(const polya_model *model)
{
    return polya_as(model->params[WEIGHTS], &polya_model_type);
}

/* Independent choices at odds w, conditioned on two ends; a loop has the odds w^2 / 2. */
static polya_status init_given(polya_model *model, const polya_array *weights, bool loops)
{
    frequency_law *law;
    POLYA_TRY(frequency_init(model, weights->count, 3, &law));
    for (size_t k = 0; k < weights->count; k++) {
        double *row = law->rates.log_theta + 3 * k;
        row[0] = 0;
        row[1] = log(weights->values[k]);
        row[2] = 2 * row[1] - M_LN2;
    }
    POLYA_OWNED polya_table *allowed = polya_table_new(1U + loops);
    POLYA_NEED(allowed);
    POLYA_TRY(polya_give(&allowed->items[0], polya_array_from((const double[]){1, 1}, 2)));
    if (loops)
        POLYA_TRY(polya_give(&allowed->items[1], polya_array_from((const double[]){2}, 1)));
    const polya_status status = frequency_constrain(law, allowed);
    if (status == POLYA_INVALID)
        return POLYA_FAIL(status, "an edge needs %s above 0", loops ? "a weight" : "two weights");
    return status;
}

/* The law in the record is then the partition prior of the edges' ends. */
static polya_status init_random(polya_model *model, polya_model *weights)
{
    const polya_family *normalized = polya_find_family("crm.normalized");
    polya_model *ends = NULL;
    if (polya_ask(weights, &polya_partition_interface) && weights->n == 0)
        ends = polya_retain(weights);
    else if (normalized && !weights->family->observe && polya_ask(weights, &polya_levy_interface))
        POLYA_TRY(polya_model_new(normalized, (polya_value[POLYA_MAX_PARAMS]){polya_wrap(weights)},
                                  &ends));
    POLYA_OWNED polya_model *owned = ends;
    if (!ends || polya_partition_base(ends) || !polya_is_nil(polya_model_param(weights, "base")))
        return POLYA_FAIL(
            POLYA_INVALID,
            "weights must be numbers, or a CRM or a partition prior without a base, but is %s",
            polya_show(polya_wrap(weights)).text);
    POLYA_TRY(polya_model_refuse_hyperprior(ends));
    return record_init(model, POLYA_STEAL(owned));
}

static polya_status init(polya_model *model)
{
    void *weights = model->params[WEIGHTS].object;
    return is_random(model) ? init_random(model, weights)
                            : init_given(model, weights, model->params[LOOPS].flag);
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    if (is_random(model) && !model->params[LOOPS].flag)
        return POLYA_FAIL(POLYA_UNDEFINED, "with random weights, only a graph with loops = true "
                                           "has an exact evidence and can learn");
    return record_observe(model, data);
}

static polya_status observe_ends(polya_model *ends, polya_value labels)
{
    polya_value data[POLYA_MAX_PARAMS] = {0};
    polya_status status = POLYA_OK;
    for (size_t i = 0; ends->family->data[i].name && status == POLYA_OK; i++)
        status = polya_check(&ends->family->data[i], i == 0 ? labels : (polya_value){0}, &data[i]);
    if (status == POLYA_OK)
        status = polya_model_observe(ends, data);
    polya_values_clear(data, POLYA_MAX_PARAMS);
    return status;
}

/* The partition prior given the ends seen, as labels 1 to k; POLYA_UNDEFINED if it is no graph. */
static polya_status ends_given(const polya_model *model, const allocation *seen, polya_model **ends)
{
    POLYA_OWNED polya_array *labels = polya_array_new(2 * seen->n);
    POLYA_NEED(labels);
    for (size_t i = 0; i < seen->n; i++) {
        const line edge = line_of(&seen->rows, i);
        if (edge.length == 0 || edge.length > 2 || edge.items[0].count * edge.length != 2 ||
            edge.items[edge.length - 1].count != edge.items[0].count)
            return IMPOSSIBLE_DATA;
        labels->values[2 * i] = (double)edge.items[0].place + 1;
        labels->values[2 * i + 1] = (double)edge.items[edge.length - 1].place + 1;
    }
    POLYA_TRY(polya_model_clone(record_law(model), ends));
    return seen->n > 0 ? observe_ends(*ends, polya_wrap(labels)) : POLYA_OK;
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    if (!is_random(model))
        return frequency_log_evidence(model, evidence);
    POLYA_OWNED_VALUE seen = {0};
    POLYA_OWNED polya_model *ends = NULL;
    POLYA_TRY(record_seen(model, &seen));
    const polya_status status = ends_given(model, seen.object, &ends);
    evidence->value = -INFINITY;
    if (status != POLYA_OK)
        return status == POLYA_UNDEFINED && !ends ? POLYA_OK : status;
    double log_copies;
    POLYA_TRY(polya_model_log_evidence(ends, evidence));
    POLYA_TRY(allocation_log_copies(seen.object, &log_copies));
    /* An edge that is no loop has two directions. */
    evidence->value +=
        ((double)allocation_memberships(seen.object) - model->n) * M_LN2 - log_copies;
    return POLYA_OK;
}

static polya_status add_edges(draft *sample, polya_value ends, bool loops, size_t wanted,
                              size_t *edges, polya_dictionary *vertices)
{
    const polya_sequence *list = polya_sequence_of(ends);
    for (size_t j = 0; j + 1 < list->count(ends.object) && *edges < wanted; j += 2) {
        uint32_t pair[2];
        for (size_t side = 0; side < 2; side++) {
            POLYA_OWNED_VALUE label = {0};
            POLYA_TRY(list->item(ends.object, j + side, &label));
            POLYA_TRY(polya_dictionary_add(vertices, label, &pair[side]));
        }
        if (pair[0] != pair[1] || loops) {
            POLYA_TRY(cells_add(&sample->cells, *edges, pair[0], 1));
            POLYA_TRY(cells_add(&sample->cells, (*edges)++, pair[1], 1));
        }
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

/* Given the weights the ends are independent, so dropping the loops of one urn is exact. */
static polya_status run_urn(draft *sample, polya_model *ends, bool loops,
                            const polya_request *request, polya_dictionary *vertices)
{
    size_t edges = 0, drawn = 0;
    while (edges < request->count) {
        if (drawn > MOST_DRAWS_PER_EDGE * edges + SPARE_DRAWS)
            return POLYA_FAIL(
                POLYA_LIMIT,
                "one vertex drew nearly all the weight: only %zu of %zu edges were not loops",
                edges, drawn);
        const double per_edge = (double)(drawn + 1) / (double)(edges + 1);
        const double missing = (double)(request->count - edges);
        const size_t pairs = (size_t)fmin(ceil(missing * per_edge * (loops ? 1 : 1.05)),
                                          fmax(2 * missing, 2 * (double)drawn));
        POLYA_OWNED_VALUE batch = {0};
        POLYA_TRY(
            ends->family->sample(ends, &(polya_request){2 * pairs, .rng = request->rng}, &batch));
        POLYA_TRY(add_edges(sample, batch, loops, request->count, &edges, vertices));
        drawn += pairs;
        if (edges < request->count)
            POLYA_TRY(observe_ends(ends, batch));
    }
    return POLYA_OK;
}

static polya_status sample_graph(const polya_model *model, const polya_request *request,
                                 polya_value *result)
{
    if (!is_random(model))
        return frequency_sample(model, request, result);
    POLYA_OWNED_VALUE seen = {0};
    POLYA_OWNED polya_model *ends = NULL;
    POLYA_OWNED_DICTIONARY vertices = {0};
    OWNED_DRAFT sample = {0};
    POLYA_TRY(check_sample_size((double)request->count, 3 * (double)request->count, 0));
    POLYA_TRY(record_seen(model, &seen));
    POLYA_TRY(ends_given(model, seen.object, &ends));
    const size_t known = ((const allocation *)seen.object)->k;
    for (uint32_t t = 0, place; t < known; t++)
        POLYA_TRY(polya_dictionary_add(&vertices, polya_integer(t + 1), &place));
    POLYA_TRY(run_urn(&sample, ends, model->params[LOOPS].flag, request, &vertices));
    POLYA_TRY(draft_start(&sample, vertices.count));
    for (uint32_t t = 0; t < known; t++)
        sample.owners[t] = t;
    return draft_finish(&sample, model, request->count, NULL, result);
}

static polya_status expected_new(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *model = self;
    if (!is_random(model))
        return frequency_expected_new(self, args, result);
    if (!model->params[LOOPS].flag)
        return POLYA_FAIL(POLYA_UNDEFINED, "with random weights this is known only for loops = "
                                           "true; count the vertices of samples instead");
    POLYA_OWNED_VALUE seen = {0};
    POLYA_OWNED polya_model *ends = NULL;
    POLYA_TRY(record_seen(model, &seen));
    POLYA_TRY(ends_given(model, seen.object, &ends));
    *result = polya_number(0);
    return polya_species_expected(ends, 2 * args[0].number, &result->number);
}

static polya_status check_fit(const polya_model *posterior)
{
    if (!is_random(posterior))
        return POLYA_FAIL(
            POLYA_UNDEFINED,
            "given weights are not fitted; use update, or draw the weights from a CRM");
    return POLYA_OK;
}

static const polya_function methods[] = {
    {"expected_new",
     {"The expected number of new vertices among m more edges.",
      "With random weights it is their prior's own `expected_new`, which for a CRM may be a Monte "
      "Carlo estimate.",
      .example = "print(traits.graph{weights = {1, 2, 3, 5}}:expected_new(2))"},
     MORE_INDICES,
     "number",
     expected_new},
    {0},
};

const polya_family traits_graph = {
    RECORD_FAMILY,
    .name = "traits.graph",
    .doc =
        {"Edge-exchangeable multigraphs, whose vertices have popularities.",
         "Indices are edges, and traits are vertices. Given weights make a constrained "
         "traits.frequency, with its limit on the evidence. Random weights are never truncated; "
         "with them the model learns, and `fit` chooses their parameters, only if loops are "
         "allowed.",
         "P(edge {i, j}) is in proportion to w_i w_j, and P(loop at i) to w_i^2 / 2",
         "local triangle = traits.from_edges({1, 2, 3}, {2, 3, 1})\n"
         "print(math.exp(traits.graph{weights = {1, 2, 3, 5}}:update(triangle):log_evidence()))\n"
         "print(traits.graph{weights = crm.gengamma{alpha = 5, sigma = 0.5}}:sample(1000))"},
    .params = POLYA_PARAMS(
        {"weights", "the popularities, or a CRM or partition prior that they are drawn from",
         POLYA_ARRAY, .type = &polya_model_type, .range = POLYA_AT_LEAST(0), .fitted = true},
        {"loops", "whether an edge may join a vertex to itself", POLYA_FLAG,
         .fallback = POLYA_DEFAULT_FLAG(false)}),
    .methods = methods,
    .init = init,
    .observe = observe,
    .log_evidence = log_evidence,
    .check_fit = check_fit,
    .sample = sample_graph,
};
