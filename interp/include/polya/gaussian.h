/* Distances between normal laws, in closed form. Each sets `value` and `error` alone. */
#ifndef POLYA_GAUSSIAN_H
#define POLYA_GAUSSIAN_H

#include "polya/metric.h"

/* The covariance is the whole matrix, and may be singular. */
typedef struct polya_gaussian {
    size_t dimension;
    const double *mean, *covariance;
} polya_gaussian;

polya_status polya_gaussian_w2(polya_gaussian a, polya_gaussian b, polya_distance *distance);

/*
 * KL(a || b), and sqrt(1 - affinity). They are infinite and 1 between different supports, and fail
 * with POLYA_NUMERICAL if they hang on directions whose variance is lost in rounding.
 */
polya_status polya_gaussian_kl(polya_gaussian a, polya_gaussian b, polya_distance *distance);
polya_status polya_gaussian_hellinger(polya_gaussian a, polya_gaussian b, polya_distance *distance);

#endif
