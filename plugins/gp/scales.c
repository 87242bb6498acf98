/* Measures the data, so that nothing depends on their units. */
#include "scales.h"

#include <gsl/gsl_statistics_double.h>

#include "polya/work.h"

/* Each start has a length scale this many times shorter than the last. */
static const double SHORTENING = 3;

/* A column that never changes gets 1. */
static double *input_spreads(polya_points points)
{
    double *spread = polya_alloc(points.dimension, sizeof *spread);
    for (size_t axis = 0; spread && axis < points.dimension; axis++) {
        const double sd = gsl_stats_sd(points.values + axis, points.dimension, points.count);
        spread[axis] = sd > 1e-100 ? sd : 1;
    }
    return spread;
}

static double output_mean(const gp_data *data, size_t output)
{
    return gsl_stats_mean(data->y.values + output, data->outputs, data->count);
}

double gp_output_scale(const gp_data *data)
{
    double squares = 0;
    for (size_t output = 0; output < data->outputs; output++) {
        const polya_value level = polya_number(output_mean(data, output));
        for (size_t row = 0; row < data->count; row++) {
            const double residual = gp_residual(data, level, row, output);
            squares += residual * residual;
        }
    }
    const double sd = sqrt(squares / (double)(data->count * data->outputs));
    return sd > 1e-100 ? sd : fmax(fabs(data->y.values[0]), 1);
}

static bool uses_common_noise(const gp_data *data)
{
    for (size_t row = 0; row < data->count; row++)
        if (!gp_has_own_noise(data, row))
            return true;
    return false;
}

static void start_mean(polya_value mean, const gp_data *data, double *coordinates)
{
    if (polya_is_number(mean))
        coordinates[0] = gsl_stats_mean(data->y.values, 1, data->count * data->outputs);
    for (size_t output = 0; polya_as(mean, &polya_array_type) && output < data->outputs; output++)
        coordinates[output] = output_mean(data, output);
}

/* Length scales run from a few spreads down to the gaps between inputs. */
polya_status gp_start(const gp_process *prior, const gp_data *data, size_t attempt,
                      double *coordinates, bool *found)
{
    static const double noise_shares[] = {0.2, 0.7, 0.02};
    const size_t noises = data->count <= GP_FEW_ROWS ? POLYA_COUNT(noise_shares) : 1;
    const size_t shortenings = attempt / noises;
    const double reach = SHORTENING / pow(SHORTENING, (double)shortenings);
    *found = data->count > 0 && reach >= pow((double)data->count, -1 / (double)data->dimension);
    if (!*found)
        return POLYA_OK;
    POLYA_SCRATCH double *spread = input_spreads(gp_inputs(data));
    POLYA_NEED(spread);
    const double scale = gp_output_scale(data), share = noise_shares[attempt % noises];
    const polya_kernel_scales scales = {data->dimension, spread, reach,
                                        scale * scale * (1 - share * share)};
    polya_kernel_rescale(prior->kernel, &scales, coordinates);
    coordinates += polya_model_coordinates(prior->kernel, NULL);
    if (uses_common_noise(data))
        coordinates[0] = share * scale;
    start_mean(prior->mean, data, coordinates + 1);
    return POLYA_OK;
}

/* Lowers each point's squared distance from the chosen ones, and gives the farthest. */
static size_t approach(polya_points points, const double *unit, size_t newest, double *distances)
{
    const double *centre = points.values + newest * points.dimension, *point = points.values;
    size_t farthest = 0;
    double most = 0;
    for (size_t i = 0; i < points.count; i++, point += points.dimension) {
        double square = 0;
        for (size_t axis = 0; axis < points.dimension; axis++) {
            const double gap = (point[axis] - centre[axis]) * unit[axis];
            square += gap * gap;
        }
        distances[i] = square < distances[i] ? square : distances[i];
        if (distances[i] > most) {
            most = distances[i];
            farthest = i;
        }
    }
    return farthest;
}

polya_status gp_spread_points(polya_points points, size_t wanted, size_t *chosen, size_t *count)
{
    POLYA_SCRATCH double *unit = input_spreads(points);
    POLYA_SCRATCH double *distances = polya_alloc(points.count, sizeof *distances);
    POLYA_NEED(unit && distances);
    for (size_t axis = 0; axis < points.dimension; axis++)
        unit[axis] = 1 / unit[axis];
    for (size_t i = 0; i < points.count; i++)
        distances[i] = INFINITY;
    *count = 0;
    for (size_t next = 0; *count < wanted && distances[next] > 0;) {
        POLYA_TRY(polya_poll((double)*count, (double)wanted));
        chosen[(*count)++] = next;
        next = approach(points, unit, next, distances);
    }
    return POLYA_OK;
}
