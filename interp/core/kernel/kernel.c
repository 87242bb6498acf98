/* The kernel interface, and the defaults for what a kernel leaves out. */
#include "polya/kernel.h"

#include "polya/work.h"

static polya_status require_covariance(polya_family *family, const void *table)
{
    if (!((const polya_kernel_table *)table)->covariance)
        return POLYA_FAIL(POLYA_INVALID, "the kernel %s lacks `covariance`", family->name);
    return POLYA_OK;
}

const polya_interface polya_kernel_interface = {.name = "kernel", .derive = require_covariance};

static const polya_kernel_table *table_of(const polya_model *kernel)
{
    return polya_ask(kernel, &polya_kernel_interface);
}

/* A table from an older plugin may end before the slot. */
#define HAS(table, slot) ((table)->abi.size > offsetof(polya_kernel_table, slot) && (table)->slot)

polya_kernel_traits polya_kernel_traits_of(const polya_model *kernel)
{
    const polya_kernel_table *table = table_of(kernel);
    polya_kernel_traits traits = {};
    if (HAS(table, traits))
        table->traits(kernel, &traits);
    return traits;
}

polya_status polya_kernel_check(const polya_model *kernel, size_t dimension)
{
    const size_t wanted = polya_kernel_traits_of(kernel).dimension;
    if (dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "the inputs have no columns, but need at least 1");
    if (wanted == 0 || wanted == dimension)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID,
                      "the inputs have dimension %zu, but the kernel has scales for %zu (points "
                      "are rows, as in {{1, 2}, {3, 4}})",
                      dimension, wanted);
}

polya_status polya_kernel_tile(const polya_model *kernel, polya_tile tile, double *values)
{
    return table_of(kernel)->covariance(kernel, tile, values);
}

static polya_status tile_diagonal(const polya_model *kernel, polya_points points, double *values)
{
    const polya_kernel_table *table = table_of(kernel);
    if (HAS(table, diagonal))
        return table->diagonal(kernel, points, values);
    for (size_t i = 0; i < points.count; i++) {
        const polya_points point = polya_points_slice(points, i, 1);
        POLYA_TRY(table->covariance(kernel, (polya_tile){point, point}, values + i));
    }
    return POLYA_OK;
}

polya_status polya_kernel_diagonal(const polya_model *kernel, polya_points points, double *values)
{
    POLYA_TRY(polya_kernel_check(kernel, points.dimension));
    for (size_t first = 0; first < points.count; first += POLYA_TILE_CELLS) {
        const size_t left = points.count - first;
        const size_t count = left < POLYA_TILE_CELLS ? left : POLYA_TILE_CELLS;
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(tile_diagonal(kernel, polya_points_slice(points, first, count), values + first));
    }
    for (size_t i = 0; i < points.count; i++)
        if (!(values[i] >= 0 && isfinite(values[i])))
            return POLYA_FAIL(POLYA_INVALID,
                              "the kernel gives a variance of %g, which must be finite and at "
                              "least 0",
                              values[i]);
    return POLYA_OK;
}

/* The weighted sum of the tile under the kernel that has these coordinates. */
static polya_status weighted_sum_at(const polya_model *kernel, const double *coordinates,
                                    polya_tile tile, const double *weights, double *sum)
{
    POLYA_OWNED polya_model *moved = nullptr;
    double values[POLYA_TILE_CELLS];
    POLYA_TRY(polya_model_at(kernel, coordinates, &moved));
    POLYA_TRY(polya_kernel_tile(moved, tile, values));
    *sum = 0;
    for (size_t i = 0; i < tile.rows.count * tile.columns.count; i++)
        *sum += weights[i] * values[i];
    return POLYA_OK;
}

static polya_status central_differences(const polya_model *kernel, polya_tile tile,
                                        const double *weights, double *gradient)
{
    const size_t count = polya_model_coordinates(kernel, nullptr);
    POLYA_SCRATCH double *at = polya_alloc(count, sizeof *at);
    POLYA_NEED(at);
    polya_model_coordinates(kernel, at);
    for (size_t i = 0; i < count; i++) {
        const double centre = at[i], step = 1e-5 * (centre == 0 ? 1 : fabs(centre));
        double above, below;
        at[i] = centre + step;
        POLYA_TRY(weighted_sum_at(kernel, at, tile, weights, &above));
        at[i] = centre - step;
        POLYA_TRY(weighted_sum_at(kernel, at, tile, weights, &below));
        at[i] = centre;
        gradient[i] += (above - below) / (2 * step);
    }
    return POLYA_OK;
}

polya_status polya_kernel_tile_gradient(const polya_model *kernel, polya_tile tile,
                                        const double *weights, double *gradient)
{
    const polya_kernel_table *table = table_of(kernel);
    if (HAS(table, gradient))
        return table->gradient(kernel, tile, weights, gradient);
    return central_differences(kernel, tile, weights, gradient);
}

void polya_kernel_rescale(const polya_model *kernel, const polya_kernel_scales *scales,
                          double *coordinates)
{
    const polya_kernel_table *table = table_of(kernel);
    if (HAS(table, rescale))
        table->rescale(kernel, scales, coordinates);
}

polya_status polya_point_value(const double *point, size_t dimension, polya_value *value)
{
    if (dimension != 1)
        return polya_give(value, polya_array_from(point, dimension));
    *value = polya_number(*point);
    return POLYA_OK;
}
