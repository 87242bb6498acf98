/* Sums, moments, extremes and quantiles: of an array, and of each column of a matrix. */
#include "core/numbers/summary.h"
#include "core/numbers/transpose.h"
#include "lua/builtin.h"

enum { COLUMNS_AT_ONCE = 8 }; /* a line of the cache */

typedef struct summary {
    double (*of)(const double *values, size_t count);
    size_t fewest;
} summary;

static polya_status refuse_missing(polya_points points)
{
    const size_t count = points.count * points.dimension;
    const size_t index = numbers_find_nan(points.values, count);
    if (index == count)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "the number in row %zu is missing or NaN",
                      index / points.dimension + 1);
}

static polya_status refuse_few(polya_points points, size_t fewest)
{
    if (points.count >= fewest)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_UNDEFINED, "needs at least %zu number%s, but has %zu", fewest,
                      fewest == 1 ? "" : "s", points.count);
}

static polya_status summarize_columns(polya_points points, summary summary_of, double *results)
{
    POLYA_TRY(refuse_few(points, summary_of.fewest));
    const size_t width = points.dimension;
    const size_t batch = width == 1 ? 0 : width < COLUMNS_AT_ONCE ? 1 : COLUMNS_AT_ONCE;
    POLYA_SCRATCH double *columns = polya_alloc(batch * points.count, sizeof *columns);
    POLYA_NEED(columns);
    for (size_t j = 0; j < width; j++) {
        if (batch > 0 && j % batch == 0)
            POLYA_TRY(
                numbers_copy_columns(points, j, width - j < batch ? width - j : batch, columns));
        const double *column = batch > 0 ? columns + j % batch * points.count : points.values;
        results[j] = summary_of.of(column, points.count);
        if (isnan(results[j])) {
            POLYA_TRY(refuse_missing(points));
            return POLYA_FAIL(POLYA_UNDEFINED, "is undefined, since some numbers are infinite");
        }
    }
    return POLYA_OK;
}

static polya_status summarize(void *self, summary summary_of, polya_value *result)
{
    const polya_points points = polya_points_of(polya_wrap(self));
    if (polya_as(polya_wrap(self), &polya_array_type)) {
        *result = polya_number(0);
        return summarize_columns(points, summary_of, &result->number);
    }
    polya_array *results = polya_array_new(points.dimension);
    POLYA_TRY(polya_give(result, results));
    return summarize_columns(points, summary_of, results->values);
}

static double least(const double *values, size_t count)
{
    return numbers_extent(values, count).low;
}

static double greatest(const double *values, size_t count)
{
    return numbers_extent(values, count).high;
}

#define SUMMARY(name, of, fewest)                                                                  \
    static polya_status name(void *self, const polya_value *args, polya_value *result)             \
    {                                                                                              \
        (void)args;                                                                                \
        return summarize(self, (summary){of, fewest}, result);                                     \
    }

SUMMARY(sum, numbers_sum, 0)
SUMMARY(mean, numbers_mean, 1)
SUMMARY(sd, numbers_sd, 2)
SUMMARY(min, least, 1)
SUMMARY(max, greatest, 1)

static polya_status quantile(void *self, const polya_value *args, polya_value *result)
{
    const polya_points points = polya_points_of(polya_wrap(self));
    POLYA_TRY(refuse_few(points, 1));
    POLYA_TRY(refuse_missing(points));
    if (polya_is_number(args[0])) {
        *result = polya_number(0);
        return numbers_quantiles(points.values, points.count, &args[0].number, 1, &result->number);
    }
    const polya_array *levels = args[0].object;
    polya_array *quantiles = polya_array_new(levels->count);
    POLYA_TRY(polya_give(result, quantiles));
    return numbers_quantiles(points.values, points.count, levels->values, levels->count,
                             quantiles->values);
}

static const polya_function of_array[] = {
    {"sum",
     {"The sum, added pairwise.", .example = "print(array{1, 2, 6}:sum())"},
     nullptr,
     "number",
     sum},
    {"mean", {"The mean.", .example = "print(array{1, 2, 6}:mean())"}, nullptr, "number", mean},
    {"sd",
     {"The standard deviation, with divisor n - 1.", .example = "print(array{1, 2, 6}:sd())"},
     nullptr,
     "number",
     sd},
    {"min",
     {"The least number.", .example = "print(array{1, 2, 6}:min())"},
     nullptr,
     "number",
     min},
    {"max",
     {"The greatest number.", .example = "print(array{1, 2, 6}:max())"},
     nullptr,
     "number",
     max},
    {"quantile",
     {"The sample quantile, interpolated as R and NumPy do by default.",
      .example = "print(array{1, 2, 6}:quantile{0.25, 0.5})"},
     POLYA_PARAMS({"p", "a level, or a list of them", POLYA_NUMBER | POLYA_ARRAY,
                   .range = POLYA_BETWEEN(0, 1)}),
     "number|array",
     quantile},
    {},
};

#define ON_MATRIX(verb) .example = "print(matrix{{1, 20}, {3, 50}}:" #verb "())"

static const polya_function of_matrix[] = {
    {"sum", {"The sum of each column.", ON_MATRIX(sum)}, nullptr, "array", sum},
    {"mean", {"The mean of each column.", ON_MATRIX(mean)}, nullptr, "array", mean},
    {"sd", {"The standard deviation of each column.", ON_MATRIX(sd)}, nullptr, "array", sd},
    {"min", {"The least number of each column.", ON_MATRIX(min)}, nullptr, "array", min},
    {"max", {"The greatest number of each column.", ON_MATRIX(max)}, nullptr, "array", max},
    {},
};

POLYA_BUILTIN(summaries, .summary = "Summaries of arrays and matrices.",
              .extensions = POLYA_EXTENSIONS({&polya_array_type, .methods = of_array},
                                             {&polya_matrix_type, .methods = of_matrix}));
