/* Thinning and binning, each in one pass. */
#include "core/plot/reduce.h"

#include <math.h>

#include "polya/memory.h"

/* From 1; 0 lies below the axis and cells + 1 above it. */
static size_t cell_of(plot_axis axis, double x)
{
    if (!(x >= axis.low && x <= axis.high))
        return x < axis.low ? 0 : axis.cells + 1;
    const double place = (x - axis.low) * (double)axis.cells / (axis.high - axis.low);
    return place < (double)axis.cells ? (size_t)place + 1 : axis.cells;
}

static bool is_drawn(double x, double y)
{
    return isfinite(x) && isfinite(y);
}

static size_t keep(size_t *kept, size_t count, size_t index)
{
    if (count == 0 || kept[count - 1] < index)
        kept[count++] = index;
    return count;
}

size_t plot_thin_line(const double *x, const double *y, size_t count, plot_axis across,
                      size_t *kept)
{
    size_t total = 0;
    for (size_t first = 0, end; first < count; first = end) {
        const bool drawn = is_drawn(x[first], y[first]);
        const size_t cell = cell_of(across, x[first]);
        size_t lowest = first, highest = first;
        for (end = first + 1; end < count && is_drawn(x[end], y[end]) == drawn; end++) {
            if (drawn && cell_of(across, x[end]) != cell)
                break;
            lowest = y[end] < y[lowest] ? end : lowest;
            highest = y[end] > y[highest] ? end : highest;
        }
        total = keep(kept, total, first);
        if (!drawn)
            continue;
        total = keep(kept, total, lowest < highest ? lowest : highest);
        total = keep(kept, total, lowest < highest ? highest : lowest);
        total = keep(kept, total, end - 1);
    }
    return total;
}

polya_status plot_thin_points(const double *x, const double *y, size_t count, plot_axis across,
                              plot_axis up, size_t *kept, size_t *kept_count)
{
    POLYA_SCRATCH bool *taken = polya_alloc_zeroed(across.cells + 2, up.cells + 2);
    POLYA_NEED(taken);
    *kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        bool *cell = &taken[cell_of(across, x[i]) * (up.cells + 2) + cell_of(up, y[i])];
        if (!*cell && is_drawn(x[i], y[i])) {
            *cell = true;
            kept[(*kept_count)++] = i;
        }
    }
    return POLYA_OK;
}

void plot_bin(const double *x, const double *weights, size_t count, plot_axis across,
              double *totals)
{
    for (size_t i = 0; i < count; i++) {
        const size_t cell = cell_of(across, x[i]);
        if (cell >= 1 && cell <= across.cells)
            totals[cell - 1] += weights ? weights[i] : 1;
    }
}
