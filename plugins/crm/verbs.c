/* The methods and operators of every CRM. */
#include "crm.h"

typedef double quantity(const polya_intensity *intensity, double order, double at);

typedef struct evaluation {
    quantity *compute;
    const char *name, *argument; /* for messages */
    const polya_model *crm;
    double order;
} evaluation;

static polya_status evaluate_one(const evaluation *job, double at, double *value)
{
    *value = job->compute(job->crm->state, job->order, at);
    if (isfinite(*value))
        return polya_poll(0, 0);
    return POLYA_FAIL(POLYA_UNDEFINED, "the %s at %s = %g is infinite, or too large for a number",
                      job->name, job->argument, at);
}

static polya_status evaluate(evaluation job, polya_value at, polya_value *result)
{
    if (polya_is_number(at)) {
        *result = polya_number(0);
        return evaluate_one(&job, at.number, &result->number);
    }
    const polya_array *points = at.object;
    POLYA_TRY(polya_give(result, polya_array_new(points->count)));
    const polya_array *values = result->object;
    for (size_t i = 0; i < points->count; i++)
        POLYA_TRY(evaluate_one(&job, points->values[i], &values->values[i]));
    return POLYA_OK;
}

static double density_at(const polya_intensity *intensity, double, double s)
{
    double sum = 0;
    for (size_t i = 0; i < intensity->part_count; i++)
        sum += polya_jumps_density(&intensity->parts[i].jumps, s);
    return sum;
}

static double tail_at(const polya_intensity *intensity, double, double s)
{
    return polya_intensity_tail(intensity, s);
}

static double exponent_at(const polya_intensity *intensity, double, double u)
{
    return polya_intensity_laplace_exponent(intensity, u);
}

static double cumulant_at(const polya_intensity *intensity, double order, double u)
{
    return exp(polya_intensity_log_cumulant(intensity, order, u));
}

static polya_status density(void *self, const polya_value *args, polya_value *result)
{
    return evaluate((evaluation){density_at, "density", "s", self}, args[0], result);
}

static polya_status tail(void *self, const polya_value *args, polya_value *result)
{
    return evaluate((evaluation){tail_at, "number of jumps", "s", self}, args[0], result);
}

static polya_status laplace_exponent(void *self, const polya_value *args, polya_value *result)
{
    return evaluate((evaluation){exponent_at, "Laplace exponent", "u", self}, args[0], result);
}

static polya_status cumulant(void *self, const polya_value *args, polya_value *result)
{
    return evaluate((evaluation){cumulant_at, "cumulant", "u", self, args[0].number}, args[1],
                    result);
}

static polya_status mean(void *self, const polya_value *, polya_value *result)
{
    const polya_model *crm = self;
    *result = polya_number(cumulant_at(crm->state, 1, 0));
    if (isfinite(result->number))
        return POLYA_OK;
    return POLYA_FAIL(POLYA_UNDEFINED, "the mean of %s is infinite",
                      polya_show(polya_wrap(crm)).text);
}

static polya_status scaled(void *self, const polya_value *args, polya_value *result)
{
    polya_value total;
    POLYA_TRY(mean(self, args, &total));
    return crm_multiply(polya_wrap(self), 1 / total.number, result);
}

static polya_status normalized(void *self, const polya_value *, polya_value *result)
{
    return crm_normalize(self, result);
}

static polya_status add(void *, const polya_value *args, polya_value *result)
{
    polya_model *model;
    POLYA_TRY(polya_model_new(&crm_sum, args, &model));
    return polya_give(result, model);
}

static polya_status multiply(void *, const polya_value *args, polya_value *result)
{
    const bool factor_first = polya_is_number(args[0]);
    if (!factor_first && !polya_is_number(args[1]))
        return POLYA_FAIL(POLYA_INVALID, "a CRM can be multiplied only by a number");
    return crm_multiply(args[factor_first], args[!factor_first].number, result);
}

static polya_status divide(void *, const polya_value *args, polya_value *result)
{
    return crm_multiply(args[0], 1 / args[1].number, result);
}

#define NUMBERS (POLYA_NUMBER | POLYA_ARRAY)
#define A_CRM(name) {name, "a CRM", .interface = &polya_levy_interface}
#define CRM_OR_FACTOR(name)                                                                        \
    {name, "a CRM or a factor", POLYA_NUMBER, .interface = &polya_levy_interface,                  \
     .range = POLYA_ABOVE(0)}

const polya_function crm_methods[] = {
    {"density",
     {.summary = "The Lévy density of the jumps of size s, wherever they are.",
      .example = "print(crm.gamma{alpha = 2}:density(0.5))"},
     POLYA_PARAMS({"s", "the size of a jump, or several", NUMBERS, .range = POLYA_ABOVE(0)}),
     "number|array",
     density},
    {"tail",
     {.summary = "The mean number of jumps larger than s.",
      .example = "print(crm.gamma{alpha = 2}:tail({0.01, 0.1, 1}))"},
     POLYA_PARAMS({"s", "the size of a jump, or several", NUMBERS, .range = POLYA_AT_LEAST(0)}),
     "number|array",
     tail},
    {"laplace_exponent",
     {.summary = "Minus the logarithm of the Laplace transform of the total mass.",
      .formula = "integral of (1 - exp(-u s)) density(s) ds",
      .example = "print(crm.gamma{alpha = 2}:laplace_exponent(1))"},
     POLYA_PARAMS({"u", "where to evaluate it", NUMBERS, .range = POLYA_BETWEEN(0, 1e100)}),
     "number|array",
     laplace_exponent},
    {"cumulant",
     {.summary = "The m-th cumulant of the total mass, after tilting by exp(-u s).",
      .formula = "integral of s^m exp(-u s) density(s) ds",
      .example = "print(crm.gamma{alpha = 2}:cumulant(2))  -- the variance"},
     POLYA_PARAMS({"m", "the order", POLYA_INTEGER, .range = POLYA_BETWEEN(1, 1e9)},
                  {"u", "the tilt", NUMBERS, .range = POLYA_BETWEEN(0, 1e100),
                   .fallback = POLYA_DEFAULT(0)}),
     "number|array",
     cumulant},
    {"mean",
     {.summary = "The mean of the total mass.", .example = "print(crm.gamma{alpha = 2}:mean())"},
     nullptr,
     "number",
     mean},
    {"scaled",
     {.summary = "The multiple whose total mass has mean 1.",
      .example = "print(crm.gamma{alpha = 2}:scaled():mean())"},
     nullptr,
     "model",
     scaled},
    {"normalized",
     {.summary = "The prior under which observations are drawn from mu / mu(X).",
      .details = "The CRM must have infinitely many jumps, whose law does not depend on the place.",
      .example = "print(crm.inverse_gaussian{alpha = 2}:normalized():sample(10))"},
     nullptr,
     "model",
     normalized},
    {"__add",
     {.summary = "The sum of two independent CRMs.",
      .example = "print(crm.gamma{alpha = 1} + crm.poisson{alpha = 2})"},
     POLYA_PARAMS(A_CRM("a"), A_CRM("b")),
     "model",
     add},
    {"__mul",
     {.summary = "The CRM with every jump multiplied by a positive number.",
      .example = "print(3 * crm.gamma{alpha = 1})"},
     POLYA_PARAMS(CRM_OR_FACTOR("a"), CRM_OR_FACTOR("b")),
     "model",
     multiply},
    {"__div",
     {.summary = "The CRM with every jump divided by a positive number.",
      .example = "print(crm.gamma{alpha = 1} / 3)"},
     POLYA_PARAMS(A_CRM("a"), {"b", "the divisor", POLYA_NUMBER, .range = POLYA_ABOVE(0)}),
     "model",
     divide},
    {},
};
