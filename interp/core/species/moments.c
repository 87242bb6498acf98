/*
 * Long forecasts under a Gibbs-type rule. After many exact steps the number of blocks moves
 * smoothly, so from each count then reached its mean and variance follow differential equations:
 * with q(k) the chance of opening a block,
 *
 *     d mean = q + variance q'' / 2,    d variance = q (1 - q) + 2 variance q'.
 */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <gsl/gsl_spline.h>
#include <math.h>

#include "core/species/outlook.h"
#include "polya/work.h"

/* Paths are solved from this many counts and interpolated between; fewer where q is an integral. */
enum { CHEAP_PATHS = 200, COSTLY_PATHS = 20, MAX_SOLVER_STEPS = 2000 };
enum { MEAN, VARIANCE, DISCOVERY, QUANTITIES };

constexpr double NEGLIGIBLE = 1e-20;

typedef struct continuation {
    const outlook *from;
    double start; /* steps taken exactly */
    const double *steps;
    size_t count, paths;
    double origins[CHEAP_PATHS]; /* new values at the start of each path */
    double *results;             /* by step, then quantity, then path */
} continuation;

typedef struct path {
    const polya_model *model;
    double n, k;
    polya_status status;
} path;

/* The mean of q, and its slope, when the number of blocks has this mean and variance. */
static polya_status mean_chance(const polya_model *model, double n, double k, double variance,
                                double *chance, double *slope)
{
    const double shift = (k > 2 ? -0.01 : 0.01) * k;
    double q[3];
    for (int i = 0; i < 3; i++)
        POLYA_TRY(gibbs_open_chance(model, n, k + i * shift, &q[i]));
    *chance = q[0] + (q[0] - 2 * q[1] + q[2]) / (shift * shift) * variance / 2;
    *slope = (4 * q[1] - 3 * q[0] - q[2]) / (2 * shift);
    return POLYA_OK;
}

/* Looking half a step back makes the equation follow the whole steps, to second order. */
static polya_status rates(const polya_model *model, double n, double k, double variance,
                          double *out)
{
    double chance, slope;
    POLYA_TRY(polya_poll(0, 0));
    POLYA_TRY(gibbs_open_chance(model, n, k, &chance));
    POLYA_TRY(mean_chance(model, n - 0.5, fmax(1, k - chance / 2), variance, &chance, &slope));
    out[MEAN] = chance;
    out[VARIANCE] = chance * (1 - chance) + 2 * variance * slope;
    return POLYA_OK;
}

/* Time is the logarithm of n's growth. */
static int derivatives(double time, const double *moments, double *out, void *context)
{
    path *walk = context;
    const double n = walk->n * exp(time), k = fmin(n, walk->k + fmax(0, moments[MEAN]));
    walk->status = rates(walk->model, n, k, moments[VARIANCE], out);
    if (walk->status != POLYA_OK)
        return GSL_EBADFUNC;
    out[MEAN] *= n;
    out[VARIANCE] *= n;
    return GSL_SUCCESS;
}

static polya_status follow(const continuation *plan, size_t index, path *walk,
                           gsl_odeiv2_driver *driver)
{
    double time = 0, moments[QUANTITIES] = {};
    for (size_t i = 0; i < plan->count; i++) {
        const double further = plan->steps[i] - plan->start;
        const int failed =
            gsl_odeiv2_driver_apply(driver, &time, log1p(further / walk->n), moments);
        POLYA_TRY(walk->status);
        if (failed)
            return POLYA_FAIL(POLYA_NUMERICAL, "the forecast for %.0f more did not converge",
                              plan->steps[i]);
        POLYA_TRY(mean_chance(walk->model, walk->n + further,
                              walk->k + fmin(further, moments[MEAN]), moments[VARIANCE],
                              &moments[DISCOVERY], &(double){}));
        for (size_t j = 0; j < QUANTITIES; j++)
            plan->results[(i * QUANTITIES + j) * plan->paths + index] = moments[j];
    }
    return POLYA_OK;
}

static polya_status solve_path(void *context, size_t index)
{
    const continuation *plan = context;
    const outlook *from = plan->from;
    path walk = {from->model, from->blocks->n + plan->start,
                 from->blocks->k + plan->origins[index] - from->first};
    const gsl_odeiv2_system system = {derivatives, nullptr, DISCOVERY, &walk};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 0.5, 1e-9, 1e-7);
    if (!driver)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory for a forecast");
    gsl_odeiv2_driver_set_nmax(driver, MAX_SOLVER_STEPS);
    const polya_status status = follow(plan, index, &walk, driver);
    gsl_odeiv2_driver_free(driver);
    return status;
}

/* One quantity at each part's start, by Steffen's monotone cubics. */
static polya_status interpolate(const continuation *plan, const double *known,
                                const count_part *parts, size_t count, double *values)
{
    gsl_spline *spline = gsl_spline_alloc(gsl_interp_steffen, plan->paths);
    if (!spline)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory for a forecast");
    gsl_spline_init(spline, plan->origins, known, plan->paths);
    for (size_t i = 0; i < count; i++)
        values[i] = fmax(0, gsl_spline_eval(spline, parts[i].least, nullptr));
    gsl_spline_free(spline);
    return POLYA_OK;
}

static polya_status conclude(const continuation *plan, size_t step, count_part *parts, size_t count,
                             polya_forecast *forecast)
{
    POLYA_SCRATCH double *values = polya_alloc(QUANTITIES * count, sizeof *values);
    POLYA_NEED(values);
    for (size_t j = 0; j < QUANTITIES; j++)
        POLYA_TRY(interpolate(plan, plan->results + (step * QUANTITIES + j) * plan->paths, parts,
                              count, values + j * count));
    for (size_t i = 0; i < count; i++) {
        parts[i].mean = fmin(values[MEAN * count + i], plan->steps[step] - plan->start);
        parts[i].variance = values[VARIANCE * count + i];
        forecast->mean += parts[i].chance * (parts[i].least + parts[i].mean);
        forecast->discovery += parts[i].chance * values[DISCOVERY * count + i];
    }
    if (!plan->from->laws)
        return POLYA_OK;
    return mix_count_parts(parts, count, plan->steps[step] + plan->from->first, &forecast->law);
}

/* Evenly in the log odds of k to n - k, the scale on which q bends. */
static void place_origins(continuation *plan, double low, double high)
{
    if (low == high)
        *(low > plan->from->first ? &low : &high) += low > plan->from->first ? -1 : 1;
    const double k = plan->from->blocks->k + low - plan->from->first;
    const double rest = plan->from->blocks->n + plan->start + 1 - k, span = high - low;
    const double step = (log1p(span / k) - log1p(-span / rest)) / (double)(plan->paths - 1);
    for (size_t i = 0; i + 1 < plan->paths; i++) {
        const double growth = expm1(step * (double)i);
        plan->origins[i] = low + k * growth / (1 + k / rest * (1 + growth));
    }
    plan->origins[plan->paths - 1] = high;
}

polya_status forecast_by_moments(const outlook *from, double start, const polya_law *law,
                                 const double *steps, size_t count, polya_forecast *forecasts)
{
    POLYA_OWNED polya_measure *reached = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    POLYA_TRY(polya_law_split(law, &reached, &diffuse));
    continuation plan = {from, start, steps, count,
                         rule_of(from->model)->refresh ? COSTLY_PATHS : CHEAP_PATHS};
    POLYA_SCRATCH count_part *parts = polya_alloc_zeroed(reached->count, sizeof *parts);
    POLYA_SCRATCH double *results = polya_alloc(count * QUANTITIES * plan.paths, sizeof *results);
    POLYA_NEED(parts && results);
    size_t kept = 0;
    for (size_t i = 0; i < reached->count; i++)
        if (reached->weights[i] > NEGLIGIBLE)
            parts[kept++] = (count_part){reached->weights[i], reached->atoms[i]};
    plan.results = results;
    place_origins(&plan, parts[0].least, parts[kept - 1].least);
    POLYA_TRY(polya_parallel_for(plan.paths, solve_path, &plan));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(conclude(&plan, i, parts, kept, &forecasts[i]));
    return POLYA_OK;
}
