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

/* The same from a guess, where p rises or falls through the level, and to a coarser tolerance. */
double polynomial_cross(const polynomial *p, double level, bool rising, double low, double high,
                        double guess);

/* Writes the extrema inside (-1, 1) in order, and returns their number. */
size_t polynomial_extrema(const polynomial *p, double extrema[DEGREE]);

/* Estrin's scheme, whose chain of dependent operations is a third as long as Horner's. */
static inline double polynomial_at(const polynomial *p, double u)
{
    const double *c = p->coefficients, u2 = u * u, u4 = u2 * u2;
    const double low = c[0] + c[1] * u + (c[2] + c[3] * u) * u2;
    const double middle = c[4] + c[5] * u + (c[6] + c[7] * u) * u2;
    const double high = c[8] + c[9] * u + (c[10] + c[11] * u) * u2;
    return low + middle * u4 + (high + c[12] * u4) * (u4 * u4);
}

static inline polynomial polynomial_derivative(const polynomial *p)
{
    polynomial slope = {};
#pragma GCC unroll 12
    for (int k = 1; k < TERMS; k++)
        slope.coefficients[k - 1] = k * p->coefficients[k];
    return slope;
}

static inline double polynomial_slope(const polynomial *p, double u)
{
    const polynomial slope = polynomial_derivative(p);
    return polynomial_at(&slope, u);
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
