/* Expectations over two opinions' latent variables, coupled by quantile. */
#ifndef POLYA_CORE_AD_COUPLING_H
#define POLYA_CORE_AD_COUPLING_H

#include "core/ad/opinion.h"

/* The two terms of AD, and the numerical error of their sum. */
typedef struct ad_terms {
    double atoms, jumps, error;
} ad_terms;

typedef struct ad_integral {
    const ad_opinion *const *opinions; /* two */
    /* `x` has one value for each opinion; the terms start at 0. */
    polya_status (*integrand)(const double *x, void *context, ad_terms *terms);
    void *context;
    double tolerance; /* relative to the sum of the terms and `others` */
    double others;
    bool parallel; /* whether the integrand is costly, and safe on several threads */
} ad_integral;

/* Adds the expectation to `sum`, and its own error to that of the integrand. */
polya_status ad_expect(const ad_integral *job, ad_terms *sum);

/* Each opinion's x at the quantile that has this normal score. */
void ad_couple(const ad_opinion *const *opinions, double score, double *x);

#endif
