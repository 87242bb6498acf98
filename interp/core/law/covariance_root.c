/* Densities and draws through the square root of a covariance, which may be singular. */
#include <cblas.h>
#include <float.h>
#include <string.h>

#include "core/law/mvnormal.h"
#include "polya/linalg.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/work.h"

/* Below this size a call of BLAS costs more than it saves. */
enum { BLAS_FROM = 16 };

/* Points of up to this many coordinates need no allocation. */
enum { SMALL = 16 };

/* Up to this size the triangular solve of BLAS is mostly overhead. */
enum { LANES_UP_TO = 128, LANES = 32 };

static void list_swaps(polya_root *root)
{
    for (size_t i = 0; i < root->size; i++)
        root->swaps[root->order[i]] = i;
    /* An entry that an earlier exchange moved is where that exchange put it. */
    for (size_t i = 0; i < root->size; i++)
        while (root->swaps[i] < i)
            root->swaps[i] = root->swaps[root->swaps[i]];
}

/*
 * The support is the graph of the map B from the pivots to the other variables. Its volume is
 * theirs times the square root of det(I + B' B), whose log this finds.
 */
static polya_status log_stretch(const polya_root *root, double *log_determinant)
{
    const size_t rank = root->rank, rest = root->size - rank;
    POLYA_SCRATCH double *map = polya_alloc(rest * rank, sizeof *map);
    POLYA_SCRATCH double *gram = polya_alloc_zeroed(rank * rank, sizeof *gram);
    POLYA_NEED(map && gram);
    for (size_t i = 0; i < rest; i++)
        memcpy(map + i * rank, root->lower + (rank + i) * root->size, rank * sizeof *map);
    POLYA_TRY(polya_solve_transposed(root->lower, rank, root->size, map, rest));
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)rank, (int)rest, 1, map, (int)rank, 0,
                gram, (int)rank);
    for (size_t i = 0; i < rank; i++)
        gram[i * (rank + 1)] += 1;
    POLYA_TRY(polya_cholesky(gram, rank, rank));
    *log_determinant = polya_log_determinant(gram, rank, rank);
    return POLYA_OK;
}

polya_status polya_root_new(const double *covariance, size_t size, polya_root **root)
{
    const size_t entries = size * size;
    POLYA_SCRATCH polya_root *made =
        polya_alloc(1, sizeof *made + entries * sizeof(double) + 2 * size * sizeof(size_t));
    POLYA_NEED(made);
    made->size = size;
    made->order = (size_t *)(made->lower + entries);
    made->swaps = made->order + size;
    memcpy(made->lower, covariance, entries * sizeof(double));
    POLYA_TRY(polya_cholesky_pivoted(made->lower, size, made->order, &made->rank));
    list_swaps(made);
    double stretch = 0;
    if (made->rank > 0 && made->rank < size)
        POLYA_TRY(log_stretch(made, &stretch));
    made->log_peak = -(double)made->rank * POLYA_LOG_ROOT_TWO_PI -
                     (polya_log_determinant(made->lower, made->rank, size) + stretch) / 2;
    *root = POLYA_STEAL(made);
    return POLYA_OK;
}

static double dot(const double *a, const double *b, size_t count)
{
    if (count >= BLAS_FROM)
        return cblas_ddot((int)count, a, 1, b, 1);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

bool polya_root_whiten(const polya_root *root, const double *mean, const double *point,
                       double *standard)
{
    for (size_t i = 0; i < root->size; i++) {
        const double *row = root->lower + i * root->size;
        const size_t j = root->order[i], used = i < root->rank ? i : root->rank;
        const double left = point[j] - mean[j] - dot(row, standard, used);
        if (i < root->rank) {
            standard[i] = left / row[i];
            continue;
        }
        /* Allows ten times the sd that the factorisation would have dropped as rounding. */
        const double dropped = 8 * DBL_EPSILON * (double)root->size * dot(row, row, used);
        if (!(fabs(left) <= 10 * sqrt(dropped) + 1e-14 * fabs(point[j])))
            return false;
    }
    return true;
}

/* A point so far out that its distance overflows has density 0. */
static double log_density(const polya_root *root, double square)
{
    return square < INFINITY ? root->log_peak - square / 2 : -INFINITY;
}

double polya_root_log_pdf(const polya_root *root, const double *mean, const double *point)
{
    double small[SMALL] = {};
    POLYA_SCRATCH double *large =
        root->size > SMALL ? polya_alloc(root->size, sizeof *large) : nullptr;
    double *standard = root->size > SMALL ? large : small;
    if (!standard)
        return NAN;
    if (!polya_root_whiten(root, mean, point, standard))
        return -INFINITY;
    return log_density(root, dot(standard, standard, root->rank));
}

/* Forward substitution with a point in each vector lane; spare lanes repeat the first point. */
POLYA_VECTORIZED static void log_pdfs_in_lanes(const polya_root *root, const double *mean,
                                               const double *points, size_t count, double *values)
{
    double standard[LANES_UP_TO][LANES], squares[LANES] = {};
    for (size_t i = 0; i < root->size; i++) {
        const double *row = root->lower + i * root->size;
        const size_t variable = root->order[i];
        double left[LANES];
        for (size_t k = 0; k < LANES; k++)
            standard[i][k] = points[(k < count ? k : 0) * root->size + variable] - mean[variable];
        memcpy(left, standard[i], sizeof left);
        for (size_t j = 0; j < i; j++)
#pragma GCC unroll 32
            for (size_t k = 0; k < LANES; k++)
                left[k] -= row[j] * standard[j][k];
        for (size_t k = 0; k < LANES; k++) {
            standard[i][k] = left[k] / row[i];
            squares[k] += standard[i][k] * standard[i][k];
        }
    }
    for (size_t k = 0; k < count && k < LANES; k++)
        values[k] = log_density(root, squares[k]);
}

polya_status polya_root_log_pdfs(const polya_root *root, const double *mean, const double *points,
                                 size_t count, double *values)
{
    const size_t size = root->size;
    if (size <= LANES_UP_TO) {
        for (size_t i = 0; i < count; i += LANES)
            log_pdfs_in_lanes(root, mean, points + i * size, count - i, values + i);
        return POLYA_OK;
    }
    POLYA_SCRATCH double *standard = polya_alloc(count * size, sizeof *standard);
    POLYA_NEED(standard);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < size; j++)
            standard[i * size + j] = points[i * size + root->order[j]] - mean[root->order[j]];
    POLYA_TRY(polya_solve_lower(root->lower, size, size, standard, count));
    for (size_t i = 0; i < count; i++)
        values[i] = log_density(root, dot(standard + i * size, standard + i * size, size));
    return POLYA_OK;
}

static void correlate(const polya_root *root, double *points, size_t count)
{
    const size_t size = root->size;
    if (size >= BLAS_FROM && count > 1) {
        cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)count,
                    (int)size, 1, root->lower, (int)size, points, (int)size);
        return;
    }
    for (double *point = points; point < points + count * size; point += size)
        for (size_t i = size; i-- > 0;)
            point[i] = dot(root->lower + i * size, point, i < root->rank ? i + 1 : root->rank);
}

void polya_root_sample(const polya_root *root, polya_rng *rng, double *points, size_t count)
{
    const size_t size = root->size;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < size; j++)
            points[i * size + j] = j < root->rank ? polya_random_normal(rng) : 0;
    correlate(root, points, count);
    for (double *point = points; point < points + count * size; point += size)
        for (size_t j = 0; j < size; j++) {
            const double kept = point[j];
            point[j] = point[root->swaps[j]];
            point[root->swaps[j]] = kept;
        }
}
