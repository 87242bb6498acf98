/*
 * A Markov chain for the linear-Gaussian feature model X = Z A + noise (Griffiths and Ghahramani,
 * 2005). A is integrated out, and its posterior kept by updates of rank one (Doshi-Velez and
 * Ghahramani, 2009), so a row costs k (k + d).
 */
#ifndef TRAITS_GIBBS_H
#define TRAITS_GIBBS_H

#include "process.h"

enum { MOST_FEATURES = 128 };

typedef struct feature_problem {
    const process *prior;
    const double *x; /* scaled to a mean square of 1 */
    size_t n, d;
    double squares;       /* of all x */
    double noise, spread; /* the variances of the noise and of A; 0 for one to be learnt */
    double new_rate;      /* the mean number of features that a row alone holds */
} feature_problem;

/* Each square has a stride of MOST_FEATURES, and each other matrix a row of d for each feature. */
typedef struct feature_chain {
    const feature_problem *problem;
    polya_rng rng;
    size_t k;
    double noise, spread;
    uint8_t *z; /* a row of n for each feature */
    double holders[MOST_FEATURES];
    double *gram, *cross;               /* Z'Z and Z'X */
    double *inverse, *mean;             /* of Z'Z + noise / spread, and of A */
    double *factor, *solved, *residual; /* scratch */
    double log_joint;                   /* of X, Z and the variances */
} feature_chain;

polya_status chain_start(feature_chain *chain, const feature_problem *problem, polya_rng rng);
void chain_free(feature_chain *chain);
/* Leaves `mean` and `log_joint` current. */
polya_status chain_sweep(feature_chain *chain);

/* Draws one row of Z given the others; only `z`, `holders`, `inverse` and `mean` stay current. */
polya_status chain_draw_row(feature_chain *chain, size_t row);

#endif
