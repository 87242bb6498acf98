/* The passes of the Kalman filter and smoother over one output, in order of the inputs. */
#ifndef GP_KALMAN_SERIES_H
#define GP_KALMAN_SERIES_H

#include "../process.h"
#include "system.h"

typedef struct kalman_series {
    const gp_process *gp;
    const kalman_system *system;
    const size_t *order; /* the row of each step; nullptr if the rows arrived in order */
    size_t output;
} kalman_series;

static inline size_t series_row(const kalman_series *series, size_t step)
{
    return series->order ? series->order[step] : step;
}

static inline double series_input(const kalman_series *series, size_t step)
{
    return series->gp->data.x.values[series_row(series, step)];
}

/* The state given the steps so far, and their evidence. Starts as {}. */
typedef struct kalman_filter {
    state_vector mean;
    state_matrix deficit;
    double misfit; /* the sum of the squared, standardised innovations */
    /* The product of their variances is volume e^log_volume, which saves a logarithm a step. */
    double log_volume, volume;
} kalman_filter;

/* What the smoother keeps for one step, in the terms of Durbin and Koopman (2012, section 4.4). */
typedef struct kalman_step {
    double *mean, *deficit, *gain; /* given this step and those before */
    double *score, *information;   /* r and N: what this step and those after say of the state */
    double *weight, *precision;    /* u and D, as in gp_sensitivity */
} kalman_step;

KALMAN_INLINE size_t step_length(size_t size)
{
    return 2 * size * size + 3 * size + 2;
}

KALMAN_INLINE kalman_step step_at(size_t size, double *steps, size_t index)
{
    double *vectors = steps + index * step_length(size), *matrices = vectors + 3 * size + 2;
    return (kalman_step){.mean = vectors,
                         .gain = vectors + size,
                         .score = vectors + 2 * size,
                         .weight = vectors + 3 * size,
                         .precision = vectors + 3 * size + 1,
                         .deficit = matrices,
                         .information = matrices + size * size};
}

/* Advances the filter over the steps from `first` on. */
polya_status kalman_filter_from(const kalman_series *series, size_t first, kalman_filter *filter);
double kalman_log_evidence(const kalman_filter *filter, size_t count);

/* Allocates and fills the record of every step. */
polya_status kalman_smooth(const kalman_series *series, double **steps);

/* Adds the derivatives of the evidence by the logarithm of each term's rate and variance. */
polya_status kalman_gradient(const kalman_series *series, double *steps, double *by_rate,
                             double *by_variance);

#endif
