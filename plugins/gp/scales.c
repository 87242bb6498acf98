/* Measures the data, so that nothing depends on their units. */
#include "scales.h"

#include <gsl/gsl_statistics_double.h>

#include "polya/work.h"

double *gp_input_spreads(polya_points points)
{
    double *spread = polya_alloc(points.dimension, sizeof *spread);
    for (size_t axis = 0; spread && axis < points.dimension; axis++) {
        const double sd = gsl_stats_sd(points.values + axis, points.dimension, points.count);
        spread[axis] = sd > 1e-100 ? sd : 1;
    }
    return spread;
}

double gp_output_mean(const gp_data *data, size_t output)
{
    return gsl_stats_mean(data->y.values + output, data->outputs, data->count);
}

double gp_output_scale(const gp_data *data)
{
    double squares = 0;
    for (size_t output = 0; output < data->outputs; output++) {
        const polya_value level = polya_number(gp_output_mean(data, output));
        for (size_t row = 0; row < data->count; row++) {
            const double residual = gp_residual(data, level, row, output);
            squares += residual * residual;
        }
    }
    const double sd = sqrt(squares / (double)(data->count * data->outputs));
    return sd > 1e-100 ? sd : fmax(fabs(data->y.values[0]), 1);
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
    POLYA_SCRATCH double *unit = gp_input_spreads(points);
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
