/* The verbs that all priors on a CRM share, but for sampling. */
#include "prediction.h"
#include "process.h"

polya_status learner_init(polya_model *model, process prior)
{
    learner *state = model->state = polya_alloc_zeroed(1, sizeof *state);
    POLYA_NEED(state);
    state->prior = prior;
    POLYA_NEED(state->seen = summary_new());
    return POLYA_OK;
}

polya_status learner_clone(polya_model *copy, const polya_model *model)
{
    const learner *state = copy->state = polya_duplicate(model->state, 1, sizeof *state);
    POLYA_NEED(state);
    polya_retain(state->seen);
    polya_retain(state->spectrum);
    return POLYA_OK;
}

void learner_destroy(polya_model *model)
{
    learner *state = model->state;
    if (state) {
        polya_release(state->seen);
        polya_release(state->spectrum);
    }
    polya_free(state);
}

void learner_describe(const polya_model *model, FILE *out)
{
    const learner *state = model->state;
    if (model->n > 0)
        fprintf(out, ", k = %zu", state->seen->names.count);
}

static bool sees_presences(const learner *state)
{
    return !state->prior.scheme->log_coefficient;
}

static polya_status refuse_counts(const polya_model *model, const allocation *batch)
{
    for (size_t i = 0; batch->has_counts && i < batch->n; i++) {
        const line row = line_of(&batch->rows, i);
        for (const membership *here = row.items; here < row.items + row.length; here++)
            if (here->count > 1)
                return POLYA_FAIL(POLYA_INVALID,
                                  "%s is a model of presences, but index %zu holds the trait %s %u "
                                  "times; give it data:presence()",
                                  model->family->name, i + 1,
                                  polya_show(batch->names->items[here->place]).text, here->count);
    }
    return POLYA_OK;
}

const polya_param learner_data[] = {
    ALLOCATION_PARAM("data", "the next indices; traits are matched by name"), {}};

polya_status learner_observe(polya_model *model, const polya_value *data)
{
    learner *state = model->state;
    if (state->prior.scheme->refuses_counts)
        POLYA_TRY(refuse_counts(model, data[0].object));
    POLYA_TRY(summary_add(&state->seen, data[0].object, model->n, sees_presences(state)));
    polya_release(POLYA_STEAL(state->spectrum));
    return POLYA_OK;
}

polya_status learner_digest(const polya_model *model, const digest **spectrum)
{
    learner *state = model->state;
    if (!state->spectrum)
        POLYA_TRY(digest_new(state->seen, &state->spectrum));
    *spectrum = state->spectrum;
    return POLYA_OK;
}

static double log_coefficients(const process *prior, const summary *seen, double memberships)
{
    double sum = 0, ones = memberships;
    for (size_t j = 0; j < seen->multiplicities.count; j++) {
        const double count = seen->multiplicities.keys[j].number;
        sum += seen->occurrences[j] * prior->scheme->log_coefficient(prior, count);
        ones -= seen->occurrences[j];
    }
    return sum + ones * prior->scheme->log_coefficient(prior, 1);
}

/* The copies of each possible trait are independent Poisson variables. */
polya_status learner_log_evidence(const polya_model *model, polya_estimate *evidence)
{
    const learner *state = model->state;
    const process *prior = &state->prior;
    const digest *spectrum;
    POLYA_TRY(learner_digest(model, &spectrum));
    long double sum = -prior->scheme->expected_new(prior, 0, model->n) - spectrum->log_copies;
    for (size_t j = 0; j < spectrum->count; j++)
        sum +=
            spectrum->traits[j] * prior->scheme->log_weight(prior, spectrum->totals[j], model->n);
    if (!sees_presences(state))
        sum += log_coefficients(prior, state->seen, spectrum->memberships);
    evidence->value = (double)sum;
    return POLYA_OK;
}

const char *learner_footing(const polya_model *model)
{
    return sees_presences(model->state) ? FOOTING_PRESENCES : FOOTING_COUNTS;
}

polya_status learner_carry(polya_model *prior, const polya_model *posterior)
{
    learner *state = prior->state;
    const learner *source = posterior->state;
    if (state->prior.scheme != source->prior.scheme)
        return POLYA_FAIL(POLYA_INVALID, "presences and counts cannot stand in for each other");
    const digest *spectrum;
    POLYA_TRY(learner_digest(posterior, &spectrum));
    polya_release(state->seen);
    polya_release(state->spectrum);
    state->seen = polya_retain(source->seen);
    state->spectrum = polya_retain(spectrum);
    return POLYA_OK;
}

polya_status learner_check_fit(const polya_model *posterior)
{
    const learner *state = posterior->state;
    if (state->seen->names.count == 0)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "no index holds a trait, so the evidence has no maximum");
    /* All that presences say is how many traits have each number of holders, from 1 to n. */
    if (sees_presences(state) && posterior->n < fmax((double)posterior->fitted, 2))
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "there is no best fit: presences at %s, so many values fit equally well",
                          posterior->n == 1 ? "a single index cannot show how traits are shared"
                                            : "2 indices settle only 2 parameters");
    const digest *spectrum;
    POLYA_TRY(learner_digest(posterior, &spectrum));
    if (posterior->fitted != 1 && spectrum->totals[spectrum->count - 1] == 1)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "there is no best fit, since no trait occurs twice: the evidence keeps "
                          "rising toward a prior under which none ever does");
    return POLYA_OK;
}

polya_status learner_predict(const polya_model *model, const polya_request *, polya_value *result)
{
    const learner *state = model->state;
    const process *prior = &state->prior;
    const digest *spectrum;
    POLYA_TRY(learner_digest(model, &spectrum));
    POLYA_SCRATCH double *by_total = polya_alloc(spectrum->count, sizeof *by_total);
    POLYA_NEED(by_total);
    for (size_t j = 0; j < spectrum->count; j++)
        by_total[j] = prior->scheme->chance(prior, spectrum->totals[j], model->n);
    POLYA_TRY(prediction_new(&state->seen->names, result));
    prediction *made = result->object;
    made->independent = true;
    for (size_t t = 0; t < made->names.count; t++)
        made->chances->values[t] = by_total[digest_find(spectrum, state->seen->traits[t].total)];
    made->expected_new = prior->scheme->expected_new(prior, model->n, 1);
    return POLYA_OK;
}

polya_status learner_write(const polya_model *model, polya_value *fields)
{
    return summary_write(((const learner *)model->state)->seen, fields);
}

polya_status learner_read(polya_model *model, const polya_value *fields, uint32_t)
{
    learner *state = model->state;
    return summary_read(state->seen, fields, model->n, sees_presences(state));
}

static polya_status intensity(const polya_model *model, polya_intensity **made)
{
    const learner *state = model->state;
    const process *prior = &state->prior;
    POLYA_NEED(*made = polya_intensity_new());
    POLYA_TRY(polya_intensity_add(*made, prior->scheme->jumps(prior, 0, model->n), nullptr));
    for (size_t t = 0; t < state->seen->names.count; t++)
        POLYA_TRY(polya_intensity_fix(
            *made, state->seen->names.keys[t],
            prior->scheme->jumps(prior, state->seen->traits[t].total, model->n)));
    return POLYA_OK;
}

const polya_interface trait_prior_interface = {.name = "trait_prior"};

static const polya_levy_table levy = {POLYA_ABI(polya_levy_table), intensity};
/* The interface only gathers the families, so that they can share methods. */
static const polya_abi no_functions = POLYA_ABI(polya_abi);

const polya_implementation learner_interfaces[] = {
    {&trait_prior_interface, &no_functions}, {&polya_levy_interface, &levy}, {}};

static polya_status expected_new(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *model = self;
    const process *prior = &((const learner *)model->state)->prior;
    *result = polya_number(prior->scheme->expected_new(prior, model->n, args[0].number));
    return POLYA_OK;
}

static polya_status new_law(void *self, const polya_value *args, polya_value *result)
{
    polya_value mean;
    polya_law *law;
    POLYA_TRY(expected_new(self, args, &mean));
    POLYA_TRY(mean.number > 0 ? polya_law_poisson(mean.number, &law)
                              : polya_law_normal(0, 0, &law));
    return polya_give(result, law);
}

static polya_status trait_count(void *self, const polya_value *, polya_value *result)
{
    const learner *state = ((const polya_model *)self)->state;
    *result = polya_integer((double)state->seen->names.count);
    return POLYA_OK;
}

static polya_status holders(void *self, const polya_value *, polya_value *result)
{
    const summary *seen = ((const learner *)((const polya_model *)self)->state)->seen;
    polya_array *counts = polya_array_new(seen->names.count);
    POLYA_TRY(polya_give(result, counts));
    for (size_t t = 0; t < counts->count; t++)
        counts->values[t] = seen->traits[t].holders;
    return POLYA_OK;
}

#define SHOW(call) .example = "print(traits.ibp{mass = 2}:update(" EXAMPLE_FEATURES ")" call ")"

const polya_function learner_methods[] = {
    {"expected_new",
     {"The expected number of new traits among m more indices.", SHOW(":expected_new(100)")},
     MORE_INDICES,
     "number",
     expected_new},
    {"new_law",
     {"The law of the number of new traits among m more indices, which is Poisson.",
      SHOW(":new_law(100):quantile(0.95)")},
     MORE_INDICES,
     "law",
     new_law},
    {"holders",
     {"For each trait seen, in the order of `predict`, the number of indices that hold it.",
      SHOW(":holders()")},
     nullptr,
     "array",
     holders},
    {"k",
     {"The number of traits seen.", SHOW(".k")},
     nullptr,
     "integer",
     trait_count,
     POLYA_PROPERTY},
    {},
};
