/* Sets up a flow problem in fixed point, and reads its solution. */
#include "core/transport/network.h"

#include <float.h>

enum { MOST_NODES = 1 << 30 };

/* In largest costs: how far a hint may move a potential, and a detour's cost beyond any route's. */
enum { HINT_RANGE = 2, DETOUR_MARGIN = 2 * HINT_RANGE + 1 };

/* Excesses may miss a sum of 0 by this share of the mass, as rounded weights do. */
constexpr double IMBALANCE = 1e-9;

/* The power of 2 in which `largest` counts under 2^bits. */
static double unit_for(double largest, int bits)
{
    return ldexp(1, ilogb(greater(largest, 1e-280)) + 1 - bits);
}

static polya_status weigh(network *net, const double *excess)
{
    long double supply = 0, demand = 0;
    for (uint32_t i = 0; i < net->root; i++)
        *(excess[i] > 0 ? &supply : &demand) += fabs(excess[i]);
    net->mass = greater((double)supply, (double)demand);
    net->moved = fabs((double)(supply - demand));
    if (!isfinite((double)(supply + demand)) || net->moved > IMBALANCE * net->mass)
        return POLYA_FAIL(POLYA_INVALID,
                          "the supply is %.12Lg and the demand %.12Lg, but they must "
                          "be equal and finite",
                          supply, demand);
    net->flow_unit = unit_for(net->mass, 61);
    return POLYA_OK;
}

/* Leaves each excess in its node's flow. The largest takes up what they lack of a sum of 0. */
static void round_excesses(network *net, const double *excess)
{
    int64_t sum = 0;
    uint32_t largest = 0;
    for (uint32_t i = 0; i < net->root; i++) {
        sum += net->nodes[i].flow = llrint(excess[i] / net->flow_unit);
        largest = fabs(excess[i]) > fabs(excess[largest]) ? i : largest;
    }
    net->nodes[largest].flow -= sum;
}

/* At first everything flows through the root, at a cost above that of any real route. */
static void plant_tree(network *net, int64_t detour)
{
    const uint32_t root = net->root;
    for (uint32_t i = 0; i < root; i++) {
        const int64_t excess = net->nodes[i].flow;
        net->nodes[i] =
            (tree_node){root, 1, i ? i - 1 : root, i, excess < 0 ? -excess : excess, excess >= 0};
        net->next[i] = i + 1;
        net->potentials[i] = excess < 0 ? detour : 0;
    }
    net->nodes[root] = (tree_node){root, root + 1, root - 1, root - 1};
}

polya_status network_start(network *net, const double *excess, size_t nodes, double largest_cost,
                           size_t hops)
{
    if (nodes == 0 || nodes > MOST_NODES)
        return POLYA_FAIL(POLYA_LIMIT, "a flow has %zu nodes, but needs 1 to %d", nodes,
                          MOST_NODES);
    const double longest_path = largest_cost * (double)(nodes + DETOUR_MARGIN);
    if (!isfinite(longest_path))
        return POLYA_FAIL(POLYA_INVALID, "a cost of transport is too large, or not a number");
    *net = (network){.root = (uint32_t)nodes,
                     .nodes = polya_alloc_zeroed(nodes + 1, sizeof *net->nodes),
                     .next = polya_alloc_zeroed(nodes + 1, sizeof *net->next),
                     .potentials = polya_alloc_zeroed(nodes + 1, sizeof *net->potentials),
                     .costs = polya_alloc_zeroed(nodes + 1, sizeof *net->costs),
                     .paths = polya_alloc(2 * (nodes + 1), sizeof *net->paths),
                     .largest_cost = largest_cost,
                     .cost_unit = unit_for(longest_path, 60)};
    POLYA_NEED(net->nodes && net->next && net->potentials && net->costs && net->paths);
    POLYA_TRY(weigh(net, excess));
    round_excesses(net, excess);
    plant_tree(net, (int64_t)(largest_cost * (double)(hops + DETOUR_MARGIN) / net->cost_unit) + 1);
    return POLYA_OK;
}

/* It changes only the costs of the artificial arcs, which carry nothing in the end. */
void network_hint(network *net, const double *potentials)
{
    const double range = HINT_RANGE * net->largest_cost;
    for (uint32_t i = 0; i < net->root; i++)
        net->potentials[i] += (int64_t)(clamp(potentials[i], -range, range) / net->cost_unit);
}

void network_free(network *net)
{
    polya_free(net->nodes);
    polya_free(net->next);
    polya_free(net->potentials);
    polya_free(net->costs);
    polya_free(net->paths);
}

void network_potentials(const network *net, double *potentials)
{
    for (uint32_t i = 0; i < net->root; i++)
        potentials[i] = (double)(net->potentials[i] - net->potentials[0]) * net->cost_unit;
}

bool network_used_arc(const network *net, uint32_t node, polya_arc *arc)
{
    const tree_node *below = &net->nodes[node];
    *arc = below->upward ? (polya_arc){node, below->parent, net->costs[node]}
                         : (polya_arc){below->parent, node, net->costs[node]};
    return below->parent != net->root && below->flow > 0;
}

double network_unrouted(const network *net)
{
    int64_t flow = 0;
    for (uint32_t i = 0; i < net->root; i++)
        flow += net->nodes[i].parent == net->root && net->nodes[i].upward ? net->nodes[i].flow : 0;
    return flow ? (double)flow * net->flow_unit / net->mass : 0;
}

estimate network_cost(const network *net)
{
    long double cost = 0;
    polya_arc arc;
    for (uint32_t i = 0; i < net->root; i++)
        if (network_used_arc(net, i, &arc))
            cost += (long double)net->nodes[i].flow * net->flow_unit * arc.cost;
    const double misplaced = net->moved + net->flow_unit * net->root + 32 * DBL_EPSILON * net->mass;
    return (estimate){(double)cost, 8 * net->cost_unit * net->mass + misplaced * net->largest_cost};
}

void network_report(const network *net, polya_flow *flow)
{
    network_potentials(net, flow->potentials);
    flow->count = 0;
    for (uint32_t i = 0; i < net->root; i++)
        if (network_used_arc(net, i, &flow->arcs[flow->count]))
            flow->amounts[flow->count++] = (double)net->nodes[i].flow * net->flow_unit;
}

static polya_status check_arcs(const polya_arc *arcs, size_t count, size_t nodes, double *largest)
{
    *largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (arcs[i].from >= nodes || arcs[i].to >= nodes || !isfinite(arcs[i].cost))
            return POLYA_FAIL(POLYA_INVALID,
                              "arc %zu must join two of the %zu nodes at a finite cost", i, nodes);
        *largest = greater(*largest, fabs(arcs[i].cost));
    }
    return POLYA_OK;
}

polya_status polya_solve_flow(const double *excess, size_t nodes, const polya_arc *arcs,
                              size_t arc_count, double *least_cost, polya_flow *flow)
{
    double largest_cost;
    POLYA_TRY(check_arcs(arcs, arc_count, nodes, &largest_cost));
    OWNED_NETWORK net = {};
    POLYA_TRY(network_start(&net, excess, nodes, largest_cost, nodes - 1));
    POLYA_TRY(network_improve(&net, arcs, arc_count));
    if (network_unrouted(&net) > IMBALANCE)
        return POLYA_FAIL(POLYA_UNDEFINED, "the arcs cannot carry the supply to the demand");
    *least_cost = network_cost(&net).value;
    if (flow)
        network_report(&net, flow);
    return POLYA_OK;
}
