/* Gamma, beta and Student draws. */
#include <math.h>

#include "polya/variates.h"

/*
 * Marsaglia and Tsang (2000), for shape >= 1. Their log acceptance ratio is 3 mode times the rest
 * of the series of log(1 + y) after three terms. Bounding that rest spares nearly every logarithm.
 */
static inline double gamma_by_cubing(polya_rng *rng, double mode, double spread)
{
    for (;;) {
        const double z = polya_random_normal(rng), y = spread * z, u = polya_random_uniform(rng);
        /* Forming 1 + y first would round away the low bits of y, and so make ties. */
        const double excess = y * (3 + y * (3 + y)), square = z * z;
        const double room = 1 + (y - fabs(y)) / 2; /* the lesser of 1 and 1 + y */
        if (square * y * y < 12 * room * (1 - u) ||
            (y > -1 && log(u) < 0.5 * square + mode * (3 * log1p(y) - excess)))
            return y > -0.75 ? mode + mode * excess : mode * (1 + y) * (1 + y) * (1 + y);
    }
}

static double large_gamma(polya_rng *rng, double shape)
{
    return gamma_by_cubing(rng, shape - 1.0 / 3, 1 / sqrt(9 * shape - 3));
}

/* A smaller shape is boosted: G(a) = G(a + 1) U^(1/a). */
double polya_random_gamma(polya_rng *rng, double shape)
{
    if (!(shape > 0 && shape < INFINITY))
        return shape >= 0 ? shape : NAN;
    if (shape == 1)
        return polya_random_exponential(rng);
    if (shape > 1)
        return large_gamma(rng, shape);
    const double boosted = large_gamma(rng, shape + 1);
    return boosted * exp(-polya_random_exponential(rng) / shape);
}

void polya_random_gammas(polya_rng *rng, double shape, double *draws, size_t count)
{
    const bool is_large = shape > 1 && shape < INFINITY;
    const double mode = shape - 1.0 / 3, spread = is_large ? 1 / sqrt(9 * shape - 3) : 0;
    for (size_t i = 0; i < count; i++)
        draws[i] = is_large ? gamma_by_cubing(rng, mode, spread) : polya_random_gamma(rng, shape);
}

double polya_random_log_gamma(polya_rng *rng, double shape)
{
    if (!(shape > 0 && shape < 1))
        return log(polya_random_gamma(rng, shape));
    const double boosted = large_gamma(rng, shape + 1);
    return log(boosted) - polya_random_exponential(rng) / shape;
}

double polya_random_beta(polya_rng *rng, double a, double b)
{
    if (a == 1)
        return -expm1(-polya_random_exponential(rng) / b);
    if (a >= 0.25 && b >= 0.25) {
        const double share = polya_random_gamma(rng, a);
        return share / (share + polya_random_gamma(rng, b));
    }
    const double log_share = polya_random_log_gamma(rng, a);
    return 1 / (1 + exp(polya_random_log_gamma(rng, b) - log_share));
}

void polya_random_betas(polya_rng *rng, double a, double b, double *draws, size_t count)
{
    enum { BLOCK = 512 };
    if (a == 1 || !(a >= 0.25 && b >= 0.25)) {
        for (size_t i = 0; i < count; i++)
            draws[i] = polya_random_beta(rng, a, b);
        return;
    }
    for (double rests[BLOCK], *end = draws + count; draws < end; draws += count) {
        count = end - draws < BLOCK ? (size_t)(end - draws) : BLOCK;
        polya_random_gammas(rng, a, draws, count);
        polya_random_gammas(rng, b, rests, count);
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            draws[i] /= draws[i] + rests[i];
    }
}

double polya_random_student(polya_rng *rng, double df)
{
    const double z = polya_random_normal(rng), shape = df / 2;
    if (shape >= 0.25)
        return z * sqrt(shape / polya_random_gamma(rng, shape));
    return z * sqrt(shape) * exp(-0.5 * polya_random_log_gamma(rng, shape));
}
