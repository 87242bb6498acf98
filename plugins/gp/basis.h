/* Predictions through the values of f at a set of points: the inputs seen, or inducing points. */
#ifndef GP_BASIS_H
#define GP_BASIS_H

#include "process.h"

/* A lower triangular matrix. */
typedef struct gp_factor {
    double *values;
    size_t stride;
} gp_factor;

/*
 * A point t has features u = L^-1 k(points, t), and v = M^-1 u, or v = u if there is no M. Its mean
 * is v . weights, and its variance k(t, t) - u . u, plus v . v if there is an M.
 */
typedef struct gp_basis {
    const polya_model *kernel;
    polya_points points;
    gp_factor covariance; /* L */
    gp_factor precision;  /* M */
    size_t outputs;
    const double *weights; /* a row for each output, with the stride of the last factor */
} gp_basis;

/* A row of u for each point. */
polya_status gp_basis_features(const gp_basis *basis, polya_points at, double *features);
/* The weights for each output that give the mean as a multiple of u. */
polya_status gp_basis_feature_weights(const gp_basis *basis, double *weights);
/* How many points to take at a time. */
size_t gp_basis_chunk(const gp_basis *basis);

polya_status gp_basis_moments(const gp_basis *basis, polya_points at, double *mean,
                              double *variance);
polya_status gp_basis_covariance(const gp_basis *basis, polya_points at, double *covariance);

/* Packs the rows of a triangle one after another, and gives the end. */
double *gp_factor_pack(gp_factor factor, size_t size, double *packed);
/* The reverse. */
const double *gp_factor_unpack(gp_factor factor, size_t size, const double *packed);

#endif
