/* A kernel from a function of the user's. */
#include "kernels.h"

enum { COVARIANCE, VARIANCE, LENGTHSCALE };

/* The points, in units of the length scale, as the arguments that the function takes. */
static polya_status scaled_arguments(const polya_model *kernel, polya_points points,
                                     polya_table **arguments)
{
    const size_t dimension = points.dimension;
    POLYA_SCRATCH double *point = polya_alloc(dimension, sizeof *point);
    POLYA_NEED(point);
    POLYA_NEED(*arguments = polya_table_new(points.count));
    for (size_t i = 0; i < points.count; i++) {
        for (size_t axis = 0; axis < dimension; axis++)
            point[axis] =
                points.values[i * dimension + axis] / scale_at(kernel->params[LENGTHSCALE], axis);
        POLYA_TRY(polya_point_value(point, dimension, (*arguments)->items + i));
    }
    return POLYA_OK;
}

static polya_status call(const polya_model *kernel, polya_value a, polya_value b, double *value)
{
    const polya_callback *function = kernel->params[COVARIANCE].object;
    POLYA_TRY(polya_callback_number(function, "covariance", (polya_value[]){a, b}, 2, value));
    if (!isfinite(*value))
        return POLYA_FAIL(POLYA_INVALID, "covariance(%s, %s) is %g, but must be finite",
                          polya_show(a).text, polya_show(b).text, *value);
    *value *= kernel->params[VARIANCE].number;
    return POLYA_OK;
}

static polya_status covariance(const polya_model *kernel, polya_tile tile, double *values)
{
    POLYA_OWNED polya_table *rows = nullptr;
    POLYA_OWNED polya_table *columns = nullptr;
    POLYA_TRY(scaled_arguments(kernel, tile.rows, &rows));
    POLYA_TRY(scaled_arguments(kernel, tile.columns, &columns));
    for (size_t i = 0; i < rows->count; i++)
        for (size_t j = 0; j < columns->count; j++)
            POLYA_TRY(call(kernel, rows->items[i], columns->items[j], values++));
    return POLYA_OK;
}

static void fill_traits(const polya_model *kernel, polya_kernel_traits *traits)
{
    traits->dimension = scale_dimension(kernel->params[LENGTHSCALE]);
    traits->calls_lua = true;
}

static void rescale(const polya_model *kernel, const polya_kernel_scales *scales,
                    double *coordinates)
{
    coordinates[0] = scales->variance;
    scale_to_spread(kernel->params[LENGTHSCALE], scales, scales->reach, coordinates + 1);
}

static polya_status check_scales(polya_model *kernel)
{
    return scale_check("lengthscale", kernel->params[LENGTHSCALE]);
}

static const polya_kernel_table table = {
    .abi = POLYA_ABI(polya_kernel_table),
    .covariance = covariance,
    .traits = fill_traits,
    .rescale = rescale,
};

const polya_family kernel_custom = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.custom",
    .doc = {.summary = "A kernel from a Lua function of two points.",
            .details = "Points on the line arrive as numbers, and others as arrays. The function "
                       "must be symmetric and positive semidefinite. It is called for each pair of "
                       "points, on one core. `fit` chooses the variance, and the length scale if "
                       "there is one, by central differences of the function.",
            .formula = "k = variance covariance(a / lengthscale, b / lengthscale)",
            .example = "local brownian = kernel.custom{covariance = math.min}\n"
                       "print(brownian:gram{1, 2, 3})"},
    .params = POLYA_PARAMS({"covariance", "a function of two points", POLYA_CALLBACK},
                           KERNEL_VARIANCE, KERNEL_LENGTHSCALE(.optional = true)),
    .interfaces = KERNEL_INTERFACE(table),
    .init = check_scales,
};
