/* The methods of every law, whichever plugin defines it. */
#include "core/law/laws.h"
#include "lua/builtin.h"

static polya_status evaluate(const polya_law *law, polya_law_function function, polya_value at,
                             polya_value *result)
{
    polya_points points =
        polya_is_number(at) ? (polya_points){1, 1, &at.number} : polya_points_of(at);
    const bool is_density = function == POLYA_LAW_PDF || function == POLYA_LAW_LOG_PDF;
    const bool is_one_row = is_density && law->dimension > 1 && polya_as(at, &polya_array_type);
    if (is_one_row)
        points = (polya_points){1, points.count, points.values};
    if (is_density && points.dimension != law->dimension)
        return POLYA_FAIL(POLYA_INVALID, "a point of x has %zu coordinate%s, but the law has %zu",
                          points.dimension, points.dimension == 1 ? "" : "s", law->dimension);
    if (is_one_row || polya_is_number(at)) {
        *result = polya_number(0);
        return polya_law_evaluate(law, function, points.values, 1, &result->number);
    }
    POLYA_TRY(polya_give(result, polya_array_new(points.count)));
    polya_array *values = result->object;
    return polya_law_evaluate(law, function, points.values, points.count, values->values);
}

static polya_status pdf(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, POLYA_LAW_PDF, args[0], result);
}

static polya_status log_pdf(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, POLYA_LAW_LOG_PDF, args[0], result);
}

static polya_status cdf(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, POLYA_LAW_CDF, args[0], result);
}

static polya_status survival(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, POLYA_LAW_SURVIVAL, args[0], result);
}

static polya_status quantile(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, POLYA_LAW_QUANTILE, args[0], result);
}

static polya_status upper_quantile(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, POLYA_LAW_UPPER_QUANTILE, args[0], result);
}

/* Makes room in the result for one point: a number on the line, and else an array. */
static double *new_point(const polya_law *law, polya_value *result)
{
    if (law->dimension == 1 && !polya_law_is_mvnormal(law)) {
        *result = polya_number(0);
        return &result->number;
    }
    polya_array *point = polya_array_new(law->dimension);
    *result = polya_wrap(point);
    return point ? point->values : nullptr;
}

/* Makes room in the result for many points: an array on the line, and else a matrix. */
static double *new_points(const polya_law *law, size_t count, polya_value *result)
{
    if (law->dimension == 1) {
        polya_array *points = polya_array_new(count);
        *result = polya_wrap(points);
        return points ? points->values : nullptr;
    }
    polya_matrix *rows = polya_matrix_new(count, law->dimension);
    *result = polya_wrap(rows);
    return rows ? rows->values : nullptr;
}

static polya_status sample(void *self, const polya_value *args, polya_value *result)
{
    const polya_law *law = self;
    const size_t count = polya_is_nil(args[0]) ? 1 : (size_t)args[0].number;
    double *points =
        polya_is_nil(args[0]) ? new_point(law, result) : new_points(law, count, result);
    POLYA_NEED(points);
    return polya_law_sample_many(law, polya_rng_default(), points, count);
}

static polya_status mean(void *self, const polya_value *, polya_value *result)
{
    double *point = new_point(self, result);
    POLYA_NEED(point);
    return polya_law_mean(self, point);
}

static polya_status sd(void *self, const polya_value *, polya_value *result)
{
    double *point = new_point(self, result);
    POLYA_NEED(point);
    return polya_law_sd(self, point);
}

static polya_status support(void *self, const polya_value *, polya_value *result)
{
    const double ends[] = {0, 1};
    POLYA_TRY(polya_give(result, polya_array_new(2)));
    polya_array *values = result->object;
    return polya_law_evaluate(self, POLYA_LAW_QUANTILE, ends, 2, values->values);
}

/* A diffuse law gives a measure without atoms. */
static polya_status atoms_of(const polya_law *law, polya_measure **found)
{
    POLYA_OWNED polya_law *rest = nullptr;
    POLYA_TRY(polya_law_split(law, found, &rest));
    if (!*found)
        POLYA_NEED(*found = polya_measure_new(0, law->dimension));
    return POLYA_OK;
}

static polya_status atoms(void *self, const polya_value *, polya_value *result)
{
    POLYA_OWNED polya_measure *found = nullptr;
    POLYA_TRY(atoms_of(self, &found));
    const polya_points points = {found->count, found->dimension, found->atoms};
    return polya_give(result, polya_points_copy(points));
}

static polya_status weights(void *self, const polya_value *, polya_value *result)
{
    POLYA_OWNED polya_measure *found = nullptr;
    POLYA_TRY(atoms_of(self, &found));
    return polya_give(result, polya_array_from(found->weights, found->count));
}

static polya_status diffuse(void *self, const polya_value *, polya_value *result)
{
    POLYA_OWNED polya_measure *found = nullptr;
    polya_law *rest = nullptr;
    if (polya_law_is_discrete(self))
        return POLYA_OK;
    return polya_give_law(polya_law_split(self, &found, &rest), &rest, result);
}

static polya_status dimension(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)((const polya_law *)self)->dimension);
    return POLYA_OK;
}

static polya_status discrete(void *self, const polya_value *, polya_value *result)
{
    *result = polya_flag(polya_law_is_discrete(self));
    return POLYA_OK;
}

static const polya_param at_points[] = {
    {"x", "a number or an array; in R^d, one point or a matrix with a point in each row",
     POLYA_NUMBER | POLYA_ARRAY | POLYA_MATRIX, .range = POLYA_BETWEEN(-INFINITY, INFINITY)},
    {}};

static const polya_param at_numbers[] = {{"x", "a number or an array", POLYA_NUMBER | POLYA_ARRAY,
                                          .range = POLYA_BETWEEN(-INFINITY, INFINITY)},
                                         {}};

static const polya_param at_probabilities[] = {{"p", "a probability, or an array of them",
                                                POLYA_NUMBER | POLYA_ARRAY,
                                                .range = POLYA_BETWEEN(0, 1)},
                                               {}};

static const polya_function methods[] = {
    {"sample",
     {.summary = "Independent draws: an array on the line, and a matrix with n rows in R^d.",
      .example = "print(law.gamma(2, 1):sample(5))"},
     POLYA_PARAMS({"n", "how many; if left out, one draw that is not in a list", POLYA_INTEGER,
                   .range = POLYA_BETWEEN(0, POLYA_MAX_LENGTH), .optional = true}),
     "array|matrix|number",
     sample},
    {"pdf",
     {.summary = "The density at x or, where the law has an atom, the probability of x.",
      .example = "print(law.normal(0, 1):pdf({0, 1, 2}))"},
     at_points,
     "number|array",
     pdf},
    {"log_pdf",
     {.summary = "The logarithm of pdf, which stays finite where that underflows.",
      .example = "print(law.normal(0, 1):log_pdf(50))"},
     at_points,
     "number|array",
     log_pdf},
    {"cdf",
     {.summary = "The probability of a value at most x, for a law on the line.",
      .example = "print(law.poisson(4):cdf(2))"},
     at_numbers,
     "number|array",
     cdf},
    {"survival",
     {.summary = "The probability of a value above x, accurate where 1 - cdf(x) rounds to 0.",
      .example = "print(law.normal(0, 1):survival(10))"},
     at_numbers,
     "number|array",
     survival},
    {"quantile",
     {.summary = "The least x with cdf(x) >= p, for a law on the line.",
      .details = "At 0 and 1 it gives the ends of the support, which may be infinite.",
      .example = "print(law.student(5):quantile({0.025, 0.975}))"},
     at_probabilities,
     "number|array",
     quantile},
    {"upper_quantile",
     {.summary = "The least x with survival(x) <= p, accurate where 1 - p rounds to 1.",
      .example = "print(law.gamma(2, 1):upper_quantile(1e-30))"},
     at_probabilities,
     "number|array",
     upper_quantile},
    {"mean",
     {.summary = "The mean, or in R^d an array of means; an error if it does not exist.",
      .example = "print(law.beta(2, 3):mean())"},
     nullptr,
     "number|array",
     mean},
    {"sd",
     {.summary = "The standard deviation, or in R^d an array of them; an error if there is none.",
      .example = "print(law.beta(2, 3):sd())"},
     nullptr,
     "number|array",
     sd},
    {"support",
     {.summary = "The two ends of the smallest interval that holds a law on the line.",
      .example = "print(law.gamma(2, 1):support())"},
     nullptr,
     "array",
     support},
    {"atoms",
     {.summary = "The points that have positive probability; none for a diffuse law.",
      .details = "Of infinitely many, those that weigh under 1e-17 together are left out.",
      .example = "print(law.empirical({3, 1, 3}):atoms())"},
     nullptr,
     "array|matrix",
     atoms},
    {"weights",
     {.summary = "The probability of each of the atoms.",
      .example = "print(law.empirical({3, 1, 3}):weights())"},
     nullptr,
     "array",
     weights},
    {"diffuse",
     {.summary = "The law given that the value is not an atom, or nil for a discrete law.",
      .example = "print(law.mixture({law.empirical({0}), law.normal(0, 1)}):diffuse())"},
     nullptr,
     "law|nil",
     diffuse},
    {"dimension",
     {.summary = "The number of coordinates of a point; 1 on the line.",
      .example = "print(law.normal(0, 1).dimension)"},
     nullptr,
     "integer",
     dimension,
     POLYA_PROPERTY},
    {"discrete",
     {.summary = "Whether all the probability is in atoms.",
      .example = "print(law.poisson(4).discrete)"},
     nullptr,
     "boolean",
     discrete,
     POLYA_PROPERTY},
    {}};

POLYA_BUILTIN(law_verbs, .summary = "What every probability law can do.",
              .extensions = POLYA_EXTENSIONS({.interface = &polya_law_interface,
                                              .methods = methods}));
