/*
 * Column generation: the simplex works on a short list of arcs, and a pass over all pairs then adds
 * those that would lower the cost. A pass that finds none proves the flow best. The first list
 * comes from the solution of a coarser problem.
 */
#include "core/transport/bipartite.h"

#include <float.h>

#include "core/transport/network.h"
#include "core/transport/pricing.h"

/* How many arcs a node may offer, at first and in each later pass. */
enum { FIRST_DEPTH = 8, LATER_DEPTH = 16 };

typedef struct solver {
    bipartite problem;
    network net;
    double *potentials;
    polya_arc *arcs;
    size_t arc_count, arc_capacity;
} solver;

static void solver_free(solver *work)
{
    network_free(&work->net);
    polya_free(work->potentials);
    polya_free(work->arcs);
}

#define OWNED_SOLVER [[gnu::cleanup(solver_free)]] solver

static polya_status make_room(solver *work, size_t more)
{
    return polya_reserve(&work->arcs, &work->arc_capacity, work->arc_count + more,
                         sizeof(polya_arc));
}

/* Prices a side against these potentials of the other. The offers lie past the list's end. */
static polya_status collect_offers(solver *work, pricing pass)
{
    POLYA_TRY(make_room(work, pass.problem->sides[pass.side]->count * pass.depth));
    pass.potentials = work->potentials + first_node(&work->problem, pass.side);
    pass.offers = work->arcs + work->arc_count;
    return price_pairs(&pass);
}

static polya_status price_side(solver *work, int side, size_t depth, double limit)
{
    const double *others = work->potentials + first_node(&work->problem, !side);
    return collect_offers(work, (pricing){&work->problem, side, nullptr, others, limit, depth});
}

static void add_arc(solver *work, polya_arc arc)
{
    if (arc.cost <= work->problem.largest_cost)
        work->arcs[work->arc_count++] = arc;
}

static void accept_offers(solver *work, int side, size_t depth)
{
    const polya_arc *offers = work->arcs + work->arc_count;
    for (size_t i = 0; i < work->problem.sides[side]->count * depth; i++)
        add_arc(work, offers[i]);
}

/* Gives each node of a side the potential at which its best offer has no slack. */
static void tighten(solver *work, int side, const double *partner_potentials)
{
    const uint32_t sinks = first_node(&work->problem, SINKS);
    const polya_arc *best = work->arcs + work->arc_count;
    const double ground = work->potentials[work->net.root - 1];
    const double reach = work->problem.has_ground ? work->problem.largest_cost / 2 : INFINITY;
    for (size_t i = 0; i < work->problem.sides[side]->count; i++, best++) {
        if (best->cost == INFINITY)
            continue;
        if (side == SOURCES)
            work->potentials[best->from] =
                greater(partner_potentials[best->to - sinks] - best->cost, ground - reach);
        else
            work->potentials[best->to] =
                lesser(partner_potentials[best->from] + best->cost, ground + reach);
    }
}

static polya_status add_ground_arcs(solver *work)
{
    const uint32_t sources = first_node(&work->problem, SINKS), ground = work->net.root - 1;
    POLYA_TRY(make_room(work, ground));
    const double cost = work->problem.largest_cost / 2;
    for (uint32_t i = 0; i < ground; i++)
        work->arcs[work->arc_count++] =
            i < sources ? (polya_arc){i, ground, cost} : (polya_arc){ground, i, cost};
    return POLYA_OK;
}

static polya_status start(solver *work)
{
    const bipartite *problem = &work->problem;
    const node_set *sources = problem->sides[SOURCES], *sinks = problem->sides[SINKS];
    const size_t points = sources->count + sinks->count;
    POLYA_SCRATCH double *excess = polya_alloc(points + 1, sizeof *excess);
    work->potentials = polya_alloc_zeroed(points + COST_BLOCK, sizeof *work->potentials);
    POLYA_NEED(excess && work->potentials);
    long double sum = 0;
    for (size_t i = 0; i < points; i++)
        sum += excess[i] =
            i < sources->count ? sources->weights[i] : -sinks->weights[i - sources->count];
    excess[points] = (double)-sum;
    return network_start(&work->net, excess, points + problem->has_ground, problem->largest_cost,
                         1);
}

static polya_status solve(solver *work);

/* The nodes of a side that one of its coarser nodes stands for. */
typedef struct members {
    size_t first, end;
} members;

static members members_of(const node_set *side, size_t coarse_node)
{
    const size_t size = side->coarse ? GROUP : 1, end = (coarse_node + 1) * size;
    return (members){coarse_node * size, end < side->count ? end : side->count};
}

static void join_members(solver *work, members sources, members sinks)
{
    const bipartite *problem = &work->problem;
    cost_request row = {SOURCES, problem->sides[SOURCES], problem->sides[SINKS],
                        .start = sinks.first / COST_BLOCK * COST_BLOCK};
    row.count = sinks.end - row.start;
    for (row.node = sources.first; row.node < sources.end; row.node++) {
        double costs[COST_BLOCK];
        problem->costs(problem->context, &row, costs);
        for (size_t sink = sinks.first; sink < sinks.end; sink++)
            add_arc(work,
                    (polya_arc){(uint32_t)row.node, first_node(problem, SINKS) + (uint32_t)sink,
                                costs[sink - row.start]});
    }
}

/* With every arc between the groups that the coarse flow joins, the list can carry all the mass. */
static polya_status inherit_arcs(solver *work, const solver *coarse)
{
    const node_set *const *sides = work->problem.sides;
    const uint32_t sinks = first_node(&coarse->problem, SINKS);
    const size_t ground = sinks + coarse->problem.sides[SINKS]->count;
    POLYA_TRY(make_room(work, (size_t)coarse->net.root * GROUP * GROUP));
    polya_arc arc;
    for (uint32_t i = 0; i < coarse->net.root; i++)
        if (network_used_arc(&coarse->net, i, &arc) && arc.from != ground && arc.to != ground)
            join_members(work, members_of(sides[SOURCES], arc.from),
                         members_of(sides[SINKS], arc.to - sinks));
    return POLYA_OK;
}

/* Solves the coarser problem, if there is one, and extends its potentials to the sources. */
static polya_status learn_from_coarser(solver *work)
{
    const node_set *const *sides = work->problem.sides;
    if (!sides[SOURCES]->coarse && !sides[SINKS]->coarse)
        return POLYA_OK;
    OWNED_SOLVER coarse = {work->problem};
    for (int side = SOURCES; side <= SINKS; side++)
        coarse.problem.sides[side] = sides[side]->coarse ? sides[side]->coarse : sides[side];
    POLYA_TRY(solve(&coarse));
    bipartite mixed = coarse.problem;
    mixed.sides[SOURCES] = sides[SOURCES];
    const double *sink_potentials = coarse.potentials + first_node(&coarse.problem, SINKS);
    POLYA_TRY(
        collect_offers(work, (pricing){&mixed, SOURCES, nullptr, sink_potentials, INFINITY, 1}));
    if (mixed.has_ground)
        work->potentials[work->net.root - 1] = coarse.potentials[coarse.net.root - 1];
    tighten(work, SOURCES, sink_potentials);
    return inherit_arcs(work, &coarse);
}

/* Of the arcs from `first` on, moves those with next to no slack ahead. Returns where they end. */
static size_t promote_tight_arcs(solver *work, size_t first)
{
    const double *potentials = work->potentials, little = 1e-12 * work->problem.largest_cost;
    for (size_t i = first; i < work->arc_count; i++) {
        const polya_arc arc = work->arcs[i];
        if (arc.cost + potentials[arc.from] - potentials[arc.to] <= little) {
            work->arcs[i] = work->arcs[first];
            work->arcs[first++] = arc;
        }
    }
    return first;
}

static polya_status list_first_arcs(solver *work)
{
    POLYA_TRY(learn_from_coarser(work));
    POLYA_TRY(price_side(work, SINKS, FIRST_DEPTH, INFINITY));
    tighten(work, SINKS, work->potentials);
    const size_t inherited = work->arc_count;
    accept_offers(work, SINKS, FIRST_DEPTH);
    if (work->problem.has_ground)
        POLYA_TRY(add_ground_arcs(work));
    const size_t favourites = promote_tight_arcs(work, inherited);
    POLYA_TRY(price_side(work, SOURCES, FIRST_DEPTH, INFINITY));
    accept_offers(work, SOURCES, FIRST_DEPTH);
    network_hint(&work->net, work->potentials);
    /* The likeliest arcs get a head start, which saves undoing poor ones. */
    return network_improve(&work->net, work->arcs, favourites);
}

static polya_status solve(solver *work)
{
    POLYA_TRY(start(work));
    POLYA_TRY(list_first_arcs(work));
    /* An arc with less slack than this is sure to enter, whatever rounding did to its price. */
    const double limit = -4 * work->net.cost_unit - 16 * DBL_EPSILON * work->net.largest_cost;
    for (size_t round = 0;; round++) {
        const int side = round % 2 ? SOURCES : SINKS;
        const size_t pivots = work->net.pivots;
        POLYA_TRY(network_improve(&work->net, work->arcs, work->arc_count));
        network_potentials(&work->net, work->potentials);
        const size_t known = work->arc_count;
        POLYA_TRY(price_side(work, side, LATER_DEPTH, limit));
        accept_offers(work, side, LATER_DEPTH);
        if (work->arc_count == known)
            return POLYA_OK;
        if (work->net.pivots == pivots && round > 0)
            return POLYA_FAIL(POLYA_NUMERICAL, "rounding has stalled a transport problem");
    }
}

static double grounded_mass(const network *net)
{
    double mass = 0;
    polya_arc arc;
    for (uint32_t i = 0; i < net->root; i++)
        if (network_used_arc(net, i, &arc) &&
            (arc.from == net->root - 1 || arc.to == net->root - 1))
            mass += (double)net->nodes[i].flow * net->flow_unit;
    return mass;
}

polya_status bipartite_solve(const bipartite *problem, outcome *found, polya_flow *flow)
{
    OWNED_SOLVER work = {*problem};
    POLYA_TRY(solve(&work));
    if (network_unrouted(&work.net) > 0)
        return POLYA_FAIL(POLYA_LIMIT, "a cost of transport is too large for a number");
    *found = (outcome){network_cost(&work.net), problem->has_ground ? grounded_mass(&work.net) : 0};
    if (flow)
        network_report(&work.net, flow);
    return POLYA_OK;
}

static void read_costs(const void *matrix, const cost_request *request, double *costs)
{
    const double *values = matrix;
    for (size_t i = 0, other = request->start; i < request->count; i++, other++)
        costs[i] = values[request->side == SOURCES ? request->node * request->others->count + other
                                                   : other * request->own->count + request->node];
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
    const node_set sides[] = {{sources, supply}, {sinks, demand}};
    bipartite problem = {{&sides[SOURCES], &sides[SINKS]}, read_costs, cost};
    for (size_t i = 0; i < sources * sinks; i++)
        problem.largest_cost =
            greater(problem.largest_cost, isnan(cost[i]) ? INFINITY : fabs(cost[i]));
    outcome least;
    POLYA_TRY(bipartite_solve(&problem, &least, flow));
    *least_cost = least.cost.value;
    return POLYA_OK;
}
