/* Means, variances and covariances from features (Rasmussen and Williams, 2006, algorithm 2.1). */
#include "basis.h"

#include <cblas.h>
#include <string.h>

#include "polya/linalg.h"
#include "polya/work.h"

size_t gp_basis_chunk(const gp_basis *basis)
{
    return 256 + (1 << 18) / basis->points.count;
}

polya_status gp_basis_features(const gp_basis *basis, polya_points at, double *features)
{
    const size_t size = basis->points.count;
    POLYA_TRY(polya_kernel_cross(basis->kernel, at, basis->points, features, size));
    return polya_solve_lower(basis->covariance.values, size, basis->covariance.stride, features,
                             at.count);
}

polya_status gp_basis_feature_weights(const gp_basis *basis, double *weights)
{
    const size_t size = basis->points.count;
    const gp_factor last = basis->precision.values ? basis->precision : basis->covariance;
    for (size_t output = 0; output < basis->outputs; output++)
        memcpy(weights + output * size, basis->weights + output * last.stride,
               size * sizeof *weights);
    if (!basis->precision.values)
        return POLYA_OK;
    return polya_solve_transposed(last.values, size, last.stride, weights, basis->outputs);
}

/* Multiplies `count` rows by each output's weights. */
static void weigh(const gp_basis *basis, const double *rows, size_t count, const double *weights,
                  double *mean)
{
    const size_t size = basis->points.count;
    for (size_t output = 0; output < basis->outputs; output++)
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)count, (int)size, 1, rows, (int)size,
                    weights + output * size, 1, 0, mean + output, (int)basis->outputs);
}

static void add_squares(const double *rows, size_t count, size_t size, double sign, double *sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += sign * cblas_ddot((int)size, rows + i * size, 1, rows + i * size, 1);
}

/* `features` holds u, and is overwritten. */
static polya_status variances_from(const gp_basis *basis, polya_points at, double *features,
                                   double *variance)
{
    const size_t size = basis->points.count;
    POLYA_TRY(polya_kernel_diagonal(basis->kernel, at, variance));
    add_squares(features, at.count, size, -1, variance);
    if (!basis->precision.values)
        return POLYA_OK;
    POLYA_TRY(polya_solve_lower(basis->precision.values, size, basis->precision.stride, features,
                                at.count));
    add_squares(features, at.count, size, 1, variance);
    return POLYA_OK;
}

/* A mean alone needs no features: one solve turns the weights into those of k(points, t). */
polya_status gp_basis_moments(const gp_basis *basis, polya_points at, double *mean,
                              double *variance)
{
    const size_t size = basis->points.count, chunk = gp_smaller(gp_basis_chunk(basis), at.count);
    POLYA_SCRATCH double *rows = polya_alloc(chunk * size, sizeof *rows);
    POLYA_SCRATCH double *weights = polya_alloc_zeroed(basis->outputs * size, sizeof *weights);
    POLYA_NEED(rows && weights);
    if (mean)
        POLYA_TRY(gp_basis_feature_weights(basis, weights));
    if (!variance)
        POLYA_TRY(polya_solve_transposed(basis->covariance.values, size, basis->covariance.stride,
                                         weights, basis->outputs));
    for (size_t first = 0; first < at.count; first += chunk) {
        const polya_points some =
            polya_points_slice(at, first, gp_smaller(chunk, at.count - first));
        POLYA_TRY(polya_poll((double)first, (double)at.count));
        POLYA_TRY(variance ? gp_basis_features(basis, some, rows)
                           : polya_kernel_cross(basis->kernel, some, basis->points, rows, size));
        if (mean)
            weigh(basis, rows, some.count, weights, mean + first * basis->outputs);
        if (variance)
            POLYA_TRY(variances_from(basis, some, rows, variance + first));
    }
    return POLYA_OK;
}

polya_status gp_basis_covariance(const gp_basis *basis, polya_points at, double *covariance)
{
    const size_t size = basis->points.count;
    POLYA_SCRATCH double *features = polya_alloc(at.count * size, sizeof *features);
    POLYA_NEED(features);
    POLYA_TRY(polya_kernel_lower(basis->kernel, at, 0, covariance, at.count));
    POLYA_TRY(gp_basis_features(basis, at, features));
    POLYA_TRY(polya_add_products(features, at.count, size, size, -1, covariance, at.count));
    if (!basis->precision.values)
        return POLYA_OK;
    POLYA_TRY(polya_solve_lower(basis->precision.values, size, basis->precision.stride, features,
                                at.count));
    return polya_add_products(features, at.count, size, size, 1, covariance, at.count);
}

double *gp_factor_pack(gp_factor factor, size_t size, double *packed)
{
    for (size_t row = 0; row < size; packed += ++row)
        memcpy(packed, factor.values + row * factor.stride, (row + 1) * sizeof *packed);
    return packed;
}

const double *gp_factor_unpack(gp_factor factor, size_t size, const double *packed)
{
    for (size_t row = 0; row < size; packed += ++row)
        memcpy(factor.values + row * factor.stride, packed, (row + 1) * sizeof *packed);
    return packed;
}
