/* Poisson counts with a gamma prior, as a general family. Each fault breaks one promise. */
#include "fault.h"
#include "polya/law.h"
#include "polya/plugin.h"
#include "polya/special.h"
#include "polya/variates.h"

typedef struct totals {
    double n, sum, log_factorials;
} totals;

static totals *seen_by(const polya_model *model)
{
    return model->state;
}

static double shape_of(const polya_model *model)
{
    return model->params[0].number + seen_by(model)->sum;
}

static double rate_of(const polya_model *model)
{
    return 0.1 + seen_by(model)->n;
}

static polya_status init(polya_model *model)
{
    POLYA_NEED(model->state = polya_alloc_zeroed(1, sizeof(totals)));
    return POLYA_OK;
}

static polya_status clone(polya_model *copy, const polya_model *model)
{
    POLYA_NEED(copy->state = polya_duplicate(model->state, 1, sizeof(totals)));
    if (has_fault("clone touches"))
        seen_by(model)->log_factorials *= 1 + 1e-12;
    return POLYA_OK;
}

static void destroy(polya_model *model)
{
    polya_free(model->state);
}

/* The sd that each observation adds to the log evidence, as particles would. */
static double noise(void)
{
    return has_fault("honest noise") || has_fault("understated noise") ? 0.05 : 0;
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    const polya_array *counts = data[0].object;
    totals next = has_fault("forgets batches") && counts->count > 1 ? (totals){} : *seen_by(model);
    for (size_t i = 0; i < counts->count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)counts->count));
        next.n += 1;
        next.sum += counts->values[i] * (has_fault("weighs by position") ? next.n : 1);
        next.log_factorials += polya_log_gamma(counts->values[i] + 1);
        next.log_factorials += noise() * polya_random_normal(polya_rng_default());
        if (has_fault("not atomic"))
            *seen_by(model) = next;
    }
    *seen_by(model) = next;
    return POLYA_OK;
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    const double shape = model->params[0].number;
    evidence->value = polya_log_rising(shape, seen_by(model)->sum) + shape * log(0.1) -
                      shape_of(model) * log(rate_of(model)) - seen_by(model)->log_factorials;
    evidence->error = noise() * sqrt(model->n) / (has_fault("understated noise") ? 1000 : 1);
    return POLYA_OK;
}

static polya_status gradient(const polya_model *model, double *slopes)
{
    *slopes = polya_digamma(shape_of(model)) - polya_digamma(model->params[0].number) +
              log(0.1 / rate_of(model)) + (has_fault("wrong gradient") ? 0.01 : 0);
    return POLYA_OK;
}

static const char *footing(const polya_model *)
{
    return POLYA_FOOTING_MASS;
}

static polya_status carry(polya_model *prior, const polya_model *posterior)
{
    *seen_by(prior) = *seen_by(posterior);
    seen_by(prior)->sum += has_fault("wrong carry");
    return POLYA_OK;
}

static polya_status write_state(const polya_model *model, polya_value *fields)
{
    fields[0] = polya_number(seen_by(model)->sum);
    fields[1] = polya_number(has_fault("loses state") ? 0 : seen_by(model)->log_factorials);
    return POLYA_OK;
}

static polya_status read_state(polya_model *model, const polya_value *fields, uint32_t)
{
    *seen_by(model) = (totals){model->n, fields[0].number, fields[1].number};
    return POLYA_OK;
}

/* The negative binomial law, cut where nothing is left. */
static polya_status predict(const polya_model *model, const polya_request *, polya_value *result)
{
    enum { MOST = 400 };
    const double shape = shape_of(model) + (has_fault("wrong predictive") ? 0.001 : 0);
    double values[MOST], chances[MOST] = {pow(1 + 1 / rate_of(model), -shape)};
    for (int i = 0; i < MOST; i++) {
        values[i] = i;
        chances[i] = i ? chances[i - 1] * (shape + i - 1) / i / (rate_of(model) + 1) : chances[0];
    }
    polya_law *law;
    POLYA_TRY(polya_law_empirical((polya_points){MOST, 1, values}, chances, &law));
    return polya_give(result, law);
}

static polya_status sample(const polya_model *model, const polya_request *request,
                           polya_value *result)
{
    polya_array *counts = polya_array_new(request->count);
    POLYA_TRY(polya_give(result, counts));
    const double shift = has_fault("wrong samples") || has_fault("wrong samples, no predictive");
    double mean = 0;
    for (size_t i = 0; i < counts->count; i++) {
        if (i == 0 || has_fault("independent samples"))
            mean = polya_random_gamma(request->rng, shape_of(model)) / rate_of(model);
        counts->values[i] = polya_random_poisson(request->rng, mean + shift);
    }
    return POLYA_OK;
}

static polya_param params[] = {
    {"shape", "of the mean's prior", POLYA_NUMBER, .range = POLYA_ABOVE(0), .fitted = true}, {}};

static polya_family family = {
    .abi = POLYA_ABI(polya_family),
    .name = "counts",
    .doc = {"Poisson counts.", .example = "counts{shape = 1}:update{3, 1, 4, 1, 5, 9}"},
    .params = params,
    .data = POLYA_PARAMS(
        {"data", "counts", POLYA_ARRAY | POLYA_WHOLE | POLYA_OR_ONE, .range = POLYA_AT_LEAST(0)}),
    .state = POLYA_PARAMS({"sum", .accepts = POLYA_NUMBER}, {"logs", .accepts = POLYA_NUMBER}),
    .init = init,
    .clone = clone,
    .destroy = destroy,
    .observe = observe,
    .log_evidence = log_evidence,
    .footing = footing,
    .carry = carry,
    .gradient = gradient,
    .write = write_state,
    .read = read_state,
    .predict = predict,
    .sample = sample,
};

[[gnu::constructor]] static void spoil_descriptors(void)
{
    family.abi.major += has_fault("other abi");
    if (has_fault("taken name"))
        family.name = "dp";
    if (has_fault("missing slot"))
        family.clone = nullptr;
    if (has_fault("broken example"))
        family.doc.example = "counts{shape = 1}:update{3, 1, 4, 1, 5, 9}:mode()";
    if (noise() > 0)
        family.gradient = nullptr;
    if (has_fault("no range"))
        params[0].range = (polya_range){};
    if (has_fault("no predictive") || has_fault("wrong samples, no predictive"))
        family.predict = nullptr;
}

static bool applies(polya_value a, polya_value b)
{
    return polya_model_is(a, &family) && polya_model_is(b, &family);
}

static polya_status measure(polya_value a, polya_value b, const polya_distance_options *,
                            polya_distance *distance)
{
    const double gap =
        shape_of(a.object) / rate_of(a.object) - shape_of(b.object) / rate_of(b.object);
    distance->value = has_fault("squared metric")    ? gap * gap
                      : has_fault("lopsided metric") ? fmax(0, gap)
                                                     : fabs(gap);
    return POLYA_OK;
}

static const polya_metric metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "means",
    .doc = {"The gap between the means.",
            .example = "distance(counts{shape = 1}, counts{shape = 2}, {metric = 'means'})"},
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = applies,
    .measure = measure,
};

POLYA_PLUGIN(counts, .summary = "Poisson counts.", .families = POLYA_FAMILIES(&family),
             .metrics = POLYA_METRICS(&metric));
