/* Sample quantiles. For a few of a long list, only the numbers near each are sorted. */
#include <math.h>

#include "core/numbers/summary.h"
#include "polya/memory.h"
#include "polya/sort.h"
#include "polya/work.h"

enum { SAMPLE_SIZE = 1 << 13, LONG_LIST = 1 << 16, FEW_LEVELS = 5, MARGIN = 180 /* 4 sd */ };

/* `position` counts from 0, and may lie between two items. */
static double interpolate(const double *sorted, double position)
{
    const size_t below = (size_t)position;
    const double share = position - (double)below;
    if (share == 0 || sorted[below] == sorted[below + 1])
        return sorted[below];
    return (1 - share) * sorted[below] + share * sorted[below + 1];
}

typedef struct selection {
    const double *values, *levels, *sample;
    size_t count;
    double *quantiles;
} selection;

static polya_status sort_for_quantiles(const selection *self, size_t first, size_t end)
{
    POLYA_SCRATCH double *sorted = polya_alloc(self->count, sizeof *sorted);
    POLYA_NEED(sorted);
    POLYA_TRY(polya_sort_into(self->values, nullptr, self->count, sorted, nullptr));
    for (size_t i = first; i < end; i++)
        self->quantiles[i] = interpolate(sorted, self->levels[i] * (double)(self->count - 1));
    return POLYA_OK;
}

/* Floyd and Rivest (1975): a sample brackets the quantile. If it misses, everything is sorted. */
static polya_status select_quantile(void *context, size_t index)
{
    const selection *self = context;
    const size_t rank = (size_t)(self->levels[index] * SAMPLE_SIZE), room = self->count / 8;
    const double low = rank >= MARGIN ? self->sample[rank - MARGIN] : -INFINITY;
    const double high = rank + MARGIN < SAMPLE_SIZE ? self->sample[rank + MARGIN] : INFINITY;
    POLYA_SCRATCH double *near = polya_alloc(room + 1, sizeof *near);
    POLYA_NEED(near);
    size_t below = 0, kept = 0;
    for (size_t i = 0; i < self->count && kept < room; i++) {
        const double value = self->values[i];
        near[kept] = value;
        below += value < low;
        kept += (size_t)(value >= low) & (size_t)(value <= high);
    }
    const double position = self->levels[index] * (double)(self->count - 1) - (double)below;
    if (kept == room || position < 0 || position + 1 > (double)kept)
        return sort_for_quantiles(self, index, index + 1);
    POLYA_TRY(polya_sort(near, kept));
    self->quantiles[index] = interpolate(near, position);
    return POLYA_OK;
}

polya_status numbers_quantiles(const double *values, size_t count, const double *levels,
                               size_t level_count, double *quantiles)
{
    selection self = {values, levels, nullptr, count, quantiles};
    if (count < LONG_LIST || level_count > FEW_LEVELS)
        return sort_for_quantiles(&self, 0, level_count);
    POLYA_SCRATCH double *sample = polya_alloc(SAMPLE_SIZE, sizeof *sample);
    POLYA_NEED(sample);
    for (size_t i = 0; i < SAMPLE_SIZE; i++)
        sample[i] = values[i * count / SAMPLE_SIZE];
    POLYA_TRY(polya_sort(sample, SAMPLE_SIZE));
    self.sample = sample;
    return polya_parallel_for(level_count, select_quantile, &self);
}
