/* One iteration: which moves it makes, and how often. */
#include "moves.h"

polya_status sampler_start(sampler *task, const recipe *plan, const dataset *data, polya_rng rng)
{
    *task = (sampler){.data = data, .rng = rng};
    return clustering_start(&task->parts, plan, data->group_names.count);
}

void sampler_free(sampler *task)
{
    clustering_free(&task->parts);
    polya_free(task->members);
    polya_free(task->numbers);
}

/* Below this many observations, clusters are small enough for sweeps alone. */
enum { FEWEST_FOR_BIRTHS = 200 };

/* From here on an iteration takes milliseconds, and makes fewer attempts to keep it short. */
enum { MANY_OBSERVATIONS = 100000 };

typedef struct schedule {
    size_t splits, births, step;
} schedule;

/*
 * Births and deaths reseat everyone, so only part of a sweep goes with them. Splits pay best on the
 * line, where large clusters overlap.
 */
static schedule schedule_for(const clustering *state)
{
    if (!state->plan->conjugate)
        return (schedule){.step = 1};
    if (member_count(state) < FEWEST_FOR_BIRTHS || !allows_births(state))
        return (schedule){.splits = 1, .step = 1};
    if (member_count(state) >= MANY_OBSERVATIONS)
        return (schedule){.splits = 2, .births = 10, .step = 16};
    return state->plan->kernel.width == 1 ? (schedule){.splits = 3, .births = 20, .step = 4}
                                          : (schedule){.splits = 1, .births = 40, .step = 4};
}

polya_status iterate(clustering *state, sampler *task, size_t extra_splits)
{
    const recipe *plan = state->plan;
    if (plan->hyperparameter_count > 0)
        POLYA_TRY(update_hyperparameters(state, task));
    POLYA_TRY(plan->seating.begin(&state->seats, &task->rng));
    const schedule tries = schedule_for(state);
    for (size_t a = 0; plan->conjugate && a < tries.splits + extra_splits; a++)
        POLYA_TRY(split_or_merge(state, task));
    if (tries.births > 0)
        POLYA_TRY(births_and_deaths(state, task, tries.births));
    POLYA_TRY(gibbs_sweep(state, task, tries.step));
    if (!plan->conjugate)
        POLYA_TRY(update_parameters(state, task));
    if (plan->seating.end)
        plan->seating.end(&state->seats, &task->rng);
    return POLYA_OK;
}
