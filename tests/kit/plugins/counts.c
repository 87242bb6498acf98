/* Poisson counts with a gamma prior, as a general family. Each value of FAULT breaks one promise. */
#include "polya/law.h"
#include "polya/plugin.h"
#include "polya/special.h"
#include "polya/variates.h"

enum {
    NONE,
    FORGETS_BATCHES,
    WEIGHS_BY_POSITION,
    CLONE_TOUCHES,
    LOSES_STATE,
    NOT_ATOMIC,
    WRONG_PREDICTIVE,
    WRONG_SAMPLES,
    INDEPENDENT_SAMPLES,
    NO_RANGE,
    WRONG_CARRY,
    WRONG_GRADIENT,
    SQUARED_METRIC,
    LOPSIDED_METRIC,
    BROKEN_EXAMPLE,
    OTHER_ABI,
    MISSING_SLOT,
    TAKEN_NAME
};

#ifndef FAULT
#define FAULT NONE
#endif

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
    if (FAULT == CLONE_TOUCHES)
        seen_by(model)->log_factorials *= 1 + 1e-12;
    return POLYA_OK;
}

static void destroy(polya_model *model)
{
    polya_free(model->state);
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    const polya_array *counts = data[0].object;
    totals next = FAULT == FORGETS_BATCHES && counts->count > 1 ? (totals){0} : *seen_by(model);
    for (size_t i = 0; i < counts->count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)counts->count));
        next.n += 1;
        next.sum += counts->values[i] * (FAULT == WEIGHS_BY_POSITION ? next.n : 1);
        next.log_factorials += polya_log_gamma(counts->values[i] + 1);
        if (FAULT == NOT_ATOMIC)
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
    return POLYA_OK;
}

static polya_status gradient(const polya_model *model, double *slopes)
{
    *slopes = polya_digamma(shape_of(model)) - polya_digamma(model->params[0].number) +
              log(0.1 / rate_of(model)) + (FAULT == WRONG_GRADIENT ? 0.01 : 0);
    return POLYA_OK;
}

static const char *footing(const polya_model *model)
{
    return POLYA_FOOTING_MASS;
}

static polya_status carry(polya_model *prior, const polya_model *posterior)
{
    *seen_by(prior) = *seen_by(posterior);
    seen_by(prior)->sum += FAULT == WRONG_CARRY;
    return POLYA_OK;
}

static polya_status write_state(const polya_model *model, polya_value *fields)
{
    fields[0] = polya_number(seen_by(model)->sum);
    fields[1] = polya_number(FAULT == LOSES_STATE ? 0 : seen_by(model)->log_factorials);
    return POLYA_OK;
}

static polya_status read_state(polya_model *model, const polya_value *fields, uint32_t version)
{
    *seen_by(model) = (totals){model->n, fields[0].number, fields[1].number};
    return POLYA_OK;
}

/* The negative binomial law, cut where nothing is left. */
static polya_status predict(const polya_model *model, const polya_request *request,
                            polya_value *result)
{
    enum { MOST = 400 };
    const double shape = shape_of(model) + (FAULT == WRONG_PREDICTIVE ? 0.001 : 0);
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
    double mean = 0;
    for (size_t i = 0; i < counts->count; i++) {
        if (i == 0 || FAULT == INDEPENDENT_SAMPLES)
            mean = polya_random_gamma(request->rng, shape_of(model)) / rate_of(model);
        counts->values[i] = polya_random_poisson(request->rng, mean + (FAULT == WRONG_SAMPLES));
    }
    return POLYA_OK;
}

static const polya_family family = {
    .abi = {POLYA_ABI_MAJOR + (FAULT == OTHER_ABI), sizeof(polya_family)},
    .name = FAULT == TAKEN_NAME ? "dp" : "counts",
    .doc = {"Poisson counts.", .example = FAULT == BROKEN_EXAMPLE
                                              ? "counts{shape = 1}:update{3, 1, 4, 1, 5, 9}:mode()"
                                              : "counts{shape = 1}:update{3, 1, 4, 1, 5, 9}"},
    .params = POLYA_PARAMS({"shape", "of the mean's prior", POLYA_NUMBER,
                            .range = POLYA_ABOVE(FAULT == NO_RANGE ? -INFINITY : 0), .fitted = true}),
    .data = POLYA_PARAMS({"data", "counts", POLYA_ARRAY | POLYA_WHOLE | POLYA_OR_ONE,
                          .range = POLYA_AT_LEAST(0)}),
    .state = POLYA_PARAMS({"sum", .accepts = POLYA_NUMBER}, {"logs", .accepts = POLYA_NUMBER}),
    .init = init,
    .clone = FAULT == MISSING_SLOT ? NULL : clone,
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

static bool applies(polya_value a, polya_value b)
{
    return polya_model_is(a, &family) && polya_model_is(b, &family);
}

static polya_status measure(polya_value a, polya_value b, const polya_distance_options *options,
                            polya_distance *distance)
{
    const double gap = shape_of(a.object) / rate_of(a.object) - shape_of(b.object) / rate_of(b.object);
    distance->value = FAULT == SQUARED_METRIC    ? gap * gap
                      : FAULT == LOPSIDED_METRIC ? fmax(0, gap)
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
