/* Choosing among the blocks of a spectrum, and naming the blocks that were chosen. */
#ifndef POLYA_CORE_URN_H
#define POLYA_CORE_URN_H

#include "core/partition/host.h"

/* The weight and the number of blocks in all classes before one. */
typedef struct class_start {
    double weight, blocks;
} class_start;

/* Starts for each class and one past the last, to be freed; `join` is one block's weight. */
class_start *class_starts(const polya_spectrum *blocks, const double *join);
/* The block, numbered by ascending size, at a place below the total weight. */
double choose_block(const class_start *starts, size_t size, double place, polya_rng *rng);

/* Turns seats into observations: the values seen, and new labels or draws from `base`. */
polya_status name_seats(const polya_tally *seen, const polya_law *base, polya_array *seats,
                        polya_rng *rng, polya_value *observations);

#endif
