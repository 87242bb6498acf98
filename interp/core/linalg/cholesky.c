/* Cholesky factors and solves, in panels with a poll between them. */
#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "polya/linalg.h"
#include "polya/work.h"

enum { PANEL = 256, TILE = 32 };

/* Floating-point operations between polls. */
#define WORK_PER_POLL 2e9

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t rows_per_poll(size_t size)
{
    return PANEL + (size_t)(WORK_PER_POLL / ((double)size * (double)size + 1));
}

static polya_status solve_rows(const double *factor, size_t size, size_t stride,
                               CBLAS_TRANSPOSE side, double *rows, size_t count, size_t row_stride)
{
    if (count == 1 && size > 0) {
        cblas_dtrsv(CblasRowMajor, CblasLower, side == CblasTrans ? CblasNoTrans : CblasTrans,
                    CblasNonUnit, (int)size, factor, (int)stride, rows, 1);
        return POLYA_OK;
    }
    for (size_t done = 0, step = rows_per_poll(size); done < count && size > 0; done += step) {
        POLYA_TRY(polya_poll(0, 0));
        cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, side, CblasNonUnit,
                    (int)smaller(step, count - done), (int)size, 1, factor, (int)stride,
                    rows + done * row_stride, (int)row_stride);
    }
    return POLYA_OK;
}

polya_status polya_solve_lower(const double *factor, size_t size, size_t stride, double *vectors,
                               size_t count)
{
    return solve_rows(factor, size, stride, CblasTrans, vectors, count, size);
}

polya_status polya_solve_transposed(const double *factor, size_t size, size_t stride,
                                    double *vectors, size_t count)
{
    return solve_rows(factor, size, stride, CblasNoTrans, vectors, count, size);
}

/* Takes a factored block of `width` rows out of the `rest` rows below it. */
static polya_status eliminate(double *block, size_t width, size_t rest, size_t stride)
{
    if (width == 0 || rest == 0)
        return POLYA_OK;
    double *below = block + width * stride;
    POLYA_TRY(solve_rows(block, width, stride, CblasTrans, below, rest, stride));
    for (size_t done = 0, step = rows_per_poll(rest); done < width; done += step) {
        POLYA_TRY(polya_poll(0, 0));
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)rest,
                    (int)smaller(step, width - done), -1, below + done, (int)stride, 1,
                    below + width, (int)stride);
    }
    return POLYA_OK;
}

polya_status polya_cholesky(double *matrix, size_t size, size_t stride)
{
    for (size_t done = 0; done < size; done += PANEL) {
        const size_t width = smaller(PANEL, size - done);
        double *block = matrix + done * (stride + 1);
        /* A lower triangle by rows is an upper one by columns, which LAPACK takes without a copy.
         */
        if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)width, block, (int)stride) != 0 ||
            !isfinite(block[(width - 1) * (stride + 1)]))
            return POLYA_FAIL(POLYA_NUMERICAL, "the matrix is not positive definite");
        POLYA_TRY(eliminate(block, width, size - done - width, stride));
    }
    return POLYA_OK;
}

polya_status polya_cholesky_extend(double *matrix, size_t known, size_t size, size_t stride)
{
    if (known == size)
        return POLYA_OK;
    POLYA_TRY(eliminate(matrix, known, size - known, stride));
    return polya_cholesky(matrix + known * (stride + 1), size - known, stride);
}

double polya_log_determinant(const double *factor, size_t size, size_t stride)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += log(factor[i * (stride + 1)]);
    return 2 * sum;
}

void polya_symmetrize(double *matrix, size_t size)
{
    for (size_t first = 0; first < size; first += TILE)
        for (size_t i = first; i < size; i++)
            for (size_t j = first; j < smaller(first + TILE, i); j++)
                matrix[j * size + i] = matrix[i * size + j];
}
