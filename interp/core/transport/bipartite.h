/* Transport from every source to every sink, without ever storing all the costs. */
#ifndef POLYA_TRANSPORT_BIPARTITE_H
#define POLYA_TRANSPORT_BIPARTITE_H

#include "core/transport/estimate.h"
#include "polya/transport.h"

enum { SOURCES, SINKS };
enum { COST_BLOCK = 32 };

typedef struct bipartite {
    size_t counts[2];
    const double *weights[2];
    /*
     * Writes the costs between one node of `side` and the nodes `start` to `start + count - 1` of
     * the other. `start` is a multiple of COST_BLOCK, and there is room to finish the last block.
     * Several threads call it.
     */
    void (*costs)(const void *context, int side, size_t node, size_t start, size_t count,
                  double *costs);
    const void *context;
    double largest_cost; /* in size, of those that may be used */
    bool has_ground;     /* mass may also be made or destroyed, at half the largest cost */
} bipartite;

/* It is quickest if the first nodes of each side are a fair sample of it. `flow` may be NULL. */
polya_status bipartite_solve(const bipartite *problem, estimate *cost, polya_flow *flow);

#endif
