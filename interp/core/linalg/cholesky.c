/* Cholesky factors and solves, in panels with a poll between them. */
#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "polya/linalg.h"
#include "polya/work.h"

enum { PANEL = 256, TILE = 32 };

/* Floating-point operations between polls. */
constexpr double WORK_PER_POLL = 2e9;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many slices, of this many operations each, to take between polls. */
static size_t per_poll(double work, size_t least)
{
    return least + (size_t)(WORK_PER_POLL / (work + 1));
}

/* Solves for a few rows, a panel of columns at a time: forwards for L, and backwards for L'. */
static polya_status solve_band(const double *factor, size_t size, size_t stride,
                               CBLAS_TRANSPOSE side, double *rows, size_t count, size_t row_stride)
{
    const bool forwards = side == CblasTrans;
    const size_t step = per_poll((double)count * (double)size, PANEL);
    for (size_t done = 0; done < size; done += step) {
        const size_t width = smaller(step, size - done);
        const size_t first = forwards ? done : size - done - width;
        const size_t solved = forwards ? 0 : first + width;
        const double *link = factor + (forwards ? first * stride : solved * stride + first);
        POLYA_TRY(polya_poll(0, 0));
        if (done > 0)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, side, (int)count, (int)width, (int)done, -1,
                        rows + solved, (int)row_stride, link, (int)stride, 1, rows + first,
                        (int)row_stride);
        cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, side, CblasNonUnit, (int)count,
                    (int)width, 1, factor + first * (stride + 1), (int)stride, rows + first,
                    (int)row_stride);
    }
    return POLYA_OK;
}

static polya_status solve_rows(const double *factor, size_t size, size_t stride,
                               CBLAS_TRANSPOSE side, double *rows, size_t count, size_t row_stride)
{
    if (count == 1 && size > 0) {
        cblas_dtrsv(CblasRowMajor, CblasLower, side == CblasTrans ? CblasNoTrans : CblasTrans,
                    CblasNonUnit, (int)size, factor, (int)stride, rows, 1);
        return POLYA_OK;
    }
    POLYA_BLAS_SCOPE((double)size * (double)size * (double)count);
    const size_t step = per_poll((double)size * (double)size, PANEL);
    for (size_t done = 0; done < count; done += step)
        POLYA_TRY(solve_band(factor, size, stride, side, rows + done * row_stride,
                             smaller(step, count - done), row_stride));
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

polya_status polya_add_products(const double *rows, size_t count, size_t length, size_t row_stride,
                                double sign, double *matrix, size_t stride)
{
    POLYA_BLAS_SCOPE((double)count * (double)count * (double)length);
    const size_t step = per_poll((double)count * (double)count, PANEL);
    for (size_t done = 0; done < length; done += step) {
        const size_t depth = smaller(step, length - done);
        const size_t band = per_poll((double)count * (double)depth, PANEL);
        for (size_t first = 0; first < count; first += band) {
            const int height = (int)smaller(band, count - first);
            const double *some = rows + first * row_stride + done;
            POLYA_TRY(polya_poll(0, 0));
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, height, (int)first, (int)depth,
                        sign, some, (int)row_stride, rows + done, (int)row_stride, 1,
                        matrix + first * stride, (int)stride);
            cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, height, (int)depth, sign, some,
                        (int)row_stride, 1, matrix + first * (stride + 1), (int)stride);
        }
    }
    return POLYA_OK;
}

/* Takes a factored block of `width` rows out of the `rest` rows below it. */
static polya_status eliminate(double *block, size_t width, size_t rest, size_t stride)
{
    if (width == 0 || rest == 0)
        return POLYA_OK;
    double *below = block + width * stride;
    POLYA_TRY(solve_rows(block, width, stride, CblasTrans, below, rest, stride));
    return polya_add_products(below, rest, width, stride, -1, below + width, stride);
}

polya_status polya_cholesky(double *matrix, size_t size, size_t stride)
{
    POLYA_BLAS_SCOPE(pow((double)size, 3) / 3);
    for (size_t done = 0; done < size; done += PANEL) {
        const size_t width = smaller(PANEL, size - done);
        double *block = matrix + done * (stride + 1);
        /* A lower triangle by rows is an upper one by columns, which LAPACK needs no copy of. */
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

/* LAPACK's dpotri, in panels between which we can poll: L becomes T = L^-1, and then T' T. */
polya_status polya_cholesky_invert(double *matrix, size_t size)
{
    POLYA_BLAS_SCOPE(pow((double)size, 3) / 3);
    const int stride = (int)size;
    const size_t step = smaller(PANEL / 2, per_poll((double)size * (double)size, TILE));
    for (size_t done = 0; done < size; done += step) {
        const int height = (int)smaller(step, size - done), width = (int)done;
        double *rows = matrix + done * size, *corner = rows + done;
        POLYA_TRY(polya_poll(0, 0));
        LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', height, corner, stride);
        cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, height,
                    width, -1, matrix, stride, rows, stride);
        cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, height, width,
                    1, corner, stride, rows, stride);
    }
    for (size_t done = 0; done < size; done += step) {
        const int height = (int)smaller(step, size - done), width = (int)done;
        double *rows = matrix + done * size, *corner = rows + done;
        POLYA_TRY(polya_poll(0, 0));
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, width, height, 1, rows, stride, 1,
                    matrix, stride);
        cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, height, width,
                    1, corner, stride, rows, stride);
        LAPACKE_dlauum_work(LAPACK_COL_MAJOR, 'U', height, corner, stride);
    }
    return POLYA_OK;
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
