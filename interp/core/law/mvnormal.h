/* The multivariate normal law, and the square root of a covariance that it works with. */
#ifndef POLYA_CORE_LAW_MVNORMAL_H
#define POLYA_CORE_LAW_MVNORMAL_H

#include "core/law/laws.h"

/* A pivoted Cholesky factor, in one block that polya_free releases. */
typedef struct polya_root {
    size_t size, rank;
    double log_peak; /* of the density on the support */
    size_t *order;   /* the variable of each row */
    size_t *swaps;   /* exchanging entries i and swaps[i], in turn, undoes that order */
    double lower[];
} polya_root;

polya_status polya_root_new(const double *covariance, size_t size, polya_root **root);

/* Solves for the `rank` standard normals that give this point. False if it is off the support. */
bool polya_root_whiten(const polya_root *root, const double *mean, const double *point,
                       double *standard);

/* At one point; NaN if memory runs out. */
double polya_root_log_pdf(const polya_root *root, const double *mean, const double *point);
/* At many points, for a root of full rank. */
polya_status polya_root_log_pdfs(const polya_root *root, const double *mean, const double *points,
                                 size_t count, double *values);

/* Draws of mean 0. */
void polya_root_sample(const polya_root *root, polya_rng *rng, double *points, size_t count);

typedef struct polya_mvnormal {
    polya_law law;
    polya_array *mean;
    polya_covariance_builder *build_variances, *build;
    void *source;
    /* Each is made when it is first needed, and then never changes. */
    polya_array *_Atomic sd;
    polya_matrix *_Atomic covariance;
    polya_root *_Atomic root;
} polya_mvnormal;

/* For a symmetric covariance that was computed, and so is not checked. Retains it. */
polya_status polya_mvnormal_computed(const double *mean, const polya_matrix *covariance,
                                     polya_law **law);

/* The law of these coordinates, which are distinct and valid. */
polya_status polya_mvnormal_marginal(const polya_mvnormal *joint, const size_t *indices,
                                     size_t count, polya_law **law);
/* The law of the other coordinates, given the values of these. At least one must be left. */
polya_status polya_mvnormal_condition(const polya_mvnormal *joint, const size_t *indices,
                                      const double *values, size_t count, polya_law **law);

#endif
