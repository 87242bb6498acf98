/* The exact method for any kernel: a Cholesky factor of the data's covariance, extended by rows. */
#include <cblas.h>
#include <string.h>

#include "basis.h"
#include "polya/linalg.h"
#include "polya/work.h"

/*
 * One block with rows of `factor.stride` numbers: first L^-1 times the residuals of each output,
 * and then as many rows of L as a row has room for.
 */
typedef struct cholesky_solver {
    double *whitened;
    gp_factor factor;
} cholesky_solver;

static void destroy(void *solver)
{
    polya_free(((cholesky_solver *)solver)->whitened);
    polya_free(solver);
}

polya_status gp_cholesky_check_size(size_t count, size_t outputs, size_t copies)
{
    const double bytes =
        (double)copies * (double)count * (double)(count + outputs) * sizeof(double);
    if (polya_check_memory(bytes, "the exact method") == POLYA_OK)
        return POLYA_OK;
    return POLYA_FAIL(
        POLYA_LIMIT,
        "with %zu observations %s; use inducing points, as in gp{inducing = "
        "gp.inducing(x, 500), ...}, or on the line a Matérn kernel with nu = 0.5, 1.5 "
        "or 2.5",
        count, polya_message());
}

/* Gives `gp` a solver with room for `capacity` rows, and in it the first rows of another. */
static polya_status reallocate(gp_process *gp, size_t capacity, const cholesky_solver *old,
                               size_t known)
{
    const size_t outputs = gp->data.outputs;
    /* Rows that lie a power of two apart would fight over the same cache lines. */
    const size_t stride = (capacity + 7) / 8 * 8 | 8;
    POLYA_TRY(gp_cholesky_check_size(capacity, outputs, 1));
    POLYA_SCRATCH cholesky_solver *solver = polya_alloc(1, sizeof *solver);
    POLYA_NEED(solver);
    POLYA_NEED(solver->whitened = polya_alloc((outputs + stride) * stride, sizeof(double)));
    solver->factor = (gp_factor){solver->whitened + outputs * stride, stride};
    for (size_t row = 0; known > 0 && row < outputs + known; row++)
        memcpy(solver->whitened + row * stride, old->whitened + row * old->factor.stride,
               (row < outputs ? known : row - outputs + 1) * sizeof(double));
    if (gp->solver)
        destroy(gp->solver);
    gp->solver = POLYA_STEAL(solver);
    return POLYA_OK;
}

static polya_status make_room(gp_process *gp, size_t known)
{
    const cholesky_solver *solver = gp->solver;
    const size_t count = gp->data.count, ample = known + known / 4;
    if (solver && count <= solver->factor.stride)
        return POLYA_OK;
    if (ample > count && reallocate(gp, ample, solver, known) == POLYA_OK)
        return POLYA_OK;
    return reallocate(gp, count, solver, known);
}

static polya_status factor_rows(const gp_process *gp, size_t known)
{
    const gp_factor factor = ((cholesky_solver *)gp->solver)->factor;
    const size_t count = gp->data.count, step = factor.stride + 1;
    POLYA_SCRATCH double *variances = polya_alloc(count - known, sizeof *variances);
    POLYA_NEED(variances);
    const polya_points inputs = gp_inputs(&gp->data);
    POLYA_TRY(polya_kernel_diagonal(gp->kernel, polya_points_slice(inputs, known, count - known),
                                    variances));
    POLYA_TRY(polya_kernel_lower(gp->kernel, inputs, known, factor.values + known * factor.stride,
                                 factor.stride));
    for (size_t row = known; row < count; row++)
        factor.values[row * step] += gp_noise(gp, row, variances[row - known]);
    POLYA_TRY(polya_cholesky_extend(factor.values, known, count, factor.stride));
    for (size_t row = known; row < count; row++) {
        const double root = factor.values[row * step], variance = variances[row - known];
        if (!gp_pivot_is_sound(root * root, gp_noise(gp, row, variance), variance))
            return GP_UNSOUND;
    }
    return POLYA_OK;
}

/* Writes only past the rows already known, so a failure needs no undoing. */
static polya_status extend(gp_process *gp, size_t known)
{
    POLYA_TRY(make_room(gp, known));
    POLYA_TRY(factor_rows(gp, known));
    const cholesky_solver *solver = gp->solver;
    const size_t stride = solver->factor.stride;
    for (size_t row = known; row < gp->data.count; row++) {
        const double *factor_row = solver->factor.values + row * stride;
        POLYA_TRY(polya_poll(0, 0));
        for (size_t output = 0; output < gp->data.outputs; output++) {
            double *whitened = solver->whitened + output * stride;
            const double expected = cblas_ddot((int)row, factor_row, 1, whitened, 1);
            whitened[row] =
                (gp_residual(&gp->data, gp->mean, row, output) - expected) / factor_row[row];
        }
    }
    return POLYA_OK;
}

static polya_status clone_solver(gp_process *copy, const gp_process *gp)
{
    return reallocate(copy, gp->data.count + 1, gp->solver, gp->data.count);
}

static double log_evidence(const gp_process *gp)
{
    const cholesky_solver *solver = gp->solver;
    const size_t count = gp->data.count, stride = solver->factor.stride;
    const double volume =
        (double)count * GP_LOG_TWO_PI + polya_log_determinant(solver->factor.values, count, stride);
    double sum = 0;
    for (size_t output = 0; output < gp->data.outputs; output++) {
        const double *whitened = solver->whitened + output * stride;
        sum += volume + cblas_ddot((int)count, whitened, 1, whitened, 1);
    }
    return -sum / 2;
}

static gp_basis basis_of(const gp_process *gp)
{
    const cholesky_solver *solver = gp->solver;
    return (gp_basis){gp->kernel, gp_inputs(&gp->data), solver->factor, .outputs = gp->data.outputs,
                      .weights = solver->whitened};
}

static polya_status moments(const gp_process *gp, polya_points at, double *mean, double *variance)
{
    const gp_basis basis = basis_of(gp);
    return gp_basis_moments(&basis, at, mean, variance);
}

static polya_status covariance(const gp_process *gp, polya_points at, double *values)
{
    const gp_basis basis = basis_of(gp);
    return gp_basis_covariance(&basis, at, values);
}

static polya_status find_weights(const gp_process *gp, double *weights)
{
    const gp_basis basis = basis_of(gp);
    const size_t count = gp->data.count, outputs = gp->data.outputs;
    POLYA_SCRATCH double *by_output = polya_alloc(outputs * count, sizeof *by_output);
    POLYA_NEED(by_output);
    POLYA_TRY(gp_basis_feature_weights(&basis, by_output));
    POLYA_TRY(polya_solve_transposed(basis.covariance.values, count, basis.covariance.stride,
                                     by_output, outputs));
    for (size_t output = 0; output < outputs; output++)
        cblas_dcopy((int)count, by_output + output * count, 1, weights + output, (int)outputs);
    return POLYA_OK;
}

/* The evidence changes with S by (a a' - outputs S^-1) / 2, where a holds the weights. */
static polya_status sensitivity(const gp_process *gp, const gp_sensitivity *result)
{
    const gp_factor factor = ((cholesky_solver *)gp->solver)->factor;
    const size_t count = gp->data.count, outputs = gp->data.outputs;
    POLYA_TRY(gp_cholesky_check_size(count, 0, 1));
    POLYA_SCRATCH double *inverse = polya_alloc(count * count, sizeof *inverse);
    POLYA_NEED(inverse);
    for (size_t row = 0; row < count; row++)
        memcpy(inverse + row * count, factor.values + row * factor.stride,
               (row + 1) * sizeof *inverse);
    POLYA_TRY(polya_cholesky_invert(inverse, count));
    POLYA_TRY(find_weights(gp, result->weights));
    cblas_dcopy((int)count, inverse, (int)count + 1, result->precision, 1);
    if (!result->by_kernel)
        return POLYA_OK;
    POLYA_BLAS_SCOPE((double)count * (double)count * (double)outputs);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)count, (int)outputs, 0.5,
                result->weights, (int)outputs, -0.5 * (double)outputs, inverse, (int)count);
    return polya_kernel_gram_gradient(gp->kernel, gp_inputs(&gp->data), inverse, count,
                                      result->by_kernel);
}

static size_t saved_size(const gp_data *data)
{
    return data->count * (data->count + 1) / 2 + data->outputs * data->count;
}

static polya_status write_solver(const gp_process *gp, polya_value *numbers)
{
    const cholesky_solver *solver = gp->solver;
    const size_t count = gp->data.count;
    POLYA_TRY(polya_give(numbers, polya_array_new(saved_size(&gp->data))));
    double *next = gp_factor_pack(solver->factor, count, ((polya_array *)numbers->object)->values);
    const gp_basis basis = basis_of(gp);
    return gp_basis_feature_weights(&basis, next);
}

static polya_status read_solver(gp_process *gp, const polya_array *numbers)
{
    const size_t count = gp->data.count;
    if (numbers->count != saved_size(&gp->data))
        return GP_DAMAGED;
    POLYA_TRY(make_room(gp, 0));
    const cholesky_solver *solver = gp->solver;
    const double *next = gp_factor_unpack(solver->factor, count, numbers->values);
    for (size_t output = 0; output < gp->data.outputs; output++)
        memcpy(solver->whitened + output * solver->factor.stride, next + output * count,
               count * sizeof *next);
    return isfinite(polya_log_determinant(solver->factor.values, count, solver->factor.stride))
               ? POLYA_OK
               : GP_DAMAGED;
}

const gp_method gp_cholesky = {
    .name = "cholesky",
    .extend = extend,
    .clone = clone_solver,
    .destroy = destroy,
    .log_evidence = log_evidence,
    .moments = moments,
    .covariance = covariance,
    .sensitivity = sensitivity,
    .write = write_solver,
    .read = read_solver,
};
