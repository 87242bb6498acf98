/* Summaries of a list of numbers. A NaN among them gives NaN, unless it is said otherwise. */
#ifndef POLYA_CORE_NUMBERS_SUMMARY_H
#define POLYA_CORE_NUMBERS_SUMMARY_H

#include <stddef.h>

#include "polya/status.h"

/* Pairwise, so the rounding error grows as log n. */
double numbers_sum(const double *values, size_t count);
/* These two neither overflow nor underflow on the way. The divisor is n - 1. */
double numbers_mean(const double *values, size_t count);
double numbers_sd(const double *values, size_t count);

typedef struct extent {
    double low, high;
} extent;

/* Of at least one number. */
extent numbers_extent(const double *values, size_t count);

/* The index of the first NaN, or `count`. */
size_t numbers_find_nan(const double *values, size_t count);

/* Definition 7 of Hyndman and Fan (1996), as in R and NumPy, of at least one number and no NaN. */
polya_status numbers_quantiles(const double *values, size_t count, const double *levels,
                               size_t level_count, double *quantiles);

#endif
