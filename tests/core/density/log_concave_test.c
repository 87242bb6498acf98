/* Tabulated log-concave densities, against the logarithm of a gamma variable. */
#include "polya/log_concave.h"

#include <criterion/criterion.h>
#include <math.h>

#include "polya/special.h"

static const double shapes[] = {1e-6, 0.05, 1, 7.5, 3e4};

static double log_gamma_density(double x, const void *shape)
{
    return *(const double *)shape * x - exp(x);
}

static double exponential_of(double x, const void *)
{
    return exp(x);
}

static polya_log_concave located(const double *shape)
{
    polya_log_concave density = {log_gamma_density, shape, .mode = 3};
    cr_assert_eq(polya_log_concave_locate(&density), POLYA_OK);
    return density;
}

static polya_tabulated *tabulated(const double *shape)
{
    const polya_log_concave density = located(shape);
    polya_tabulated *table;
    cr_assert_eq(polya_tabulate(&density, &table), POLYA_OK);
    return table;
}

Test(log_concave, integral_mean_cdf_and_quantiles)
{
    for (const double *shape = shapes; shape < shapes + POLYA_COUNT(shapes); shape++) {
        POLYA_OWNED polya_tabulated *table = tabulated(shape);
        cr_assert_float_eq(polya_tabulated_log_integral(table), polya_log_gamma(*shape), 1e-9);
        cr_assert_float_eq(polya_tabulated_mean(table, exponential_of, nullptr) / *shape, 1, 1e-8);
        cr_assert_float_eq(polya_tabulated_cdf(table, log(*shape)), polya_gamma_p(*shape, *shape),
                           1e-10);
        for (int i = 0; i < 10; i++) {
            const double p = 0.001 + 0.11 * i;
            cr_assert_float_eq(polya_tabulated_cdf(table, polya_tabulated_quantile(table, p)), p,
                               1e-12);
        }
    }
}

Test(log_concave, draws_follow_the_density)
{
    enum { DRAWS = 20000, BINS = 10 };
    polya_rng rng = polya_rng_stream(1, 0);
    for (const double *shape = shapes; shape < shapes + POLYA_COUNT(shapes); shape++) {
        const polya_log_concave density = located(shape);
        POLYA_OWNED polya_tabulated *table = tabulated(shape);
        double counts[BINS] = {}, chi_square = 0;
        for (int i = 0; i < DRAWS; i++)
            counts[(int)(BINS *
                         polya_tabulated_cdf(table, polya_log_concave_draw(&density, &rng)))]++;
        for (int bin = 0; bin < BINS; bin++)
            chi_square += pow(counts[bin] - 1.0 * DRAWS / BINS, 2) * BINS / DRAWS;
        cr_assert_lt(chi_square, 33.7, "shape %g", *shape); /* the 99.99% point */
    }
}

static double rising(double x, const void *)
{
    return x;
}

Test(log_concave, a_density_without_a_mode_is_refused)
{
    polya_log_concave density = {rising};
    cr_assert_eq(polya_log_concave_locate(&density), POLYA_NUMERICAL);
}
