/* Correlations as functions of a squared, scaled distance. */
#ifndef KERNEL_PROFILE_H
#define KERNEL_PROFILE_H

#include <stddef.h>

/*
 * Replaces each squared distance s by factor * g(s). Unless `slopes` is nullptr it gets
 * factor * dg/ds, which may be anything finite at s = 0. `shape` is nu or alpha.
 */
typedef void kernel_profile(double shape, double factor, size_t count, double *values,
                            double *slopes);

kernel_profile profile_gaussian, profile_rational;
/* Only for nu = 0.5, 1.5 or 2.5; bessel.h has the others. */
kernel_profile profile_matern;

/* Past this exponent a correlation is 0. */
extern const volatile double profile_far;

/* The weighted sum of the rational profile's derivatives by alpha. */
double profile_rational_by_alpha(double alpha, size_t count, const double *squares,
                                 const double *weights);

#endif
