/*
 * Exact samples from any normalised CRM. Observations arrive in time at the rate of the total mass,
 * and U is the arrival time of the last. A value seen returns at the rate of its jump; by time u,
 * unseen ones arrive with the intensity s e^(-u s) rho(ds).
 */
#include <math.h>

#include "core/levy/posterior.h"
#include "core/levy/sampler.h"
#include "core/partition/host.h"
#include "polya/variates.h"
#include "polya/work.h"

/* In era e, time has grown by 2^e. Newcomers are proposed as at its start, and thinned. */
enum { ERAS = 1000 };
/* Futures share this many values of U, one from each of as many equally likely ranges. */
enum { STRATA = 50 };
/* In them, the sum of this many jumps with one law is the gamma with its mean and variance. */
enum { MANY_JUMPS = 100 };

/* The laws of the jumps given U, made when first needed. Time counts from U, in units of it. */
typedef struct conditioned {
    const polya_intensity *intensity;
    const polya_spectrum *blocks;
    double x;
    size_t part_count, era_count;
    polya_levy_part *parts;
    levy_sampler **classes, *newcomers[ERAS];
} conditioned;

static void free_conditioned(conditioned *given)
{
    for (size_t j = 0; given->classes && j < given->blocks->size; j++)
        polya_release(given->classes[j]);
    for (size_t era = 0; era < given->era_count; era++)
        polya_release(given->newcomers[era]);
    polya_free(given->classes);
    polya_free(given->parts);
}

#define OWNED_CONDITIONED [[gnu::cleanup(free_conditioned)]] conditioned

static polya_status condition(const levy_posterior *posterior, double x, conditioned *given)
{
    const polya_spectrum *blocks = given->blocks = posterior->blocks;
    given->intensity = posterior->intensity;
    given->x = x;
    given->part_count = posterior->intensity->part_count;
    POLYA_NEED(given->parts = polya_alloc_zeroed(given->part_count, sizeof *given->parts));
    POLYA_NEED(given->classes = polya_alloc_zeroed(blocks->size, sizeof(levy_sampler *)));
    for (size_t i = 0; i < given->part_count; i++)
        given->parts[i].jumps = polya_jumps_stretch(
            levy_given(posterior->intensity->parts[i].jumps, x), levy_tilt_at(x));
    for (size_t j = 0; j < blocks->size; j++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(levy_sampler_new(given->parts, given->part_count, blocks->times[j], 0,
                                   &given->classes[j]));
    }
    return POLYA_OK;
}

typedef struct urn {
    conditioned *given;
    polya_rng *rng;
    size_t count, capacity;
    double *cumulative; /* the jumps of the blocks */
    double time;
    size_t eras; /* begun so far */
    double era_start, newcomers_rate;
} urn;

static void free_urn(urn *state)
{
    polya_free(state->cumulative);
}

#define OWNED_URN [[gnu::cleanup(free_urn)]] urn

static double seen_rate(const urn *state)
{
    return state->count > 0 ? state->cumulative[state->count - 1] : 0;
}

static polya_status add_block(urn *state, double jump)
{
    POLYA_TRY(polya_reserve(&state->cumulative, &state->capacity, state->count + 1, sizeof jump));
    state->cumulative[state->count] = seen_rate(state) + jump;
    state->count++;
    return polya_poll(0, 0);
}

static double era_end(const urn *state)
{
    return 2 * state->era_start + 1;
}

static polya_status begin_era(urn *state)
{
    conditioned *given = state->given;
    if (state->eras == ERAS)
        return POLYA_FAIL(POLYA_NUMERICAL, "the next observation's arrival time overflows");
    state->era_start = state->eras == 0 ? 0 : era_end(state);
    levy_sampler **newcomers = &given->newcomers[state->eras++];
    if (!*newcomers) {
        given->era_count = state->eras;
        POLYA_TRY(
            levy_sampler_new(given->parts, given->part_count, 1, state->era_start, newcomers));
    }
    state->newcomers_rate = exp(levy_sampler_log_mass(*newcomers));
    return POLYA_OK;
}

static polya_status add_class(urn *state, size_t class)
{
    const conditioned *given = state->given;
    for (size_t i = 0; i < (size_t)given->blocks->labels[class]; i++)
        POLYA_TRY(add_block(state, exp(levy_sample(given->classes[class], state->rng))));
    return POLYA_OK;
}

static polya_status add_class_as_one(urn *state, size_t class)
{
    const conditioned *given = state->given;
    const double size = given->blocks->times[class];
    const double mean = levy_hazard(given->intensity, size, given->x);
    const double scale =
        fmax(levy_hazard(given->intensity, size + 1, given->x) - mean, 1e-9 * mean);
    const double shape = given->blocks->labels[class] * mean / scale;
    return add_block(state, scale * exp(polya_random_log_gamma(state->rng, shape)));
}

static polya_status start(urn *state, double pooled_from)
{
    const polya_spectrum *blocks = state->given->blocks;
    for (size_t j = 0; j < blocks->size; j++)
        POLYA_TRY(blocks->labels[j] < pooled_from ? add_class(state, j)
                                                  : add_class_as_one(state, j));
    return begin_era(state);
}

/* Adds a block, unless the proposed value would already have arrived since the era began. */
static polya_status propose_newcomer(urn *state)
{
    const double jump = exp(levy_sample(state->given->newcomers[state->eras - 1], state->rng));
    const bool unseen =
        polya_random_exponential(state->rng) > jump * (state->time - state->era_start);
    return unseen ? add_block(state, jump) : POLYA_OK;
}

static size_t block_at(const urn *state, double level)
{
    size_t low = 0;
    for (size_t length = state->count; length > 1; length -= length / 2)
        low += state->cumulative[low + length / 2 - 1] <= level ? length / 2 : 0;
    return low;
}

static polya_status next_seat(urn *state, double *seat)
{
    const size_t blocks = state->count;
    *seat = (double)blocks;
    while (state->count == blocks) {
        POLYA_TRY(polya_poll(0, 0));
        while (state->time > era_end(state))
            POLYA_TRY(begin_era(state));
        const double rate = seen_rate(state) + state->newcomers_rate;
        const double level = rate * polya_random_uniform(state->rng);
        state->time += polya_random_exponential(state->rng) / rate;
        if (level < seen_rate(state)) {
            *seat = (double)block_at(state, level);
            break;
        }
        POLYA_TRY(propose_newcomer(state));
    }
    return POLYA_OK;
}

polya_status levy_seat(const levy_posterior *posterior, polya_rng *rng, size_t count, double *seats)
{
    if (count == 0)
        return POLYA_OK;
    if (posterior->blocks->n == 0) {
        seats[0] = 0;
        return levy_seat(&(levy_posterior){posterior->intensity, &first_member}, rng, count - 1,
                         seats + 1);
    }
    POLYA_TRY(
        polya_check_memory(16 * posterior->blocks->k, "an urn with a jump for each label seen"));
    double x;
    OWNED_CONDITIONED given = {};
    OWNED_URN state = {&given, rng};
    POLYA_TRY(levy_draw_latent(posterior, rng, &x));
    POLYA_TRY(condition(posterior, x, &given));
    POLYA_TRY(start(&state, INFINITY));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(next_seat(&state, &seats[i]));
    return POLYA_OK;
}

/* Leaps to the next proposal or era; those who return meanwhile need only be counted. */
static polya_status leap(urn *state, double *arrivals)
{
    const double wait = polya_random_exponential(state->rng) / state->newcomers_rate;
    const double left = era_end(state) - state->time;
    *arrivals += polya_random_poisson(state->rng, fmin(seen_rate(state) * fmin(wait, left), 1e15));
    state->time += fmin(wait, left);
    return wait < left ? propose_newcomer(state) : begin_era(state);
}

static polya_status simulate_path(conditioned *given, const polya_futures *futures, size_t path)
{
    polya_rng rng = polya_rng_stream(0, path);
    OWNED_URN state = {given, &rng};
    POLYA_TRY(start(&state, MANY_JUMPS));
    const size_t seen = state.count;
    double arrivals = 0;
    for (size_t i = 0; i < futures->count;) {
        const size_t before = state.count;
        POLYA_TRY(leap(&state, &arrivals));
        for (; i < futures->count && futures->steps[i] <= arrivals; i++)
            futures->opened[i * futures->paths + path] = (uint32_t)(before - seen);
        arrivals += (double)(state.count - before);
    }
    return POLYA_OK;
}

typedef struct simulation {
    const levy_posterior *posterior;
    const polya_tabulated *latent;
    const polya_futures *futures;
} simulation;

static polya_status simulate_stratum(void *context, size_t stratum)
{
    const simulation *plan = context;
    polya_rng rng = polya_rng_stream(1, stratum);
    const double level = ((double)stratum + polya_random_uniform(&rng)) / STRATA;
    OWNED_CONDITIONED given = {};
    POLYA_TRY(condition(plan->posterior, polya_tabulated_quantile(plan->latent, level), &given));
    for (size_t path = stratum; path < plan->futures->paths; path += STRATA)
        POLYA_TRY(simulate_path(&given, plan->futures, path));
    return POLYA_OK;
}

polya_status levy_simulate(const levy_posterior *posterior, const polya_futures *futures)
{
    POLYA_OWNED polya_tabulated *latent = nullptr;
    POLYA_TRY(levy_tabulate_latent(posterior, &latent));
    return polya_parallel_for(STRATA, simulate_stratum, &(simulation){posterior, latent, futures});
}
