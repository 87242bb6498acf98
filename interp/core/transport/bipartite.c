/*
 * Column generation: the simplex works on a short list of arcs, and a pass over all pairs then adds
 * those that would lower the cost. A pass that finds none proves the flow best. The first list
 * comes from the potentials of a smaller problem, on a sample of the nodes.
 */
#include "core/transport/bipartite.h"

#include "polya/sort.h"
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "core/transport/network.h"
#include "core/transport/pricing.h"

enum { SMALLEST_SAMPLE = 32, SAMPLE_RATIO = 4 };

typedef struct solver {
    bipartite problem;
    bool is_sample;
    network net;
    double *potentials; /* of the sources, the sinks and the ground */
    polya_arc *arcs;
    size_t arc_count, arc_capacity;
} solver;

static void solver_free(solver *work)
{
    network_free(&work->net);
    polya_free(work->potentials);
    polya_free(work->arcs);
}

#define OWNED_SOLVER __attribute__((cleanup(solver_free))) solver

static double slack(const solver *work, polya_arc arc)
{
    return arc.cost + work->potentials[arc.from] - work->potentials[arc.to];
}

/* Leaves one side's offers just past the end of the list of arcs. */
static polya_status collect_offers(solver *work, int side, size_t partners,
                                   const double *partner_potentials, double limit)
{
    const bipartite *problem = &work->problem;
    POLYA_TRY(polya_reserve(&work->arcs, &work->arc_capacity,
                            work->arc_count + problem->counts[side] * OFFERS, sizeof *work->arcs));
    return price_pairs(&(pricing){problem, side, partners,
                                  work->potentials + first_node(problem, side), partner_potentials,
                                  limit, work->arcs + work->arc_count});
}

static void accept_offers(solver *work, int side)
{
    const polya_arc *offers = work->arcs + work->arc_count;
    for (size_t i = 0; i < work->problem.counts[side] * OFFERS; i++)
        if (offers[i].cost <= work->problem.largest_cost)
            work->arcs[work->arc_count++] = offers[i];
}

/* Lists each node's best arcs whose slack is under `limit`. */
static polya_status add_arcs(solver *work, int side, double limit)
{
    const double *partner_potentials = work->potentials + first_node(&work->problem, !side);
    POLYA_TRY(collect_offers(work, side, work->problem.counts[!side], partner_potentials, limit));
    accept_offers(work, side);
    return POLYA_OK;
}

static void prune(solver *work)
{
    const size_t keep = (size_t)6 * work->net.root,
                 fixed = work->problem.has_ground ? work->net.root - 1 : 0;
    if (work->arc_count < fixed + keep)
        return;
    double sample[255];
    for (size_t i = 0; i < 255; i++)
        sample[i] = slack(work, work->arcs[fixed + (work->arc_count - fixed) * i / 255]);
    polya_sort(sample, 255);
    const double bar = sample[254 * keep / (work->arc_count - fixed)];
    size_t kept = fixed;
    for (size_t i = fixed; i < work->arc_count; i++) {
        work->arcs[kept] = work->arcs[i];
        kept += slack(work, work->arcs[i]) <= bar;
    }
    work->arc_count = kept;
}

static polya_status add_ground_arcs(solver *work)
{
    const uint32_t sources = first_node(&work->problem, SINKS), ground = work->net.root - 1;
    POLYA_TRY(polya_reserve(&work->arcs, &work->arc_capacity, ground, sizeof *work->arcs));
    const double cost = work->problem.largest_cost / 2;
    for (uint32_t i = 0; i < ground; i++)
        work->arcs[i] = i < sources ? (polya_arc){i, ground, cost} : (polya_arc){ground, i, cost};
    work->arc_count = ground;
    return POLYA_OK;
}

static double sum(const double *values, size_t count)
{
    long double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return (double)total;
}

/* The weights of each side are multiplied by its factor. */
static polya_status start(solver *work, const double factors[2])
{
    const bipartite *problem = &work->problem;
    const size_t sources = problem->counts[SOURCES], points = sources + problem->counts[SINKS];
    double *excess = work->potentials = polya_alloc_zeroed(points + COST_BLOCK, sizeof *excess);
    POLYA_NEED(excess);
    for (size_t i = 0; i < points; i++)
        excess[i] = i < sources ? factors[SOURCES] * problem->weights[SOURCES][i]
                                : -factors[SINKS] * problem->weights[SINKS][i - sources];
    excess[points] = -sum(excess, points);
    POLYA_TRY(
        network_start(&work->net, excess, points + problem->has_ground, problem->largest_cost, 1));
    memset(excess, 0, (points + 1) * sizeof *excess);
    return problem->has_ground ? add_ground_arcs(work) : POLYA_OK;
}

static polya_status solve(solver *work, const double factors[2]);

/* Solves the problem on a sample of the nodes, and extends its potentials to all the sources. */
static polya_status guess_potentials(solver *work, const double factors[2])
{
    OWNED_SOLVER sample = {work->problem, true};
    size_t *counts = sample.problem.counts;
    double sample_factors[2];
    for (int side = SOURCES; side <= SINKS; side++) {
        const double *weights = work->problem.weights[side], mass = sum(weights, counts[side]);
        counts[side] /= counts[side] >= (size_t)4 * SMALLEST_SAMPLE ? SAMPLE_RATIO : 1;
        sample_factors[side] = factors[side] * mass / sum(weights, counts[side]);
    }
    const bool is_smaller = memcmp(counts, work->problem.counts, sizeof sample.problem.counts) != 0;
    if (!is_smaller || !isfinite(sample_factors[SOURCES] + sample_factors[SINKS]))
        return POLYA_OK;
    POLYA_TRY(solve(&sample, sample_factors));
    POLYA_TRY(collect_offers(work, SOURCES, counts[SINKS], sample.potentials + counts[SOURCES],
                             INFINITY));
    for (size_t i = 0; i < work->problem.counts[SOURCES]; i++) {
        const polya_arc best = work->arcs[work->arc_count + i];
        work->potentials[i] =
            sample.potentials[best.to - work->problem.counts[SOURCES] + counts[SOURCES]] -
            best.cost;
    }
    return POLYA_OK;
}

static polya_status solve(solver *work, const double factors[2])
{
    POLYA_TRY(start(work, factors));
    POLYA_TRY(guess_potentials(work, factors));
    POLYA_TRY(
        collect_offers(work, SINKS, work->problem.counts[SOURCES], work->potentials, INFINITY));
    for (size_t i = 0; i < work->problem.counts[SINKS]; i++) {
        const polya_arc best = work->arcs[work->arc_count + i];
        work->potentials[best.to] = work->potentials[best.from] + best.cost;
    }
    accept_offers(work, SINKS);
    POLYA_TRY(add_arcs(work, SOURCES, INFINITY));
    const network *net = &work->net;
    const double noise = 4 * net->cost_unit + 16 * DBL_EPSILON * net->largest_cost;
    for (int side = SINKS;; side = !side) {
        POLYA_TRY(network_improve(&work->net, work->arcs, work->arc_count));
        network_potentials(net, work->potentials);
        prune(work);
        const size_t known = work->arc_count;
        POLYA_TRY(add_arcs(work, side, -noise));
        if (work->arc_count == known)
            return POLYA_OK;
    }
}

polya_status bipartite_solve(const bipartite *problem, estimate *cost, polya_flow *flow)
{
    OWNED_SOLVER work = {*problem};
    POLYA_TRY(solve(&work, (const double[]){1, 1}));
    *cost = network_cost(&work.net);
    if (flow)
        network_report(&work.net, flow);
    return POLYA_OK;
}

typedef struct cost_matrix {
    const double *values;
    size_t columns;
} cost_matrix;

static void read_costs(const void *context, int side, size_t node, size_t start, size_t count,
                       double *costs)
{
    const cost_matrix *matrix = context;
    for (size_t i = start; i < start + count; i++)
        costs[i - start] =
            matrix
                ->values[side == SOURCES ? node * matrix->columns + i : i * matrix->columns + node];
}

static polya_status check_weights(const double *weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(weights[i] >= 0))
            return POLYA_FAIL(POLYA_INVALID, "a weight is %g, but must be at least 0", weights[i]);
    return POLYA_OK;
}

polya_status polya_solve_transport(const double *supply, size_t sources, const double *demand,
                                   size_t sinks, const double *cost, double *least_cost,
                                   polya_flow *flow)
{
    POLYA_TRY(check_weights(supply, sources));
    POLYA_TRY(check_weights(demand, sinks));
    const cost_matrix matrix = {cost, sinks};
    bipartite problem = {{sources, sinks}, {supply, demand}, read_costs, &matrix};
    for (size_t i = 0; i < sources * sinks; i++)
        problem.largest_cost =
            greater(problem.largest_cost, isnan(cost[i]) ? INFINITY : fabs(cost[i]));
    estimate least;
    POLYA_TRY(bipartite_solve(&problem, &least, flow));
    *least_cost = least.value;
    return POLYA_OK;
}
