/* Exact optimal transport. */
#ifndef POLYA_TRANSPORT_H
#define POLYA_TRANSPORT_H

#include "polya/law.h"

/*
 * The bounded Lipschitz norm of signed measures that share their atoms and diffuse laws and differ
 * in weights, as two posteriors' difference does over a latent mass. Preparing the support sorts
 * and tabulates once. Points and laws may repeat. Several threads may use one support.
 */
typedef struct polya_support polya_support;

/* An object, to be released. `scale` is the unit of the ground distance. */
polya_status polya_support_new(polya_points atoms, polya_law *const *diffuse, size_t diffuse_count,
                               double scale, polya_support **support);
/* On the line, right to 2e-7 relative. `error` is a bound, and may be nullptr. */
polya_status polya_support_bl(const polya_support *support, const double *atom_weights,
                              const double *diffuse_weights, double *value, double *error);
/* False in R^d with a diffuse law, which is then stood in for by a fixed sample. */
bool polya_support_is_exact(const polya_support *support);

typedef struct polya_arc {
    uint32_t from, to;
    double cost;
} polya_arc;

/*
 * A best flow and the proof that it is best: no arc costs less than the rise in potential along it,
 * and those in use cost just that. The caller gives each list room for one item a node.
 */
typedef struct polya_flow {
    double *potentials;
    size_t count; /* of arcs in use */
    polya_arc *arcs;
    double *amounts;
} polya_flow;

/*
 * The least cost of a flow on arcs without capacities; `excess` is negative at sinks, and sums to
 * 0. The error is under 2e-17 times the nodes, the largest cost and the mass. `flow` may be
 * nullptr.
 */
polya_status polya_solve_flow(const double *excess, size_t nodes, const polya_arc *arcs,
                              size_t arc_count, double *least_cost, polya_flow *flow);

/*
 * The least cost of moving `supply` to `demand`, of equal mass; `cost` has a row for each source.
 * In `flow`, which may be nullptr, the sinks are numbered after the sources.
 */
polya_status polya_solve_transport(const double *supply, size_t sources, const double *demand,
                                   size_t sinks, const double *cost, double *least_cost,
                                   polya_flow *flow);

static inline polya_status polya_min_cost_flow(const double *excess, size_t nodes,
                                               const polya_arc *arcs, size_t arc_count,
                                               double *least_cost)
{
    return polya_solve_flow(excess, nodes, arcs, arc_count, least_cost, nullptr);
}

static inline polya_status polya_transport(const double *supply, size_t sources,
                                           const double *demand, size_t sinks, const double *cost,
                                           double *least_cost)
{
    return polya_solve_transport(supply, sources, demand, sinks, cost, least_cost, nullptr);
}

#endif
