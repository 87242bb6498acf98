/* Draws from standard laws. Counts are doubles, exact up to 2^53. */
#ifndef POLYA_VARIATES_H
#define POLYA_VARIATES_H

#include "polya/random.h"

double polya_random_normal(polya_rng *rng);
double polya_random_exponential(polya_rng *rng);
/* Of rate 1. Small shapes underflow, where the logarithm does not. */
double polya_random_gamma(polya_rng *rng, double shape);
double polya_random_log_gamma(polya_rng *rng, double shape);
/* The same draws as `count` calls of polya_random_gamma, but sooner. */
void polya_random_gammas(polya_rng *rng, double shape, double *draws, size_t count);
double polya_random_beta(polya_rng *rng, double a, double b);
void polya_random_betas(polya_rng *rng, double a, double b, double *draws, size_t count);
double polya_random_student(polya_rng *rng, double df);
double polya_random_poisson(polya_rng *rng, double mean);
double polya_random_binomial(polya_rng *rng, double trials, double chance);
/* How many of `marked` items are among `drawn` taken without replacement from marked + others. */
double polya_random_hypergeometric(polya_rng *rng, double marked, double others, double drawn);
/* An index chosen in proportion to the weights, which sum to `total`. */
size_t polya_random_choice(polya_rng *rng, const double *weights, size_t count, double total);

#endif
