/* The state of a dependent Dirichlet process, which never changes once a model holds it. */
#ifndef DDP_POSTERIOR_H
#define DDP_POSTERIOR_H

#include "particle.h"

enum { DDP_MAX_ISLANDS = 8, DDP_LEAST_PARTICLES = 16, DDP_MAX_PARTICLES = 100000 };

/* Starts as {}. */
typedef struct swarm {
    size_t count;
    particle *items;
    double *log_weights; /* an island's sum to its estimate of the evidence */
} swarm;

typedef struct posterior {
    polya_object object;
    polya_table *params; /* keeps alive what the design borrows */
    design design;
    swarm swarm;
    size_t islands; /* of equal size; 0 while the swarm holds every partition */
    double key;     /* from which all its random streams derive */
    double sweeps;  /* of rejuvenation, summed over the islands */
    double *weights;
    polya_estimate evidence;
} posterior;

static inline const posterior *posterior_of(const polya_model *model)
{
    return model->state;
}

/* posterior.c */
polya_status swarm_allocate(swarm *self, size_t count);
void swarm_free(swarm *self);
#define OWNED_SWARM [[gnu::cleanup(swarm_free)]] swarm

polya_status posterior_prior(const polya_model *model, posterior **prior);
/* One with the rows of `old` and these, and no particles yet. */
polya_status posterior_extend(const posterior *old, polya_value x, polya_value y, posterior **next);
/* Derives the curves, weights and evidence from what is saved, so that a restored copy is equal. */
polya_status posterior_settle(posterior *self);

/* filter.c */
polya_status posterior_observe(const posterior *old, polya_value x, polya_value y,
                               posterior **next);

#endif
