/* A diffuse law in R^d as a few weighted points. */
#ifndef POLYA_TRANSPORT_QUANTIZE_H
#define POLYA_TRANSPORT_QUANTIZE_H

#include "polya/law.h"

/*
 * At most `cells` points, the same at every call. `error` is a generous estimate of their W2
 * distance to the law, and so of W1 and BL.
 */
polya_status quantize_law(const polya_law *law, size_t cells, polya_measure **points,
                          double *error);

#endif
