/* Checks weights, and builds the running sums that draws and quantiles search. */
#include "core/law/ladder.h"

#include <math.h>

#include "polya/memory.h"

polya_status polya_total_weight(const double *weights, size_t count, double *total)
{
    *total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(weights[i] >= 0))
            return POLYA_FAIL(POLYA_INVALID, "weights[%zu] is %g, but must be at least 0", i + 1,
                              weights[i]);
        *total += weights[i];
    }
    if (*total >= 1e-290 && *total <= 1e290)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID,
                      "the weights sum to %g, but the sum must be positive, from 1e-290 to 1e290",
                      *total);
}

polya_status polya_ladder_build(polya_ladder *ladder, const double *weights, size_t count)
{
    POLYA_TRY(polya_total_weight(weights, count, &ladder->total));
    /* Spare cells make most searches of a short ladder end at once. */
    const size_t cells = count < 4096 ? 8 * count : count;
    POLYA_NEED(ladder->sums = polya_alloc(count, sizeof *ladder->sums));
    POLYA_NEED(ladder->guide = polya_alloc(cells + 2, sizeof *ladder->guide));
    ladder->count = count;
    ladder->cells_per_weight = (double)cells / ladder->total;
    size_t cell = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        ladder->sums[i] = sum += weights[i];
        for (const size_t last = (size_t)(sum * ladder->cells_per_weight); cell <= last; cell++)
            ladder->guide[cell] = (uint32_t)i;
    }
    for (; cell < cells + 2; cell++)
        ladder->guide[cell] = (uint32_t)(count - 1);
    return POLYA_OK;
}

void polya_ladder_free(polya_ladder *ladder)
{
    polya_free(ladder->sums);
    polya_free(ladder->guide);
}
