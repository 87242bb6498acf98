/* A pass over all pairs of a transport problem, for each node's most promising arcs. */
#ifndef POLYA_TRANSPORT_PRICING_H
#define POLYA_TRANSPORT_PRICING_H

#include "core/transport/bipartite.h"

#ifndef OF
#define OF 8
#endif
enum { OFFERS = OF };

/* An arc's slack is its cost plus its source's potential less its sink's. */
typedef struct pricing {
    const bipartite *problem;
    int side;
    size_t partners;                  /* how many of the other side's nodes to look at */
    const double *potentials;         /* of this side's nodes */
    const double *partner_potentials; /* readable up to a whole COST_BLOCK */
    double limit;                     /* only arcs with less slack are offered */
    /* OFFERS lists of an arc for each node, the best first. A gap has an infinite cost. */
    polya_arc *offers;
} pricing;

polya_status price_pairs(const pricing *pass);

static inline uint32_t first_node(const bipartite *problem, int side)
{
    return side == SOURCES ? 0 : (uint32_t)problem->counts[SOURCES];
}

#endif
