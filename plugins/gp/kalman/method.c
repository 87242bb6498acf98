/* The exact method for kernels with a state-space form: a filter for each output, kept current. */
#include <string.h>

#include "polya/sort.h"
#include "query.h"

typedef struct kalman_solver {
    kalman_system system;
    size_t *order, order_capacity; /* as in kalman_series */
    size_t outputs;
    kalman_filter *filters;
    double **steps; /* for each output; smoothed when first needed, and until more data come */
} kalman_solver;

static void forget_steps(kalman_solver *solver)
{
    for (size_t output = 0; solver->steps && output < solver->outputs; output++)
        polya_free(POLYA_STEAL(solver->steps[output]));
}

static void destroy(void *state)
{
    kalman_solver *solver = state;
    forget_steps(solver);
    polya_free(solver->steps);
    polya_free(solver->filters);
    polya_free(solver->order);
    polya_free(solver);
}

static polya_status make_solver(gp_process *gp)
{
    kalman_solver *solver = gp->solver = polya_alloc_zeroed(1, sizeof *solver);
    POLYA_NEED(solver);
    kalman_system_of(gp->kernel, &solver->system);
    solver->outputs = gp->data.outputs;
    POLYA_NEED(solver->filters = polya_alloc_zeroed(solver->outputs, sizeof *solver->filters));
    POLYA_NEED(solver->steps = polya_alloc_zeroed(solver->outputs, sizeof *solver->steps));
    return POLYA_OK;
}

static kalman_series series_of(const gp_process *gp, size_t output)
{
    const kalman_solver *solver = gp->solver;
    return (kalman_series){gp, &solver->system, solver->order, output};
}

static bool continues_in_order(const gp_process *gp, size_t known)
{
    const kalman_series series = series_of(gp, 0);
    const double *x = gp->data.x.values;
    size_t descents = known > 0 && x[known] < series_input(&series, known - 1);
    for (size_t row = known + 1; row < gp->data.count; row++)
        descents += x[row] < x[row - 1];
    return descents == 0;
}

/* Runs copies of the filters from step `first`, and keeps them only if all succeed. */
static polya_status advance(const gp_process *gp, const size_t *order, size_t first)
{
    kalman_solver *solver = gp->solver;
    const size_t outputs = solver->outputs;
    POLYA_SCRATCH kalman_filter *filters =
        first > 0 ? polya_duplicate(solver->filters, outputs, sizeof *filters)
                  : polya_alloc_zeroed(outputs, sizeof *filters);
    POLYA_NEED(filters);
    for (size_t output = 0; output < outputs; output++) {
        const kalman_series series = {gp, &solver->system, order, output};
        POLYA_TRY(kalman_filter_from(&series, first, filters + output));
    }
    polya_free(solver->filters);
    solver->filters = POLYA_STEAL(filters);
    forget_steps(solver);
    return POLYA_OK;
}

static polya_status sort_and_refilter(const gp_process *gp)
{
    kalman_solver *solver = gp->solver;
    POLYA_SCRATCH size_t *order = polya_alloc(gp->data.count, sizeof *order);
    POLYA_NEED(order);
    POLYA_TRY(polya_argsort(gp->data.x.values, gp->data.count, order, NULL));
    POLYA_TRY(advance(gp, order, 0));
    polya_free(solver->order);
    solver->order = POLYA_STEAL(order);
    solver->order_capacity = gp->data.count;
    return POLYA_OK;
}

static polya_status extend(gp_process *gp, size_t known)
{
    if (!gp->solver)
        POLYA_TRY(make_solver(gp));
    kalman_solver *solver = gp->solver;
    if (!continues_in_order(gp, known))
        return sort_and_refilter(gp);
    if (solver->order) {
        POLYA_TRY(
            polya_reserve(&solver->order, &solver->order_capacity, gp->data.count, sizeof(size_t)));
        for (size_t row = known; row < gp->data.count; row++)
            solver->order[row] = row;
    }
    return advance(gp, solver->order, known);
}

static polya_status clone_solver(gp_process *copy, const gp_process *gp)
{
    const kalman_solver *original = gp->solver;
    POLYA_TRY(make_solver(copy));
    kalman_solver *solver = copy->solver;
    memcpy(solver->filters, original->filters, solver->outputs * sizeof *solver->filters);
    if (original->order) {
        POLYA_NEED(solver->order =
                       polya_duplicate(original->order, gp->data.count, sizeof(size_t)));
        solver->order_capacity = gp->data.count;
    }
    return POLYA_OK;
}

static double log_evidence(const gp_process *gp)
{
    const kalman_solver *solver = gp->solver;
    double sum = 0;
    for (size_t output = 0; output < solver->outputs; output++)
        sum += kalman_log_evidence(solver->filters + output, gp->data.count);
    return sum;
}

/* A forecast needs only the filter. */
static polya_status posterior_for(const gp_process *gp, size_t output, polya_points at,
                                  kalman_posterior *posterior)
{
    const kalman_solver *solver = gp->solver;
    const kalman_series series = series_of(gp, output);
    const double last = series_input(&series, gp->data.count - 1);
    for (size_t i = 0; i < at.count && !solver->steps[output]; i++)
        if (at.values[i] < last)
            POLYA_TRY(kalman_smooth(&series, solver->steps + output));
    *posterior = (kalman_posterior){series, solver->filters + output, solver->steps[output]};
    return POLYA_OK;
}

static polya_status moments(const gp_process *gp, polya_points at, double *mean, double *variance)
{
    for (size_t output = 0; output < (mean ? gp->data.outputs : 1); output++) {
        kalman_posterior posterior;
        POLYA_TRY(posterior_for(gp, output, at, &posterior));
        POLYA_TRY(kalman_moments(&posterior, at, mean ? mean + output : NULL, gp->data.outputs,
                                 variance));
    }
    return POLYA_OK;
}

static polya_status covariance(const gp_process *gp, polya_points at, double *values)
{
    kalman_posterior posterior;
    POLYA_TRY(posterior_for(gp, 0, at, &posterior));
    return kalman_covariance(&posterior, at, values);
}

static polya_status draw(const gp_process *gp, polya_points at, polya_rng *rng, double *values)
{
    const kalman_solver *solver = gp->solver;
    kalman_system system;
    kalman_system_of(gp->kernel, &system);
    for (size_t output = 0; output < gp_outputs(gp); output++) {
        const kalman_series series = {gp, &system, solver ? solver->order : NULL, output};
        POLYA_TRY(kalman_draw(&series, at, rng, values + output, gp_outputs(gp)));
    }
    return POLYA_OK;
}

/*
 * From the terms to the kernel's own numbers. Rates and variances are products of their powers, so
 * a step of any size gives the exponents exactly.
 */
static polya_status apply_chain_rule(const polya_model *kernel, const double *by_rate,
                                     const double *by_variance, double *gradient)
{
    static const double step = 1e-4;
    const size_t count = polya_model_coordinates(kernel, NULL);
    const polya_kernel_traits here = polya_kernel_traits_of(kernel);
    POLYA_SCRATCH double *at = polya_alloc(count, sizeof *at);
    POLYA_NEED(at);
    for (size_t i = 0; i < count; i++) {
        POLYA_OWNED polya_model *moved = NULL;
        polya_model_coordinates(kernel, at);
        const double log_step = at[i] * log1p(step);
        at[i] *= 1 + step;
        POLYA_TRY(polya_model_at(kernel, at, &moved));
        const polya_kernel_traits there = polya_kernel_traits_of(moved);
        for (size_t t = 0; t < here.term_count; t++) {
            const polya_markov_term a = here.terms[t], b = there.terms[t];
            const double rate_change = a.rate > 0 ? log(b.rate / a.rate) : 0;
            gradient[i] +=
                (by_rate[t] * rate_change + by_variance[t] * log(b.variance / a.variance)) /
                log_step;
        }
    }
    return POLYA_OK;
}

static polya_status sensitivity(const gp_process *gp, const gp_sensitivity *result)
{
    double by_rate[MAX_TERMS] = {0}, by_variance[MAX_TERMS] = {0};
    for (size_t output = 0; output < gp->data.outputs; output++) {
        const kalman_series series = series_of(gp, output);
        POLYA_SCRATCH double *steps = NULL;
        POLYA_TRY(kalman_smooth(&series, &steps));
        for (size_t index = 0; index < gp->data.count; index++) {
            const kalman_step step = step_at(series.system->size, steps, index);
            const size_t row = series_row(&series, index);
            result->weights[row * gp->data.outputs + output] = *step.weight;
            result->precision[row] = *step.precision;
        }
        if (result->by_kernel)
            POLYA_TRY(kalman_gradient(&series, steps, by_rate, by_variance));
    }
    if (!result->by_kernel)
        return POLYA_OK;
    return apply_chain_rule(gp->kernel, by_rate, by_variance, result->by_kernel);
}

const gp_method gp_kalman = {
    .name = "kalman",
    .extend = extend,
    .clone = clone_solver,
    .destroy = destroy,
    .log_evidence = log_evidence,
    .moments = moments,
    .covariance = covariance,
    .sensitivity = sensitivity,
    .draw = draw,
};
