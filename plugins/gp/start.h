/* Starting points for `fit`, scaled to the data. */
#ifndef GP_START_H
#define GP_START_H

#include "process.h"

/* Up to this many rows, evidences are cheap and often have several peaks. */
enum { GP_FEW_ROWS = 400 };

/*
 * Starting point number `attempt`, in the order of gp_gradient. `coordinates` holds the prior's
 * own. `found` is false when there are no more. Needs data.
 */
polya_status gp_start(const gp_process *prior, const gp_data *data, size_t attempt,
                      double *coordinates, bool *found);

#endif
