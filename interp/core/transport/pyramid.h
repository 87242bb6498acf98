/* One side of a transport problem in R^d, at ever coarser levels, and the costs between two. */
#ifndef POLYA_TRANSPORT_PYRAMID_H
#define POLYA_TRANSPORT_PYRAMID_H

#include "core/transport/bipartite.h"
#include "core/transport/cloud.h"

enum { MOST_LEVELS = 32 };

/* Neighbours are next to each other, and each coarser level has their centres of mass. */
typedef struct pyramid {
    node_set levels[MOST_LEVELS];
    double *storage;
} pyramid;

/* From the points to which one side of the pair gives weight, in units of `unit`. */
polya_status pyramid_build(const cloud_pair *pair, int side, double unit, pyramid *made);
void pyramid_free(pyramid *made);

#define OWNED_PYRAMID [[gnu::cleanup(pyramid_free)]] pyramid

typedef struct geometry {
    size_t dimension;
    double per_unit; /* of distance */
    bool squared;
} geometry;

/* The cost function of a `bipartite` whose context is a geometry. */
void pyramid_costs(const void *space, const cost_request *request, double *costs);

#endif
