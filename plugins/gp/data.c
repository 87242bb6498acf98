/* Checks and stores observations, and evaluates the prior mean. */
#include "data.h"

#include <string.h>

#include "polya/work.h"

static polya_status call_mean(const polya_callback *mean, polya_points point, size_t outputs,
                              double *values)
{
    static const polya_param returned = {"what mean returns", "", POLYA_NUMBER | POLYA_ARRAY};
    POLYA_OWNED_VALUE argument = {};
    POLYA_OWNED_VALUE result = {};
    POLYA_OWNED_VALUE levels = {};
    POLYA_TRY(polya_point_value(point.values, point.dimension, &argument));
    POLYA_TRY(mean->call(mean, &argument, 1, &result));
    POLYA_TRY(polya_check(&returned, result, &levels));
    if (levels.object && polya_points_of(levels).count != outputs)
        return POLYA_FAIL(POLYA_INVALID,
                          "mean(%s) gives %zu numbers, but must give one for each of %zu outputs",
                          polya_show(argument).text, polya_points_of(levels).count, outputs);
    for (size_t output = 0; output < outputs; output++)
        values[output] = gp_level(levels, output);
    return POLYA_OK;
}

polya_status gp_prior_mean(polya_value mean, polya_points at, size_t outputs, double *values)
{
    const polya_callback *function = polya_as(mean, &polya_callback_type);
    for (size_t i = 0; i < at.count; i++, values += outputs) {
        if (function) {
            POLYA_TRY(polya_poll((double)i, (double)at.count));
            POLYA_TRY(call_mean(function, polya_points_slice(at, i, 1), outputs, values));
            continue;
        }
        for (size_t output = 0; output < outputs; output++)
            values[output] = gp_level(mean, output);
    }
    return POLYA_OK;
}

static polya_status check_shapes(const gp_data *data, gp_batch batch, polya_value mean)
{
    const polya_array *levels = polya_as(mean, &polya_array_type);
    if (batch.x.dimension == 0 || batch.y.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "x and y each need at least one column");
    if (data->count > 0 && batch.x.dimension != data->dimension)
        return POLYA_FAIL(POLYA_INVALID, "x has dimension %zu, but earlier inputs had %zu",
                          batch.x.dimension, data->dimension);
    if (data->count > 0 && batch.y.dimension != data->outputs)
        return POLYA_FAIL(POLYA_INVALID, "y has %zu columns, but earlier data had %zu",
                          batch.y.dimension, data->outputs);
    if (levels && levels->count != batch.y.dimension)
        return POLYA_FAIL(POLYA_INVALID, "y has %zu columns, but mean has a number for each of %zu",
                          batch.y.dimension, levels->count);
    if (batch.noise_sd.values && batch.noise_sd.count != 1 && batch.noise_sd.count != batch.x.count)
        return POLYA_FAIL(POLYA_INVALID,
                          "noise_sd has %zu numbers, but needs 1, or one for each of %zu rows",
                          batch.noise_sd.count, batch.x.count);
    return POLYA_OK;
}

static polya_status make_room(gp_column *column, size_t count)
{
    return polya_reserve(&column->values, &column->capacity, count, sizeof *column->values);
}

static polya_status put_rows(gp_column *column, size_t first, polya_points rows)
{
    POLYA_TRY(make_room(column, (first + rows.count) * rows.dimension));
    memcpy(column->values + first * rows.dimension, rows.values,
           rows.count * rows.dimension * sizeof *rows.values);
    return POLYA_OK;
}

static polya_status put_noise(gp_data *data, gp_batch batch)
{
    const size_t known = data->noise_sd.values ? data->count : 0;
    const size_t end = data->count + batch.x.count;
    const polya_points given = batch.noise_sd;
    if (!given.values && !data->noise_sd.values)
        return POLYA_OK;
    POLYA_TRY(make_room(&data->noise_sd, end));
    for (size_t row = known; row < end; row++) {
        const bool own = given.values && row >= data->count;
        data->noise_sd.values[row] = own ? given.values[(row - data->count) % given.count] : -1;
    }
    return POLYA_OK;
}

static polya_status put_baseline(gp_data *data, gp_batch batch, polya_value mean)
{
    const size_t outputs = batch.y.dimension;
    if (!polya_as(mean, &polya_callback_type))
        return POLYA_OK;
    POLYA_TRY(make_room(&data->baseline, (data->count + batch.x.count) * outputs));
    return gp_prior_mean(mean, batch.x, outputs, data->baseline.values + data->count * outputs);
}

polya_status gp_data_append(gp_data *data, gp_batch batch, polya_value mean)
{
    if (batch.x.count != batch.y.count)
        return POLYA_FAIL(POLYA_INVALID,
                          "x has %zu points, but y has %zu (points are rows, as in {{1, 2}})",
                          batch.x.count, batch.y.count);
    if (batch.x.count == 0)
        return POLYA_OK;
    POLYA_TRY(check_shapes(data, batch, mean));
    POLYA_TRY(put_rows(&data->x, data->count, batch.x));
    POLYA_TRY(put_rows(&data->y, data->count, batch.y));
    POLYA_TRY(put_baseline(data, batch, mean));
    POLYA_TRY(put_noise(data, batch));
    data->count += batch.x.count;
    data->dimension = batch.x.dimension;
    data->outputs = batch.y.dimension;
    return POLYA_OK;
}

static polya_status copy_column(gp_column *copy, gp_column column, size_t rows, size_t width)
{
    if (!column.values || rows == 0)
        return POLYA_OK;
    return put_rows(copy, 0, (polya_points){rows, width, column.values});
}

polya_status gp_data_copy(gp_data *copy, const gp_data *data)
{
    *copy = (gp_data){data->count, data->dimension, data->outputs};
    POLYA_TRY(copy_column(&copy->x, data->x, data->count, data->dimension));
    POLYA_TRY(copy_column(&copy->y, data->y, data->count, data->outputs));
    POLYA_TRY(copy_column(&copy->noise_sd, data->noise_sd, data->count, 1));
    return copy_column(&copy->baseline, data->baseline, data->count, data->outputs);
}

void gp_data_free(gp_data *data)
{
    polya_free(data->x.values);
    polya_free(data->y.values);
    polya_free(data->noise_sd.values);
    polya_free(data->baseline.values);
    *data = (gp_data){};
}

gp_batch gp_data_rows(const gp_data *data)
{
    return (gp_batch){gp_inputs(data),
                      {data->count, data->outputs, data->y.values},
                      {data->count, 1, data->noise_sd.values}};
}
