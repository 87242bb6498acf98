/*
 * Exact samples from any normalised CRM. Observations arrive in time at the rate of the total mass,
 * and U is the arrival time of the last. A value seen returns at the rate of its jump; by time u,
 * unseen ones arrive with the intensity s e^(-u s) rho(ds).
 */
#include "core/levy/posterior.h"
#include "core/levy/sampler.h"
#include "polya/variates.h"
#include "polya/work.h"

/* Newcomers are proposed as at an earlier time, and thinned, until time has grown by this much. */
#define STALE 2.0

/* Time is in units of U, and counts from it. */
typedef struct urn {
    polya_rng *rng;
    size_t part_count;
    polya_levy_part *parts;
    size_t count, capacity;
    double *cumulative; /* the jumps of the blocks */
    double time;
    levy_sampler *newcomers;
    double newcomers_time, newcomers_rate;
} urn;

static void free_urn(urn *state)
{
    polya_free(state->parts);
    polya_free(state->cumulative);
    polya_release(state->newcomers);
}

#define OWNED_URN __attribute__((cleanup(free_urn))) urn

static double seen_rate(const urn *state)
{
    return state->count > 0 ? state->cumulative[state->count - 1] : 0;
}

static polya_status add_block(urn *state, double jump)
{
    POLYA_TRY(polya_reserve(&state->cumulative, &state->capacity, state->count + 1, sizeof jump));
    state->cumulative[state->count] = seen_rate(state) + jump;
    state->count++;
    return POLYA_OK;
}

static polya_status add_blocks(urn *state, double size, double copies)
{
    POLYA_OWNED levy_sampler *sampler = NULL;
    POLYA_TRY(levy_sampler_new(state->parts, state->part_count, size, 0, &sampler));
    for (size_t i = 0; i < (size_t)copies; i++) {
        POLYA_TRY(add_block(state, exp(levy_sample(sampler, state->rng))));
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

static polya_status renew_newcomers(urn *state)
{
    polya_release(POLYA_STEAL(state->newcomers));
    POLYA_TRY(levy_sampler_new(state->parts, state->part_count, 1, state->time, &state->newcomers));
    state->newcomers_time = state->time;
    state->newcomers_rate = exp(levy_sampler_log_mass(state->newcomers));
    return POLYA_OK;
}

static polya_status start(urn *state, const levy_posterior *posterior)
{
    const polya_spectrum *blocks = posterior->blocks;
    double x;
    POLYA_TRY(polya_check_memory(16 * blocks->k, "an urn with a jump for each label seen"));
    POLYA_TRY(levy_draw_latent(posterior, state->rng, &x));
    state->part_count = posterior->intensity->part_count;
    POLYA_NEED(state->parts = polya_alloc_zeroed(state->part_count, sizeof *state->parts));
    for (size_t i = 0; i < state->part_count; i++)
        state->parts[i].jumps = polya_jumps_stretch(
            levy_given(posterior->intensity->parts[i].jumps, x), levy_tilt_at(x));
    for (size_t j = 0; j < blocks->size; j++)
        POLYA_TRY(add_blocks(state, blocks->times[j], blocks->labels[j]));
    return renew_newcomers(state);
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
    for (;;) {
        POLYA_TRY(polya_poll(0, 0));
        if (1 + state->time > STALE * (1 + state->newcomers_time))
            POLYA_TRY(renew_newcomers(state));
        const double rate = seen_rate(state) + state->newcomers_rate;
        const double level = rate * polya_random_uniform(state->rng);
        state->time += polya_random_exponential(state->rng) / rate;
        if (!isfinite(state->time))
            return POLYA_FAIL(POLYA_NUMERICAL, "the next observation's arrival time overflows");
        if (level < seen_rate(state)) {
            *seat = (double)block_at(state, level);
            return POLYA_OK;
        }
        const double jump = exp(levy_sample(state->newcomers, state->rng));
        if (polya_random_exponential(state->rng) > jump * (state->time - state->newcomers_time)) {
            *seat = (double)state->count;
            return add_block(state, jump);
        }
    }
}

polya_status levy_seat(const levy_posterior *posterior, polya_rng *rng, size_t count, double *seats)
{
    static const double one = 1;
    static const polya_spectrum first = {1, &one, &one, 1, 1};
    if (count == 0)
        return POLYA_OK;
    if (posterior->blocks->n == 0) {
        seats[0] = 0;
        return levy_seat(&(levy_posterior){posterior->intensity, &first}, rng, count - 1,
                         seats + 1);
    }
    OWNED_URN state = {rng};
    POLYA_TRY(start(&state, posterior));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(next_seat(&state, &seats[i]));
    return POLYA_OK;
}
