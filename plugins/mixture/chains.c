/* Markov chains, one to a task. */
#include <string.h>

#include "moves.h"
#include "polya/work.h"
#include "posterior.h"

enum { STARTING_SPLITS = 8, RECOUNT_EVERY = 64 };

/* Chains run in rounds of about this many reseatings, so that progress can be shown between them.
 */
constexpr double ROUND_SIZE = 5e6;

size_t thinning(size_t iterations, size_t keep)
{
    size_t step = 1;
    while (iterations / step > keep)
        step *= 2;
    return step;
}

polya_status require_run(const posterior *known)
{
    return known->traces ? POLYA_OK : POLYA_FAIL(POLYA_UNDEFINED, "this chain has not been run");
}

typedef struct run {
    posterior next; /* borrows the recipe and the data */
    sampler *tasks;
    size_t thin;
    int64_t from, to; /* the iterations of this round; those of the burn-in are negative */
} run;

/* Growing with moves on the way starts each chain in a mode of its own, and a good one. */
static polya_status start_chain(clustering *state, const recipe *plan, sampler *task)
{
    POLYA_TRY(clustering_start(state, plan, task->data->group_names.count));
    POLYA_TRY(reserve_labels(state, task->data->count));
    for (size_t n = 1; n <= task->data->count; n++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(seat_next(state, task));
        if (is_milestone(n))
            POLYA_TRY(iterate(state, task, STARTING_SPLITS));
    }
    state->log_weight = state->log_prior = 0;
    return POLYA_OK;
}

static void record(const run *job, size_t chain, size_t iteration)
{
    const clustering *state = &job->next.current->items[chain];
    const recipe *plan = state->plan;
    const kernel *of = &plan->kernel;
    double values[FIXED_TRACES + POLYA_MAX_PARAMS];
    values[TRACE_CLUSTERS] = (double)state->seats.count;
    values[TRACE_LARGEST] = 0;
    values[TRACE_LOG_LIKELIHOOD] = job->tasks[chain].log_likelihood;
    for (size_t k = 0; k < state->seats.count; k++) {
        if (state->seats.sizes[k] > values[TRACE_LARGEST])
            values[TRACE_LARGEST] = state->seats.sizes[k];
        if (plan->conjugate)
            values[TRACE_LOG_LIKELIHOOD] += of->does.log_marginal(of->model, state->clusters, k);
    }
    recipe_hyperparameters_of(plan, state->seats.prior, values + FIXED_TRACES);
    const polya_matrix *traces = job->next.traces;
    for (size_t q = 0; q < FIXED_TRACES + plan->hyperparameter_count; q++)
        traces->values[(q * job->next.settings.chains + chain) * traces->columns + iteration] =
            values[q];
}

static polya_status run_round(void *context, size_t chain)
{
    const run *job = context;
    clustering *state = &job->next.current->items[chain];
    sampler *task = &job->tasks[chain];
    if (!state->plan)
        POLYA_TRY(start_chain(state, job->next.plan, task));
    for (int64_t t = job->from; t < job->to; t++) {
        const size_t done = (size_t)(t + 1);
        const bool kept = t >= 0 && done % job->thin == 0;
        POLYA_TRY(iterate(state, task, 0));
        if (kept || done % RECOUNT_EVERY == 0 || done == job->next.traces->columns)
            recount(state, task->data);
        if (t >= 0)
            record(job, chain, (size_t)t);
        if (kept)
            POLYA_TRY(clustering_copy(
                &job->next.draws->items[(done / job->thin - 1) * job->next.settings.chains + chain],
                state, task->data->count));
    }
    return POLYA_OK;
}

/* Takes over the earlier traces, states, and those draws that the new thinning still keeps. */
static polya_status inherit(run *job, const posterior *old)
{
    const size_t chains = old->settings.chains, before = old->traces->columns, n = old->data.count;
    const size_t step = job->thin / thinning(before, old->settings.keep);
    for (size_t row = 0; row < old->traces->rows; row++)
        memcpy(job->next.traces->values + row * job->next.traces->columns,
               old->traces->values + row * before, before * sizeof(double));
    for (size_t c = 0; c < chains; c++) {
        POLYA_TRY(clustering_copy(&job->next.current->items[c], &old->current->items[c], n));
        for (size_t d = 0; d < before / job->thin; d++)
            POLYA_TRY(clustering_copy(&job->next.draws->items[d * chains + c],
                                      &old->draws->items[((d + 1) * step - 1) * chains + c], n));
    }
    return POLYA_OK;
}

static polya_status prepare(run *job, const posterior *old, size_t before, size_t total)
{
    const size_t chains = old->settings.chains, kept = total / job->thin * chains;
    const size_t rows = (FIXED_TRACES + old->plan->hyperparameter_count) * chains;
    const double each = clustering_bytes(old->plan, old->data.count, old->data.group_names.count);
    POLYA_TRY(polya_check_memory(
        (double)(rows * total * sizeof(double)) + (double)(kept + chains) * each, "this run"));
    POLYA_NEED(job->next.traces = polya_matrix_new(rows, total));
    POLYA_NEED(job->next.current = draws_new(chains));
    POLYA_NEED(job->next.draws = draws_new(kept));
    POLYA_NEED(job->tasks = polya_alloc_zeroed(chains, sizeof *job->tasks));
    for (size_t c = 0; c < chains; c++)
        POLYA_TRY(sampler_start(&job->tasks[c], old->plan, &old->data,
                                posterior_stream(old, FOR_CHAINS, before, c)));
    return before > 0 ? inherit(job, old) : POLYA_OK;
}

static void finish(run *job)
{
    for (size_t c = 0; job->tasks && c < job->next.settings.chains; c++)
        sampler_free(&job->tasks[c]);
    polya_free(job->tasks);
    polya_release(job->next.traces);
    polya_release(job->next.current);
    polya_release(job->next.draws);
}

polya_status run_chains(posterior *known, size_t iterations)
{
    const size_t before = known->traces ? known->traces->columns : 0, total = before + iterations;
    if ((double)total > MAX_ITERATIONS)
        return POLYA_FAIL(POLYA_LIMIT, "a chain has at most %g iterations", MAX_ITERATIONS);
    [[gnu::cleanup(finish)]]
    run job = {.next = {.plan = known->plan, .settings = known->settings},
               .thin = thinning(total, known->settings.keep)};
    POLYA_TRY(prepare(&job, known, before, total));
    const int64_t first = before > 0 ? (int64_t)before : -(int64_t)known->settings.burn;
    const int64_t round = (int64_t)ceil(ROUND_SIZE / (double)(known->data.count + 50));
    for (job.from = first; job.from < (int64_t)total; job.from = job.to) {
        POLYA_TRY(polya_poll((double)(job.from - first), (double)((int64_t)total - first)));
        job.to = job.from + round < (int64_t)total ? job.from + round : (int64_t)total;
        POLYA_TRY(polya_parallel_for(known->settings.chains, run_round, &job));
    }
    const posterior old = *known;
    known->traces = job.next.traces;
    known->current = job.next.current;
    known->draws = job.next.draws;
    job.next = old; /* which `finish` releases */
    return POLYA_OK;
}
