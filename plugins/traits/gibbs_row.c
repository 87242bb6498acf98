/* The Gibbs step for one row of the linear-Gaussian feature model. */
#include <string.h>

#include "gibbs.h"
#include "polya/montecarlo.h"
#include "polya/variates.h"

/* The row's predictive law is normal: mean z'A, and variance noise (1 + z'Mz) in each column. */
typedef struct row_state {
    size_t row;
    double leverage;               /* z'Mz */
    double product[MOST_FEATURES]; /* Mz */
    double squares;                /* of the chain's `residual`, x - z'A */
    size_t own;                    /* features that the row alone holds */
} row_state;

static uint8_t *entry(const feature_chain *chain, size_t feature, size_t row)
{
    return &chain->z[feature * chain->problem->n + row];
}

static inline void add_multiple(double *to, double factor, const double *from, size_t count)
{
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        to[j] += factor * from[j];
}

static inline double distance_squared(const double *a, double factor, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < count; j++)
        sum += (a[j] - factor * b[j]) * (a[j] - factor * b[j]);
    return sum;
}

static void toggle(feature_chain *chain, row_state *state, size_t feature, double sign)
{
    const double *inverse = chain->inverse + feature * MOST_FEATURES;
    const size_t d = chain->problem->d;
    state->leverage += 2 * sign * state->product[feature] + inverse[feature];
    add_multiple(state->product, sign, inverse, chain->k);
    add_multiple(chain->residual, -sign, chain->mean + feature * d, d);
}

static void predict_row(feature_chain *chain, row_state *state)
{
    const size_t d = chain->problem->d;
    state->leverage = 0;
    memset(state->product, 0, chain->k * sizeof *state->product);
    memcpy(chain->residual, chain->problem->x + state->row * d, d * sizeof(double));
    for (size_t f = 0; f < chain->k; f++)
        if (*entry(chain, f, state->row))
            toggle(chain, state, f, 1);
    state->squares = distance_squared(chain->residual, 0, chain->residual, d);
}

/* Puts the row into the posterior of A or, with a sign of -1, takes it out. */
POLYA_VECTORIZED static void count_row(feature_chain *chain, row_state *state, double sign)
{
    predict_row(chain, state);
    const double gain = sign / (1 + sign * state->leverage);
    for (size_t f = 0; f < chain->k; f++) {
        const double step = gain * state->product[f];
        add_multiple(chain->mean + f * chain->problem->d, step, chain->residual, chain->problem->d);
        add_multiple(chain->inverse + f * MOST_FEATURES, -step, state->product, chain->k);
        chain->holders[f] += sign * *entry(chain, f, state->row);
    }
}

/* A feature that nobody holds is independent of the rest, so the last can take its place. */
static void drop_feature(feature_chain *chain, size_t f)
{
    const size_t last = --chain->k, d = chain->problem->d;
    double *inverse = chain->inverse;
    chain->holders[f] = chain->holders[last];
    memmove(entry(chain, f, 0), entry(chain, last, 0), chain->problem->n);
    memmove(chain->mean + f * d, chain->mean + last * d, d * sizeof(double));
    memmove(inverse + f * MOST_FEATURES, inverse + last * MOST_FEATURES,
            (last + 1) * sizeof(double));
    for (size_t g = 0; g < last; g++)
        inverse[g * MOST_FEATURES + f] = inverse[g * MOST_FEATURES + last];
}

static void add_feature(feature_chain *chain, size_t row)
{
    const size_t f = chain->k++, d = chain->problem->d;
    chain->holders[f] = 0;
    memset(entry(chain, f, 0), 0, chain->problem->n);
    *entry(chain, f, row) = 1;
    memset(chain->mean + f * d, 0, d * sizeof(double));
    for (size_t g = 0; g < f; g++)
        chain->inverse[g * MOST_FEATURES + f] = chain->inverse[f * MOST_FEATURES + g] = 0;
    chain->inverse[f * MOST_FEATURES + f] = chain->spread / chain->noise;
}

static double log_likelihood(const feature_chain *chain, double leverage, double squares,
                             size_t own)
{
    const double variance = chain->noise * (1 + leverage) + chain->spread * (double)own;
    return -((double)chain->problem->d * log(variance) + squares / variance) / 2;
}

/* In random order, since the order of the features depends on the chain's past. */
POLYA_VECTORIZED static void draw_shared(feature_chain *chain, row_state *state)
{
    const feature_problem *problem = chain->problem;
    size_t order[MOST_FEATURES];
    polya_random_order(&chain->rng, order, chain->k);
    double current = log_likelihood(chain, state->leverage, state->squares, state->own);
    for (size_t j = 0; j < chain->k; j++) {
        const size_t f = order[j];
        uint8_t *held = entry(chain, f, state->row);
        const double sign = *held ? -1 : 1;
        const double chance = problem->prior->scheme->chance(problem->prior, chain->holders[f],
                                                             (double)problem->n - 1);
        const double leverage =
            state->leverage + 2 * sign * state->product[f] + chain->inverse[f * MOST_FEATURES + f];
        const double squares =
            distance_squared(chain->residual, sign, chain->mean + f * problem->d, problem->d);
        const double flipped = log_likelihood(chain, leverage, squares, state->own);
        const double odds_against =
            exp(current - flipped) * (*held ? chance / (1 - chance) : (1 - chance) / chance);
        if (polya_random_uniform(&chain->rng) * (1 + odds_against) < 1) {
            toggle(chain, state, f, sign);
            *held ^= 1;
            state->squares = squares;
            current = flipped;
        }
    }
}

/* Poisson times the likelihood, up to where the terms have fallen by e^-36 from their peak. */
static size_t draw_own(feature_chain *chain, const row_state *state)
{
    double logs[MOST_FEATURES + 2], log_prior = 0, peak = -INFINITY;
    size_t count = 0;
    do {
        logs[count] = log_prior + log_likelihood(chain, state->leverage, state->squares, count);
        peak = fmax(peak, logs[count]);
        log_prior += log(chain->problem->new_rate / (double)++count);
    } while (count + chain->k <= MOST_FEATURES + 1 && logs[count - 1] > peak - 36);
    polya_normalize_logs(logs, count, logs);
    return polya_random_choice(&chain->rng, logs, count, 1);
}

polya_status chain_draw_row(feature_chain *chain, size_t row)
{
    row_state state;
    state.row = row;
    state.own = 0;
    count_row(chain, &state, -1);
    for (size_t f = chain->k; f-- > 0;)
        if (chain->holders[f] == 0) {
            drop_feature(chain, f);
            state.own++;
        }
    predict_row(chain, &state);
    draw_shared(chain, &state);
    const size_t own = draw_own(chain, &state);
    if (chain->k + own > MOST_FEATURES)
        return POLYA_FAIL(POLYA_LIMIT,
                          "the chain needs more than the limit of %d features; give a larger "
                          "noise_sd, or a prior of less mass",
                          MOST_FEATURES);
    for (size_t j = 0; j < own; j++)
        add_feature(chain, row);
    count_row(chain, &state, 1);
    return POLYA_OK;
}
