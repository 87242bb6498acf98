/* The pivoted Cholesky factor. It follows LAPACK's dpstrf, which cannot be interrupted. */
#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "polya/linalg.h"
#include "polya/memory.h"
#include "polya/work.h"

enum { PANEL = 64 };

typedef struct pivoting {
    double *matrix;
    size_t size, *order;
    double *variance; /* of each variable */
    double *left;     /* the part of it that the columns so far do not explain */
} pivoting;

/* The variable from `first` on with most left to explain; `size` if all of that is rounding. */
static size_t choose_pivot(const pivoting *state, size_t first)
{
    const double rounding = 8 * DBL_EPSILON * (double)state->size;
    size_t best = state->size;
    double most = 0;
    for (size_t i = first; i < state->size; i++)
        if (state->left[i] > most && state->left[i] > rounding * state->variance[i]) {
            most = state->left[i];
            best = i;
        }
    return best;
}

static void swap(double *a, double *b)
{
    const double kept = *a;
    *a = *b;
    *b = kept;
}

/* Exchanges variables j < k within the lower triangle. */
static void exchange(pivoting *state, size_t j, size_t k)
{
    const size_t size = state->size, index = state->order[j];
    double *a = state->matrix;
    state->order[j] = state->order[k];
    state->order[k] = index;
    swap(&state->variance[j], &state->variance[k]);
    swap(&state->left[j], &state->left[k]);
    for (size_t i = 0; i < j; i++)
        swap(&a[j * size + i], &a[k * size + i]);
    for (size_t i = j + 1; i < size; i++)
        if (i != k)
            swap(&a[i * size + j], i < k ? &a[k * size + i] : &a[i * size + k]);
}

/* The columns before `panel` have already been taken out of the rest of the matrix. */
static void finish_column(pivoting *state, size_t panel, size_t j)
{
    const size_t size = state->size;
    double *row = state->matrix + j * size;
    row[j] = sqrt(state->left[j]);
    if (j > panel && j + 1 < size)
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)(size - j - 1), (int)(j - panel), -1,
                    row + size + panel, (int)size, row + panel, 1, 1, row + size + j, (int)size);
    for (size_t i = j + 1; i < size; i++) {
        double *entry = &state->matrix[i * size + j];
        *entry /= row[j];
        /* A matrix with rounding errors in it must not inflate a variance. */
        const double room = fmax(state->left[i], 0) + DBL_EPSILON * fabs(state->variance[i]);
        if (*entry * *entry > 2 * room)
            *entry = copysign(sqrt(room), *entry);
        state->left[i] -= *entry * *entry;
    }
}

static polya_status factor(pivoting *state, size_t *rank)
{
    const size_t size = state->size;
    for (size_t j = 0, panel = 0; (*rank = j) < size; j++) {
        const size_t pivot = choose_pivot(state, j);
        if (pivot == size)
            break;
        if (j == panel + PANEL) {
            POLYA_TRY(polya_poll((double)j, (double)size));
            double *row = state->matrix + j * size;
            cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)(size - j), PANEL, -1,
                        row + panel, (int)size, 1, row + j, (int)size);
            panel = j;
        }
        if (pivot != j)
            exchange(state, j, pivot);
        finish_column(state, panel, j);
    }
    return POLYA_OK;
}

polya_status polya_cholesky_pivoted(double *matrix, size_t size, size_t *order, size_t *rank)
{
    POLYA_SCRATCH double *diagonals = polya_alloc(2 * size, sizeof *diagonals);
    POLYA_NEED(diagonals);
    pivoting state = {matrix, size, order, diagonals, diagonals + size};
    for (size_t i = 0; i < size; i++) {
        order[i] = i;
        state.variance[i] = state.left[i] = matrix[i * (size + 1)];
    }
    POLYA_TRY(factor(&state, rank));
    for (size_t i = 0; i < size; i++) {
        const size_t used = i < *rank ? i + 1 : *rank;
        memset(matrix + i * size + used, 0, (size - used) * sizeof *matrix);
    }
    return POLYA_OK;
}
