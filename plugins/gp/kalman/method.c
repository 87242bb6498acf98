/* The exact method for kernels with a state-space form: its answers, from filters or trees. */
#include "query.h"
#include "solver.h"

static double log_evidence(const gp_process *gp)
{
    const kalman_solver *solver = gp->solver;
    double sum = 0;
    for (size_t output = 0; output < solver->outputs; output++) {
        const kalman_series series = kalman_series_of(gp, output);
        sum += solver->trees ? kalman_tree_log_evidence(solver->trees + output, &series)
                             : kalman_log_evidence(solver->filters + output, gp->data.count);
    }
    return sum;
}

/* A forecast needs only the filter. */
static polya_status posterior_for(const gp_process *gp, size_t output, polya_points at,
                                  kalman_posterior *posterior)
{
    const kalman_solver *solver = gp->solver;
    POLYA_TRY(kalman_catch_up(gp));
    const kalman_series series = kalman_series_of(gp, output);
    const double last = series_input(&series, gp->data.count - 1);
    for (size_t i = 0; i < at.count && !solver->steps[output]; i++)
        if (at.values[i] < last)
            POLYA_TRY(kalman_smooth(&series, solver->steps + output));
    *posterior = (kalman_posterior){series, solver->filters + output, solver->steps[output]};
    return POLYA_OK;
}

static void moments_from_trees(const gp_process *gp, polya_points at, double *mean,
                               double *variance)
{
    const kalman_solver *solver = gp->solver;
    double unwanted;
    for (size_t output = 0; output < (mean ? solver->outputs : 1); output++) {
        const kalman_series series = kalman_series_of(gp, output);
        for (size_t i = 0; i < at.count; i++)
            kalman_tree_moments(solver->trees + output, &series, at.values[i],
                                mean ? mean + i * solver->outputs + output : &unwanted,
                                variance ? variance + i : &unwanted);
    }
}

static polya_status moments(const gp_process *gp, polya_points at, double *mean, double *variance)
{
    if (((const kalman_solver *)gp->solver)->trees && kalman_are_few(gp, at.count)) {
        moments_from_trees(gp, at, mean, variance);
        return POLYA_OK;
    }
    for (size_t output = 0; output < (mean ? gp->data.outputs : 1); output++) {
        kalman_posterior posterior;
        POLYA_TRY(posterior_for(gp, output, at, &posterior));
        POLYA_TRY(kalman_moments(&posterior, at, mean ? mean + output : nullptr, gp->data.outputs,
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
    if (solver)
        POLYA_TRY(kalman_catch_up(gp));
    for (size_t output = 0; output < gp_outputs(gp); output++) {
        const kalman_series series = {gp, &system, solver ? solver->order : nullptr, output};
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
    const size_t count = polya_model_coordinates(kernel, nullptr);
    const polya_kernel_traits here = polya_kernel_traits_of(kernel);
    POLYA_SCRATCH double *at = polya_alloc(count, sizeof *at);
    POLYA_NEED(at);
    for (size_t i = 0; i < count; i++) {
        POLYA_OWNED polya_model *moved = nullptr;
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
    double by_rate[MAX_TERMS] = {}, by_variance[MAX_TERMS] = {};
    POLYA_TRY(kalman_catch_up(gp));
    for (size_t output = 0; output < gp->data.outputs; output++) {
        const kalman_series series = kalman_series_of(gp, output);
        POLYA_SCRATCH double *steps = nullptr;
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
    .extend = kalman_extend,
    .clone = kalman_clone,
    .destroy = kalman_destroy,
    .log_evidence = log_evidence,
    .moments = moments,
    .covariance = covariance,
    .sensitivity = sensitivity,
    .draw = draw,
};
