/* Takes in rows: by the filters if they come in order or in bulk, and else by the trees. */
#include "solver.h"

#include <string.h>

#include "polya/sort.h"

/* A tree costs about this many passes to build, and this many steps for each use. */
enum { PASSES_PER_TREE = 8, STEPS_PER_USE = 200, MOST_USES = 1000 };

static void forget_steps(kalman_solver *solver)
{
    for (size_t output = 0; solver->steps && output < solver->outputs; output++)
        polya_free(POLYA_STEAL(solver->steps[output]));
}

static void forget_trees(kalman_solver *solver)
{
    for (size_t output = 0; solver->trees && output < solver->outputs; output++)
        polya_free(solver->trees[output].nodes);
    polya_free(POLYA_STEAL(solver->trees));
}

void kalman_destroy(void *state)
{
    kalman_solver *solver = state;
    forget_steps(solver);
    forget_trees(solver);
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

static bool continues_in_order(const gp_process *gp, size_t known)
{
    const kalman_series series = kalman_series_of(gp, 0);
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
    solver->filtered = gp->data.count;
    forget_steps(solver);
    return POLYA_OK;
}

static polya_status sort_and_refilter(const gp_process *gp)
{
    kalman_solver *solver = gp->solver;
    POLYA_SCRATCH size_t *order = polya_alloc(gp->data.count, sizeof *order);
    POLYA_NEED(order);
    POLYA_TRY(polya_argsort(gp->data.x.values, gp->data.count, order, nullptr));
    POLYA_TRY(advance(gp, order, 0));
    polya_free(solver->order);
    solver->order = POLYA_STEAL(order);
    solver->order_capacity = gp->data.count;
    return POLYA_OK;
}

polya_status kalman_catch_up(const gp_process *gp)
{
    const kalman_solver *solver = gp->solver;
    return solver->filtered == gp->data.count ? POLYA_OK : sort_and_refilter(gp);
}

static polya_status filter_rows(const gp_process *gp, size_t known)
{
    kalman_solver *solver = gp->solver;
    if (solver->filtered < known || !continues_in_order(gp, known))
        return sort_and_refilter(gp);
    if (solver->order) {
        POLYA_TRY(
            polya_reserve(&solver->order, &solver->order_capacity, gp->data.count, sizeof(size_t)));
        for (size_t row = known; row < gp->data.count; row++)
            solver->order[row] = row;
    }
    return advance(gp, solver->order, known);
}

bool kalman_are_few(const gp_process *gp, size_t count)
{
    return count <= MOST_USES && count * STEPS_PER_USE < gp->data.count;
}

static double information_in(const gp_process *gp, size_t first, size_t end)
{
    const double variance = ((const kalman_solver *)gp->solver)->system.variance;
    double sum = 0;
    for (size_t row = first; row < end; row++)
        sum += variance / gp_noise(gp, row, variance);
    return sum;
}

/*
 * Joins lose digits as the data pin f down, and sooner where they cannot tell its terms apart. Rows
 * within these bounds also have too much noise to need jitter.
 */
static bool joins_are_accurate(const kalman_system *system, double information)
{
    return information < (system->term_count == 1 ? 1e9 : 1e8);
}

static polya_status build_trees(const gp_process *gp, size_t known)
{
    kalman_solver *solver = gp->solver;
    POLYA_NEED(solver->trees = polya_alloc_zeroed(solver->outputs, sizeof *solver->trees));
    for (size_t output = 0; output < solver->outputs; output++) {
        const kalman_series series = kalman_series_of(gp, output);
        const polya_status status = kalman_tree_build(solver->trees + output, &series, known);
        if (status != POLYA_OK) {
            forget_trees(solver);
            return status;
        }
    }
    solver->information = information_in(gp, 0, known);
    return POLYA_OK;
}

static polya_status insert_rows(const gp_process *gp, size_t known)
{
    kalman_solver *solver = gp->solver;
    for (size_t output = 0; output < solver->outputs; output++) {
        const kalman_series series = kalman_series_of(gp, output);
        POLYA_TRY(kalman_tree_reserve(solver->trees + output, &series));
    }
    for (size_t output = 0; output < solver->outputs; output++) {
        const kalman_series series = kalman_series_of(gp, output);
        for (size_t row = known; row < gp->data.count; row++)
            kalman_tree_insert(solver->trees + output, &series, row);
    }
    solver->information += information_in(gp, known, gp->data.count);
    forget_steps(solver);
    return POLYA_OK;
}

/* A row out of order costs a pass, and so did a prediction among the rows before it. */
static bool trees_would_pay(const gp_process *gp, size_t known)
{
    kalman_solver *solver = gp->solver;
    if (!solver->steps[0] && continues_in_order(gp, known))
        return false;
    return ++solver->passes % PASSES_PER_TREE == 0 &&
           joins_are_accurate(&solver->system, information_in(gp, 0, gp->data.count));
}

polya_status kalman_extend(gp_process *gp, size_t known)
{
    if (!gp->solver)
        POLYA_TRY(make_solver(gp));
    kalman_solver *solver = gp->solver;
    const bool few = kalman_are_few(gp, gp->data.count - known);
    if (few && !solver->trees && trees_would_pay(gp, known))
        POLYA_TRY(build_trees(gp, known));
    if (few && solver->trees &&
        joins_are_accurate(&solver->system,
                           solver->information + information_in(gp, known, gp->data.count)))
        return insert_rows(gp, known);
    POLYA_TRY(filter_rows(gp, known));
    forget_trees(solver);
    return POLYA_OK;
}

static polya_status copy_trees(const gp_process *copy, const kalman_tree *trees)
{
    kalman_solver *solver = copy->solver;
    POLYA_NEED(solver->trees = polya_alloc_zeroed(solver->outputs, sizeof *solver->trees));
    for (size_t output = 0; output < solver->outputs; output++) {
        const kalman_series series = kalman_series_of(copy, output);
        POLYA_TRY(kalman_tree_copy(solver->trees + output, trees + output, &series));
    }
    return POLYA_OK;
}

polya_status kalman_clone(gp_process *copy, const gp_process *gp)
{
    const kalman_solver *original = gp->solver;
    POLYA_TRY(make_solver(copy));
    kalman_solver *solver = copy->solver;
    memcpy(solver->filters, original->filters, solver->outputs * sizeof *solver->filters);
    solver->filtered = original->filtered;
    solver->information = original->information;
    solver->passes = original->passes;
    if (original->order) {
        POLYA_NEED(solver->order =
                       polya_duplicate(original->order, original->filtered, sizeof(size_t)));
        solver->order_capacity = original->filtered;
    }
    return original->trees ? copy_trees(copy, original->trees) : POLYA_OK;
}
