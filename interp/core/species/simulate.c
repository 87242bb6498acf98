/* Forecasts from simulated futures. Their streams are fixed, so they are functions of the model. */
#include <math.h>

#include "core/species/count_law.h"
#include "core/species/outlook.h"
#include "polya/work.h"

enum { PATHS = 4000 };

/* The longest futures, where the rule has a quick urn and where each step needs integrals. */
constexpr double MOST_QUICK_STEPS = 1e5;
constexpr double MOST_SLOW_STEPS = 100;
/* The most new blocks in a future that skips the other observations. */
constexpr double MOST_VALUES = 1e5;

typedef struct simulation {
    const outlook *from;
    polya_futures futures;
    bool *next_opens; /* laid out like futures.opened */
} simulation;

static polya_status simulate_path(void *context, size_t path)
{
    const simulation *plan = context;
    const polya_futures *futures = &plan->futures;
    const polya_spectrum *blocks = plan->from->blocks;
    const size_t length = (size_t)futures->steps[futures->count - 1] + 1;
    polya_rng rng = polya_rng_stream(0, path);
    POLYA_SCRATCH double *seats = polya_alloc(length, sizeof *seats);
    POLYA_NEED(seats);
    POLYA_TRY(polya_partition_seat(plan->from->model, blocks, &rng, length, seats));
    uint32_t opened = 0;
    for (size_t i = 0, m = 0; i < futures->count; i++) {
        for (; m < (size_t)futures->steps[i]; m++)
            opened += seats[m] == blocks->k + opened;
        futures->opened[i * PATHS + path] = opened;
        plan->next_opens[i * PATHS + path] = seats[m] == blocks->k + opened;
    }
    return POLYA_OK;
}

static polya_status law_of_counts(const uint32_t counts[PATHS], double shift, polya_law **law)
{
    size_t runs = 0;
    for (size_t path = 0; path < PATHS; path++)
        runs = counts[path] < runs ? runs : counts[path] + 1;
    POLYA_SCRATCH double *chances = polya_alloc_zeroed(runs, sizeof *chances);
    POLYA_NEED(chances);
    for (size_t path = 0; path < PATHS; path++)
        chances[counts[path]] += 1.0 / PATHS;
    return count_law_new(nullptr, chances, runs, shift, COUNT_SIMULATED, law);
}

static void estimate_means(const simulation *plan, size_t step, polya_forecast *forecast)
{
    double sum = 0, squares = 0, discoveries = 0;
    for (size_t i = step * PATHS; i < (step + 1) * PATHS; i++) {
        const double opened = plan->futures.opened[i];
        sum += opened;
        squares += opened * opened;
        discoveries += plan->next_opens[i];
    }
    forecast->mean = plan->from->first + sum / PATHS;
    forecast->mean_error = sqrt(squares - sum * sum / PATHS) / PATHS;
    forecast->discovery = discoveries / PATHS;
}

static polya_status check_values(double values)
{
    if (values > MOST_VALUES)
        return POLYA_FAIL(POLYA_LIMIT,
                          "this law is simulated, which takes up to %.0f new clusters, but it has "
                          "about %.0f; expected_new and discovery take any number",
                          MOST_VALUES, values);
    return POLYA_OK;
}

static polya_status simulate_by_seating(simulation *plan)
{
    const polya_partition_rule *rule = rule_of(plan->from->model);
    const bool quick = rule->seat || rule->advance || !rule->refresh;
    const double most = quick ? MOST_QUICK_STEPS : MOST_SLOW_STEPS;
    const double more = plan->futures.steps[plan->futures.count - 1] + plan->from->first;
    if (more > most)
        return POLYA_FAIL(POLYA_LIMIT,
                          "more is %.0f, but forecasts under this prior are simulated, and go up "
                          "to %.0f",
                          more, most);
    return polya_parallel_for(PATHS, simulate_path, plan);
}

static polya_status simulate(const outlook *from, const double *steps, size_t count,
                             polya_forecast *forecasts)
{
    const polya_partition_rule *rule = rule_of(from->model);
    POLYA_SCRATCH uint32_t *opened = polya_alloc(count * PATHS, sizeof *opened);
    POLYA_SCRATCH bool *next_opens = polya_alloc(count * PATHS, sizeof *next_opens);
    POLYA_NEED(opened && next_opens);
    simulation plan = {from, {steps, count, PATHS, opened}, next_opens};
    if (rule->expect && rule->simulate) {
        POLYA_TRY(check_values(forecasts[count - 1].mean));
        POLYA_TRY(rule->simulate(from->model, from->blocks, &plan.futures));
    } else {
        POLYA_TRY(simulate_by_seating(&plan));
    }
    for (size_t i = 0; i < count; i++) {
        if (!rule->expect)
            estimate_means(&plan, i, &forecasts[i]);
        if (from->laws)
            POLYA_TRY(law_of_counts(opened + i * PATHS, from->first, &forecasts[i].law));
    }
    return POLYA_OK;
}

polya_status forecast_by_simulation(const outlook *from, const double *steps, size_t count,
                                    polya_forecast *forecasts)
{
    const polya_partition_rule *rule = rule_of(from->model);
    for (size_t i = 0; rule->expect && i < count; i++) {
        POLYA_TRY(rule->expect(from->model, from->blocks, steps[i], &forecasts[i].mean,
                               &forecasts[i].discovery));
        forecasts[i].mean += from->first;
    }
    return from->laws || !rule->expect ? simulate(from, steps, count, forecasts) : POLYA_OK;
}

typedef struct base_draws {
    const polya_model *model;
    const polya_law *blocks;
    uint32_t unseen[PATHS];
} base_draws;

static polya_status draw_block_values(void *context, size_t path)
{
    base_draws *plan = context;
    const polya_law *base = polya_partition_base(plan->model);
    const size_t blocks = (size_t)polya_law_quantile(plan->blocks, ((double)path + 0.5) / PATHS);
    polya_rng rng = polya_rng_stream(0, path);
    POLYA_OWNED polya_matrix *points = polya_matrix_new(blocks, base->dimension);
    POLYA_OWNED polya_tally *drawn = polya_tally_new();
    POLYA_NEED(points && drawn);
    POLYA_TRY(polya_law_sample_many(base, &rng, points->values, blocks));
    POLYA_TRY(polya_tally_add(&drawn, polya_wrap(points), nullptr, nullptr));
    const polya_tally *seen = polya_partition_tally(plan->model);
    for (size_t i = 0; i < drawn->values.count; i++)
        plan->unseen[path] += polya_tally_count(seen, drawn->values.keys[i]) == 0;
    return POLYA_OK;
}

polya_status simulate_new_values(const polya_model *model, const polya_law *blocks, polya_law **law)
{
    POLYA_TRY(check_values(polya_law_quantile(blocks, 0.5)));
    base_draws plan = {model, blocks};
    POLYA_TRY(polya_parallel_for(PATHS, draw_block_values, &plan));
    return law_of_counts(plan.unseen, 0, law);
}
