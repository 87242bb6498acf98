/* A finite mixture of clusters: a predictive law, or one draw of the random density. */
#ifndef MIXTURE_BLEND_H
#define MIXTURE_BLEND_H

#include "recipe.h"

/* An object. It is a law if its component takes no inputs, or once they are set. */
typedef struct blend {
    polya_law law;
    kernel kernel; /* retains its model */
    size_t count;
    double *weights, *cumulative;
    polya_clusters clusters;
    polya_array *inputs;
} blend;

extern const polya_type blend_type;

/* Set the clusters and the weights, which need not sum to 1, and then seal it. */
blend *blend_new(const kernel *of, size_t count);
void blend_seal(blend *mix);

/* Of a whole row, which the component has not refused. */
double blend_log_density(const blend *mix, const double *row);

/* The law of the outcome at these inputs, in the core's form if the component has one. */
polya_status blend_law(const blend *mix, const double *inputs, polya_value *law);

/* Puts inputs and an outcome together, in `room` if need be. nullptr if the component refuses it.
 */
const double *whole_row(const kernel *of, const double *inputs, const double *outcome,
                        double *room);

#endif
