/* Maximises a function that is seen only through noise. */
#ifndef POLYA_CORE_SURFACE_H
#define POLYA_CORE_SURFACE_H

#include "polya/model.h"

typedef struct surface_problem {
    size_t axes;
    const double *low, *high;
    /* Each call has noise of its own. A value that is not finite marks a place to avoid. */
    polya_status (*evaluate)(void *context, const double *position, polya_estimate *height);
    void *context;
    polya_rng *rng;
} surface_problem;

/* Moves `position` to the summit. A step of 1 on an axis should be large, and a height of 1 small.
 */
polya_status surface_climb(const surface_problem *problem, double *position, bool *converged);

#endif
