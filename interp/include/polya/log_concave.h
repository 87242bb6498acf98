/* Laws on the whole line with a smooth log-concave density, known up to a constant factor. */
#ifndef POLYA_LOG_CONCAVE_H
#define POLYA_LOG_CONCAVE_H

#include "polya/random.h"
#include "polya/value.h"

typedef double polya_map(double x, const void *context);

typedef struct polya_log_concave {
    polya_map *log_density; /* may be -infinity in the tails */
    const void *context;
    double mode;
    double width; /* a rough scale, such as the curvature at the mode to the power -1/2 */
    double noise; /* the absolute error of log_density, if that is above 1e-13 */
    /* For polya_tabulate, if there may be lesser modes: how far from `mode` they can lie. */
    double spread;
} polya_log_concave;

/* Sets the mode and the width from the density alone, taking `mode` as a first guess. */
polya_status polya_log_concave_locate(polya_log_concave *density);

/* An exact draw, by rejection, for about eight evaluations. */
double polya_log_concave_draw(const polya_log_concave *density, polya_rng *rng);

/*
 * The density as Chebyshev series on panels, from about 150 evaluations. An object, to be
 * released; it keeps no pointer to the density, and several threads may use it.
 */
typedef struct polya_tabulated polya_tabulated;

polya_status polya_tabulate(const polya_log_concave *density, polya_tabulated **table);
/* The logarithm of the integral of exp(log_density). */
double polya_tabulated_log_integral(const polya_tabulated *table);
/* Both are right to about 1e-13 in probability. Quantiles 0 and 1 are the ends of the table. */
double polya_tabulated_cdf(const polya_tabulated *table, double x);
double polya_tabulated_quantile(const polya_tabulated *table, double p);
/* The mean of a cheap function that is as smooth as the density, from every node of the table. */
double polya_tabulated_mean(const polya_tabulated *table, polya_map *f, const void *context);

#endif
