/*
 * The variational approximation through inducing points (Titsias, 2009). With U the features of the
 * inputs, S = U U' + noise, and the posterior is that of a linear regression on U. Its normal
 * equations are kept as the triangle of a QR factorisation, which takes new rows at O(m^2) each.
 */
#include <cblas.h>
#include <lapacke.h>
#include <string.h>

#include "basis.h"
#include "polya/linalg.h"
#include "polya/work.h"

enum { REFLECTORS = 32 };

/* The values at the inducing points are taken with this share of noise; the bound still holds. */
constexpr double BLUR = 1e-8;

/* The first two are sums over the rows; the rest is the numbers of two square matrices. */
typedef struct inducing_solver {
    double log_noise, unexplained_share;
    double numbers[];
} inducing_solver;

static size_t width_of(const gp_process *gp)
{
    return gp->inducing.count + gp->data.outputs;
}

static size_t solver_bytes(const gp_process *gp)
{
    const size_t size = gp->inducing.count, width = width_of(gp);
    return sizeof(inducing_solver) + (size * size + width * width) * sizeof(double);
}

/* M continues below with a row for each output: its weights, and then what they leave unfitted. */
static gp_basis basis_in(const gp_process *gp, inducing_solver *solver)
{
    const size_t size = gp->inducing.count, width = width_of(gp);
    double *precision = solver->numbers + size * size;
    return (gp_basis){gp->kernel,         gp->inducing,     {solver->numbers, size},
                      {precision, width}, gp->data.outputs, precision + size * width};
}

static polya_status make_solver(gp_process *gp)
{
    if (gp->inducing.dimension != gp->data.dimension)
        return POLYA_FAIL(POLYA_INVALID, "x has dimension %zu, but the inducing points have %zu",
                          gp->data.dimension, gp->inducing.dimension);
    POLYA_NEED(gp->solver = polya_alloc_zeroed(1, solver_bytes(gp)));
    return POLYA_OK;
}

static polya_status start_from_prior(gp_process *gp)
{
    POLYA_TRY(make_solver(gp));
    const gp_basis basis = basis_in(gp, gp->solver);
    const size_t size = gp->inducing.count;
    double *covariance = basis.covariance.values;
    POLYA_TRY(polya_kernel_lower(gp->kernel, gp->inducing, 0, covariance, size));
    for (size_t i = 0; i < size; i++) {
        double *variance = covariance + i * (size + 1);
        *variance = *variance == 0 ? 1 : *variance * (1 + BLUR);
        basis.precision.values[i * (basis.precision.stride + 1)] = 1;
    }
    return polya_cholesky(covariance, size, size);
}

/* Some consecutive rows of the data. */
typedef struct chunk {
    size_t first;
    polya_points x;
    double *features, *noise, *unexplained;
    double *work; /* room for the features and the residuals once more */
} chunk;

static double *allocate_chunk(const gp_process *gp, size_t capacity, chunk *rows)
{
    double *block = polya_alloc(capacity * (2 + 2 * width_of(gp)), sizeof *block);
    if (block)
        *rows = (chunk){.noise = block,
                        .unexplained = block + capacity,
                        .features = block + 2 * capacity,
                        .work = block + (2 + width_of(gp)) * capacity};
    return block;
}

static polya_status load_chunk(const gp_process *gp, size_t first, size_t capacity, chunk *rows)
{
    const gp_basis basis = basis_in(gp, gp->solver);
    const size_t size = gp->inducing.count, count = gp_smaller(capacity, gp->data.count - first);
    rows->first = first;
    rows->x = polya_points_slice(gp_inputs(&gp->data), first, count);
    POLYA_TRY(polya_poll((double)first, (double)gp->data.count));
    POLYA_TRY(gp_basis_features(&basis, rows->x, rows->features));
    POLYA_TRY(polya_kernel_diagonal(gp->kernel, rows->x, rows->unexplained));
    for (size_t i = 0; i < count; i++) {
        const double *features = rows->features + i * size;
        rows->noise[i] = gp_noise(gp, first + i, rows->unexplained[i]);
        rows->unexplained[i] -= cblas_ddot((int)size, features, 1, features, 1);
        if (gp_given_noise(gp, first + i) == 0)
            return POLYA_FAIL(POLYA_UNDEFINED,
                              "row %zu has no noise, but inducing points need noise_sd above 0",
                              first + i + 1);
    }
    return POLYA_OK;
}

/* Takes in one row by Givens rotations, which for so little work beat LAPACK's blocks. */
static void rotate_in(gp_factor triangle, size_t width, double *row)
{
    for (size_t j = 0; j < width; j++) {
        double *diagonal = triangle.values + j * (width + 1);
        const double length = hypot(*diagonal, row[j]);
        if (length > 0)
            cblas_drot((int)(width - j), diagonal, (int)width, row + j, 1, *diagonal / length,
                       row[j] / length);
    }
}

static polya_status absorb(const gp_process *gp, const chunk *rows, inducing_solver *solver)
{
    const size_t size = gp->inducing.count, width = width_of(gp), count = rows->x.count;
    const size_t reflectors = gp_smaller(REFLECTORS, width);
    POLYA_SCRATCH double *work = polya_alloc(2 * reflectors * width, sizeof *work);
    POLYA_NEED(work);
    for (size_t i = 0; i < count; i++) {
        const double weight = 1 / sqrt(rows->noise[i]);
        for (size_t j = 0; j < size; j++)
            rows->work[j * count + i] = weight * rows->features[i * size + j];
        for (size_t j = size; j < width; j++)
            rows->work[j * count + i] =
                weight * gp_residual(&gp->data, gp->mean, rows->first + i, j - size);
        solver->log_noise += log(rows->noise[i]);
        solver->unexplained_share += rows->unexplained[i] / rows->noise[i];
    }
    const gp_factor triangle = basis_in(gp, solver).precision;
    if (count == 1)
        rotate_in(triangle, width, rows->work);
    else
        LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, (int)count, (int)width, 0, (int)reflectors,
                            triangle.values, (int)width, rows->work, (int)count, work,
                            (int)reflectors, work + reflectors * width);
    return POLYA_OK;
}

/* Only the loading of a chunk is likely to fail, so one chunk needs no copy to fall back on. */
static polya_status extend(gp_process *gp, size_t known)
{
    if (!gp->solver)
        POLYA_TRY(start_from_prior(gp));
    const gp_basis basis = basis_in(gp, gp->solver);
    const size_t added = gp->data.count - known,
                 capacity = gp_smaller(gp_basis_chunk(&basis), added);
    chunk rows;
    POLYA_SCRATCH double *block = allocate_chunk(gp, capacity, &rows);
    POLYA_NEED(block);
    POLYA_SCRATCH inducing_solver *copy = nullptr;
    if (added > capacity)
        POLYA_NEED(copy = polya_duplicate(gp->solver, 1, solver_bytes(gp)));
    for (size_t first = known; first < gp->data.count; first += capacity) {
        POLYA_TRY(load_chunk(gp, first, capacity, &rows));
        POLYA_TRY(absorb(gp, &rows, copy ? copy : gp->solver));
    }
    if (copy)
        memcpy(gp->solver, copy, solver_bytes(gp));
    return POLYA_OK;
}

static polya_status clone_solver(gp_process *copy, const gp_process *gp)
{
    POLYA_NEED(copy->solver = polya_duplicate(gp->solver, 1, solver_bytes(gp)));
    return POLYA_OK;
}

/* Titsias's lower bound: log N(y; 0, S), less half the unexplained variance in units of noise. */
static double log_evidence(const gp_process *gp)
{
    const inducing_solver *solver = gp->solver;
    const gp_basis basis = basis_in(gp, gp->solver);
    const size_t size = gp->inducing.count, width = width_of(gp);
    double volume = (double)gp->data.count * GP_LOG_TWO_PI + solver->log_noise, misfit = 0;
    for (size_t i = 0; i < size; i++)
        volume += 2 * log(fabs(basis.precision.values[i * (width + 1)]));
    for (size_t output = 0; output < basis.outputs; output++) {
        const double *left = basis.weights + output * width + size;
        misfit += cblas_ddot((int)output + 1, left, 1, left, 1);
    }
    return -((double)basis.outputs * (volume + solver->unexplained_share) + misfit) / 2;
}

static polya_status moments(const gp_process *gp, polya_points at, double *mean, double *variance)
{
    const gp_basis basis = basis_in(gp, gp->solver);
    return gp_basis_moments(&basis, at, mean, variance);
}

static polya_status covariance(const gp_process *gp, polya_points at, double *values)
{
    const gp_basis basis = basis_in(gp, gp->solver);
    return gp_basis_covariance(&basis, at, values);
}

/* Woodbury's identity. `slopes` weigh the features; the chunk's work gets U M^-T. */
static polya_status row_sensitivity(const gp_process *gp, const chunk *rows, const double *slopes,
                                    const gp_sensitivity *result)
{
    const gp_factor precision = basis_in(gp, gp->solver).precision;
    const size_t size = gp->inducing.count, outputs = gp->data.outputs;
    memcpy(rows->work, rows->features, rows->x.count * size * sizeof *rows->work);
    POLYA_TRY(
        polya_solve_lower(precision.values, size, precision.stride, rows->work, rows->x.count));
    for (size_t i = 0, row = rows->first; i < rows->x.count; i++, row++) {
        const double *u = rows->features + i * size, *v = rows->work + i * size;
        const double noise = rows->noise[i];
        result->unexplained[row] = rows->unexplained[i];
        result->precision[row] = (1 - cblas_ddot((int)size, v, 1, v, 1) / noise) / noise;
        for (size_t output = 0; output < outputs; output++) {
            const double fitted = cblas_ddot((int)size, u, 1, slopes + output * size, 1);
            result->weights[row * outputs + output] =
                (gp_residual(&gp->data, gp->mean, row, output) - fitted) / noise;
        }
    }
    return POLYA_OK;
}

/*
 * The bound changes with U by G = weights slopes + outputs U (I - (M M')^-1) / noise, and so with
 * k(x, z) by G L^-1. `by_basis` gathers U' G L^-1.
 */
static polya_status row_gradient(const gp_process *gp, const chunk *rows, const double *slopes,
                                 const gp_sensitivity *result, double *by_basis)
{
    const gp_basis basis = basis_in(gp, gp->solver);
    const size_t size = gp->inducing.count, outputs = gp->data.outputs, count = rows->x.count;
    double *change = rows->work;
    POLYA_TRY(polya_solve_transposed(basis.precision.values, size, basis.precision.stride, change,
                                     count));
    for (size_t i = 0; i < count; i++) {
        const double factor = (double)outputs / rows->noise[i];
        for (size_t cell = i * size; cell < (i + 1) * size; cell++)
            change[cell] = factor * (rows->features[cell] - change[cell]);
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, (int)size, (int)outputs, 1,
                result->weights + rows->first * outputs, (int)outputs, slopes, (int)size, 1, change,
                (int)size);
    POLYA_TRY(polya_solve_transposed(basis.covariance.values, size, size, change, count));
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)size, (int)size, (int)count, 1,
                rows->features, (int)size, change, (int)size, 1, by_basis, (int)size);
    return polya_kernel_cross_gradient(gp->kernel, rows->x, gp->inducing, change, size,
                                       result->by_kernel);
}

/* The bound changes with k(z, z) by -L^-T U' G L^-1 / 2. */
static polya_status basis_gradient(const gp_process *gp, double *by_basis, double *by_kernel)
{
    const size_t size = gp->inducing.count;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, (int)size,
                (int)size, -0.5, basis_in(gp, gp->solver).covariance.values, (int)size, by_basis,
                (int)size);
    cblas_dscal((int)size, 1 + BLUR, by_basis, (int)size + 1);
    return polya_kernel_cross_gradient(gp->kernel, gp->inducing, gp->inducing, by_basis, size,
                                       by_kernel);
}

static polya_status sensitivity(const gp_process *gp, const gp_sensitivity *result)
{
    const gp_basis basis = basis_in(gp, gp->solver);
    const size_t size = gp->inducing.count, capacity = gp_basis_chunk(&basis);
    chunk rows;
    POLYA_SCRATCH double *block = allocate_chunk(gp, capacity, &rows);
    POLYA_SCRATCH double *slopes = polya_alloc(basis.outputs * size, sizeof *slopes);
    POLYA_SCRATCH double *by_basis = polya_alloc_zeroed(size * size, sizeof *by_basis);
    POLYA_NEED(block && slopes && by_basis);
    POLYA_TRY(gp_basis_feature_weights(&basis, slopes));
    for (size_t first = 0; first < gp->data.count; first += capacity) {
        POLYA_TRY(load_chunk(gp, first, capacity, &rows));
        POLYA_TRY(row_sensitivity(gp, &rows, slopes, result));
        if (result->by_kernel)
            POLYA_TRY(row_gradient(gp, &rows, slopes, result, by_basis));
    }
    return result->by_kernel ? basis_gradient(gp, by_basis, result->by_kernel) : POLYA_OK;
}

static size_t saved_size(const gp_process *gp)
{
    const size_t size = gp->inducing.count, width = width_of(gp);
    return 2 + size * (size + 1) / 2 + width * (width + 1) / 2;
}

static polya_status write_solver(const gp_process *gp, polya_value *numbers)
{
    const inducing_solver *solver = gp->solver;
    const gp_basis basis = basis_in(gp, gp->solver);
    POLYA_TRY(polya_give(numbers, polya_array_new(saved_size(gp))));
    double *next = ((polya_array *)numbers->object)->values;
    *next++ = solver->log_noise;
    *next++ = solver->unexplained_share;
    next = gp_factor_pack(basis.covariance, gp->inducing.count, next);
    gp_factor_pack(basis.precision, width_of(gp), next);
    return POLYA_OK;
}

static polya_status read_solver(gp_process *gp, const polya_array *numbers)
{
    if (numbers->count != saved_size(gp))
        return GP_DAMAGED;
    POLYA_TRY(make_solver(gp));
    inducing_solver *solver = gp->solver;
    const gp_basis basis = basis_in(gp, solver);
    const size_t size = gp->inducing.count;
    const double *next = numbers->values;
    solver->log_noise = *next++;
    solver->unexplained_share = *next++;
    next = gp_factor_unpack(basis.covariance, size, next);
    gp_factor_unpack(basis.precision, width_of(gp), next);
    const double volume = polya_log_determinant(basis.covariance.values, size, size);
    return isfinite(volume + log_evidence(gp)) ? POLYA_OK : GP_DAMAGED;
}

const gp_method gp_inducing = {
    .name = "inducing",
    .extend = extend,
    .clone = clone_solver,
    .destroy = polya_free,
    .log_evidence = log_evidence,
    .moments = moments,
    .covariance = covariance,
    .sensitivity = sensitivity,
    .write = write_solver,
    .read = read_solver,
};
