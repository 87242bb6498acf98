/* The hierarchical Dirichlet process as a family on labels. */
#include "hdp.h"

#define CONCENTRATION_RANGE POLYA_BETWEEN(1e-8, 1e8)

static polya_status init(polya_model *model)
{
    POLYA_NEED(model->state = polya_alloc_zeroed(1, sizeof(crosstab)));
    return POLYA_OK;
}

static polya_status carry(polya_model *prior, const polya_model *posterior)
{
    return crosstab_copy(prior->state, posterior->state);
}

static polya_status clone(polya_model *copy, const polya_model *model)
{
    POLYA_TRY(init(copy));
    return carry(copy, model);
}

static void destroy(polya_model *model)
{
    if (model->state)
        crosstab_free(model->state);
    polya_free(model->state);
}

static void describe(const polya_model *model, FILE *out)
{
    const crosstab *seen = model->state;
    if (model->n > 0)
        fprintf(out, ", k = %zu, in %zu group%s", seen->labels.count, seen->groups.count,
                seen->groups.count == 1 ? "" : "s");
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    return crosstab_add(model->state, data[0].object, data[1].object, nullptr);
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    return franchise_log_evidence(model, &evidence->value);
}

static const char *footing(const polya_model *)
{
    return POLYA_FOOTING_PARTITION;
}

static polya_status inputs(const polya_model *model, polya_value *groups)
{
    POLYA_OWNED polya_table *names =
        polya_dictionary_keys(&((const crosstab *)model->state)->groups);
    POLYA_NEED(names);
    return polya_check(model->family->data, polya_wrap(names), groups);
}

static polya_status distinct_labels(void *self, const polya_value *, polya_value *result)
{
    const crosstab *seen = ((const polya_model *)self)->state;
    *result = polya_integer((double)seen->labels.count);
    return POLYA_OK;
}

enum { GROUPS, LABELS, COUNTS };

static polya_status write_cells(const polya_model *model, polya_value *fields)
{
    const crosstab *seen = model->state;
    const size_t count = seen->places.count;
    POLYA_OWNED polya_table *group_names = polya_dictionary_keys(&seen->groups);
    POLYA_OWNED polya_table *label_names = polya_dictionary_keys(&seen->labels);
    POLYA_NEED(group_names && label_names);
    POLYA_TRY(polya_give(&fields[GROUPS], polya_labels_new(count, group_names)));
    POLYA_TRY(polya_give(&fields[LABELS], polya_labels_new(count, label_names)));
    POLYA_TRY(polya_give(&fields[COUNTS], polya_array_new(count)));
    for (size_t c = 0; c < count; c++) {
        ((polya_labels *)fields[GROUPS].object)->codes[c] = seen->cells[c].group;
        ((polya_labels *)fields[LABELS].object)->codes[c] = seen->cells[c].label;
        ((polya_array *)fields[COUNTS].object)->values[c] = seen->cells[c].count;
    }
    return POLYA_OK;
}

static polya_status read_cells(polya_model *model, const polya_value *fields, uint32_t)
{
    const polya_labels *groups = fields[GROUPS].object, *labels = fields[LABELS].object;
    const polya_array *counts = fields[COUNTS].object;
    double total = 0;
    for (size_t c = 0; c < counts->count; c++)
        total += counts->values[c];
    if (groups->count != counts->count || labels->count != counts->count || total != model->n)
        return POLYA_FAIL(POLYA_INVALID, "the groups, labels and counts of an hdp do not agree");
    return crosstab_add(model->state, groups, labels, counts->values);
}

static const polya_family hdp = {
    .abi = POLYA_ABI(polya_family),
    .name = "hdp",
    .doc = {.summary = "The hierarchical Dirichlet process: groups that share labels or clusters.",
            .details =
                "On its own it takes groups, labels, and its answers are exact. As the prior "
                "of a mixture it takes groups, y. `predict`, `sample` and `draw` take the "
                "names of groups, seen or not. `fit` chooses alpha and gamma.",
            .formula = "G ~ DP(gamma), and for each group, G_j ~ DP(alpha G)",
            .example = HDP_EXAMPLE
            "print(m:log_evidence(), m:predict(2):pdf(\"b\"))\n"
            "local y = {-2.1, -1.9, 3, 3.2, 2.8, 0.4}\n"
            "local grouped = mixture{prior = m:prior(), component = mixture.normal{like = y}}\n"
            "print(grouped:update({1, 1, 1, 2, 2, 2}, y))"},
    .params = POLYA_PARAMS({"alpha", "how closely each group follows the shared measure",
                            .accepts = POLYA_NUMBER, .range = CONCENTRATION_RANGE, .fitted = true},
                           {"gamma", "the concentration of the shared measure",
                            .accepts = POLYA_NUMBER, .range = CONCENTRATION_RANGE, .fitted = true}),
    .interfaces = POLYA_INTERFACES({&polya_seating_interface, &franchise_seating}),
    .methods = (const polya_function[]){{"k",
                                         {"The number of distinct labels seen in all groups.",
                                          .example = HDP_EXAMPLE "print(m.k)"},
                                         nullptr,
                                         "integer",
                                         distinct_labels,
                                         POLYA_PROPERTY},
                                        {}},
    .init = init,
    .clone = clone,
    .destroy = destroy,
    .describe = describe,
    .data = POLYA_PARAMS(
        {"groups", "the group of each observation", .accepts = POLYA_LABELS | POLYA_OR_ONE},
        {"labels", "the observations: strings or numbers", .accepts = POLYA_LABELS | POLYA_OR_ONE}),
    .supervised = true,
    .observe = observe,
    .log_evidence = log_evidence,
    .footing = footing,
    .carry = carry,
    .state =
        POLYA_PARAMS({"groups", .accepts = POLYA_LABELS}, {"labels", .accepts = POLYA_LABELS},
                     {"counts", .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(1)}),
    .state_version = 1,
    .write = write_cells,
    .read = read_cells,
    .predict = predict_labels,
    .sample = sample_labels,
    .draw = draw_labels,
    .inputs = inputs,
};

POLYA_PLUGIN(hdp, .summary = "The hierarchical Dirichlet process, for grouped data.",
             .families = POLYA_FAMILIES(&hdp), .types = POLYA_TYPES(&chances_type),
             .metrics = POLYA_METRICS(&chances_metric));
