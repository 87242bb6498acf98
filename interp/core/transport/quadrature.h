/* Adaptive quadrature to an absolute tolerance, for integrands that may be all rounding error. */
#ifndef POLYA_TRANSPORT_QUADRATURE_H
#define POLYA_TRANSPORT_QUADRATURE_H

#include "core/transport/estimate.h"
#include "polya/calculus.h"

/* Stops at `floor`, or at 1e-11 of the value. The error says how far it got. */
estimate integrate_down_to(polya_curve *f, void *context, double low, double high, double floor);

#endif
