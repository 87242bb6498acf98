/* W2, KL and Hellinger between normal laws whose covariances may be singular. */
#include "polya/gaussian.h"

#include <cblas.h>
#include <float.h>
#include <string.h>

#include "core/linalg/singular.h"
#include "core/numbers/transpose.h"
#include "core/transport/estimate.h"
#include "polya/linalg.h"
#include "polya/work.h"

/* With less rounding than this, a variance that seems to be 0 is taken to be 0. */
constexpr double WELL_CONDITIONED = 1e-9;

/* Rows of a product between polls. */
enum { BAND = 128 };

static polya_status check_sizes(polya_gaussian a, polya_gaussian b)
{
    if (a.dimension != b.dimension || a.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "the laws have %zu and %zu dimensions", a.dimension,
                          b.dimension);
    return POLYA_OK;
}

static bool same_covariance(polya_gaussian a, polya_gaussian b)
{
    return memcmp(a.covariance, b.covariance, a.dimension * a.dimension * sizeof(double)) == 0;
}

/* Writes A, of `rank` columns, such that A A' is the covariance; adds its trace to `trace`. */
static polya_status square_root(polya_gaussian law, double *root, size_t *rank, double *trace)
{
    const size_t size = law.dimension;
    POLYA_SCRATCH double *factor = polya_duplicate(law.covariance, size * size, sizeof *factor);
    POLYA_SCRATCH size_t *order = polya_alloc(size, sizeof *order);
    POLYA_NEED(factor && order);
    POLYA_TRY(polya_cholesky_pivoted(factor, size, order, rank));
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k < *rank; k++)
            root[order[i] * *rank + k] = k <= i ? factor[i * size + k] : 0;
        *trace += law.covariance[i * size + i];
    }
    return POLYA_OK;
}

/* The sum of the singular values of A' B. */
static polya_status overlap(const double *a, size_t a_rank, const double *b, size_t b_rank,
                            size_t size, double *sum)
{
    if (a_rank > b_rank)
        return overlap(b, b_rank, a, a_rank, size, sum);
    POLYA_SCRATCH double *product = polya_alloc(a_rank * b_rank, sizeof *product);
    POLYA_SCRATCH double *values = polya_alloc(a_rank, sizeof *values);
    POLYA_NEED(product && values);
    POLYA_BLAS_SCOPE((double)(a_rank * b_rank * size));
    for (size_t done = 0; done < a_rank; done += BAND) {
        POLYA_TRY(polya_poll(0, 0));
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans,
                    (int)fmin(BAND, (double)(a_rank - done)), (int)b_rank, (int)size, 1, a + done,
                    (int)a_rank, b, (int)b_rank, 0, product + done * b_rank, (int)b_rank);
    }
    if (a_rank > 0)
        POLYA_TRY(singular_values(product, b_rank, a_rank, values, nullptr));
    *sum = cblas_dasum((int)a_rank, values, 1);
    return POLYA_OK;
}

/* The Bures distance between the covariances (Bhatia, Jain and Lim, 2019, Theorem 1). */
static polya_status bures(polya_gaussian a, polya_gaussian b, estimate *distance)
{
    const size_t size = a.dimension;
    POLYA_SCRATCH double *a_root = polya_alloc(size * size, sizeof *a_root);
    POLYA_SCRATCH double *b_root = polya_alloc(size * size, sizeof *b_root);
    POLYA_NEED(a_root && b_root);
    size_t a_rank, b_rank;
    double trace = 0, shared;
    POLYA_TRY(square_root(a, a_root, &a_rank, &trace));
    POLYA_TRY(square_root(b, b_root, &b_rank, &trace));
    POLYA_TRY(overlap(a_root, a_rank, b_root, b_rank, size, &shared));
    /* A variance that is lost in rounding moves the distance by its square root. */
    const double rounding = 4 * (double)size * DBL_EPSILON * trace;
    *distance = (estimate){sqrt(greater(trace - 2 * shared, 0)), sqrt(rounding)};
    return POLYA_OK;
}

polya_status polya_gaussian_w2(polya_gaussian a, polya_gaussian b, polya_distance *distance)
{
    POLYA_TRY(check_sizes(a, b));
    estimate total = {};
    if (!same_covariance(a, b))
        POLYA_TRY(bures(a, b, &total));
    for (size_t i = 0; i < a.dimension; i++)
        total.value = hypot(total.value, a.mean[i] - b.mean[i]);
    distance->value = total.value;
    distance->error = total.error + (double)a.dimension * DBL_EPSILON * total.value;
    return POLYA_OK;
}

/*
 * Axes along which both laws are independent and their variances sum to 1. Along axis i, a has
 * variance (1 + contrasts[i]) / 2, and the means differ by shifts[i].
 */
typedef struct joint_axes {
    size_t rank;
    double *contrasts, *shifts;
    double rounding; /* of a contrast; of a shift, relative */
    bool disjoint;   /* the means differ in a direction in which neither law varies */
} joint_axes;

static void joint_axes_free(joint_axes *axes)
{
    polya_free(axes->contrasts);
    polya_free(axes->shifts);
}

/* The pivoted Cholesky factor of the sum of the covariances. */
typedef struct whitener {
    size_t size, rank;
    const double *factor;
    const size_t *order;
} whitener;

static polya_status whiten_shift(whitener by, polya_gaussian a, polya_gaussian b, double *shift,
                                 bool *disjoint)
{
    for (size_t i = 0; i < by.size; i++)
        shift[i] = a.mean[by.order[i]] - b.mean[by.order[i]];
    if (by.rank > 0)
        POLYA_TRY(polya_solve_lower(by.factor, by.rank, by.size, shift, 1));
    for (size_t i = by.rank; i < by.size; i++) {
        const double *row = by.factor + i * by.size;
        const double unexplained = shift[i] - cblas_ddot((int)by.rank, row, 1, shift, 1);
        const double size = fabs(a.mean[by.order[i]]) + fabs(b.mean[by.order[i]]);
        *disjoint |= fabs(unexplained) > 1e-5 * cblas_dnrm2((int)by.rank, row, 1) + 1e-13 * size;
    }
    return POLYA_OK;
}

/* Writes L^-1 (A - B) L^-T, which does not cancel as the covariances meet. */
static polya_status whiten_difference(whitener by, polya_gaussian a, polya_gaussian b,
                                      double *whitened)
{
    POLYA_SCRATCH double *half = polya_alloc(by.rank * by.rank, sizeof *half);
    POLYA_NEED(half);
    for (size_t i = 0; i < by.rank; i++)
        for (size_t j = 0; j < by.rank; j++) {
            const size_t at = by.order[i] * by.size + by.order[j];
            half[i * by.rank + j] = a.covariance[at] - b.covariance[at];
        }
    POLYA_TRY(polya_solve_lower(by.factor, by.rank, by.size, half, by.rank));
    const polya_points rows = {.values = half, .count = by.rank, .dimension = by.rank};
    POLYA_TRY(numbers_copy_columns(rows, 0, by.rank, whitened));
    return polya_solve_lower(by.factor, by.rank, by.size, whitened, by.rank);
}

static double whitening_error(whitener by, polya_gaussian a, polya_gaussian b)
{
    double condition = 0;
    for (size_t i = 0; i < by.rank; i++) {
        const size_t at = by.order[i] * (by.size + 1);
        const double pivot = by.factor[i * (by.size + 1)];
        condition = greater(condition, (a.covariance[at] + b.covariance[at]) / (pivot * pivot));
    }
    return 4 * sqrt((double)by.rank) * DBL_EPSILON * condition;
}

/* The contrasts are eigenvalues in [-1, 1]. Lifted above 0, they are singular values. */
static polya_status diagonalize(whitener by, polya_gaussian a, polya_gaussian b, joint_axes *axes)
{
    POLYA_SCRATCH double *difference = polya_alloc(by.rank * by.rank, sizeof *difference);
    POLYA_NEED(difference);
    POLYA_TRY(whiten_difference(by, a, b, difference));
    const double lift = lesser(2 * cblas_dnrm2((int)(by.rank * by.rank), difference, 1), 2);
    for (size_t i = 0; i < by.rank; i++)
        difference[i * (by.rank + 1)] += lift;
    POLYA_TRY(singular_values(difference, by.rank, by.rank, axes->contrasts, axes->shifts));
    for (size_t i = 0; i < by.rank; i++)
        axes->contrasts[i] -= lift;
    axes->rounding = whitening_error(by, a, b) + 4 * DBL_EPSILON * lift;
    return POLYA_OK;
}

static polya_status find_axes(polya_gaussian a, polya_gaussian b, joint_axes *axes)
{
    POLYA_TRY(check_sizes(a, b));
    const size_t size = a.dimension;
    if (same_covariance(a, b) && memcmp(a.mean, b.mean, size * sizeof *a.mean) == 0)
        return POLYA_OK;
    POLYA_SCRATCH double *factor = polya_alloc(size * size, sizeof *factor);
    POLYA_SCRATCH size_t *order = polya_alloc(size, sizeof *order);
    axes->contrasts = polya_alloc(size, sizeof(double));
    axes->shifts = polya_alloc(size, sizeof(double));
    POLYA_NEED(factor && order && axes->contrasts && axes->shifts);
    for (size_t i = 0; i < size * size; i++)
        factor[i] = a.covariance[i] + b.covariance[i];
    POLYA_TRY(polya_cholesky_pivoted(factor, size, order, &axes->rank));
    const whitener by = {size, axes->rank, factor, order};
    POLYA_TRY(whiten_shift(by, a, b, axes->shifts, &axes->disjoint));
    return axes->rank ? diagonalize(by, a, b, axes) : POLYA_OK;
}

/* What one axis adds to a divergence: convex in the contrast, and infinite at -1 and 1. */
typedef double axis_term(double contrast, double shift);

static double kl_term(double contrast, double shift)
{
    const double ratio_less_1 = 2 * contrast / (1 - contrast);
    return (ratio_less_1 - log1p(ratio_less_1)) / 2 + shift * shift / (1 - contrast);
}

static double minus_log_affinity_term(double contrast, double shift)
{
    return (shift * shift - log1p(-contrast * contrast)) / 4;
}

/* The sum of the terms, and how low and how high rounding allows it to be. */
typedef struct bracket {
    double low, value, high;
} bracket;

static polya_status sum_terms(polya_gaussian a, polya_gaussian b, axis_term *term, bracket *sum)
{
    [[gnu::cleanup(joint_axes_free)]] joint_axes axes = {};
    POLYA_TRY(find_axes(a, b, &axes));
    const double slip = lesser(axes.rounding, 0.999);
    *sum = (bracket){};
    for (size_t i = 0; i < axes.rank; i++) {
        const double contrast = clamp(axes.contrasts[i], -1, 1), shift = axes.shifts[i];
        const double inward = contrast - copysign(slip, contrast), outward = 2 * contrast - inward;
        const bool degenerate = fabs(outward) >= 1;
        axes.disjoint |= degenerate && slip < WELL_CONDITIONED;
        const double value = fabs(contrast) < 1 ? term(contrast, shift) : INFINITY;
        const double change = fabs(term(inward, shift) - value) + 2 * slip * shift * shift;
        sum->value += value;
        sum->low += isinf(value) ? term(inward, 0) : greater(value - change, 0);
        sum->high += degenerate ? INFINITY : value + change + fabs(term(outward, shift) - value);
    }
    if (axes.disjoint)
        *sum = (bracket){slip < WELL_CONDITIONED ? INFINITY : sum->low, INFINITY, INFINITY};
    return POLYA_OK;
}

static polya_status report(bracket found, const char *name, polya_distance *distance)
{
    distance->value = found.value;
    distance->error = isinf(found.low) ? 0 : found.high - found.low + 4 * DBL_EPSILON * found.value;
    if (!(distance->error <= 0.05 * found.low + 1e-7))
        return POLYA_FAIL(POLYA_NUMERICAL,
                          "the covariances are too near singular for \"%s\" to be known: use fewer "
                          "or more distant points, or \"w2\"",
                          name);
    return POLYA_OK;
}

polya_status polya_gaussian_kl(polya_gaussian a, polya_gaussian b, polya_distance *distance)
{
    bracket sum;
    POLYA_TRY(sum_terms(a, b, kl_term, &sum));
    return report(sum, "kl", distance);
}

polya_status polya_gaussian_hellinger(polya_gaussian a, polya_gaussian b, polya_distance *distance)
{
    bracket sum;
    POLYA_TRY(sum_terms(a, b, minus_log_affinity_term, &sum));
    const bracket root = {sqrt(-expm1(-sum.low)), sqrt(-expm1(-sum.value)),
                          sqrt(-expm1(-sum.high))};
    return report(root, "hellinger", distance);
}
