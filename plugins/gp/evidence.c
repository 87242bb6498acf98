/* Both come from the inverse covariance (Rasmussen and Williams, 2006, section 5.4). */
#include "evidence.h"

#include <string.h>

#include "polya/work.h"

/* Returns the block that holds the result's rows. */
static double *allocate_sensitivity(const gp_data *data, gp_sensitivity *result)
{
    double *block = polya_alloc_zeroed(data->count * (data->outputs + 2), sizeof *block);
    if (block)
        *result = (gp_sensitivity){.precision = block,
                                   .unexplained = block + data->count,
                                   .weights = block + 2 * data->count};
    return block;
}

static double by_noise_variance(const gp_process *gp, const gp_sensitivity *rows, size_t row,
                                double noise)
{
    const size_t outputs = gp->data.outputs;
    const double share = rows->unexplained[row] == 0 ? 0 : rows->unexplained[row] / noise / noise;
    double sum = (double)outputs * (share - rows->precision[row]);
    for (size_t cell = row * outputs; cell < (row + 1) * outputs; cell++)
        sum += rows->weights[cell] * rows->weights[cell];
    return sum / 2;
}

/* The kernel's variance at a row counts on its own in jitter, and in the inducing points' bound. */
static polya_status add_row_gradient(const gp_process *gp, const gp_sensitivity *rows, size_t row,
                                     double variance, double *by_noise_sd)
{
    const double noise = gp_noise(gp, row, variance);
    const double by_noise = by_noise_variance(gp, rows, row, noise);
    double by_variance = gp->method == &gp_inducing ? -(double)gp->data.outputs / noise / 2 : 0;
    if (noise > gp_given_noise(gp, row))
        by_variance += gp->jitter * by_noise;
    else if (!gp_has_own_noise(&gp->data, row))
        *by_noise_sd += 2 * gp->noise_sd * by_noise;
    if (by_variance == 0)
        return POLYA_OK;
    const polya_points point = polya_points_slice(gp_inputs(&gp->data), row, 1);
    POLYA_TRY(polya_poll(0, 0));
    return polya_kernel_tile_gradient(gp->kernel, (polya_tile){point, point}, &by_variance,
                                      rows->by_kernel);
}

static void mean_gradient(const gp_process *gp, const double *weights, double *gradient)
{
    const size_t outputs = gp->data.outputs;
    const bool shared = polya_is_number(gp->mean);
    if (polya_as(gp->mean, &polya_callback_type))
        return;
    memset(gradient, 0, (shared ? 1 : outputs) * sizeof *gradient);
    for (size_t row = 0; row < gp->data.count; row++)
        for (size_t output = 0; output < outputs; output++)
            gradient[shared ? 0 : output] += weights[row * outputs + output];
}

polya_status gp_gradient(const gp_process *gp, double *gradient)
{
    const size_t coordinates = polya_model_coordinates(gp->kernel, nullptr);
    gp_sensitivity rows;
    POLYA_SCRATCH double *block = allocate_sensitivity(&gp->data, &rows);
    POLYA_SCRATCH double *variances = polya_alloc(gp->data.count, sizeof *variances);
    POLYA_NEED(block && variances);
    rows.by_kernel = memset(gradient, 0, coordinates * sizeof *gradient);
    double by_noise_sd = 0;
    POLYA_TRY(gp->method->sensitivity(gp, &rows));
    POLYA_TRY(polya_kernel_diagonal(gp->kernel, gp_inputs(&gp->data), variances));
    for (size_t row = 0; row < gp->data.count; row++)
        POLYA_TRY(add_row_gradient(gp, &rows, row, variances[row], &by_noise_sd));
    if (gp_noise_coordinates(gp) > 0)
        gradient[coordinates] = by_noise_sd;
    mean_gradient(gp, rows.weights, gradient + coordinates + gp_noise_coordinates(gp));
    return POLYA_OK;
}

polya_status gp_level_shares(const gp_process *gp, double *shares)
{
    gp_sensitivity rows;
    POLYA_SCRATCH double *block = allocate_sensitivity(&gp->data, &rows);
    POLYA_NEED(block);
    POLYA_TRY(gp->method->sensitivity(gp, &rows));
    double total = 0;
    for (size_t row = 0; row < gp->data.count; row++)
        total += rows.weights[row];
    for (size_t row = 0; row < gp->data.count; row++)
        shares[row] = rows.weights[row] / total;
    return POLYA_OK;
}

polya_status gp_leave_one_out(const gp_process *gp, double *mean, double *sd, double *log_pdf)
{
    gp_sensitivity rows;
    POLYA_SCRATCH double *block = allocate_sensitivity(&gp->data, &rows);
    POLYA_NEED(block);
    POLYA_TRY(gp->method->sensitivity(gp, &rows));
    for (size_t cell = 0; cell < gp->data.count * gp->data.outputs; cell++) {
        const size_t row = cell / gp->data.outputs;
        const double miss = rows.weights[cell] / rows.precision[row];
        const double variance = 1 / rows.precision[row] + fmax(rows.unexplained[row], 0);
        if (!(rows.precision[row] > 0))
            return POLYA_FAIL(POLYA_NUMERICAL,
                              "the variance of row %zu is lost in rounding; raise noise_sd",
                              row + 1);
        mean[cell] = gp->data.y.values[cell] - miss;
        sd[cell] = sqrt(variance);
        log_pdf[cell] = -(GP_LOG_TWO_PI + log(variance) + miss / variance * miss) / 2;
    }
    return POLYA_OK;
}
