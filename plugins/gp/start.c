/* Lists the kinds of start that are worth a try, and turns one into parameters. */
#include "start.h"

#include <string.h>

#include "evidence.h"
#include "period.h"
#include "scales.h"

enum { MOST_RECIPES = 64, LEVEL_ROWS = 200 };

typedef struct recipe {
    double reach;       /* the length scale, in units of the inputs' spread */
    double noise_share; /* noise_sd, in units of the outputs' */
    double offset;      /* from the prior's mean to the data's, for the kernel to explain */
    bool seeks_period;
} recipe;

static double largest_offset(const gp_process *prior, const gp_data *data)
{
    double offset = 0;
    for (size_t output = 0; !data->baseline.values && output < data->outputs; output++)
        offset = fmax(offset, fabs(gp_output_mean(data, output) - gp_level(prior->mean, output)));
    return offset;
}

/* Length scales run from a few spreads down to the gaps between inputs. */
static size_t list_recipes(const gp_process *prior, const gp_data *data, double scale, recipe *list)
{
    static const double noise_shares[] = {0.2, 0.03, 0.7};
    const size_t noises = data->count <= GP_FEW_ROWS ? 3 : data->dimension == 1 ? 2 : 1;
    const double gap = pow((double)data->count, -1 / (double)data->dimension);
    const double offset = largest_offset(prior, data);
    size_t count = 0;
    if (data->dimension == 1 && polya_kernel_traits_of(prior->kernel).has_period)
        for (size_t i = 0; i < POLYA_COUNT(noise_shares); i++)
            list[count++] = (recipe){1, noise_shares[i], .seeks_period = true};
    if (offset > 10 * scale) { /* in case the mean is held where it is */
        list[count++] = (recipe){2, noise_shares[0], offset};
        list[count++] = (recipe){0.3, noise_shares[0], offset};
    }
    for (int level = 0; pow(3, 1 - level) >= gap && count + noises <= MOST_RECIPES; level++)
        for (size_t i = 0; i < noises; i++)
            list[count++] = (recipe){pow(3, 1 - level), noise_shares[i]};
    return count;
}

static bool uses_common_noise(const gp_data *data)
{
    for (size_t row = 0; row < data->count; row++)
        if (!gp_has_own_noise(data, row))
            return true;
    return false;
}

/* The generalised least squares estimate of each output's level, from an even share of the rows. */
static polya_status weigh_levels(const polya_model *kernel, double noise_sd, const gp_data *data,
                                 double *levels)
{
    const size_t step = (data->count + LEVEL_ROWS - 1) / LEVEL_ROWS, count = data->count / step;
    const size_t dimension = data->dimension;
    double ones[LEVEL_ROWS], shares[LEVEL_ROWS];
    POLYA_SCRATCH double *x = polya_alloc(count * dimension, sizeof *x);
    POLYA_NEED(x);
    for (size_t i = 0; i < count; i++) {
        memcpy(x + i * dimension, data->x.values + i * step * dimension, dimension * sizeof *x);
        ones[i] = 1;
    }
    [[gnu::cleanup(gp_free)]] gp_process gp = {kernel, noise_sd};
    POLYA_TRY(gp_observe(&gp, (gp_batch){{count, dimension, x}, {count, 1, ones}}));
    POLYA_TRY(gp_level_shares(&gp, shares));
    memset(levels, 0, data->outputs * sizeof *levels);
    for (size_t i = 0; i < count; i++)
        for (size_t output = 0; output < data->outputs; output++)
            levels[output] += shares[i] * data->y.values[i * step * data->outputs + output];
    return POLYA_OK;
}

/* Under a linear kernel far from the origin the mean is an intercept, and nothing like y. */
static polya_status find_levels(const polya_model *kernel, const polya_kernel_scales *scales,
                                double noise_sd, const gp_data *data, double *levels)
{
    double variance;
    POLYA_TRY(polya_kernel_diagonal(kernel, polya_points_slice(gp_inputs(data), data->count / 2, 1),
                                    &variance));
    if (variance > 4 * scales->variance)
        return weigh_levels(kernel, noise_sd, data, levels);
    for (size_t output = 0; output < data->outputs; output++)
        levels[output] = gp_output_mean(data, output);
    return POLYA_OK;
}

static void set_mean(polya_value mean, const double *levels, size_t outputs, double *coordinates)
{
    if (polya_is_number(mean)) {
        *coordinates = 0;
        for (size_t output = 0; output < outputs; output++)
            *coordinates += levels[output] / (double)outputs;
    } else if (polya_as(mean, &polya_array_type)) {
        memcpy(coordinates, levels, outputs * sizeof *levels);
    }
}

static polya_status follow(recipe chosen, const gp_process *prior, const gp_data *data,
                           double scale, double *coordinates)
{
    POLYA_SCRATCH double *spread = gp_input_spreads(gp_inputs(data));
    POLYA_SCRATCH double *levels = polya_alloc(data->outputs, sizeof *levels);
    POLYA_NEED(spread && levels);
    const double noise_sd = chosen.noise_share * scale;
    polya_kernel_scales scales = {data->dimension, spread, chosen.reach,
                                  scale * scale - noise_sd * noise_sd +
                                      chosen.offset * chosen.offset};
    if (chosen.seeks_period)
        POLYA_TRY(gp_strongest_period(data, &scales.period));
    polya_kernel_rescale(prior->kernel, &scales, coordinates);
    POLYA_OWNED polya_model *kernel = nullptr;
    POLYA_TRY(polya_model_at(prior->kernel, coordinates, &kernel));
    POLYA_TRY(find_levels(kernel, &scales, noise_sd, data, levels));
    coordinates += polya_model_coordinates(kernel, nullptr);
    if (gp_noise_coordinates(prior) > 0 && uses_common_noise(data))
        *coordinates = noise_sd;
    set_mean(prior->mean, levels, data->outputs, coordinates + gp_noise_coordinates(prior));
    return POLYA_OK;
}

polya_status gp_start(const gp_process *prior, const gp_data *data, size_t attempt,
                      double *coordinates, bool *found)
{
    /* A search holds its origin, its best and its trial, and the trial's inverse. */
    if (attempt == 0 && gp_method_for(prior, data->dimension) == &gp_cholesky)
        POLYA_TRY(gp_cholesky_check_size(data->count, data->outputs, 4));
    const double scale = gp_output_scale(data);
    recipe list[MOST_RECIPES];
    *found = attempt < list_recipes(prior, data, scale, list);
    return *found ? follow(list[attempt], prior, data, scale, coordinates) : POLYA_OK;
}
