/* The steps that both engines take. Each move leaves the posterior as it is. */
#ifndef MIXTURE_MOVES_H
#define MIXTURE_MOVES_H

#include "rule.h"

/* What one task needs to move its clusterings. */
typedef struct sampler {
    const dataset *data;
    polya_rng rng;
    clustering parts; /* for split-merge, as are the members */
    uint32_t *members;
    size_t member_capacity;
    double log_likelihood; /* left by update_parameters */
    rule_memo memo;
} sampler;

polya_status sampler_start(sampler *task, const recipe *plan, const dataset *data, polya_rng rng);
void sampler_free(sampler *task);

#define OWNED_SAMPLER __attribute__((cleanup(sampler_free))) sampler

/* Seats the next observation, and multiplies the weight by its predictive density. */
polya_status seat_next(clustering *state, sampler *task);
/* Seats a row in a slot that was chosen for it. Sets no label; returns the cluster in `slot`. */
polya_status admit(clustering *state, size_t *slot, const double *row, size_t group,
                   polya_rng *rng);

/* These three come between the seating's `begin` and `end`. */
polya_status gibbs_sweep(clustering *state, sampler *task);
polya_status split_or_merge(clustering *state, sampler *task);
/* The log density of observation i given the clusters of all the others. */
double log_density_given_others(clustering *state, sampler *task, size_t i);

/* For a component that is not conjugate. */
polya_status update_parameters(clustering *state, sampler *task);
polya_status update_hyperparameters(clustering *state, sampler *task);

/* One of each move that applies, with this many attempts to split or merge. */
polya_status iterate(clustering *state, sampler *task, size_t attempts);

/* Whether a clustering that has just grown to this size is due for moves: 1, 2, 3, 4, 6, 8, 12...
 */
static inline bool is_milestone(size_t n)
{
    const size_t odd_part = n >> __builtin_ctzll(n);
    return odd_part <= 3;
}

/* The log of the sum of weights[k] exp(scores[k]); `count` is a multiple of POLYA_LANES. */
double log_weighted_sum(const double *weights, double *scores, size_t count);

#endif
