/* A sweep of the feature model's chain: its rows, moves on whole features, and the variances. */
#include "gibbs.h"

#include <string.h>

#include "polya/linalg.h"
#include "polya/special.h"
#include "polya/variates.h"

/* The variances that are learnt have inverse gamma priors of shape 1, and these scales. */
constexpr double NOISE_SCALE = 0.001;
constexpr double SPREAD_SCALE = 0.1;
constexpr double FIRST_NOISE = 0.25;

enum { SQUARE = MOST_FEATURES * MOST_FEATURES };

polya_status chain_start(feature_chain *chain, const feature_problem *problem, polya_rng rng)
{
    const size_t d = problem->d;
    *chain =
        (feature_chain){problem, rng, .noise = problem->noise > 0 ? problem->noise : FIRST_NOISE,
                        .spread = problem->spread > 0 ? problem->spread : 1};
    POLYA_NEED(chain->z = polya_alloc(problem->n, MOST_FEATURES));
    POLYA_NEED(chain->gram =
                   polya_alloc((size_t)3 * SQUARE + (3 * MOST_FEATURES + 1) * d, sizeof(double)));
    chain->inverse = chain->gram + SQUARE;
    chain->factor = chain->inverse + SQUARE;
    chain->cross = chain->factor + SQUARE;
    chain->mean = chain->cross + MOST_FEATURES * d;
    chain->solved = chain->mean + MOST_FEATURES * d;
    chain->residual = chain->solved + MOST_FEATURES * d;
    return POLYA_OK;
}

void chain_free(feature_chain *chain)
{
    polya_free(chain->z);
    polya_free(chain->gram);
}

/* Brings one feature's part of Z'Z and Z'X up to date. */
POLYA_VECTORIZED static void tally_feature(feature_chain *chain, size_t f)
{
    const size_t n = chain->problem->n, d = chain->problem->d;
    const uint8_t *z = chain->z + f * n;
    double *cross = chain->cross + f * d;
    for (size_t g = 0; g < chain->k; g++) {
        const uint8_t *other = chain->z + g * n;
        uint32_t shared = 0;
#pragma omp simd reduction(+ : shared)
        for (size_t i = 0; i < n; i++)
            shared += z[i] & other[i];
        chain->gram[f * MOST_FEATURES + g] = chain->gram[g * MOST_FEATURES + f] = shared;
    }
    chain->holders[f] = chain->gram[f * MOST_FEATURES + f];
    memset(cross, 0, d * sizeof *cross);
    for (size_t i = 0; i < n; i++) {
        const double *x = chain->problem->x + i * d;
        const size_t length = z[i] ? d : 0;
#pragma omp simd
        for (size_t j = 0; j < length; j++)
            cross[j] += x[j];
    }
}

/* Leaves L L' = Z'Z + noise / spread in `factor`, and each column of L^-1 Z'X in `solved`. */
static polya_status factorize(feature_chain *chain)
{
    const size_t k = chain->k, d = chain->problem->d;
    for (size_t f = 0; f < k; f++) {
        memcpy(chain->factor + f * MOST_FEATURES, chain->gram + f * MOST_FEATURES,
               k * sizeof(double));
        chain->factor[f * MOST_FEATURES + f] += chain->noise / chain->spread;
        for (size_t j = 0; j < d; j++)
            chain->solved[j * k + f] = chain->cross[f * d + j];
    }
    if (k == 0)
        return POLYA_OK;
    POLYA_TRY(polya_cholesky(chain->factor, k, MOST_FEATURES));
    return polya_solve_lower(chain->factor, k, MOST_FEATURES, chain->solved, d);
}

static double sum_of_squares(const double *values, size_t count)
{
    double sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += values[j] * values[j];
    return sum;
}

/* Of X and of Z with its features in random order, given the variances. */
static polya_status score(feature_chain *chain, double *log_joint)
{
    const feature_problem *problem = chain->problem;
    const double n = (double)problem->n, d = (double)problem->d, k = (double)chain->k;
    POLYA_TRY(factorize(chain));
    const double unexplained =
        problem->squares - sum_of_squares(chain->solved, chain->k * problem->d);
    *log_joint = -n * d * (POLYA_LOG_ROOT_TWO_PI + log(chain->noise) / 2) -
                 unexplained / (2 * chain->noise) +
                 d / 2 *
                     (k * log(chain->noise / chain->spread) -
                      polya_log_determinant(chain->factor, chain->k, MOST_FEATURES)) -
                 problem->prior->scheme->expected_new(problem->prior, 0, n) -
                 polya_log_gamma(k + 1);
    for (size_t f = 0; f < chain->k; f++)
        *log_joint += problem->prior->scheme->log_weight(problem->prior, chain->holders[f], n);
    return POLYA_OK;
}

/* With `other` equal to f, takes the complement. Either move undoes itself. */
static void exclusive_or(feature_chain *chain, size_t f, size_t other)
{
    const size_t n = chain->problem->n;
    uint8_t *z = chain->z + f * n;
    const uint8_t *mask = chain->z + other * n;
    for (size_t i = 0; i < n; i++)
        z[i] ^= other == f ? 1 : mask[i];
    tally_feature(chain, f);
}

/*
 * Row by row, the chain never leaves a state whose features are sums and differences of the true
 * ones. Metropolis moves on whole features do.
 */
static polya_status move_features(feature_chain *chain)
{
    double current, proposed;
    POLYA_TRY(score(chain, &current));
    for (size_t move = 0; move < 2 * chain->k; move++) {
        const size_t f = polya_random_below(&chain->rng, chain->k),
                     other = polya_random_below(&chain->rng, chain->k);
        exclusive_or(chain, f, other);
        proposed = -INFINITY;
        if (chain->holders[f] > 0)
            POLYA_TRY(score(chain, &proposed));
        if (-polya_random_exponential(&chain->rng) < proposed - current)
            current = proposed;
        else
            exclusive_or(chain, f, other);
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

/* The sum of squares of X - Z A, for the A in `solved`. */
static double misfit(const feature_chain *chain)
{
    const size_t k = chain->k, d = chain->problem->d;
    double sum = chain->problem->squares;
    for (size_t j = 0; j < d; j++)
        for (size_t f = 0; f < k; f++) {
            double fitted = 0;
            for (size_t g = 0; g < k; g++)
                fitted += chain->gram[f * MOST_FEATURES + g] * chain->solved[j * k + g];
            sum += chain->solved[j * k + f] * (fitted - 2 * chain->cross[f * d + j]);
        }
    return fmax(sum, 0);
}

/* Given a draw of A, both are conjugate. */
static polya_status draw_variances(feature_chain *chain)
{
    const feature_problem *problem = chain->problem;
    const size_t count = chain->k * problem->d;
    POLYA_TRY(factorize(chain));
    for (size_t j = 0; j < count; j++)
        chain->solved[j] += sqrt(chain->noise) * polya_random_normal(&chain->rng);
    if (count > 0)
        POLYA_TRY(polya_solve_transposed(chain->factor, chain->k, MOST_FEATURES, chain->solved,
                                         problem->d));
    if (problem->noise == 0)
        chain->noise = (NOISE_SCALE + misfit(chain) / 2) /
                       polya_random_gamma(&chain->rng, 1 + (double)(problem->n * problem->d) / 2);
    if (problem->spread == 0)
        chain->spread = (SPREAD_SCALE + sum_of_squares(chain->solved, count) / 2) /
                        polya_random_gamma(&chain->rng, 1 + (double)count / 2);
    return POLYA_OK;
}

/* From a fresh factor, which also clears the rounding that the updates gathered. */
static polya_status set_posterior(feature_chain *chain)
{
    const size_t k = chain->k, d = chain->problem->d;
    POLYA_SCRATCH double *unit = polya_alloc_zeroed(k * k, sizeof *unit);
    POLYA_NEED(unit);
    for (size_t f = 0; f < k; f++)
        unit[f * k + f] = 1;
    POLYA_TRY(polya_solve_lower(chain->factor, k, MOST_FEATURES, unit, k));
    POLYA_TRY(polya_solve_transposed(chain->factor, k, MOST_FEATURES, unit, k));
    POLYA_TRY(polya_solve_transposed(chain->factor, k, MOST_FEATURES, chain->solved, d));
    for (size_t f = 0; f < k; f++) {
        memcpy(chain->inverse + f * MOST_FEATURES, unit + f * k, k * sizeof *unit);
        for (size_t j = 0; j < d; j++)
            chain->mean[f * d + j] = chain->solved[j * k + f];
    }
    return POLYA_OK;
}

/* The density of the log of an inverse gamma variable of shape 1. */
static double log_variance_prior(double variance, double scale)
{
    return log(scale / variance) - scale / variance;
}

polya_status chain_sweep(feature_chain *chain)
{
    const feature_problem *problem = chain->problem;
    for (size_t row = 0; row < problem->n; row++) {
        POLYA_TRY(chain_draw_row(chain, row));
        POLYA_TRY(polya_poll(0, 0));
    }
    for (size_t f = 0; f < chain->k; f++)
        tally_feature(chain, f);
    POLYA_TRY(move_features(chain));
    POLYA_TRY(draw_variances(chain));
    POLYA_TRY(score(chain, &chain->log_joint));
    chain->log_joint += polya_log_gamma((double)chain->k + 1);
    chain->log_joint += problem->noise > 0 ? 0 : log_variance_prior(chain->noise, NOISE_SCALE);
    chain->log_joint += problem->spread > 0 ? 0 : log_variance_prior(chain->spread, SPREAD_SCALE);
    return chain->k > 0 ? set_posterior(chain) : POLYA_OK;
}
