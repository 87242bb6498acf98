/*
 * Bounded search: NLopt's L-BFGS where the family has a gradient, and else BOBYQA; or a response
 * surface, if the evidence has Monte Carlo error.
 */
#include "core/fit/search.h"

#include <float.h>
#include <string.h>

#include <nlopt.h>

#include "core/fit/space.h"
#include "core/fit/surface.h"
#include "polya/work.h"

enum { MOST_RESTARTS = 12, EVALUATIONS_PER_AXIS = 400 };
/* L-BFGS needs more evaluations than this only if the axes differ greatly in steepness. */
enum { BRISK_PER_AXIS = 8 };
/* After this many ties a line search only chases rounding error, so it is shown level ground. */
enum { MOST_TIES = 3 };

typedef struct search {
    const polya_fit_problem *problem;
    const polya_model *origin; /* where the search began; the space points into it */
    polya_space space;
    polya_candidate *best;
    double position[POLYA_MAX_AXES]; /* of the best */
    double steps[POLYA_MAX_AXES];    /* over which the evidence changes noticeably */
    double scale;                    /* the optimiser sees the evidence divided by this */
    nlopt_opt optimizer;
    int evaluations; /* in its last run */
    int ties;        /* how many of them in a row only matched the best */
    polya_status stopped;
} search;

polya_status polya_fit_inform(const polya_fit_problem *problem, const polya_model *informed,
                              polya_model *prior, polya_estimate *evidence)
{
    POLYA_TRY(polya_poll(0, 0));
    if (informed && prior->family->carry)
        POLYA_TRY(polya_model_carry(prior, informed));
    else
        POLYA_TRY(polya_model_observe(prior, problem->data));
    POLYA_TRY(polya_model_log_evidence(prior, evidence));
    if (!isfinite(evidence->value))
        return POLYA_FAIL(POLYA_NUMERICAL, "the data are impossible under %s",
                          polya_show(polya_wrap(prior)).text);
    return POLYA_OK;
}

static polya_status try_position(const search *state, const double *position,
                                 polya_candidate *tried)
{
    double values[POLYA_MAX_AXES];
    polya_space_values(&state->space, position, values);
    POLYA_TRY(polya_model_at(state->origin, values, &tried->posterior));
    return polya_fit_inform(state->problem, state->origin, tried->posterior, &tried->evidence);
}

static void keep(search *state, const double *position, const polya_candidate *tried)
{
    polya_retain(tried->posterior);
    polya_release(state->best->posterior);
    *state->best = *tried;
    memmove(state->position, position, state->space.axis_count * sizeof *position);
}

static void release_candidate(polya_candidate *candidate)
{
    polya_release(candidate->posterior);
}

#define OWNED_CANDIDATE [[gnu::cleanup(release_candidate)]] polya_candidate

static bool is_at_best(const search *state, const double *position)
{
    return memcmp(position, state->position, state->space.axis_count * sizeof *position) == 0;
}

static polya_status evaluate(search *state, const double *position, double *evidence,
                             double *gradient)
{
    OWNED_CANDIDATE tried = {};
    if (is_at_best(state, position))
        tried = (polya_candidate){polya_retain(state->best->posterior), state->best->evidence};
    else
        POLYA_TRY(try_position(state, position, &tried));
    if (tried.evidence.value > state->best->evidence.value)
        keep(state, position, &tried);
    *evidence = tried.evidence.value;
    if (!gradient)
        return POLYA_OK;
    double by_values[POLYA_MAX_AXES] = {};
    POLYA_TRY(tried.posterior->family->gradient(tried.posterior, by_values));
    polya_space_pull_back(&state->space, position, by_values, gradient);
    return POLYA_OK;
}

/* Parameters that the family cannot use are only a bad place to be; anything else ends the fit. */
static bool is_fatal(polya_status status)
{
    return status == POLYA_INTERRUPTED || status == POLYA_NO_MEMORY || status == POLYA_IO;
}

static double objective(unsigned axes, const double *position, double *gradient, void *context)
{
    search *state = context;
    double evidence;
    const polya_status status =
        state->stopped ? state->stopped : evaluate(state, position, &evidence, gradient);
    if (is_fatal(status)) {
        state->stopped = status;
        nlopt_force_stop(state->optimizer);
    }
    if (status != POLYA_OK) /* finite, since the optimisers interpolate */
        evidence = state->best->evidence.value - 100 - 0.1 * fabs(state->best->evidence.value);
    for (unsigned j = 0; gradient && j < axes; j++)
        gradient[j] = status == POLYA_OK ? gradient[j] / state->scale : 0;
    return evidence / state->scale;
}

/* A gain in log evidence that is too small to matter, or to tell from rounding. */
static double negligible(const search *state)
{
    return fmax(1e-9, 64 * DBL_EPSILON * fabs(state->best->evidence.value));
}

/* The optimiser measures each axis in its steps, which are powers of 2 and so round nothing. */
static double objective_in_steps(unsigned axes, const double *steps, double *gradient,
                                 void *context)
{
    search *state = context;
    const double best = state->best->evidence.value / state->scale;
    if (gradient && state->ties == MOST_TIES) {
        memset(gradient, 0, axes * sizeof *gradient);
        return best;
    }
    double position[POLYA_MAX_AXES] = {};
    for (unsigned j = 0; j < axes; j++)
        position[j] = steps[j] * state->steps[j];
    const double value = objective(axes, position, gradient, context);
    for (unsigned j = 0; gradient && j < axes; j++)
        gradient[j] *= state->steps[j];
    state->evaluations++;
    state->ties = fabs(value - best) * state->scale < 1e-8 ? state->ties + 1 : 0;
    return value;
}

static void configure(search *state, double *start)
{
    nlopt_opt optimizer = state->optimizer;
    nlopt_set_max_objective(optimizer, objective_in_steps, state);
    for (size_t j = 0; j < state->space.axis_count; j++) {
        start[j] = state->position[j] / state->steps[j];
        nlopt_set_lower_bound(optimizer, (int)j, state->space.low[j] / state->steps[j]);
        nlopt_set_upper_bound(optimizer, (int)j, state->space.high[j] / state->steps[j]);
    }
    nlopt_set_initial_step1(optimizer, 1);
    nlopt_set_xtol_abs1(optimizer, 1e-6);
    nlopt_set_maxeval(optimizer, EVALUATIONS_PER_AXIS * (int)state->space.axis_count);
    if (state->origin->family->gradient)
        nlopt_set_ftol_abs(optimizer, 1e-7 / state->scale);
}

static polya_status run_optimizer(search *state, nlopt_algorithm algorithm, nlopt_result *outcome)
{
    state->optimizer = nlopt_create(algorithm, (unsigned)state->space.axis_count);
    if (!state->optimizer)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory");
    double position[POLYA_MAX_AXES], reached;
    configure(state, position);
    state->evaluations = state->ties = 0;
    *outcome = nlopt_optimize(state->optimizer, position, &reached);
    if (state->origin->family->gradient && state->ties == MOST_TIES)
        *outcome = NLOPT_FTOL_REACHED;
    nlopt_destroy(POLYA_STEAL(state->optimizer));
    return state->stopped;
}

/* With 10^12 observations one axis may be 10^5 times as steep as another. */
static void gauge_step(search *state, size_t axis)
{
    const double noticeable = fmax(1, 1000 * negligible(state));
    double *step = &state->steps[axis], position[POLYA_MAX_AXES];
    *step = state->origin->family->gradient ? 4 : 0.25;
    for (int attempt = 0; attempt < 8; attempt++) {
        const double best = state->best->evidence.value;
        memcpy(position, state->position, sizeof position);
        position[axis] += position[axis] + *step <= state->space.high[axis] ? *step : -*step;
        position[axis] = fmax(position[axis], state->space.low[axis]);
        const double drop = best - objective(0, position, nullptr, state);
        if (drop < 4 * noticeable)
            return;
        *step *= exp2(round(log2(fmax(noticeable / drop, 1e-12)) / 2));
    }
}

static polya_status fail_to_converge(const search *state)
{
    return POLYA_FAIL(POLYA_NUMERICAL, "the search did not converge; it had reached %s",
                      polya_show(polya_wrap(state->best->posterior)).text);
}

/*
 * A quadratic model can collapse in a curved valley, and a line search can fail, so the search
 * starts afresh from its best point until that gains nothing.
 */
static polya_status climb(search *state)
{
    const bool has_gradient = state->origin->family->gradient;
    for (int run = 0; run < MOST_RESTARTS; run++) {
        state->scale = has_gradient && run == 0 ? fmax(1, state->origin->n / 10) : 1;
        const double before = state->best->evidence.value;
        nlopt_result outcome;
        for (size_t j = 0; j < state->space.axis_count; j++) {
            state->steps[j] = 1;
            if (run > 0)
                gauge_step(state, j);
        }
        POLYA_TRY(run_optimizer(state, has_gradient ? NLOPT_LD_LBFGS : NLOPT_LN_BOBYQA, &outcome));
        const bool converged = outcome > 0 && outcome != NLOPT_MAXEVAL_REACHED;
        const double gain = state->best->evidence.value - before;
        const bool brisk = state->evaluations <= BRISK_PER_AXIS * (int)state->space.axis_count;
        if (converged && has_gradient && (brisk || run > 0))
            return POLYA_OK;
        if (run > 0 && gain <= (has_gradient ? 1e-5 : 1e-7) + negligible(state))
            return POLYA_OK;
    }
    return fail_to_converge(state);
}

static polya_status estimate_evidence(void *context, const double *position, polya_estimate *height)
{
    OWNED_CANDIDATE tried = {};
    const polya_status status = try_position(context, position, &tried);
    *height = status == POLYA_OK ? tried.evidence : (polya_estimate){-INFINITY};
    return is_fatal(status) ? status : POLYA_OK;
}

/* The best of many noisy evidences flatters itself, so the summit is kept whatever its estimate. */
static polya_status climb_through_noise(search *state)
{
    const polya_space *space = &state->space;
    const surface_problem problem = {space->axis_count, space->low, space->high,
                                     estimate_evidence, state,      polya_rng_default()};
    bool converged;
    OWNED_CANDIDATE summit = {};
    POLYA_TRY(surface_climb(&problem, state->position, &converged));
    POLYA_TRY(try_position(state, state->position, &summit));
    keep(state, state->position, &summit);
    return converged ? POLYA_OK : fail_to_converge(state);
}

/* The evidence may flatten out toward an end, where a search stops short. */
static polya_status try_end(search *state, size_t axis, double end)
{
    double position[POLYA_MAX_AXES];
    memcpy(position, state->position, sizeof position);
    position[axis] = end;
    OWNED_CANDIDATE tried = {};
    const polya_status status = try_position(state, position, &tried);
    if (status == POLYA_OK &&
        tried.evidence.value >= state->best->evidence.value - negligible(state))
        keep(state, position, &tried);
    return is_fatal(status) ? status : POLYA_OK;
}

static polya_status try_ends(search *state)
{
    const polya_space *space = &state->space;
    for (size_t j = 0; j < space->axis_count; j++) {
        const double at = state->position[j], moved = at - space->start[j];
        const bool is_bounded = space->axes[j].unit > 0;
        const double end = (is_bounded ? at < 2 : moved < 0) ? space->low[j] : space->high[j];
        if (at != end && (is_bounded ? fabs(at - end) < 1e-3 : fabs(moved) > 7))
            POLYA_TRY(try_end(state, j, end));
    }
    return POLYA_OK;
}

/* "sigma = 0", or "lengthscale[2] -> 0" for an end that a logarithm only approaches. */
static void describe_end(const search *state, size_t j, double value, FILE *out)
{
    const polya_space *space = &state->space;
    const polya_axis *axis = &space->axes[j];
    const bool vanishes =
        state->position[j] <= space->low[j] && axis->unit == 0 && space->low[j] < log(1e-6);
    polya_space_describe_axis(space, j, out);
    fprintf(out, vanishes ? " -> %.3g" : " = %.3g",
            vanishes && !axis->narrowed ? axis->origin : value);
}

static polya_status note_boundaries(const search *state, polya_model *fitted)
{
    const polya_space *space = &state->space;
    double values[POLYA_MAX_AXES];
    char note[POLYA_MESSAGE_SIZE] = "";
    FILE *out = fmemopen(note, sizeof note - 1, "w");
    if (!out)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory");
    polya_space_values(space, state->position, values);
    for (size_t j = 0, ends = 0; j < space->axis_count; j++)
        if (state->position[j] <= space->low[j] || state->position[j] >= space->high[j]) {
            fputs(ends++ ? ", " : "fitted on the boundary ", out);
            describe_end(state, j, values[space->axes[j].coordinate], out);
        }
    fclose(out);
    polya_release(POLYA_STEAL(fitted->note));
    if (note[0])
        POLYA_NEED(fitted->note = polya_text_from(note));
    return POLYA_OK;
}

static polya_status find_optimum(search *state)
{
    POLYA_TRY(polya_space_around(state->origin, state->problem->fixed, &state->space));
    memcpy(state->position, state->space.start, sizeof state->position);
    if (state->space.axis_count == 0)
        return POLYA_OK;
    if (state->best->evidence.error > 0) {
        POLYA_TRY(climb_through_noise(state));
    } else {
        POLYA_TRY(climb(state));
        POLYA_TRY(try_ends(state));
    }
    state->best->posterior->fitted = state->space.axis_count;
    return note_boundaries(state, state->best->posterior);
}

polya_status polya_fit_search(const polya_fit_problem *problem, polya_candidate *candidate)
{
    POLYA_SCRATCH search *state = polya_alloc_zeroed(1, sizeof *state);
    POLYA_NEED(state);
    POLYA_OWNED polya_model *origin = polya_retain(candidate->posterior);
    state->problem = problem;
    state->origin = origin;
    state->best = candidate;
    return find_optimum(state);
}
