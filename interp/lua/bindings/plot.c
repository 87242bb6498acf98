/* The passes over whole series that plots need. */
#include <string.h>

#include "core/plot/reduce.h"
#include "lua/builtin.h"

static plot_axis axis_from(polya_value given)
{
    const polya_value *fields = polya_options(given);
    return (plot_axis){fields[0].number, fields[1].number, (size_t)fields[2].number};
}

static polya_status check_paired(const polya_array *x, const polya_array *y)
{
    if (!y || x->count == y->count)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "the lists differ in length: %zu and %zu", x->count, y->count);
}

static polya_status finite_extent(void *, const polya_value *args, polya_value *result)
{
    const polya_points points = polya_points_of(args[0]);
    double ends[] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < points.count * points.dimension; i++) {
        const double x = points.values[i];
        ends[0] = isfinite(x) && x < ends[0] ? x : ends[0];
        ends[1] = isfinite(x) && x > ends[1] ? x : ends[1];
    }
    return polya_give(result, polya_array_from(ends, POLYA_COUNT(ends)));
}

static polya_status thin(void *, const polya_value *args, polya_value *result)
{
    const polya_array *x = args[0].object, *y = args[1].object;
    POLYA_TRY(check_paired(x, y));
    POLYA_SCRATCH size_t *kept = polya_alloc(x->count, sizeof *kept);
    POLYA_NEED(kept);
    size_t count;
    if (polya_is_nil(args[3]))
        count = plot_thin_line(x->values, y->values, x->count, axis_from(args[2]), kept);
    else
        POLYA_TRY(plot_thin_points(x->values, y->values, x->count, axis_from(args[2]),
                                   axis_from(args[3]), kept, &count));
    polya_array *indices = polya_array_new(count);
    for (size_t i = 0; indices && i < count; i++)
        indices->values[i] = (double)kept[i] + 1;
    return polya_give(result, indices);
}

static polya_status bin(void *, const polya_value *args, polya_value *result)
{
    const polya_array *x = args[0].object, *weights = args[2].object;
    const plot_axis across = axis_from(args[1]);
    POLYA_TRY(check_paired(x, weights));
    polya_array *totals = polya_array_new(across.cells);
    POLYA_TRY(polya_give(result, totals));
    memset(totals->values, 0, across.cells * sizeof *totals->values);
    plot_bin(x->values, weights ? weights->values : nullptr, x->count, across, totals->values);
    return POLYA_OK;
}

static const polya_param axis[] = {
    {"low", "where it starts", POLYA_NUMBER},
    {"high", "where it ends", POLYA_NUMBER},
    {"cells", "how many parts it has", POLYA_INTEGER, .range = POLYA_BETWEEN(1, 1e4)},
    {},
};

#define SERIES(name) {name, "coordinates", POLYA_ARRAY | POLYA_UNCHECKED}

static const polya_function functions[] = {
    {"core.finite_extent",
     {.summary = "The least and the greatest finite number."},
     POLYA_PARAMS({"x", "numbers", POLYA_ARRAY | POLYA_MATRIX | POLYA_UNCHECKED}),
     "array",
     finite_extent},
    {"core.thin",
     {.summary = "The indices that draw the same line or, given `up`, the same points."},
     POLYA_PARAMS(SERIES("x"), SERIES("y"), {"across", "the x axis", .fields = axis},
                  {"up", "the y axis", .fields = axis, .optional = true}),
     "array",
     thin},
    {"core.bin",
     {.summary = "The count, or the weight, in each cell of an axis."},
     POLYA_PARAMS(SERIES("x"), {"across", "the axis", .fields = axis},
                  {"weights", "one for each number", POLYA_ARRAY, .optional = true}),
     "array",
     bin},
    {},
};

POLYA_BUILTIN(plot, .summary = "Thinning and binning for plots.", .functions = functions);
