/*
 * Factors of covariance matrices, over BLAS and LAPACK. Matrices are stored row after row, and
 * `stride` is the distance between rows. Only lower triangles are read. Long calls poll.
 */
#ifndef POLYA_LINALG_H
#define POLYA_LINALG_H

#include <stddef.h>

#include "polya/status.h"

/*
 * Overwrites the lower triangle of A with L, where A = L L'. POLYA_NUMERICAL if A is not positive
 * definite.
 */
polya_status polya_cholesky(double *matrix, size_t size, size_t stride);

/* The same when the first `known` rows already hold their factor, and are left as they are. */
polya_status polya_cholesky_extend(double *matrix, size_t known, size_t size, size_t stride);

/*
 * For a positive semidefinite A, to rounding error. Overwrites it with a lower triangular L, zero
 * from column `rank` on, such that A[order[i]][order[j]] = (L L')[i][j]. The rank does not depend
 * on the variables' units. Negative directions are dropped, not reported.
 */
polya_status polya_cholesky_pivoted(double *matrix, size_t size, size_t *order, size_t *rank);

/* Replaces each of `count` packed vectors v, of length `size`, by the solution of L x = v. */
polya_status polya_solve_lower(const double *factor, size_t size, size_t stride, double *vectors,
                               size_t count);
/* The same for L' x = v. */
polya_status polya_solve_transposed(const double *factor, size_t size, size_t stride,
                                    double *vectors, size_t count);

/* Overwrites a packed factor L with the lower triangle of (L L')^-1. */
polya_status polya_cholesky_invert(double *matrix, size_t size);

/* Adds sign A A' to a lower triangle, where A has `count` rows of `length` numbers. */
polya_status polya_add_products(const double *rows, size_t count, size_t length, size_t row_stride,
                                double sign, double *matrix, size_t stride);

/* log det (L L'). */
double polya_log_determinant(const double *factor, size_t size, size_t stride);

/* Copies the lower triangle to the upper. */
void polya_symmetrize(double *matrix, size_t size);

#endif
