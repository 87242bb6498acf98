/* The observations that a Gaussian process has seen, in order of arrival. */
#ifndef GP_DATA_H
#define GP_DATA_H

#include "polya/kernel.h"

/* A list of numbers that can grow. Starts as {}. */
typedef struct gp_column {
    double *values;
    size_t capacity;
} gp_column;

/* Starts as {}. Lowering `count` forgets the last rows. */
typedef struct gp_data {
    size_t count, dimension, outputs;
    gp_column x, y;
    gp_column noise_sd; /* -1 for the model's; unallocated until some row has its own */
    gp_column baseline; /* the prior mean of each y; unallocated unless that is a function */
} gp_data;

/* New rows. Their own noise is optional: one sd for them all, or one each. */
typedef struct gp_batch {
    polya_points x, y, noise_sd;
} gp_batch;

/* `mean` is the model's parameter. On failure the rows are as they were. */
polya_status gp_data_append(gp_data *data, gp_batch batch, polya_value mean);
polya_status gp_data_copy(gp_data *copy, const gp_data *data);
void gp_data_free(gp_data *data);
/* All the rows, borrowed. */
gp_batch gp_data_rows(const gp_data *data);

/* The prior mean, a row of `outputs` numbers for each point. */
polya_status gp_prior_mean(polya_value mean, polya_points at, size_t outputs, double *values);

static inline polya_points gp_inputs(const gp_data *data)
{
    return (polya_points){data->count, data->dimension, data->x.values};
}

static inline bool gp_has_own_noise(const gp_data *data, size_t row)
{
    return data->noise_sd.values && data->noise_sd.values[row] >= 0;
}

/* Of a mean that is a number, or an array with one for each output. */
static inline double gp_level(polya_value mean, size_t output)
{
    const polya_array *levels = mean.object;
    return levels ? levels->values[output] : mean.number;
}

/* An observation less its prior mean. */
static inline double gp_residual(const gp_data *data, polya_value mean, size_t row, size_t output)
{
    const size_t cell = row * data->outputs + output;
    const double *baseline = data->baseline.values;
    return data->y.values[cell] - (baseline ? baseline[cell] : gp_level(mean, output));
}

#endif
