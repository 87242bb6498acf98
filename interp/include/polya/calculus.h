/* Quadrature and roots. All of it is thread-safe and may be nested. */
#ifndef POLYA_CALCULUS_H
#define POLYA_CALCULUS_H

#include <stddef.h>

#include "polya/status.h"

typedef double polya_curve(double x, void *context);

/*
 * Adaptive, to a relative tolerance; either limit may be infinite, and f may be singular at one.
 * It cannot find a peak that is narrow for the range: split there. `error` may be nullptr.
 */
polya_status polya_integrate(polya_curve *f, void *context, double low, double high,
                             double tolerance, double *value, double *error);

/* A root between two points where f has opposite signs, to rounding error. */
polya_status polya_find_root(polya_curve *f, void *context, double low, double high, double *root);

/* A fixed rule on [-1, 1], with ascending nodes. Rules are never freed. */
typedef struct polya_rule {
    size_t count;
    const double *nodes, *weights;
    /* In a Kronrod rule, those of the Gauss rule within it, with 0 at the other nodes. */
    const double *gauss_weights;
} polya_rule;

enum { POLYA_MAX_NODES = 64 };

/* With 1 to POLYA_MAX_NODES nodes; exact for polynomials of degree below 2 count. */
const polya_rule *polya_gauss_legendre(size_t count);

extern const polya_rule polya_kronrod_15, polya_kronrod_21;

/* For a Kronrod rule `error`, unless nullptr, gets the distance to the Gauss rule's value. */
double polya_rule_apply(const polya_rule *rule, polya_curve *f, void *context, double low,
                        double high, double *error);

#endif
