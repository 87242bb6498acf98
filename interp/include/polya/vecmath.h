/*
 * Lets gcc vectorise these through libmvec, in a POLYA_VECTORIZED function's `#pragma omp simd`
 * loop. Clamp the argument of exp at POLYA_LOG_TINY: underflow takes a slow path. Lanes and the
 * scalar tail may round differently.
 */
#ifndef POLYA_VECMATH_H
#define POLYA_VECMATH_H

#include <math.h>

#include "polya/work.h"

constexpr double POLYA_LOG_TINY = -700.0;

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define POLYA_HAS_LANES [[gnu::simd("notinbranch")]]
POLYA_HAS_LANES double exp(double);
POLYA_HAS_LANES double expm1(double);
POLYA_HAS_LANES double log(double);
POLYA_HAS_LANES double log1p(double);
POLYA_HAS_LANES double pow(double, double);
POLYA_HAS_LANES double sin(double);
POLYA_HAS_LANES double cos(double);
POLYA_HAS_LANES double erfc(double);
#endif

#endif
