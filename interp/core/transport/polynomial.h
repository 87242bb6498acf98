/* Polynomials of one fixed degree on [-1, 1], which stand in for a CDF on a panel. */
#ifndef POLYA_TRANSPORT_POLYNOMIAL_H
#define POLYA_TRANSPORT_POLYNOMIAL_H

#include <stddef.h>

#include "core/transport/estimate.h"

enum { DEGREE = 12, TERMS = DEGREE + 1 };

typedef struct polynomial {
    double coefficients[TERMS]; /* of u^0 to u^DEGREE */
} polynomial;

/* Where `polynomial_through` wants its values: Chebyshev's extrema, from -1 to 1. */
extern const double polynomial_nodes[TERMS];

/* Interpolates, and returns an estimate of the largest error. */
double polynomial_through(const double values[TERMS], polynomial *p);

/* The u in [low, high] at which p, which is monotone there, comes nearest to `level`. */
double polynomial_solve(const polynomial *p, double level, double low, double high);

/* Writes the extrema inside (-1, 1) in order, and returns their number. */
size_t polynomial_extrema(const polynomial *p, double extrema[DEGREE]);

static inline double polynomial_at(const polynomial *p, double u)
{
    double value = p->coefficients[DEGREE];
#pragma GCC unroll 12
    for (int k = DEGREE - 1; k >= 0; k--)
        value = value * u + p->coefficients[k];
    return value;
}

static inline double polynomial_slope(const polynomial *p, double u)
{
    double slope = DEGREE * p->coefficients[DEGREE];
#pragma GCC unroll 12
    for (int k = DEGREE - 1; k >= 1; k--)
        slope = slope * u + k * p->coefficients[k];
    return slope;
}

/* The mean over [a, b]: the integral's divided difference, which does not cancel as b nears a. */
static inline double polynomial_mean(const polynomial *p, double a, double b)
{
    double at_b = 0, difference = 0;
#pragma GCC unroll 13
    for (int k = DEGREE; k >= 0; k--) {
        at_b = at_b * b + p->coefficients[k] * (1.0 / (k + 1));
        difference = difference * a + at_b;
    }
    return difference;
}

#endif
