/* Quadrature and roots. */
#ifndef POLYA_CALCULUS_H
#define POLYA_CALCULUS_H

#include "polya/status.h"

typedef double polya_curve(double x, void *context);

/* Adaptive, to a relative tolerance; either limit may be infinite. `error` may be NULL. */
polya_status polya_integrate(polya_curve *f, void *context, double low, double high,
                             double tolerance, double *value, double *error);

/* A root between two points where f has opposite signs, to rounding error. */
polya_status polya_find_root(polya_curve *f, void *context, double low, double high, double *root);

#endif
