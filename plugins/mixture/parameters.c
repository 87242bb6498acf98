/* Metropolis moves for what is not integrated out: clusters' parameters, and hyperparameters. */
#include "moves.h"
#include "polya/montecarlo.h"
#include "polya/variates.h"
#include "polya/work.h"

enum { ROUNDS = 2, POLL_EVERY = 4096 };

/* Steps of all sizes over this many decades make tuning needless. */
static double random_step(const axis *along, double decades, polya_rng *rng)
{
    return 3 * along->spread * pow(10, -decades * polya_random_uniform(rng));
}

/* POLYA_LANES versions of each cluster, of which the first is the current one. */
typedef struct trials {
    polya_clusters clusters;
    double *log_priors, *log_likelihoods;
} trials;

/* The versions scatter round a random centre, which makes them exchangeable with the current one.
 */
static void propose(const clustering *state, size_t k, const axis *along, trials *all,
                    polya_rng *rng)
{
    const kernel *of = &state->plan->kernel;
    const double current = polya_field_of(state->clusters, along->index)[k];
    const double step = random_step(along, 2.5, rng) / sqrt(state->seats.sizes[k]);
    const double centre = axis_to_line(along, current) + step * polya_random_normal(rng);
    for (size_t lane = 0; lane < POLYA_LANES; lane++) {
        const size_t slot = k * POLYA_LANES + lane;
        const double value =
            lane == 0 ? current : axis_from_line(along, centre + step * polya_random_normal(rng));
        copy_fields(all->clusters, slot, state->clusters, k, of->layout.fields);
        all->log_priors[slot] = axis_log_density(along, value);
        all->log_likelihoods[slot] = 0;
        if (lane > 0 && isfinite(all->log_priors[slot])) {
            polya_field_of(all->clusters, along->index)[slot] = value;
            of->does.derive(of->model, all->clusters, slot);
        }
    }
}

static polya_status score_trials(const clustering *state, const dataset *data, trials *all)
{
    const kernel *of = &state->plan->kernel;
    for (size_t i = 0; i < member_count(state); i++) {
        const size_t first = (size_t)state->labels[i] * POLYA_LANES;
        double scores[POLYA_LANES];
        of->does.score(of->model,
                       (polya_clusters){all->clusters.fields + first, all->clusters.stride},
                       POLYA_LANES, row_of(data, i), scores);
        for (size_t lane = 0; lane < POLYA_LANES; lane++)
            all->log_likelihoods[first + lane] += scores[lane];
        if (i % POLL_EVERY == 0)
            POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

/* Returns the log likelihood of the version that it keeps. */
static double keep_one(clustering *state, size_t k, const trials *all, polya_rng *rng)
{
    const size_t first = k * POLYA_LANES;
    double chances[POLYA_LANES];
    for (size_t lane = 0; lane < POLYA_LANES; lane++)
        chances[lane] = all->log_priors[first + lane] + all->log_likelihoods[first + lane];
    const bool possible = isfinite(polya_normalize_logs(chances, POLYA_LANES, chances));
    const size_t kept = first + (possible ? polya_random_choice(rng, chances, POLYA_LANES, 1) : 0);
    copy_fields(state->clusters, k, all->clusters, kept, state->plan->kernel.layout.fields);
    return all->log_likelihoods[kept];
}

polya_status update_parameters(clustering *state, sampler *task)
{
    const polya_component_layout layout = state->plan->kernel.layout;
    const size_t count = state->seats.count, stride = count * POLYA_LANES;
    POLYA_SCRATCH double *room = polya_alloc(stride, (layout.fields + 2) * sizeof *room);
    POLYA_NEED(room);
    trials all = {{room + 2 * stride, stride}, room, room + stride};
    for (size_t turn = 0; turn < ROUNDS * layout.defining; turn++) {
        for (size_t k = 0; k < count; k++)
            propose(state, k, &state->plan->parameters[turn % layout.defining], &all, &task->rng);
        POLYA_TRY(score_trials(state, task->data, &all));
        task->log_likelihood = 0;
        for (size_t k = 0; k < count; k++)
            task->log_likelihood += keep_one(state, k, &all, &task->rng);
    }
    return POLYA_OK;
}

/* Values that the family refuses have no prior mass. */
static polya_status step_hyperparameter(clustering *state, size_t h, double *log_probability,
                                        polya_rng *rng)
{
    const recipe *plan = state->plan;
    const axis *along = &plan->hyperparameters[h];
    double values[POLYA_MAX_PARAMS], proposed;
    recipe_hyperparameters_of(plan, state->seats.prior, values);
    const double current = values[h], step = random_step(along, 1.5, rng);
    values[h] =
        axis_from_line(along, axis_to_line(along, current) + step * polya_random_normal(rng));
    const double log_ratio = axis_log_density(along, values[h]) - axis_log_density(along, current);
    POLYA_OWNED polya_model *prior = nullptr;
    const polya_status status =
        isfinite(log_ratio) ? recipe_prior_at(plan, values, &prior) : POLYA_INVALID;
    if (status != POLYA_OK)
        return status == POLYA_INVALID ? POLYA_OK : status;
    POLYA_TRY(plan->seating.log_probability(&state->seats, prior, &proposed));
    if (-polya_random_exponential(rng) < log_ratio + proposed - *log_probability) {
        set_prior(state, prior);
        *log_probability = proposed;
    }
    return POLYA_OK;
}

polya_status update_hyperparameters(clustering *state, sampler *task)
{
    const recipe *plan = state->plan;
    double log_probability;
    POLYA_TRY(plan->seating.log_probability(&state->seats, state->seats.prior, &log_probability));
    for (size_t turn = 0; turn < ROUNDS * plan->hyperparameter_count; turn++)
        POLYA_TRY(step_hyperparameter(state, turn % plan->hyperparameter_count, &log_probability,
                                      &task->rng));
    return POLYA_OK;
}
