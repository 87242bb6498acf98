/*
 * With r = sqrt(2 nu s) the profile is g = 2^(1 - nu) / Gamma(nu) r^nu K_nu(r). As a function of
 * t = log r, log g + r is analytic and slow, so short Chebyshev series give it to rounding error.
 */
#include "bessel.h"

#include <gsl/gsl_chebyshev.h>
#include <gsl/gsl_sf_bessel.h>

#include "polya/memory.h"
#include "polya/special.h"
#include "polya/vecmath.h"
#include "profile.h"

/* The pieces reach from t = FIRST_LOG to past the log of profile_far. */
enum { FIRST_LOG = -16, PIECES_PER_UNIT = 2, PIECES = 44, TERMS = 14, BATCH = 256 };

struct bessel_table {
    double nu, log_front;
    double level[PIECES * TERMS]; /* log g + r */
    double rise[PIECES * TERMS];  /* its derivative by t */
};

/* log of the front factor times r^order K_order(r), for r > 0. */
static double log_term(const bessel_table *table, double order, double r)
{
    return table->log_front + order * log(r) + gsl_sf_bessel_lnKnu(fabs(order), r);
}

static double level_at(double t, void *context)
{
    const bessel_table *table = context;
    return log_term(table, table->nu, exp(t)) + exp(t);
}

/* The series live in the table, so GSL has nothing to allocate. */
static void fit_piece(bessel_table *table, size_t piece)
{
    double samples[TERMS], unused[TERMS];
    gsl_cheb_series level = {.c = table->level + piece * TERMS, .order = TERMS - 1, .f = samples};
    gsl_cheb_series rise = {.c = table->rise + piece * TERMS, .order = TERMS - 1, .f = unused};
    const double start = FIRST_LOG + (double)piece / PIECES_PER_UNIT;
    gsl_cheb_init(&level, &(gsl_function){level_at, table}, start, start + 1.0 / PIECES_PER_UNIT);
    gsl_cheb_calc_deriv(&rise, &level);
}

bessel_table *bessel_table_new(double nu)
{
    bessel_table *table = polya_alloc(1, sizeof *table);
    if (!table)
        return nullptr;
    table->nu = nu;
    table->log_front = (1 - nu) * M_LN2 - polya_log_gamma(nu);
    for (size_t piece = 0; piece < PIECES; piece++)
        fit_piece(table, piece);
    return table;
}

/* Clenshaw's recurrence, as in gsl_cheb_eval, but inline so that it runs in vector lanes. */
static inline double evaluate(const double *pieces, double t)
{
    const double place = (t - FIRST_LOG) * PIECES_PER_UNIT;
    const int piece = (int)place, first = piece * TERMS;
    const double u = 2 * (place - piece) - 1;
    double last = 0, before_last = 0;
#pragma GCC unroll TERMS
    for (int k = TERMS - 1; k > 0; k--) {
        const double next = 2 * u * last + (pieces[first + k] - before_last);
        before_last = last;
        last = next;
    }
    return u * last - before_last + pieces[first] / 2;
}

/* Right only where the table reaches. */
POLYA_VECTORIZED static void look_up(const bessel_table *table, size_t count, const double *r,
                                     double *values, double *slopes)
{
    const double nearest = exp(FIRST_LOG + 1e-9), far = profile_far;
    double t[BATCH], held[BATCH];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        held[i] = r[i] < nearest ? nearest : r[i] < far ? r[i] : far;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        t[i] = log(held[i]);
        values[i] = exp(evaluate(table->level, t[i]) - held[i]);
    }
    if (!slopes)
        return;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        slopes[i] = table->nu * values[i] * (evaluate(table->rise, t[i]) / held[i] - 1) / held[i];
}

static void compute(const bessel_table *table, double r, double *value, double *slope)
{
    const bool between = r > 1e-100 && r < profile_far;
    *value = between ? exp(log_term(table, table->nu, r)) : r < 1;
    if (slope)
        *slope = between ? -table->nu * exp(log_term(table, table->nu - 1, r)) : 0;
}

static void profile_batch(const bessel_table *table, double factor, size_t count, double *values,
                          double *slopes)
{
    const double nearest = exp(FIRST_LOG + 1e-9), far = profile_far;
    double r[BATCH] = {};
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        r[i] = sqrt(2 * table->nu * values[i]);
    look_up(table, count, r, values, slopes);
    for (size_t i = 0; i < count; i++) {
        if (r[i] < nearest || r[i] >= far)
            compute(table, r[i], values + i, slopes ? slopes + i : nullptr);
        values[i] = factor * (values[i] < 1 ? values[i] : 1);
        if (slopes)
            slopes[i] *= factor;
    }
}

void bessel_profile(const bessel_table *table, double factor, size_t count, double *values,
                    double *slopes)
{
    for (size_t first = 0; first < count; first += BATCH)
        profile_batch(table, factor, count - first < BATCH ? count - first : BATCH, values + first,
                      slopes ? slopes + first : nullptr);
}
