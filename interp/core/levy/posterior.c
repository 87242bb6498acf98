/* The law of the latent U of a normalised CRM. */
#include "core/levy/posterior.h"

#include "core/levy/curve.h"
#include "core/levy/series.h"
#include "polya/special.h"
#include "polya/work.h"

/* Past U = e^300 only the power law of the smallest jumps is left, which a weight can express. */
#define LARGEST_X 300.0
/* Integrals are remembered as series in x, on cells of width 1, 1/4, ... this far from 0. */
#define FARTHEST_CELL 40.0
/* Stands for m where the logarithm of the Laplace exponent is wanted. */
#define EXPONENT 0.0

double levy_tilt_at(double x)
{
    return exp(fmin(x, LARGEST_X));
}

polya_jumps levy_given(polya_jumps jumps, double x)
{
    if (x > LARGEST_X)
        jumps.log_weight -= levy_left_slope(&jumps) * (x - LARGEST_X);
    return polya_jumps_tilt(jumps, 0, levy_tilt_at(x));
}

/* The logarithm of U^m tau_m(U) / Γ(m), which stays moderate however large m and U are. */
static double part_cumulant(const polya_jumps *jumps, double m, double x)
{
    const polya_jumps given = levy_given(*jumps, x);
    x = fmin(x, LARGEST_X);
    if (!polya_jumps_are_gamma(jumps))
        return polya_jumps_log_cumulant(&given, m, 0) + m * x - polya_log_gamma(m);
    const double log_u = x + log(jumps->scale), log_rate = log(jumps->rate);
    return given.log_weight + polya_log_rising(m, jumps->shape) -
           jumps->shape * levy_log_add(log_rate, log_u) - m * levy_log_add(0, log_rate - log_u);
}

/* Beyond the largest x, its slope U tau_1(U) is an exponential in x. */
static double part_exponent(const polya_jumps *jumps, double x)
{
    const double exponent = polya_jumps_laplace_exponent(jumps, levy_tilt_at(x));
    if (x <= LARGEST_X)
        return exponent;
    const double growth = -levy_left_slope(jumps), beyond = x - LARGEST_X;
    return exponent + exp(part_cumulant(jumps, 1, LARGEST_X)) *
                          (growth == 0 ? beyond : expm1(growth * beyond) / growth);
}

static double compute(const polya_intensity *intensity, double m, double x)
{
    double sum = -INFINITY;
    for (size_t i = 0; i < intensity->part_count; i++) {
        const polya_jumps *jumps = &intensity->parts[i].jumps;
        sum = levy_log_add(sum, m == EXPONENT ? log(part_exponent(jumps, x))
                                              : part_cumulant(jumps, m, x));
    }
    return sum;
}

/* One function of x on one cell. Results do not depend on what is remembered. */
typedef struct memory {
    uint64_t serial;
    double m, centre; /* cells of different widths have different centres */
    bool smooth;
    levy_series series;
} memory;

enum { SETS = 512, WAYS = 8, LEVELS = 4 };

static void memorize(memory *slot, const polya_intensity *intensity, double m, double centre,
                     double radius)
{
    double values[LEVY_SERIES_TERMS];
    for (size_t i = 0; i < LEVY_SERIES_TERMS; i++)
        values[i] = compute(intensity, m, centre + radius * levy_series_node(i));
    *slot = (memory){intensity->serial, m, centre, false, levy_series_through(values)};
    slot->smooth = levy_series_error(&slot->series) < 1e-10 + 1e-14 * m * (10 + fabs(centre));
}

/* Within a set, the oldest gives way. */
static const memory *look_up(const polya_intensity *intensity, double m, double centre,
                             double radius)
{
    static _Thread_local struct {
        memory ways[WAYS];
        size_t oldest;
    } sets[SETS];
    const uint64_t place = (uint64_t)((centre + FARTHEST_CELL + 1) * 128);
    const size_t set =
        polya_hash_mix(((uint64_t)m << 14) + place + (intensity->serial << 44)) % SETS;
    memory *ways = sets[set].ways;
    for (size_t i = 0; i < WAYS; i++) {
        if (ways[i].serial == intensity->serial && ways[i].m == m && ways[i].centre == centre)
            return &ways[i];
    }
    memory *slot = &ways[sets[set].oldest++ % WAYS];
    memorize(slot, intensity, m, centre, radius);
    return slot;
}

/* From the widest cell around x on which the function is smooth. */
static double recall(const polya_intensity *intensity, double m, double x)
{
    const int levels =
        polya_intensity_is_gamma(intensity) || !(fabs(x) < FARTHEST_CELL) ? 0 : LEVELS;
    for (int level = 0; level < levels; level++) {
        const double cells = 1 << 2 * level, centre = (floor(x * cells) + 0.5) / cells;
        const memory *slot = look_up(intensity, m, centre, 0.5 / cells);
        if (slot->smooth)
            return levy_series_at(&slot->series, 2 * cells * (x - centre));
    }
    return compute(intensity, m, x);
}

double levy_exponent(const polya_intensity *intensity, double x)
{
    return exp(recall(intensity, EXPONENT, x));
}

double levy_hazard(const polya_intensity *intensity, double m, double x)
{
    const double next = recall(intensity, m + 1, x);
    return m == 0 ? exp(next) : m * exp(next - recall(intensity, m, x));
}

/* Equation (18) of the merging paper, as a density in x. */
static double log_density(double x, const void *context)
{
    const levy_posterior *posterior = context;
    const polya_spectrum *blocks = posterior->blocks;
    double sum = -levy_exponent(posterior->intensity, x);
    for (size_t j = 0; j < blocks->size && sum > -INFINITY; j++)
        sum += blocks->labels[j] * recall(posterior->intensity, blocks->times[j], x);
    return sum;
}

/* By time U about psi(U) values have arrived. Newton's method, on the logarithm, sets that to k. */
static double guess_mode(const polya_intensity *intensity, double k)
{
    double x = 0, step = INFINITY;
    for (int i = 0; i < 100 && fabs(step) > 0.1; i++) {
        const double log_exponent = compute(intensity, EXPONENT, x), reach = 2 + fabs(x);
        step = (log(k) - log_exponent) * exp(log_exponent - compute(intensity, 1, x));
        x += fmin(fmax(step, -reach), reach);
    }
    return x;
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
                                   .mode = guess_mode(intensity, k),
                                   .width = 1};
    POLYA_TRY(polya_log_concave_locate(density));
    if (!is_regular(intensity))
        POLYA_TRY(survey_modes(density));
    const double x = density->mode, exponent = levy_exponent(intensity, x);
    density->noise = exact ? 1e-14 * (exponent + fabs(log_density(x, posterior)) + k)
                           : 1e-10 * (exponent + k) + 1e-14 * n * (10 + fabs(x));
    return POLYA_OK;
}

polya_status levy_tabulate_latent(const levy_posterior *posterior, polya_tabulated **table)
{
    polya_log_concave density;
    POLYA_TRY(latent_density(posterior, &density));
    return polya_tabulate(&density, table);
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
    POLYA_OWNED polya_tabulated *table = NULL;
    POLYA_TRY(levy_tabulate_latent(posterior, &table));
    *x = polya_tabulated_quantile(table, polya_random_uniform(rng));
    return POLYA_OK;
}
