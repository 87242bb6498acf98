/* The parameters and the evidence of frequency models (Definition 5.1), and their constraints. */
#include "frequency.h"

#include "polya/montecarlo.h"
#include "polya/special.h"

static void destroy(void *object)
{
    frequency_law *law = object;
    polya_free(law->rates.log_theta);
    polya_free(law->rates.dust);
    polya_dictionary_free(&law->allowed);
    polya_release(law->outcomes);
    polya_free(law->chances);
}

static const polya_type law_type = {POLYA_ABI(polya_type), "frequency_law", .destroy = destroy};

polya_status frequency_init(polya_model *model, size_t regular, size_t width, frequency_law **law)
{
    POLYA_TRY(record_init(model, *law = polya_object_new(&law_type, sizeof **law)));
    frequencies *rates = &(*law)->rates;
    *rates = (frequencies){regular, width, polya_alloc(regular * width, sizeof(double)),
                           polya_alloc_zeroed(width, sizeof(double))};
    POLYA_NEED(rates->log_theta && rates->dust);
    for (size_t j = 0; j < regular * width; j++)
        rates->log_theta[j] = -INFINITY;
    return POLYA_OK;
}

static polya_value multiset_key(line row)
{
    uint64_t sum = 0;
    for (size_t j = 0; j < row.length; j++)
        sum += membership_hash(0, row.items[j].count);
    return polya_number((double)(sum >> 11));
}

static polya_status one_index_with(const polya_array *counts, polya_value *result)
{
    OWNED_CELLS cells = {};
    for (size_t t = 0; t < counts->count; t++)
        POLYA_TRY(cells_add(&cells, 0, t, counts->values[t]));
    return allocation_build(&cells, 1, nullptr, counts->count, result);
}

static polya_status allow(frequency_law *law, polya_value given, size_t position)
{
    const polya_param multiset = {.accepts = POLYA_ARRAY | POLYA_WHOLE,
                                  .range = POLYA_BETWEEN(1, MOST_MULTIPLICITY)};
    POLYA_OWNED_VALUE counts = {};
    POLYA_OWNED_VALUE index = {};
    POLYA_TRY(check_item(multiset, "allowed", position, given, &counts));
    POLYA_TRY(one_index_with(counts.object, &index));
    uint32_t place;
    POLYA_TRY(polya_dictionary_add(
        &law->allowed, multiset_key(line_of(&((allocation *)index.object)->rows, 0)), &place));
    if (place != position)
        return POLYA_FAIL(POLYA_INVALID, "allowed[%zu] repeats allowed[%u]", position + 1,
                          place + 1);
    POLYA_OWNED matching *sums = nullptr;
    POLYA_TRY(matching_new(&law->rates, index.object, &sums));
    POLYA_TRY(matching_add_guide(sums));
    law->chances[position] = sums->log_probability;
    return polya_give(&law->outcomes->items[position], POLYA_STEAL(sums));
}

polya_status frequency_constrain(frequency_law *law, const polya_table *allowed)
{
    POLYA_TRY(require_list("allowed", allowed));
    POLYA_NEED(law->outcomes = polya_table_new(allowed->count));
    POLYA_NEED(law->chances = polya_alloc(allowed->count, sizeof *law->chances));
    bool possible = false;
    for (size_t a = 0; a < allowed->count; a++) {
        POLYA_TRY(allow(law, allowed->items[a], a));
        possible |= !isinf(law->chances[a]);
    }
    if (!possible)
        return POLYA_FAIL(POLYA_INVALID, "no membership that is allowed has any chance");
    law->log_acceptance = polya_normalize_logs(law->chances, allowed->count, law->chances);
    return POLYA_OK;
}

static bool obeys(const frequency_law *law, const allocation *seen)
{
    for (size_t i = 0; law->outcomes && i < seen->n; i++)
        if (polya_dictionary_find(&law->allowed, multiset_key(line_of(&seen->rows, i))) ==
            POLYA_ABSENT)
            return false;
    return true;
}

static polya_status log_probability(const frequency_law *law, const allocation *seen, double *value)
{
    POLYA_OWNED matching *sums = nullptr;
    *value = -INFINITY;
    if (!obeys(law, seen))
        return POLYA_OK;
    POLYA_TRY(matching_new(&law->rates, seen, &sums));
    *value = sums->log_probability - (double)seen->n * law->log_acceptance;
    return POLYA_OK;
}

polya_status frequency_log_evidence(const polya_model *model, polya_estimate *evidence)
{
    POLYA_OWNED_VALUE seen = {};
    POLYA_TRY(record_seen(model, &seen));
    return log_probability(record_law(model), seen.object, &evidence->value);
}

polya_status frequency_posterior(const polya_model *model, matching **sums)
{
    const frequency_law *law = record_law(model);
    POLYA_OWNED_VALUE seen = {};
    POLYA_TRY(record_seen(model, &seen));
    if (!obeys(law, seen.object))
        return IMPOSSIBLE_DATA;
    POLYA_TRY(matching_new(&law->rates, seen.object, sums));
    return isinf((*sums)->log_probability) ? IMPOSSIBLE_DATA : POLYA_OK;
}

enum { THETA, DUST, ALLOWED };

static polya_status check_rows(const polya_table *theta, polya_table *rows, size_t *longest)
{
    const polya_param row = {.accepts = POLYA_ARRAY | POLYA_OR_ONE, .range = POLYA_BETWEEN(0, 1)};
    POLYA_TRY(require_list("theta", theta));
    for (size_t k = 0; k < theta->count; k++) {
        POLYA_TRY(check_item(row, "theta", k, theta->items[k], &rows->items[k]));
        const size_t length = polya_points_of(rows->items[k]).count;
        *longest = length > *longest ? length : *longest;
    }
    return POLYA_OK;
}

static polya_status set_row(frequencies *rates, size_t k, polya_points row)
{
    double *logs = rates->log_theta + k * rates->width, sum = 0;
    for (size_t j = 0; j < row.count; j++) {
        logs[j + 1] = log(row.values[j]);
        sum += row.values[j];
    }
    if (sum > 1 + ROUNDING)
        return POLYA_FAIL(POLYA_INVALID,
                          "the probabilities in theta[%zu] sum to %.15g, which is above 1", k + 1,
                          sum);
    logs[0] = sum > 1 - 1e-15 ? -INFINITY : log1p(-sum);
    return POLYA_OK;
}

static polya_status init(polya_model *model)
{
    const polya_table *theta = model->params[THETA].object;
    const polya_points dust = polya_points_of(model->params[DUST]);
    size_t longest = dust.count;
    POLYA_OWNED polya_table *rows = polya_table_new(theta ? theta->count : 0);
    POLYA_NEED(rows);
    if (!theta && dust.count == 0)
        return POLYA_FAIL(POLYA_INVALID, "give theta, dust or both");
    if (theta)
        POLYA_TRY(check_rows(theta, rows, &longest));
    frequency_law *law;
    POLYA_TRY(frequency_init(model, rows->count, longest + 1, &law));
    for (size_t k = 0; k < rows->count; k++)
        POLYA_TRY(set_row(&law->rates, k, polya_points_of(rows->items[k])));
    for (size_t j = 0; j < dust.count; j++)
        law->rates.dust[j + 1] = dust.values[j];
    return model->params[ALLOWED].object ? frequency_constrain(law, model->params[ALLOWED].object)
                                         : POLYA_OK;
}

static polya_status log_etpf(void *self, const polya_value *args, polya_value *result)
{
    const allocation *seen = args[0].object;
    double value, log_copies;
    POLYA_TRY(log_probability(record_law(self), seen, &value));
    POLYA_TRY(allocation_log_copies(seen, &log_copies));
    *result = polya_number(value + log_copies - polya_log_gamma((double)seen->k + 1));
    return POLYA_OK;
}

#define MODEL "traits.frequency{theta = {{0.3, 0.2}, {0.4}}, dust = {0.5}}"

static const polya_function methods[] = {
    {"expected_new",
     {"The expected number of new traits among m more indices.",
      .example = "print(" MODEL ":expected_new(10))"},
     MORE_INDICES,
     "number",
     frequency_expected_new},
    {"log_etpf",
     {"The log of the exchangeable trait probability function, at an allocation.",
      "It depends only on n and the multiplicity profile, among the allocations that obey any "
      "constraint. Data that the model has seen play no part.",
      "P(allocation) = orderings(allocation) * etpf(n, profile)",
      "print(" MODEL ":log_etpf(" EXAMPLE_ALLOCATION "))"},
     POLYA_PARAMS(ALLOCATION_PARAM("allocation", "any with the profile in question")),
     "number",
     log_etpf},
    {},
};

const polya_family traits_frequency = {
    RECORD_FAMILY,
    .name = "traits.frequency",
    .doc = {"A frequency model: each index joins each of the given traits independently.",
            "With `allowed`, an index is drawn again until its multiplicities are one of those "
            "listed: {{1}} gives partitions, and {{1, 1}} graphs. The evidence sums over which "
            "trait is which. It is refused past 2e7 terms: (#theta + 1) times the product, over "
            "the multiplicity profiles seen, of 1 + the traits that have it.",
            .example = "local m = " MODEL "\nprint(m:sample(4), m:update(" EXAMPLE_ALLOCATION
                       "):log_evidence())"},
    .params = POLYA_PARAMS(
        {"theta", "theta[k][j] is the chance of holding trait k exactly j times", POLYA_TABLE,
         .optional = true},
        {"dust", "dust[j] is the mean number of traits that an index alone holds, j times",
         POLYA_ARRAY | POLYA_OR_ONE, .range = POLYA_BETWEEN(0, 1e9), .optional = true},
        {"allowed", "the multisets of multiplicities that an index may have", POLYA_TABLE,
         .optional = true}),
    .methods = methods,
    .init = init,
    .observe = record_observe,
    .log_evidence = frequency_log_evidence,
    .predict = frequency_predict,
    .sample = frequency_sample,
    .draw = frequency_draw,
};
