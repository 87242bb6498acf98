/* Vector arithmetic on the numbers of a tile. */
#ifndef KERNEL_TILE_H
#define KERNEL_TILE_H

#include <cblas.h>

#include "polya/kernel.h"

static inline size_t tile_cells(polya_tile tile)
{
    return tile.rows.count * tile.columns.count;
}

/* Copies one coordinate of each point, so that loops over them vectorise. */
static inline void gather_axis(polya_points points, size_t axis, double *line)
{
    for (size_t i = 0; i < points.count; i++)
        line[i] = points.values[i * points.dimension + axis];
}

static inline double tile_dot(polya_tile tile, const double *a, const double *b)
{
    return cblas_ddot((int)tile_cells(tile), a, 1, b, 1);
}

static inline void multiply_each(size_t count, double *values, const double *factors)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] *= factors[i];
}

#endif
