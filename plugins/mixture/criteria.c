/* Credible bands for the density, and the criteria LPML and WAIC. */
#include "answers.h"
#include "moves.h"
#include "polya/sort.h"
#include "polya/work.h"

/* Answers use fewer draws when draws times observations would pass the budget. */
constexpr double BUDGET = 1e7;
enum { FEWEST_DRAWS = 100, MOST_DRAWS = 2000, POINTS_PER_TASK = 32 };

static double affordable_draws(size_t points)
{
    return fmax(FEWEST_DRAWS, BUDGET / (double)points);
}

/* Draws of the random density, for each of some groups. */
typedef struct densities {
    size_t count, groups;
    blend **items;
} densities;

static void densities_free(densities *all)
{
    for (size_t i = 0; all->items && i < all->count * all->groups; i++)
        polya_release(all->items[i]);
    polya_free(all->items);
}

#define OWNED_DENSITIES [[gnu::cleanup(densities_free)]] densities

static polya_status draw_densities(const posterior *known, const size_t *groups, densities *all)
{
    OWNED_SELECTION chosen = {};
    polya_rng rng = posterior_stream(known, FOR_ANSWERS, 0, 0);
    POLYA_TRY(resample_draws(known, all->count, &chosen));
    POLYA_NEED(all->items = polya_alloc_zeroed(all->count * all->groups, sizeof *all->items));
    for (size_t s = 0; s < all->count; s++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(realise_blends(&known->draws->items[chosen.indices[s]], groups, all->groups, &rng,
                                 all->items + s * all->groups));
    }
    return POLYA_OK;
}

static size_t tasks_for(size_t points)
{
    return (points + POINTS_PER_TASK - 1) / POINTS_PER_TASK;
}

static size_t end_of_task(size_t task, size_t points)
{
    return (task + 1) * POINTS_PER_TASK < points ? (task + 1) * POINTS_PER_TASK : points;
}

typedef struct band_job {
    const blend *mean;
    const densities *drawn;
    const double *inputs;
    polya_points points;
    double level;
    bands result;
} band_job;

static double quantile_of(const double *sorted, size_t count, double p)
{
    const double place = p * (double)(count - 1);
    const size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

static double density_at(const band_job *job, const blend *mix, size_t i)
{
    double room[MAX_COMPOSED_WIDTH];
    const double *row =
        whole_row(&mix->kernel, job->inputs, job->points.values + i * job->points.dimension, room);
    return row ? exp(blend_log_density(mix, row)) : 0;
}

/* Draws are the outer loop, since one fits in the cache and all of them do not. */
static polya_status band_task(void *context, size_t task)
{
    const band_job *job = context;
    const size_t count = job->drawn->count;
    const size_t first = task * POINTS_PER_TASK, end = end_of_task(task, job->points.count);
    POLYA_SCRATCH double *values = polya_alloc(POINTS_PER_TASK * count, sizeof *values);
    POLYA_NEED(values);
    for (size_t s = 0; s < count; s++) {
        POLYA_TRY(polya_poll(0, 0));
        for (size_t i = first; i < end; i++)
            values[(i - first) * count + s] = density_at(job, job->drawn->items[s], i);
    }
    for (size_t i = first; i < end; i++) {
        double sorted[MOST_DRAWS];
        POLYA_TRY(polya_sort_into(values + (i - first) * count, nullptr, count, sorted, nullptr));
        job->result.mean[i] = density_at(job, job->mean, i);
        job->result.lower[i] = quantile_of(sorted, count, (1 - job->level) / 2);
        job->result.upper[i] = quantile_of(sorted, count, (1 + job->level) / 2);
    }
    return POLYA_OK;
}

polya_status density_bands(const posterior *known, size_t group, const double *inputs,
                           polya_points points, double level, bands result)
{
    POLYA_OWNED blend *mean = nullptr;
    OWNED_DENSITIES drawn = {(size_t)fmin(MOST_DRAWS, affordable_draws(points.count)), 1, nullptr};
    POLYA_TRY(predictive_blend(known, group, 0, &mean));
    POLYA_TRY(draw_densities(known, &group, &drawn));
    return polya_parallel_for(tasks_for(points.count), band_task,
                              &(band_job){mean, &drawn, inputs, points, level, result});
}

/* A sum of exponentials, as exp(top) times `sum`. Starts as {-INFINITY, 0}. */
typedef struct log_sum {
    double top, sum;
} log_sum;

static void add_log(log_sum *total, double term, double weight)
{
    if (term > total->top)
        *total = (log_sum){term, total->sum * exp(total->top - term) + weight};
    else
        total->sum += weight * exp(term - total->top);
}

typedef struct information_job {
    const dataset *data;
    const densities *drawn;
    double *fits, *penalties; /* one for each task */
} information_job;

/* What the draws so far give one observation: its mean density, and Welford's sums of the logs. */
typedef struct pointwise {
    log_sum density;
    double mean, squares;
} pointwise;

static void add_draw(pointwise *point, double log_density, size_t earlier)
{
    const double gap = log_density - point->mean;
    if (earlier == 0)
        point->density.top = log_density;
    add_log(&point->density, log_density, 1);
    point->mean += gap / (double)(earlier + 1);
    point->squares += gap * (log_density - point->mean);
}

static polya_status information_task(void *context, size_t task)
{
    const information_job *job = context;
    const densities *drawn = job->drawn;
    const size_t first = task * POINTS_PER_TASK, end = end_of_task(task, job->data->count);
    pointwise points[POINTS_PER_TASK] = {};
    for (size_t s = 0; s < drawn->count; s++) {
        POLYA_TRY(polya_poll(0, 0));
        for (size_t i = first; i < end; i++) {
            const blend *mix = drawn->items[s * drawn->groups + group_of(job->data, i)];
            add_draw(&points[i - first], blend_log_density(mix, row_of(job->data, i)), s);
        }
    }
    for (const pointwise *point = points; point < points + (end - first); point++) {
        job->fits[task] += point->density.top + log(point->density.sum / (double)drawn->count);
        job->penalties[task] += point->squares / (double)(drawn->count - 1);
    }
    return POLYA_OK;
}

polya_status information_terms(const posterior *known, double *fit, double *penalty)
{
    const dataset *data = &known->data;
    const size_t tasks = tasks_for(data->count),
                 groups = data->groups ? data->group_names.count : 1;
    const double most = fmax(FEWEST_DRAWS, 10.0 * MOST_DRAWS / (double)groups);
    OWNED_DENSITIES drawn = {(size_t)fmin(fmin(MOST_DRAWS, most), affordable_draws(data->count)),
                             groups, nullptr};
    POLYA_SCRATCH size_t *every_group = polya_alloc(groups, sizeof *every_group);
    POLYA_SCRATCH double *sums = polya_alloc_zeroed(2 * tasks, sizeof *sums);
    POLYA_NEED(every_group && sums);
    for (size_t g = 0; g < groups; g++)
        every_group[g] = g;
    POLYA_TRY(draw_densities(known, every_group, &drawn));
    POLYA_TRY(polya_parallel_for(tasks, information_task,
                                 &(information_job){data, &drawn, sums, sums + tasks}));
    *fit = *penalty = 0;
    for (size_t t = 0; t < tasks; t++) {
        *fit += sums[t];
        *penalty += sums[tasks + t];
    }
    return POLYA_OK;
}

static polya_status add_inverse_densities(const clustering *draw, double weight, sampler *task,
                                          log_sum *inverses)
{
    OWNED_CLUSTERING state = {};
    POLYA_TRY(clustering_copy(&state, draw, 0));
    POLYA_TRY(state.plan->seating.begin(&state.seats, &task->rng));
    draw_spares(&state, &task->rng);
    for (size_t i = 0; i < task->data->count; i++) {
        POLYA_TRY(polya_poll(0, 0));
        add_log(&inverses[i], -log_density_given_others(&state, task, i), weight);
    }
    return POLYA_OK;
}

/*
 * The harmonic mean of the density given the others' clusters. With a conjugate component that
 * density is at least the chance of a new cluster times its density, so the mean is stable.
 */
polya_status log_ordinates(const posterior *known, double *logs)
{
    const dataset *data = &known->data;
    POLYA_SCRATCH log_sum *inverses = polya_alloc(data->count, sizeof *inverses);
    OWNED_SELECTION chosen = {};
    OWNED_SAMPLER task = {};
    POLYA_NEED(inverses);
    POLYA_TRY(select_draws(known, affordable_draws(data->count), &chosen));
    POLYA_TRY(sampler_start(&task, known->plan, data, posterior_stream(known, FOR_ANSWERS, 0, 0)));
    for (size_t i = 0; i < data->count; i++)
        inverses[i] = (log_sum){-INFINITY, 0};
    for (size_t s = 0; s < chosen.count; s++)
        if (chosen.weights[s] > 0)
            POLYA_TRY(add_inverse_densities(&known->draws->items[chosen.indices[s]],
                                            chosen.weights[s], &task, inverses));
    for (size_t i = 0; i < data->count; i++)
        logs[data->origins[i]] = -inverses[i].top - log(inverses[i].sum);
    return POLYA_OK;
}
