/* Builds a copula's correlations from a kernel, a number or a word, and draws from it. */
#include "copula.h"

#include "polya/linalg.h"
#include "polya/variates.h"
#include "polya/work.h"

copula_kind copula_kind_of(polya_value rule)
{
    return polya_string(rule) ? (copula_kind)rule.number : CORRELATED;
}

static const polya_model *kernel_of(const copula *self)
{
    return polya_as(self->rule, &polya_model_type);
}

static void fill_evenly(const copula *self, double *values, size_t count)
{
    const double correlation = self->kind == CORRELATED ? self->rule.number : self->kind == SHARED;
    for (size_t i = 0; i < count; i++)
        values[i] = correlation;
}

static polya_status find_scales(const polya_model *kernel, polya_points points, double *scales)
{
    if (points.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "the inputs are labels, but a kernel needs numbers; use "
                                         "\"shared\", \"independent\" or a correlation");
    POLYA_TRY(polya_kernel_diagonal(kernel, points, scales));
    for (size_t i = 0; i < points.count; i++) {
        if (!(scales[i] > 0))
            return POLYA_FAIL(POLYA_INVALID,
                              "the kernel's variance is 0 at the input %g, so it gives no "
                              "correlation there",
                              points.values[i * points.dimension]);
        scales[i] = sqrt(scales[i]);
    }
    return POLYA_OK;
}

static void normalize_row(const copula *self, double scale, double *row)
{
    for (size_t j = 0; j < self->size; j++)
        row[j] = (1 - DDP_JITTER) * (row[j] / scale / self->scales[j]);
}

static polya_status correlate(copula *self, polya_points inputs)
{
    const polya_model *kernel = kernel_of(self);
    const size_t size = self->size;
    if (kernel && size > 0) {
        POLYA_TRY(find_scales(kernel, inputs, self->scales));
        POLYA_TRY(polya_kernel_lower(kernel, inputs, 0, self->correlation, size));
        polya_symmetrize(self->correlation, size);
        for (size_t i = 0; i < size; i++)
            normalize_row(self, self->scales[i], self->correlation + i * size);
    } else {
        fill_evenly(self, self->correlation, size * size);
    }
    for (size_t i = 0; i < size; i++)
        self->correlation[i * size + i] = 1;
    return POLYA_OK;
}

polya_status copula_build(copula *self, polya_value rule, const char *name, polya_points inputs)
{
    *self = (copula){rule, copula_kind_of(rule)};
    const size_t size = self->size = self->kind == SHARED ? 1 : inputs.count;
    if (size > DDP_MAX_SITES)
        return POLYA_FAIL(POLYA_LIMIT,
                          "there are %zu distinct inputs, but the limit is %d unless %s is "
                          "\"shared\"; round them to a grid",
                          size, DDP_MAX_SITES, name);
    POLYA_NEED(self->correlation = polya_alloc(size * size, sizeof(double)));
    POLYA_NEED(self->scales = polya_alloc(size, sizeof(double)));
    POLYA_TRY(correlate(self, inputs));
    POLYA_NEED(self->factor = polya_duplicate(self->correlation, size * size, sizeof(double)));
    const bool is_own_factor = size == 0 || self->kind != CORRELATED;
    const polya_status status = is_own_factor ? POLYA_OK : polya_cholesky(self->factor, size, size);
    if (status == POLYA_NUMERICAL)
        return POLYA_FAIL(status, "the kernel of %s is not positive definite on these inputs",
                          name);
    return status;
}

void copula_free(copula *self)
{
    polya_free(self->correlation);
    polya_free(self->factor);
    polya_free(self->scales);
}

polya_status copula_reach(const copula *self, polya_points inputs, polya_points other, double *row)
{
    const polya_model *kernel = kernel_of(self);
    double scale;
    if (!kernel) {
        fill_evenly(self, row, self->size);
        return POLYA_OK;
    }
    POLYA_TRY(find_scales(kernel, other, &scale));
    if (self->size > 0)
        POLYA_TRY(polya_kernel_cross(kernel, other, inputs, row, self->size));
    normalize_row(self, scale, row);
    return POLYA_OK;
}

POLYA_VECTORIZED static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

polya_status copula_regress(const copula *self, double *row, double *variance)
{
    *variance = 1;
    if (self->size == 0)
        return POLYA_OK;
    POLYA_TRY(polya_solve_lower(self->factor, self->size, self->size, row, 1));
    *variance = fmax(1 - dot(row, row, self->size), 0);
    return polya_solve_transposed(self->factor, self->size, self->size, row, 1);
}

void copula_draw(const copula *self, size_t known, polya_rng *rng, double *scores)
{
    double shocks[DDP_MAX_SITES];
    for (size_t i = 0; known < self->size && i < self->size; i++) {
        const double *row = self->factor + i * self->size;
        const double mean = self->kind == CORRELATED ? dot(row, shocks, i) : 0;
        shocks[i] = i < known ? (scores[i] - mean) / row[i] : polya_random_normal(rng);
        if (i >= known)
            scores[i] = mean + row[i] * shocks[i];
    }
}
