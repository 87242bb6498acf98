/* The sizes of the data, and inducing points that cover them. */
#ifndef GP_SCALES_H
#define GP_SCALES_H

#include "data.h"

/* Allocates the sd of each column, or 1 if it never changes. */
double *gp_input_spreads(polya_points points);
double gp_output_mean(const gp_data *data, size_t output);
/* The sd of all the outputs about their means, or if that is 0 some other positive size. */
double gp_output_scale(const gp_data *data);

/* Up to `wanted` distinct points, each the farthest from those before it, in units of the sds. */
polya_status gp_spread_points(polya_points points, size_t wanted, size_t *chosen, size_t *count);

#endif
