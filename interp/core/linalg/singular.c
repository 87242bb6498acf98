/* Singular values. The reduction follows LAPACK's dgebrd, which cannot be interrupted. */
#include "core/linalg/singular.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "polya/memory.h"
#include "polya/work.h"

enum { WIDEST_PANEL = 32 };
/* A panel reads the matrix twice for each of its columns; it may read this many entries. */
constexpr double ENTRIES_PER_POLL = 2e8;

/* LAPACKE has no wrapper for it. */
void dlabrd_(const int *rows, const int *columns, const int *width, double *matrix,
             const int *stride, double *diagonal, double *above, double *left_scales,
             double *right_scales, double *x, const int *x_stride, double *y, const int *y_stride);

/* A matrix on its way to upper bidiagonal form, by reflections that it keeps in its own place. */
typedef struct reduction {
    double *matrix;
    int rows, columns;
    double *diagonal, *above, *left_scales, *right_scales;
    double *work;
} reduction;

static void reduce_panel(const reduction *self, int done, int width)
{
    const int stride = self->rows, rows = self->rows - done, columns = self->columns - done;
    double *corner = self->matrix + (size_t)done * (size_t)(stride + 1);
    double *x = self->work, *y = x + (size_t)rows * (size_t)width;
    dlabrd_(&rows, &columns, &width, corner, &stride, self->diagonal + done, self->above + done,
            self->left_scales + done, self->right_scales + done, x, &rows, y, &columns);
    if (width == columns)
        return;
    double *right = corner + (size_t)width * (size_t)stride;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, rows - width, columns - width, width, -1,
                corner + width, stride, y + width, columns, 1, right + width, stride);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows - width, columns - width, width, -1,
                x + width, rows, right, stride, 1, right + width, stride);
}

static polya_status reduce(const reduction *self)
{
    for (int done = 0, width; done < self->columns; done += width) {
        const int left = self->columns - done;
        const double entries = (double)(self->rows - done) * left;
        POLYA_BLAS_SCOPE(entries * left);
        POLYA_TRY(polya_poll(done, self->columns));
        width = 1 + (int)fmin(ENTRIES_PER_POLL / (2 * entries), fmin(left, WIDEST_PANEL) - 1);
        reduce_panel(self, done, width);
    }
    return POLYA_OK;
}

polya_status singular_values(double *matrix, size_t rows, size_t columns, double *values,
                             double *vector)
{
    POLYA_SCRATCH double *room =
        polya_alloc(3 * columns + WIDEST_PANEL * (rows + columns), sizeof *room);
    POLYA_NEED(room);
    const reduction self = {.matrix = matrix,
                            .rows = (int)rows,
                            .columns = (int)columns,
                            .diagonal = values,
                            .above = room,
                            .left_scales = room + columns,
                            .right_scales = room + 2 * columns,
                            .work = room + 3 * columns};
    POLYA_TRY(reduce(&self));
    if (vector)
        LAPACKE_dormbr_work(LAPACK_COL_MAJOR, 'Q', 'L', 'T', self.rows, 1, self.columns, matrix,
                            self.rows, self.left_scales, vector, self.rows, self.work, 1);
    if (LAPACKE_dbdsqr_work(LAPACK_COL_MAJOR, 'U', self.columns, 0, 0, vector != nullptr, values,
                            self.above, nullptr, 1, nullptr, 1, vector, self.rows, self.work) != 0)
        return POLYA_FAIL(POLYA_NUMERICAL, "a matrix could not be decomposed");
    return POLYA_OK;
}
