/* Running sums of weights, with a guide that finds where a value falls in constant expected time.
 */
#ifndef POLYA_CORE_LAW_LADDER_H
#define POLYA_CORE_LAW_LADDER_H

#include "polya/random.h"
#include "polya/status.h"

typedef struct polya_ladder {
    size_t count;
    double total, cells_per_weight;
    double *sums;    /* of the weights up to and including each */
    uint32_t *guide; /* the first index whose sum is in each cell, or in a later one */
} polya_ladder;

/* Fails unless each weight is a number of at least 0, and their total is positive. */
polya_status polya_total_weight(const double *weights, size_t count, double *total);

/* Checks the weights. Free the ladder even after a failure. */
polya_status polya_ladder_build(polya_ladder *ladder, const double *weights, size_t count);
void polya_ladder_free(polya_ladder *ladder);

/* The first index at which the sum reaches this share, in (0, 1], of the total. */
static inline size_t polya_ladder_find(const polya_ladder *ladder, double share)
{
    const double target = share * ladder->total;
    const size_t cell = (size_t)(target * ladder->cells_per_weight);
    size_t low = ladder->guide[cell], high = ladder->guide[cell + 1];
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (ladder->sums[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline size_t polya_ladder_draw(const polya_ladder *ladder, polya_rng *rng)
{
    return polya_ladder_find(ladder, polya_random_uniform(rng));
}

#endif
