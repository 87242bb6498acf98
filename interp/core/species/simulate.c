/* Forecasts under a rule that is not of Gibbs type, where every block's size matters. */
#include "core/species/count_law.h"
#include "core/species/outlook.h"
#include "polya/work.h"

enum { PATHS = 4000 };

/* The longest futures, where the rule has a quick urn and where each step needs integrals. */
static const double MOST_QUICK_STEPS = 1e5, MOST_SLOW_STEPS = 100;

typedef struct simulation {
    const outlook *from;
    const double *steps;
    size_t count;
    uint32_t *opened; /* by step, then path */
    bool *next_opens;
} simulation;

/* The streams are fixed, so that a forecast is a function of the model. */
static polya_status simulate_path(void *context, size_t path)
{
    const simulation *plan = context;
    const polya_spectrum *blocks = plan->from->blocks;
    const size_t length = (size_t)plan->steps[plan->count - 1] + 1;
    polya_rng rng = polya_rng_stream(0, path);
    POLYA_SCRATCH double *seats = polya_alloc(length, sizeof *seats);
    POLYA_NEED(seats);
    POLYA_TRY(polya_partition_seat(plan->from->model, blocks, &rng, length, seats));
    uint32_t opened = 0;
    for (size_t i = 0, m = 0; i < plan->count; i++) {
        for (; m < (size_t)plan->steps[i]; m++)
            opened += seats[m] == blocks->k + opened;
        plan->opened[i * PATHS + path] = opened;
        plan->next_opens[i * PATHS + path] = seats[m] == blocks->k + opened;
    }
    return POLYA_OK;
}

static polya_status conclude(const simulation *plan, size_t step, polya_forecast *forecast)
{
    const size_t runs = (size_t)plan->steps[step] + 1;
    POLYA_SCRATCH double *chances = polya_alloc_zeroed(runs, sizeof *chances);
    POLYA_NEED(chances);
    for (size_t i = step * PATHS; i < (step + 1) * PATHS; i++) {
        chances[plan->opened[i]] += 1.0 / PATHS;
        forecast->mean += plan->opened[i];
        forecast->discovery += plan->next_opens[i];
    }
    forecast->mean = plan->from->first + forecast->mean / PATHS;
    forecast->discovery /= PATHS;
    if (!plan->from->laws)
        return POLYA_OK;
    return count_law_new(NULL, chances, runs, plan->from->first, COUNT_SIMULATED, &forecast->law);
}

polya_status forecast_by_simulation(const outlook *from, const double *steps, size_t count,
                                    polya_forecast *forecasts)
{
    const polya_partition_rule *rule = rule_of(from->model);
    const bool quick = rule->seat || rule->advance || !rule->refresh;
    const double most = quick ? MOST_QUICK_STEPS : MOST_SLOW_STEPS;
    if (steps[count - 1] + from->first > most)
        return POLYA_FAIL(POLYA_LIMIT,
                          "more is %.0f, but forecasts under this prior are simulated, and go up "
                          "to %.0f",
                          steps[count - 1] + from->first, most);
    POLYA_SCRATCH uint32_t *opened = polya_alloc(count * PATHS, sizeof *opened);
    POLYA_SCRATCH bool *next_opens = polya_alloc(count * PATHS, sizeof *next_opens);
    POLYA_NEED(opened && next_opens);
    simulation plan = {from, steps, count, opened, next_opens};
    POLYA_TRY(polya_parallel_for(PATHS, simulate_path, &plan));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(conclude(&plan, i, &forecasts[i]));
    return POLYA_OK;
}
