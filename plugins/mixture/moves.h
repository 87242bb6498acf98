/* The steps that both engines take. Each move leaves the posterior as it is. */
#ifndef MIXTURE_MOVES_H
#define MIXTURE_MOVES_H

#include "rule.h"

/* What one task needs to move its clusterings. */
typedef struct sampler {
    const dataset *data;
    polya_rng rng;
    clustering parts; /* this and the next two are scratch space for moves of whole clusters */
    uint32_t *members;
    double *numbers;
    size_t member_capacity, number_capacity;
    double log_likelihood; /* left by update_parameters */
    rule_memo memo;
} sampler;

polya_status sampler_start(sampler *task, const recipe *plan, const dataset *data, polya_rng rng);
void sampler_free(sampler *task);

#define OWNED_SAMPLER [[gnu::cleanup(sampler_free)]] sampler

/* Seats the next observation, and multiplies the weight by its predictive density. */
polya_status seat_next(clustering *state, sampler *task);
/* Seats a row in a slot that was chosen for it. Sets no label; returns the cluster in `slot`. */
polya_status admit(clustering *state, size_t *slot, const double *row, size_t group,
                   polya_rng *rng);

/* The next four come between the seating's `begin` and `end`. */

/* Reseats every `step`-th observation, from a random start. */
polya_status gibbs_sweep(clustering *state, sampler *task, size_t step);
polya_status split_or_merge(clustering *state, sampler *task);
polya_status births_and_deaths(clustering *state, sampler *task, size_t tries);
/* The log density of observation i given the clusters of all the others. */
double log_density_given_others(clustering *state, sampler *task, size_t i);

/* Whether the prior and the component allow births_and_deaths. */
bool allows_births(const clustering *state);

/* For a component that is not conjugate. */
polya_status update_parameters(clustering *state, sampler *task);
polya_status update_hyperparameters(clustering *state, sampler *task);

/* Every move that applies, so that each observation is reseated at least once. */
polya_status iterate(clustering *state, sampler *task, size_t extra_splits);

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
