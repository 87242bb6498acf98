/* What the Kalman method keeps, and how new rows get into it. */
#ifndef GP_KALMAN_SOLVER_H
#define GP_KALMAN_SOLVER_H

#include "tree.h"

/*
 * A row out of order costs the filters a pass over all the data. Once that keeps happening, trees
 * take the rows instead, and the filters catch up only when something needs them.
 */
typedef struct kalman_solver {
    kalman_system system;
    size_t outputs;
    size_t filtered;               /* how many rows `order` and `filters` have */
    size_t *order, order_capacity; /* as in kalman_series */
    kalman_filter *filters;
    double **steps;     /* for each output; smoothed when first needed, and until more data come */
    kalman_tree *trees; /* nullptr, or one for each output, with all the rows */
    double information; /* the sum, over their rows, of the variance of f over that of the noise */
    size_t passes;      /* over all the data, for the sake of a few new rows */
} kalman_solver;

/* As in gp_method. */
polya_status kalman_extend(gp_process *gp, size_t known);
polya_status kalman_clone(gp_process *copy, const gp_process *gp);
void kalman_destroy(void *state);

/* Gives the filters the rows that only the trees have. */
polya_status kalman_catch_up(const gp_process *gp);
/* Whether this many rows or predictions cost less in a tree than a pass over the data does. */
bool kalman_are_few(const gp_process *gp, size_t count);

static inline kalman_series kalman_series_of(const gp_process *gp, size_t output)
{
    const kalman_solver *solver = gp->solver;
    return (kalman_series){gp, &solver->system, solver->order, output};
}

#endif
