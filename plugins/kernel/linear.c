/* The kernels of a random plane through the origin and of a random level. */
#include <string.h>

#include "kernels.h"

enum { VARIANCE, LENGTHSCALE };

static void add_axis(const polya_model *kernel, polya_tile tile, size_t axis, double *values)
{
    double line[POLYA_TILE_COLUMNS];
    const size_t width = tile.columns.count;
    const double unit = scale_at(kernel->params[LENGTHSCALE], axis);
    const double factor = kernel->params[VARIANCE].number / (unit * unit);
    gather_axis(tile.columns, axis, line);
    for (size_t i = 0; i < tile.rows.count; i++) {
        const double x = tile.rows.values[i * tile.rows.dimension + axis];
#pragma omp simd
        for (size_t j = 0; j < width; j++)
            values[i * width + j] += factor * (x * line[j]);
    }
}

static polya_status linear_covariance(const polya_model *kernel, polya_tile tile, double *values)
{
    memset(values, 0, tile_cells(tile) * sizeof *values);
    for (size_t axis = 0; axis < tile.rows.dimension; axis++)
        add_axis(kernel, tile, axis, values);
    return POLYA_OK;
}

static polya_status linear_gradient(const polya_model *kernel, polya_tile tile,
                                    const double *weights, double *gradient)
{
    double shares[POLYA_TILE_CELLS];
    const polya_value lengthscale = kernel->params[LENGTHSCALE];
    for (size_t axis = 0; axis < tile.rows.dimension; axis++) {
        memset(shares, 0, tile_cells(tile) * sizeof *shares);
        add_axis(kernel, tile, axis, shares);
        const double sum = tile_dot(tile, weights, shares);
        gradient[0] += sum / kernel->params[VARIANCE].number;
        if (!polya_is_nil(lengthscale))
            gradient[1 + scale_index(lengthscale, axis)] -= 2 * sum / scale_at(lengthscale, axis);
    }
    return POLYA_OK;
}

static void linear_traits(const polya_model *kernel, polya_kernel_traits *traits)
{
    traits->dimension = scale_dimension(kernel->params[LENGTHSCALE]);
}

/* Chooses slopes that would explain the variance over the spread of the inputs. */
static void linear_rescale(const polya_model *kernel, const polya_kernel_scales *scales,
                           double *coordinates)
{
    const polya_value lengthscale = kernel->params[LENGTHSCALE];
    double squares = 0;
    for (size_t axis = 0; axis < scales->dimension; axis++)
        squares += polya_is_nil(lengthscale) ? scales->spread[axis] * scales->spread[axis] : 1;
    coordinates[0] = scales->variance / squares;
    scale_to_spread(lengthscale, scales, 1, coordinates + 1);
}

static polya_status linear_init(polya_model *kernel)
{
    return scale_check("lengthscale", kernel->params[LENGTHSCALE]);
}

static const polya_kernel_table linear_table = {
    .abi = POLYA_ABI(polya_kernel_table),
    .covariance = linear_covariance,
    .traits = linear_traits,
    .gradient = linear_gradient,
    .rescale = linear_rescale,
};

const polya_family kernel_linear = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.linear",
    .doc = {.summary = "The kernel of a linear function with normal slopes.",
            .details = "The function is 0 at the origin; add a constant for an intercept.",
            .formula = "k = variance (a / lengthscale) . (b / lengthscale)",
            .example = "print((kernel.linear{variance = 2} + 1):gram{0, 1, 3})"},
    .params = POLYA_PARAMS(KERNEL_VARIANCE, KERNEL_LENGTHSCALE(.optional = true)),
    .interfaces = KERNEL_INTERFACE(linear_table),
    .init = linear_init,
};

static polya_status constant_diagonal(const polya_model *kernel, polya_points points,
                                      double *values)
{
    for (size_t i = 0; i < points.count; i++)
        values[i] = kernel->params[VARIANCE].number;
    return POLYA_OK;
}

static polya_status constant_covariance(const polya_model *kernel, polya_tile tile, double *values)
{
    return constant_diagonal(kernel, (polya_points){.count = tile_cells(tile)}, values);
}

static polya_status constant_gradient(const polya_model *, polya_tile tile, const double *weights,
                                      double *gradient)
{
    for (size_t i = 0; i < tile_cells(tile); i++)
        gradient[0] += weights[i];
    return POLYA_OK;
}

static void constant_traits(const polya_model *kernel, polya_kernel_traits *traits)
{
    traits->term_count = 1;
    traits->terms[0] = (polya_markov_term){.order = 1, .variance = kernel->params[VARIANCE].number};
}

static void constant_rescale(const polya_model *, const polya_kernel_scales *scales,
                             double *coordinates)
{
    coordinates[0] = scales->variance;
}

static const polya_kernel_table constant_table = {
    .abi = POLYA_ABI(polya_kernel_table),
    .covariance = constant_covariance,
    .traits = constant_traits,
    .diagonal = constant_diagonal,
    .gradient = constant_gradient,
    .rescale = constant_rescale,
};

const polya_family kernel_constant = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.constant",
    .doc = {.summary = "The kernel of an unknown level.",
            .details = "In a sum or product of kernels, a number stands for this kernel.",
            .formula = "k = variance",
            .example = "print(kernel.matern{} + kernel.constant{variance = 100})"},
    .params = POLYA_PARAMS(KERNEL_VARIANCE),
    .interfaces = KERNEL_INTERFACE(constant_table),
};
