/* Climbs the evidence from one starting point. */
#ifndef POLYA_CORE_SEARCH_H
#define POLYA_CORE_SEARCH_H

#include "polya/model.h"

typedef struct polya_fit_problem {
    const polya_value *data;
    const polya_table *fixed;
} polya_fit_problem;

typedef struct polya_candidate {
    polya_model *posterior; /* owned */
    polya_estimate evidence;
} polya_candidate;

/* Gives a prior the data: those of `informed` if that is not nullptr and the family can carry them.
 */
polya_status polya_fit_inform(const polya_fit_problem *problem, const polya_model *informed,
                              polya_model *prior, polya_estimate *evidence);

/* Replaces the candidate by the optimum that it leads to, with `fitted` and `note` set. */
polya_status polya_fit_search(const polya_fit_problem *problem, polya_candidate *candidate);

#endif
