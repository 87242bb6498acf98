/* Exact optimal transport. */
#ifndef POLYA_TRANSPORT_H
#define POLYA_TRANSPORT_H

#include "polya/law.h"

/*
 * The bounded Lipschitz norm of signed measures that share their atoms and diffuse laws and differ
 * in weights, as two posteriors' difference does over a latent mass. Preparing the support sorts
 * and tabulates once. Points may repeat. Several threads may use one support.
 */
typedef struct polya_support polya_support;

/* An object, to be released. `scale` is the unit of the ground distance. */
polya_status polya_support_new(polya_points atoms, polya_law *const *diffuse, size_t diffuse_count,
                               double scale, polya_support **support);
polya_status polya_support_bl(const polya_support *support, const double *atom_weights,
                              const double *diffuse_weights, double *value, double *error);

/* The least cost of moving `supply` to `demand`, of equal mass; `cost` has a row for each source. */
polya_status polya_transport(const double *supply, size_t sources, const double *demand,
                             size_t sinks, const double *cost, double *least_cost);

typedef struct polya_arc {
    uint32_t from, to;
    double cost;
} polya_arc;

/* The least cost of a flow on arcs without capacities; `excess` is negative at sinks, and sums to 0. */
polya_status polya_min_cost_flow(const double *excess, size_t nodes, const polya_arc *arcs,
                                 size_t arc_count, double *least_cost);

#endif
