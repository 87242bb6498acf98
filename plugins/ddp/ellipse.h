/* Elliptical slice sampling (Murray, Adams and MacKay, 2010). */
#ifndef DDP_ELLIPSE_H
#define DDP_ELLIPSE_H

#include "polya/random.h"

typedef struct ellipse {
    size_t count;
    const double *centre; /* of a normal law; nullptr for 0 */
    const double *fresh;  /* a draw from that law */
    double *trial;        /* room for one point */
    double (*log_likelihood)(const double *point, const void *context);
    const void *context;
} ellipse;

/* Moves the point so as to keep the normal law times the likelihood invariant. */
void ellipse_move(const ellipse *self, polya_rng *rng, double *point);

#endif
