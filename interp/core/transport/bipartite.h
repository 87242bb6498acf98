/* Transport from every source to every sink, without ever storing all the costs. */
#ifndef POLYA_TRANSPORT_BIPARTITE_H
#define POLYA_TRANSPORT_BIPARTITE_H

#include "core/transport/estimate.h"
#include "polya/transport.h"

enum { SOURCES, SINKS };
enum { COST_BLOCK = 32, GROUP = 4 };

/* The sources, or the sinks. */
typedef struct node_set node_set;
struct node_set {
    size_t count;
    const double *weights;
    const double *places;   /* for the cost function alone */
    const node_set *coarse; /* optional: its node i stands for the GROUP nodes from i * GROUP on */
};

/* The costs between one node and `count` partners of the other side, from `start` on. */
typedef struct cost_request {
    int side;
    const node_set *own, *others;
    size_t node, start, count;
} cost_request;

typedef struct bipartite {
    const node_set *sides[2];
    /* `start` is a multiple of COST_BLOCK, and the last block may be filled. Threads call it. */
    void (*costs)(const void *context, const cost_request *request, double *costs);
    const void *context;
    double largest_cost; /* in size, of those that may be used */
    bool has_ground;     /* mass may also be made or destroyed, at half the largest cost */
} bipartite;

typedef struct outcome {
    estimate cost;
    double grounded; /* the mass made or destroyed */
} outcome;

/* `flow` may be nullptr. */
polya_status bipartite_solve(const bipartite *problem, outcome *found, polya_flow *flow);

/* Nodes are numbered: sources, sinks, ground. */
static inline uint32_t first_node(const bipartite *problem, int side)
{
    return side == SOURCES ? 0 : (uint32_t)problem->sides[SOURCES]->count;
}

#endif
