/* Polynomials with positive coefficients, kept as logarithms over a window of degrees. */
#ifndef HDP_SERIES_H
#define HDP_SERIES_H

#include "polya/memory.h"

typedef struct series {
    size_t first, count;
    double *logs;
} series;

void series_free(series *terms);

#define OWNED_SERIES [[gnu::cleanup(series_free)]] series

/* The terms of a b with degrees from `low` to `high`, as far as it has them: at least one. */
polya_status series_multiply(const series *a, const series *b, double low, double high,
                             series *product);

/* Drops the end terms that are negligible at every x from `low` to `high`. */
void series_trim(series *terms, double low, double high);

/* For each degree i of `part`, the sum over j of other[j] outside[i + j]. */
polya_status series_pass_down(const series *outside, const series *other, const series *part,
                              series *passed);

/* The ratios s(n, m + 1) / s(n, m) of Stirling's cycle numbers, with n growing from 1. */
typedef struct stirling {
    double n;
    size_t count;
    double *ratios; /* the one for m is at m - 1 */
    double *room;
} stirling;

polya_status stirling_start(stirling *row, size_t count);
polya_status stirling_advance(stirling *row, double n);
void stirling_free(stirling *row);

#endif
