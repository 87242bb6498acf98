/* Edge-exchangeable multigraphs: indices are edges, and traits are vertices. */
#include "graph.h"

#include "frequency.h"
#include "polya/levy.h"
#include "polya/partition.h"
#include "sample.h"

enum { WEIGHTS, LOOPS };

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

static polya_status init_random(polya_model *model, polya_model *weights)
{
    const polya_family *normalized = polya_find_family("crm.normalized");
    polya_model *ends = nullptr;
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
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "with random weights, give loops = true: without loops, each edge's "
                          "chance is divided by a random sum, and the evidence has no exact form");
    return record_observe(model, data);
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    return (is_random(model) ? random_graph_log_evidence : frequency_log_evidence)(model, evidence);
}

static polya_status predict(const polya_model *model, const polya_request *request,
                            polya_value *result)
{
    return is_random(model) ? random_graph_predict(model, result)
                            : frequency_predict(model, request, result);
}

static polya_status sample_graph(const polya_model *model, const polya_request *request,
                                 polya_value *result)
{
    if (is_random(model))
        return random_graph_sample(model, request, result);
    OWNED_DRAFT sample = {};
    POLYA_TRY(check_sample_size((double)request->count, 2 * (double)request->count, 0));
    POLYA_TRY(frequency_match(model, request->rng, &sample));
    POLYA_TRY(draw_edges(model->params[WEIGHTS].object, model->params[LOOPS].flag, request->count,
                         request->rng, &sample.cells));
    return draft_finish(&sample, model, request->count, nullptr, result);
}

static polya_status draw(const polya_model *model, const polya_request *request,
                         polya_value *result)
{
    if (is_random(model))
        return random_graph_draw(model, request, result);
    OWNED_DRAFT matched = {};
    POLYA_TRY(frequency_match(model, request->rng, &matched));
    return draft_measure(&matched, model, polya_points_of(model->params[WEIGHTS]).values, 0,
                         nullptr, result);
}

static polya_status expected_new(void *self, const polya_value *args, polya_value *result)
{
    if (!is_random(self))
        return frequency_expected_new(self, args, result);
    *result = polya_number(0);
    return random_graph_expected_new(self, args[0].number, &result->number);
}

static polya_status check_fit(const polya_model *posterior)
{
    if (!is_random(posterior))
        return POLYA_FAIL(
            POLYA_UNDEFINED,
            "given weights are not fitted; use update, or draw the weights from a CRM");
    return random_graph_check_fit(posterior);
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
    {},
};

const polya_family traits_graph = {
    RECORD_FAMILY,
    .name = "traits.graph",
    .doc =
        {"Edge-exchangeable multigraphs, whose vertices have popularities.",
         "Indices are edges, and traits are vertices. Given weights make a constrained "
         "traits.frequency, with its limit on the evidence. Random weights are never truncated; "
         "with them the model learns, and `fit` chooses their parameters, only if loops are "
         "allowed. `draw` gives the weights, which if random sum to 1.",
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
    .predict = predict,
    .sample = sample_graph,
    .draw = draw,
};
