/* A pass over all pairs of a transport problem, for each node's most promising arcs. */
#ifndef POLYA_TRANSPORT_PRICING_H
#define POLYA_TRANSPORT_PRICING_H

#include "core/transport/bipartite.h"

/* An arc's slack is its cost plus its source's potential less its sink's. */
typedef struct pricing {
    const bipartite *problem;
    int side;
    const double *potentials;         /* of this side's nodes */
    const double *partner_potentials; /* readable to the end of a COST_BLOCK */
    double limit;                     /* only arcs with less slack are offered */
    size_t depth;                     /* offers for each node, at most COST_BLOCK */
    /* `depth` lists of an arc for each node, the best list first. A gap has an infinite cost. */
    polya_arc *offers;
} pricing;

polya_status price_pairs(const pricing *pass);

#endif
