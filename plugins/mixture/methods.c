/* The answers that mixtures and chains share, as Lua sees them. */
#include "families.h"

constexpr int MOST_COCLUSTERED = 10000;

static polya_status require_data(const polya_model *model)
{
    POLYA_TRY(require_draws(model));
    return model->n > 0 ? POLYA_OK : POLYA_FAIL(POLYA_UNDEFINED, "the model has seen no data");
}

static polya_status cluster_law(void *self, const polya_value *, polya_value *result)
{
    const posterior *known = posterior_of(self);
    polya_law *law;
    POLYA_TRY(require_draws(self));
    if (known->traces) {
        const size_t count = known->settings.chains * known->traces->columns;
        POLYA_TRY(
            polya_law_empirical((polya_points){count, 1, known->traces->values}, nullptr, &law));
        return polya_give(result, law);
    }
    const draws *all = known->draws;
    POLYA_SCRATCH double *counts = polya_alloc(all->count, sizeof *counts);
    POLYA_NEED(counts);
    for (size_t d = 0; d < all->count; d++)
        counts[d] = (double)all->items[d].seats.count;
    POLYA_TRY(polya_law_empirical((polya_points){all->count, 1, counts}, all->weights, &law));
    return polya_give(result, law);
}

static polya_status coclustering_method(void *self, const polya_value *args, polya_value *result)
{
    const posterior *known = posterior_of(self);
    const polya_array *given = args[0].object;
    const size_t n = known->data.count, count = given ? given->count : n;
    POLYA_TRY(require_data(self));
    if (count > MOST_COCLUSTERED)
        return POLYA_FAIL(POLYA_LIMIT,
                          "the matrix is for at most %d observations, not %zu; give "
                          "the indices of some",
                          MOST_COCLUSTERED, count);
    POLYA_SCRATCH size_t *places = polya_alloc(count, sizeof *places);
    POLYA_NEED(places);
    for (size_t i = 0; i < count; i++) {
        places[i] = given ? (size_t)given->values[i] - 1 : i;
        if (places[i] >= n)
            return POLYA_FAIL(POLYA_INVALID, "indices[%zu] is %zu, but there are %zu observations",
                              i + 1, places[i] + 1, n);
    }
    polya_matrix *chances = polya_matrix_new(count, count);
    POLYA_TRY(polya_give(result, chances));
    return coclustering(known, places, count, chances->values);
}

static polya_status partition(void *self, const polya_value *args, polya_value *result)
{
    POLYA_TRY(require_data(self));
    polya_array *labels = polya_array_new(posterior_of(self)->data.count);
    POLYA_TRY(polya_give(result, labels));
    return estimate_partition(posterior_of(self), (partition_loss)polya_options(args[0])[0].number,
                              labels->values);
}

static polya_status log_cpo(void *self, const polya_value *, polya_value *result)
{
    POLYA_TRY(require_data(self));
    polya_array *logs = polya_array_new(posterior_of(self)->data.count);
    POLYA_TRY(polya_give(result, logs));
    return log_ordinates(posterior_of(self), logs->values);
}

static polya_status lpml(void *self, const polya_value *args, polya_value *result)
{
    POLYA_OWNED_VALUE logs = {};
    POLYA_TRY(log_cpo(self, args, &logs));
    const polya_points terms = polya_points_of(logs);
    *result = polya_number(0);
    for (size_t i = 0; i < terms.count; i++)
        result->number += terms.values[i];
    return POLYA_OK;
}

static polya_status waic(void *self, const polya_value *, polya_value *result)
{
    double fit, penalty;
    POLYA_TRY(require_data(self));
    POLYA_TRY(information_terms(posterior_of(self), &fit, &penalty));
    *result = polya_number(-2 * (fit - penalty));
    return POLYA_OK;
}

#define POSTERIOR EXAMPLE_MIXTURE "local posterior = m:update(x)\n"

const polya_function clustered_methods[] = {
    {"cluster_law",
     {"The posterior law of the number of clusters among the observations.",
      .example = POSTERIOR "print(posterior:cluster_law():pdf(2))"},
     nullptr,
     "law",
     cluster_law},
    {"coclustering",
     {"The chance that each pair of observations shares a cluster.",
      "For at most 10000 observations at a time.",
      .example = POSTERIOR "print(posterior:coclustering())"},
     POLYA_PARAMS({"indices", "which observations; by default all",
                   .accepts = POLYA_ARRAY | POLYA_WHOLE,
                   .range = POLYA_BETWEEN(1, MAX_OBSERVATIONS), .optional = true}),
     "matrix",
     coclustering_method},
    {"partition",
     {"One cluster for each observation, numbered from the largest, that minimises expected loss.",
      "A greedy search from several starts, so a local minimum. Binder's loss tends to leave "
      "doubtful observations on their own.",
      .example = POSTERIOR "print(posterior:partition(), posterior:partition{loss = \"binder\"})"},
     POLYA_PARAMS({"options", "which loss",
                   .fields = POLYA_PARAMS(
                       {"loss", "variation of information, or Binder's", .accepts = POLYA_TEXT,
                        .choices = POLYA_CHOICES("vi", "binder"), .fallback = POLYA_DEFAULT(0)})}),
     "array",
     partition},
    {"log_cpo",
     {"The log density of each observation given all the others; low values mark outliers.",
      .example = POSTERIOR "print(posterior:log_cpo())"},
     nullptr,
     "array",
     log_cpo},
    {"lpml",
     {"The log pseudo marginal likelihood, a leave-one-out score; higher is better.",
      .formula = "sum over i of log p(x_i | all the others)",
      .example = POSTERIOR "print(posterior:lpml())"},
     nullptr,
     "number",
     lpml},
    {"waic",
     {"The widely applicable information criterion, near -2 LPML; lower is better.",
      "An estimate, from draws f of the random density.",
      "-2 sum over i of (log E f(x_i) - var log f(x_i))", POSTERIOR "print(posterior:waic())"},
     nullptr,
     "number",
     waic},
    {},
};

static polya_status find_condition(const posterior *known, polya_value given, size_t *group,
                                   polya_value *inputs)
{
    static const polya_param numbers = {"given", .accepts = POLYA_ARRAY | POLYA_OR_ONE,
                                        .range = POLYA_BETWEEN(-POLYA_MAX_DATUM, POLYA_MAX_DATUM)};
    const size_t kind = kind_of(known->plan), wanted = known->plan->kernel.layout.inputs;
    if (kind == PLAIN && !polya_is_nil(given))
        return POLYA_FAIL(POLYA_INVALID, "given is only for regressions and grouped data");
    if (kind == GROUPED && !polya_is_number(given) && !polya_string(given))
        return POLYA_FAIL(POLYA_INVALID, "given must name a group, but is %s",
                          polya_show(given).text);
    *group = kind == GROUPED ? group_number(known, given) : 0;
    POLYA_TRY(kind == SUPERVISED ? polya_check(&numbers, given, inputs) : POLYA_OK);
    if (polya_points_of(*inputs).count != wanted)
        return POLYA_FAIL(POLYA_INVALID, "given must be one input, of %zu numbers", wanted);
    return POLYA_OK;
}

polya_status bands_of(void *, const polya_value *args, polya_value *result)
{
    const posterior *known = posterior_of(args[0].object);
    const polya_points at = polya_points_of(args[1]);
    POLYA_OWNED_VALUE inputs = {};
    size_t group;
    POLYA_TRY(require_draws(args[0].object));
    POLYA_TRY(find_condition(known, args[3], &group, &inputs));
    if (at.count == 0 || at.dimension != known->plan->kernel.layout.dimension)
        return POLYA_FAIL(POLYA_INVALID, "at must be points of dimension %zu, but is %s",
                          known->plan->kernel.layout.dimension, polya_show(args[1]).text);
    polya_matrix *rows = polya_matrix_new(3, at.count);
    POLYA_TRY(polya_give(result, rows));
    const bands out = {rows->values, rows->values + at.count, rows->values + 2 * at.count};
    return density_bands(known, group, polya_points_of(inputs).values, at, args[2].number, out);
}

polya_status data_of(void *, const polya_value *args, polya_value *result)
{
    const posterior *known = posterior_of(args[0].object);
    const polya_component_layout layout = known->plan->kernel.layout;
    polya_table *facts = polya_table_new(0);
    POLYA_OWNED_VALUE outcomes = {};
    POLYA_OWNED_VALUE inputs = {};
    POLYA_TRY(polya_give(result, facts));
    POLYA_TRY(dataset_columns(&known->data, layout.inputs, layout.dimension, &outcomes));
    POLYA_TRY(polya_table_put(facts, "y", polya_value_retain(outcomes)));
    if (kind_of(known->plan) != PLAIN) {
        POLYA_TRY(inputs_of_mixture(args[0].object, &inputs));
        POLYA_TRY(
            polya_table_put(facts, known->plan->rule ? "x" : "groups", polya_value_retain(inputs)));
    }
    POLYA_TRY(polya_table_put(facts, "marked", polya_flag(layout.marked)));
    POLYA_TRY(polya_table_put(facts, "discrete", polya_flag(layout.discrete)));
    return polya_table_put(facts, "dimension", polya_integer((double)layout.dimension));
}
