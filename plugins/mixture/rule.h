/* Any partition rule, as the prior of a mixture. */
#ifndef MIXTURE_RULE_H
#define MIXTURE_RULE_H

#include "clustering.h"

/* Its seats must be those of a clustering. With a latent state, newcomers' weights are only near.
 */
extern const polya_seating rule_seating;

/* Whether weigh_newcomer leaves something to correct. */
static inline bool has_latent_rule(const recipe *plan)
{
    return plan->rule && plan->rule->refresh;
}

/* For a Gibbs-type rule, the weight of opening a block if joining one weighs size - discount. */
double gibbs_open(clustering *state, double n, size_t k);

/* Probabilities that took quadrature. Starts as {}, and must not outlive the priors in it. */
enum { RULE_MEMO_SIZE = 256 };
typedef struct rule_memo {
    struct remembered {
        const polya_model *prior;
        uint64_t key;
        double value;
    } entries[RULE_MEMO_SIZE];
} rule_memo;

polya_status rule_log_probability(const clustering *state, rule_memo *memo,
                                  double *log_probability);

/* Under any prior, the exact chances of a newcomer's joining each cluster and opening one. */
polya_status predict_seat(clustering *state, size_t group, rule_memo *memo);
/* The same, or chances given a latent state that this moves on; call `begin` before a run of them.
 */
polya_status advance_seat(clustering *state, size_t group, rule_memo *memo, polya_rng *rng);

#endif
