/* Seating and reseating one observation: Neal's algorithm 3, or 8 without conjugacy. */
#include "moves.h"
#include "polya/vecmath.h"

enum { POLL_EVERY = 256 };

/* The terms that replace the scores are relative to exp(scale), and sum to `total`. */
typedef struct odds {
    double scale, total;
} odds;

/* Slots from `count` on, and those of no weight, are left out whatever their scores. */
POLYA_VECTORIZED
static odds exponentiate(const double *weights, double *scores, size_t count)
{
    double tops[POLYA_LANES] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}, sums[POLYA_LANES] = {};
    for (size_t first = 0; first < count; first += POLYA_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            const size_t k = first + lane;
            const double weight = weights[k], score = scores[k];
            const double counted = ((k < count) & (weight > 0)) ? score : -INFINITY;
            tops[lane] = counted > tops[lane] ? counted : tops[lane];
        }
    }
    const double left = tops[0] > tops[1] ? tops[0] : tops[1];
    const double right = tops[2] > tops[3] ? tops[2] : tops[3], top = left > right ? left : right;
    const double bottom = top + POLYA_LOG_TINY / 2;
    for (size_t first = 0; first < count; first += POLYA_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            const size_t k = first + lane;
            const double capped = scores[k] < top ? scores[k] : top;
            const double term = weights[k] * exp((capped > bottom ? capped : bottom) - top);
            scores[k] = k < count ? term : 0;
            sums[lane] += scores[k];
        }
    }
    return (odds){top, (sums[0] + sums[1]) + (sums[2] + sums[3])};
}

double log_weighted_sum(const double *weights, double *scores, size_t count)
{
    const odds found = exponentiate(weights, scores, count);
    return found.scale + log(found.total);
}

/* Tries the likely slot first. Whatever the rounding, a slot of no weight is never the answer. */
static inline size_t choose(const double *terms, size_t count, size_t likely, double target)
{
    size_t chosen = likely;
    target -= terms[likely];
    for (size_t k = 0; target > 0 && k < count; k++) {
        if (k != likely && terms[k] > 0) {
            chosen = k;
            target -= terms[k];
        }
    }
    return chosen;
}

/* The spares share the weight of opening a cluster. */
static void share_opening(clustering *state)
{
    const double share = state->weights[state->seats.count] / (double)state->plan->spares;
    for (size_t k = state->seats.count; k < option_count(state); k++)
        state->weights[k] = share;
}

static double total_weight(const clustering *state)
{
    double total = 0;
    for (size_t k = 0; k < option_count(state); k++)
        total += state->weights[k];
    return total;
}

static inline void score_options(clustering *state, const double *row)
{
    const kernel *of = &state->plan->kernel;
    of->does.score(of->model, state->clusters, polya_whole_lanes(option_count(state)), row,
                   state->scores);
}

static inline void move_member(clustering *state, size_t k, const double *row, size_t group,
                               double sign)
{
    count_member(state, k, row, group, sign);
    if (state->plan->conjugate)
        derive_cluster(state, k);
}

polya_status admit(clustering *state, size_t *slot, const double *row, size_t group, polya_rng *rng)
{
    const size_t count = state->seats.count, k = *slot < count ? *slot : count;
    if (state->plan->seating.welcome)
        state->plan->seating.welcome(&state->seats, group, k, rng);
    if (k == count)
        POLYA_TRY(open_cluster(state, *slot, rng));
    move_member(state, k, row, group, 1);
    state->seats.n++;
    *slot = k;
    return POLYA_OK;
}

polya_status seat_next(clustering *state, sampler *task)
{
    const size_t i = member_count(state), group = group_of(task->data, i);
    const double *row = row_of(task->data, i);
    state->plan->seating.weigh_newcomer(&state->seats, group, state->weights);
    if (!state->plan->conjugate) {
        draw_spares(state, &task->rng);
        share_opening(state);
    }
    score_options(state, row);
    const odds found = exponentiate(state->weights, state->scores, option_count(state));
    const double total = total_weight(state);
    size_t slot = choose(state->scores, option_count(state), 0,
                         polya_random_uniform(&task->rng) * found.total);
    state->log_weight += found.scale + log(found.total / total);
    if (has_latent_rule(state->plan)) {
        const double shares = slot < state->seats.count ? 1 : (double)state->plan->spares;
        state->log_prior += log(shares * state->weights[slot] / total);
    }
    POLYA_TRY(admit(state, &slot, row, group, &task->rng));
    state->labels[i] = (uint32_t)slot;
    return POLYA_OK;
}

static void score_by_removal(clustering *state, size_t own, const double *row, size_t group)
{
    move_member(state, own, row, group, -1);
    score_options(state, row);
    move_member(state, own, row, group, 1);
}

/* A lone member's parameters become one of the spares, which are kept from step to step. */
static void offer_spares(clustering *state, size_t own, polya_rng *rng)
{
    share_opening(state);
    if (state->seats.sizes[own] == 1)
        copy_fields(state->clusters,
                    state->seats.count + polya_random_below(rng, state->plan->spares),
                    state->clusters, own, state->plan->kernel.layout.fields);
}

static inline odds weigh_options(clustering *state, sampler *task, size_t i)
{
    const recipe *plan = state->plan;
    const size_t own = state->labels[i], group = group_of(task->data, i);
    const double *row = row_of(task->data, i);
    plan->seating.weigh_member(&state->seats, group, own, state->weights);
    if (!plan->conjugate)
        offer_spares(state, own, &task->rng);
    if (!plan->conjugate || state->seats.sizes[own] == 1)
        score_options(state, row);
    else if (plan->kernel.does.score_member)
        plan->kernel.does.score_member(plan->kernel.model, state->clusters,
                                       polya_whole_lanes(option_count(state)), row, own,
                                       state->scores);
    else
        score_by_removal(state, own, row, group);
    return exponentiate(state->weights, state->scores, option_count(state));
}

double log_density_given_others(clustering *state, sampler *task, size_t i)
{
    const odds found = weigh_options(state, task, i);
    if (state->seats.sizes[state->labels[i]] == 1) /* its parameters are now among the spares */
        draw_spares(state, &task->rng);
    return found.scale + log(found.total / total_weight(state));
}

/* A lone member that opens a cluster keeps its own, with the spare's parameters if it has any. */
static void stay_alone(clustering *state, size_t own, size_t spare, polya_rng *rng)
{
    if (state->plan->conjugate)
        return;
    copy_fields(state->clusters, own, state->clusters, spare, state->plan->kernel.layout.fields);
    draw_parameters(state->plan, state->clusters, spare, rng);
}

static polya_status reseat(clustering *state, sampler *task, size_t i, size_t slot)
{
    const polya_seating *seating = &state->plan->seating;
    const size_t own = state->labels[i], group = group_of(task->data, i);
    const double *row = row_of(task->data, i);
    const bool alone = state->seats.sizes[own] == 1, opens = slot >= state->seats.count;
    if (alone && opens) {
        stay_alone(state, own, slot, &task->rng);
        return POLYA_OK;
    }
    if (opens) {
        if (seating->open)
            seating->open(&state->seats, &task->rng);
        POLYA_TRY(open_cluster(state, slot, &task->rng));
        slot = state->seats.count - 1;
    }
    state->labels[i] = (uint32_t)slot;
    move_member(state, slot, row, group, 1);
    if (alone && seating->close)
        seating->close(&state->seats, own);
    if (alone)
        drop_cluster(state, own);
    else
        move_member(state, own, row, group, -1);
    return POLYA_OK;
}

polya_status gibbs_sweep(clustering *state, sampler *task, size_t step)
{
    const size_t n = member_count(state);
    draw_spares(state, &task->rng);
    for (size_t i = polya_random_below(&task->rng, step), visits = 0; i < n; i += step) {
        if (visits++ % POLL_EVERY == 0)
            POLYA_TRY(polya_poll(0, 0));
        const odds found = weigh_options(state, task, i);
        const size_t slot = choose(state->scores, option_count(state), state->labels[i],
                                   polya_random_uniform(&task->rng) * found.total);
        if (slot != state->labels[i])
            POLYA_TRY(reseat(state, task, i, slot));
    }
    return POLYA_OK;
}
