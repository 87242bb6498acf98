/* Draws the sizes of jumps. They are kept as logarithms, since all of a measure's may underflow. */
#ifndef POLYA_CORE_LEVY_SCATTER_H
#define POLYA_CORE_LEVY_SCATTER_H

#include "polya/levy.h"

/* Starts as {.log_total = -INFINITY, .log_left_out = -INFINITY}. */
typedef struct levy_sizes {
    size_t count, capacity;
    double *logs;
    double log_total;
    double log_left_out; /* the mean mass of the small jumps that were not drawn one by one */
} levy_sizes;

polya_status levy_append_size(levy_sizes *sizes, double log_size);

/* Drawing stops at whichever of the two limits comes first. */
typedef struct levy_truncation {
    double tolerance; /* what is left out, as a share of these jumps' sum plus `log_others` */
    double log_others;
    double most; /* jumps */
} levy_truncation;

/*
 * Appends the points of a Poisson process, in bands from the largest down. A few equal jumps then
 * stand for those left out: their sum has the right mean and variance.
 */
polya_status levy_scatter(const polya_jumps *jumps, levy_truncation truncation, polya_rng *rng,
                          levy_sizes *sizes);

#endif
