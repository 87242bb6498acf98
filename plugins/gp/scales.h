/* What the spread of the data suggests: starting points for `fit`, and inducing points. */
#ifndef GP_SCALES_H
#define GP_SCALES_H

#include "process.h"

/* Up to this many rows, evidences are cheap and often have several peaks. */
enum { GP_FEW_ROWS = 300 };

/* The sd of all the outputs about their means, or if that is 0 some other positive size. */
double gp_output_scale(const gp_data *data);

/*
 * Starting point number `attempt`, in the order of gp_gradient. `coordinates` holds the prior's
 * own. `found` is false when there are no more.
 */
polya_status gp_start(const gp_process *prior, const gp_data *data, size_t attempt,
                      double *coordinates, bool *found);

/* Up to `wanted` distinct points, each the farthest from those before it, in units of the sds. */
polya_status gp_spread_points(polya_points points, size_t wanted, size_t *chosen, size_t *count);

#endif
