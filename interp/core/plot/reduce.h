/* Reduces long series to what a picture can show. */
#ifndef POLYA_CORE_PLOT_REDUCE_H
#define POLYA_CORE_PLOT_REDUCE_H

#include <stddef.h>

#include "polya/status.h"

/* An axis from `low` to `high`, cut into equal cells. */
typedef struct plot_axis {
    double low, high;
    size_t cells;
} plot_axis;

/*
 * The indices of the points to draw, in order; returns how many. A line keeps the first, lowest,
 * highest and last point of each stay in a cell of x, which leaves its pixels as they were (Jugel
 * et al. 2014), and one point of each gap.
 */
size_t plot_thin_line(const double *x, const double *y, size_t count, plot_axis across,
                      size_t *kept);

/* Keeps the first point in each cell of the plane. */
polya_status plot_thin_points(const double *x, const double *y, size_t count, plot_axis across,
                              plot_axis up, size_t *kept, size_t *kept_count);

/* Adds each number's weight, or 1 without weights, to its cell. The last cell includes `high`. */
void plot_bin(const double *x, const double *weights, size_t count, plot_axis across,
              double *totals);

#endif
