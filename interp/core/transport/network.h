/*
 * The network simplex, on a list of arcs that may change between solves. Flows and potentials are
 * 64-bit fixed-point numbers, so no rounding accumulates and no pivot can cycle.
 */
#ifndef POLYA_TRANSPORT_NETWORK_H
#define POLYA_TRANSPORT_NETWORK_H

#include "core/transport/estimate.h"
#include "polya/transport.h"

/* A node of the spanning tree, with the arc that joins it to its parent. */
typedef struct tree_node {
    uint32_t parent;
    uint32_t size;           /* of its subtree */
    uint32_t previous, last; /* in preorder: the node before it, and the end of its subtree */
    int64_t flow;
    bool upward; /* whether the arc points to the parent */
} tree_node;

typedef struct network {
    uint32_t root; /* one past the caller's nodes; only artificial arcs meet it */
    tree_node *nodes;
    uint32_t *next; /* in preorder */
    int64_t *potentials;
    double *costs;   /* of the arcs to the parents */
    uint32_t *paths; /* room for the two sides of a cycle */
    size_t pivots;
    double mass, largest_cost;
    double flow_unit, cost_unit;
    double moved; /* the mass that had to be moved to make the excesses sum to 0 */
} network;

/* No cost may pass `largest_cost` in size, and `hops` arcs suffice to get from source to sink. */
polya_status network_start(network *net, const double *excess, size_t nodes, double largest_cost,
                           size_t hops);
void network_free(network *net);

/* Before any pivot: makes the first ones favour arcs that have little slack under this guess. */
void network_hint(network *net, const double *potentials);

#define OWNED_NETWORK [[gnu::cleanup(network_free)]] network

/* Pivots from the present tree until none of these arcs would lower the cost. */
polya_status network_improve(network *net, const polya_arc *arcs, size_t count);

/* Gives the arc between a node and its parent, and whether it is real and carries flow. */
bool network_used_arc(const network *net, uint32_t node, polya_arc *arc);
/* With that of node 0 as 0. */
void network_potentials(const network *net, double *potentials);
/* The share of the mass that no real arcs carry. */
double network_unrouted(const network *net);
estimate network_cost(const network *net);
void network_report(const network *net, polya_flow *flow);

#endif
