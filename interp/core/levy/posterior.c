/* The law of the latent U of a normalised CRM, and of the later arrival times. */
#include "core/levy/posterior.h"

#include <math.h>

#include "core/levy/curve.h"
#include "polya/special.h"
#include "polya/work.h"

/* As levy_log_cumulants, less a constant that would drown it at large k. */
static double gamma_blocks(const polya_jumps *jumps, const polya_spectrum *blocks, double x)
{
    const double log_u = x + log(jumps->scale), log_rate = log(jumps->rate);
    return -blocks->k * jumps->shape * levy_log_add(log_rate, log_u) -
           blocks->n * levy_log_add(0, log_rate - log_u);
}

static double omitted_constant(const levy_posterior *posterior)
{
    const polya_spectrum *blocks = posterior->blocks;
    const polya_jumps *jumps = &posterior->intensity->parts[0].jumps;
    if (!polya_intensity_is_gamma(posterior->intensity))
        return polya_gibbs_log_blocks(blocks, 0);
    return blocks->k * (jumps->log_weight + polya_log_gamma(1 + jumps->shape)) +
           polya_gibbs_log_blocks(blocks, -jumps->shape);
}

/* Equation (18) of the merging paper, as a density in x. */
static double log_density_now(const levy_posterior *posterior, double x)
{
    const polya_intensity *intensity = posterior->intensity;
    const polya_spectrum *blocks = posterior->blocks;
    const double exponent = levy_exponent(intensity, x);
    if (isinf(exponent))
        return -INFINITY;
    if (polya_intensity_is_gamma(intensity))
        return gamma_blocks(&intensity->parts[0].jumps, blocks, x) - exponent;
    return levy_log_cumulants(intensity, blocks, x) - exponent;
}

/* Multiplies a power series by E exp(w U J), for the jump J of a value seen m times. */
static void include_block(const polya_intensity *intensity, double m, double x, size_t degree,
                          double *series)
{
    double factor[LEVY_MOST_AHEAD + 1] = {1};
    for (size_t r = 0; r < degree; r++)
        factor[r + 1] = factor[r] * levy_hazard(intensity, m + (double)r, x) / (double)(r + 1);
    for (size_t j = degree; j > 0; j--)
        for (size_t r = 1; r <= j; r++)
            series[j] += factor[r] * series[j - r];
}

/* E (U T)^j / j! for the total mass T given U: cumulants give the unseen part, then each block. */
static void total_moments(const levy_posterior *posterior, double x, size_t degree, double *series)
{
    double cumulants[LEVY_MOST_AHEAD + 1];
    series[0] = 1;
    for (size_t j = 1; j <= degree; j++) {
        cumulants[j] = exp(levy_log_cumulant(posterior->intensity, (double)j, x));
        series[j] = 0;
        for (size_t r = 1; r <= j; r++)
            series[j] += cumulants[r] * series[j - r] / (double)j;
    }
    const polya_spectrum *blocks = posterior->blocks;
    for (size_t j = 0; j < blocks->size; j++)
        for (size_t i = 0; i < (size_t)blocks->labels[j]; i++)
            include_block(posterior->intensity, blocks->times[j], x, degree, series);
}

/* The density of arrival n + j is that of arrival n times E (U T)^j / (n (n + 1) ... (n + j - 1)).
 */
static double log_density(double x, const void *context)
{
    const levy_posterior *posterior = context;
    const double now = log_density_now(posterior, x), n = posterior->blocks->n;
    if (posterior->last == 0 || now == -INFINITY)
        return now;
    double moments[LEVY_MOST_AHEAD + 1], sum = 0, weight = 1 / n;
    total_moments(posterior, x, posterior->last, moments);
    for (size_t j = 0; j <= posterior->last; j++) {
        sum += j >= posterior->first ? weight * moments[j] : 0;
        weight *= (double)(j + 1) / (n + (double)(j + 1));
    }
    return isfinite(sum) ? now + log(sum) : -INFINITY;
}

/* Fewer jumps at each larger size, as for every named CRM but the Poisson, leave U one mode. */
static bool is_regular(const polya_intensity *intensity)
{
    const polya_jumps *jumps = &intensity->parts[0].jumps;
    size_t count;
    const double *knots = levy_table_knots(jumps->table, &count);
    for (size_t i = 1; i < count; i++) {
        if (levy_curve(jumps, knots[i]) > levy_curve(jumps, knots[i - 1]) + 1e-9)
            return false;
    }
    return intensity->part_count == 1;
}

/* Moves to the highest mode on a grid, and notes how far away any other that matters lies. */
static polya_status survey_modes(polya_log_concave *density)
{
    enum { STEPS = 200 };
    const double step = 0.2, first = density->mode - STEPS * step / 2;
    double heights[STEPS + 1];
    size_t best = 0;
    for (size_t i = 0; i <= STEPS; i++) {
        heights[i] = log_density(first + (double)i * step, density->context);
        best = heights[i] > heights[best] ? i : best;
        POLYA_TRY(polya_poll(0, 0));
    }
    density->mode = first + (double)best * step;
    POLYA_TRY(polya_log_concave_locate(density));
    for (size_t i = 1; i < STEPS; i++) {
        /* A sharp peak may rise well above the grid, but not by more than it falls beside it. */
        const double fall = heights[i] - fmin(heights[i - 1], heights[i + 1]);
        if (i != best && heights[i] >= fmax(heights[i - 1], heights[i + 1]) &&
            heights[i] + fall > heights[best] - LEVY_NEGLIGIBLE)
            density->spread =
                fmax(density->spread, fabs(first + (double)i * step - density->mode) + step);
    }
    return POLYA_OK;
}

static polya_status latent_density(const levy_posterior *posterior, polya_log_concave *density)
{
    const polya_intensity *intensity = posterior->intensity;
    const double n = posterior->blocks->n, k = posterior->blocks->k;
    const bool exact = polya_intensity_is_gamma(intensity);
    if (!exact && n > 1e9)
        return POLYA_FAIL(POLYA_LIMIT,
                          "a normalised CRM without a closed form takes up to 1e9 observations, "
                          "not %g",
                          n);
    *density = (polya_log_concave){.log_density = log_density,
                                   .context = posterior,
                                   .mode = levy_time_of(intensity, k),
                                   .width = 1};
    POLYA_TRY(polya_log_concave_locate(density));
    if (!is_regular(intensity))
        POLYA_TRY(survey_modes(density));
    const double x = density->mode, exponent = levy_exponent(intensity, x);
    density->noise = exact ? 1e-14 * (exponent + fabs(log_density(x, posterior)) -
                                      k * intensity->parts[0].jumps.shape)
                           : 1e-10 * (exponent + k) + 1e-14 * n * (10 + fabs(x));
    return POLYA_OK;
}

polya_status levy_tabulate_latent(const levy_posterior *posterior, polya_tabulated **table)
{
    polya_log_concave density;
    polya_status status = latent_density(posterior, &density);
    if (status == POLYA_OK)
        status = polya_tabulate(&density, table);
    POLYA_TRY(polya_poll(0, 0)); /* an interrupted density is NaN, which is no fault of the model */
    return status;
}

polya_status levy_log_probability(const levy_posterior *posterior, double *log_probability)
{
    POLYA_OWNED polya_tabulated *table = nullptr;
    POLYA_TRY(levy_tabulate_latent(posterior, &table));
    *log_probability = polya_tabulated_log_integral(table) +
                       (omitted_constant(posterior) - polya_log_gamma(posterior->blocks->n));
    return POLYA_OK;
}

polya_status levy_draw_latent(const levy_posterior *posterior, polya_rng *rng, double *x)
{
    if (polya_intensity_is_gamma(posterior->intensity)) {
        polya_log_concave density;
        POLYA_TRY(latent_density(posterior, &density));
        *x = polya_log_concave_draw(&density, rng);
        return POLYA_OK;
    }
    /* Rejection needs a log-concave density, which other jumps need not give. */
    POLYA_OWNED polya_tabulated *table = nullptr;
    POLYA_TRY(levy_tabulate_latent(posterior, &table));
    *x = polya_tabulated_quantile(table, polya_random_uniform(rng));
    return POLYA_OK;
}
