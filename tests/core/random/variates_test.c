/* Samplers against their exact laws. */
#include <criterion/criterion.h>
#include <math.h>

#include "polya/memory.h"
#include "polya/sort.h"
#include "polya/special.h"
#include "polya/variates.h"

enum { DRAWS = 100000, CELLS = 50 };

/* Pearson's test that these numbers are uniform, at about five standard deviations. */
static void expect_uniform(const double *chances, size_t count, const char *what, double parameter)
{
    double cells[CELLS] = {}, statistic = 0;
    const double expected = (double)count / CELLS;
    for (size_t i = 0; i < count; i++)
        cells[(int)fmin(chances[i] * CELLS, CELLS - 1)]++;
    for (size_t j = 0; j < CELLS; j++)
        statistic += (cells[j] - expected) * (cells[j] - expected) / expected;
    cr_expect(polya_gamma_q((CELLS - 1) / 2.0, statistic / 2) > 1e-6, "%s(%g): chi-square %g", what,
              parameter, statistic);
}

static double chances[DRAWS];

Test(variates, ziggurats_fit_in_the_body_and_the_tail)
{
    polya_rng rng = polya_rng_stream(1, 0);
    const size_t count = 4000000;
    POLYA_SCRATCH double *all = polya_alloc(count, sizeof *all);
    for (int is_normal = 0; is_normal < 2; is_normal++) {
        size_t far = 0;
        for (size_t i = 0; i < count; i++) {
            all[i] = is_normal ? polya_normal_cdf(polya_random_normal(&rng))
                               : exp(-polya_random_exponential(&rng));
            if (all[i] < 5e-4)
                chances[far++] = all[i] / 5e-4;
        }
        expect_uniform(all, count, "body", is_normal);
        expect_uniform(chances, far, "tail", is_normal);
        cr_expect_float_eq((double)far, 2000, 5 * sqrt(2000));
    }
}

Test(variates, ten_million_draws_have_no_ties)
{
    const size_t count = 10000000;
    polya_rng rng = polya_rng_stream(1, 0);
    POLYA_SCRATCH double *draws = polya_alloc(count, sizeof *draws);
    for (int is_normal = 0; is_normal < 2; is_normal++) {
        for (size_t i = 0; i < count; i++)
            draws[i] = is_normal ? polya_random_normal(&rng) : polya_random_gamma(&rng, 2);
        cr_assert_eq(polya_sort(draws, count), POLYA_OK);
        size_t ties = 0;
        for (size_t i = 1; i < count; i++)
            ties += draws[i] == draws[i - 1];
        cr_expect_eq(ties, 0);
    }
}

Test(variates, gamma_of_any_shape)
{
    polya_rng rng = polya_rng_stream(2, 0);
    const double shapes[] = {0.05, 0.7, 1, 1.01, 30, 1e12};
    for (size_t j = 0; j < POLYA_COUNT(shapes); j++) {
        for (size_t i = 0; i < DRAWS; i++)
            chances[i] = polya_gamma_p(shapes[j], polya_random_gamma(&rng, shapes[j]));
        expect_uniform(chances, DRAWS, "gamma", shapes[j]);
    }
}

Test(variates, log_gamma_does_not_underflow)
{
    polya_rng rng = polya_rng_stream(3, 0);
    for (size_t i = 0; i < DRAWS; i++) {
        const double log_x = polya_random_log_gamma(&rng, 1e-3);
        chances[i] =
            log_x < -40 ? exp(1e-3 * log_x) / tgamma(1.001) : polya_gamma_p(1e-3, exp(log_x));
    }
    expect_uniform(chances, DRAWS, "log gamma", 1e-3);
}

Test(variates, beta_on_every_branch)
{
    polya_rng rng = polya_rng_stream(4, 0);
    const double shapes[][2] = {{1, 40}, {0.05, 2}, {0.5, 0.5}, {300, 700}};
    for (size_t j = 0; j < POLYA_COUNT(shapes); j++) {
        const double a = shapes[j][0], b = shapes[j][1];
        for (size_t i = 0; i < DRAWS; i++)
            chances[i] = polya_beta_p(a, b, polya_random_beta(&rng, a, b));
        expect_uniform(chances, DRAWS, "beta", a);
    }
}

/* A count is uniform once it is spread over its step of the CDF. */
static double spread(polya_rng *rng, double before, double after)
{
    return before + polya_random_uniform(rng) * (after - before);
}

Test(variates, poisson_of_any_mean)
{
    polya_rng rng = polya_rng_stream(5, 0);
    const double means[] = {0.3, 9.9, 10, 77.7, 5e9, 1e15};
    for (size_t j = 0; j < POLYA_COUNT(means); j++) {
        for (size_t i = 0; i < DRAWS; i++) {
            const double k = polya_random_poisson(&rng, means[j]);
            chances[i] = spread(&rng, k > 0 ? polya_gamma_q(k, means[j]) : 0,
                                polya_gamma_q(k + 1, means[j]));
        }
        expect_uniform(chances, DRAWS, "poisson", means[j]);
    }
}

static double binomial_cdf(double k, double trials, double chance)
{
    return k < 0 ? 0 : k >= trials ? 1 : polya_beta_q(k + 1, trials - k, chance);
}

Test(variates, binomial_of_any_size)
{
    polya_rng rng = polya_rng_stream(6, 0);
    const double cases[][2] = {{7, 0.4},   {20, 0.5},     {100, 0.85},
                               {1e9, 0.3}, {1e13, 5e-13}, {1e13, 0.6}};
    for (size_t j = 0; j < POLYA_COUNT(cases); j++) {
        const double trials = cases[j][0], chance = cases[j][1];
        for (size_t i = 0; i < DRAWS; i++) {
            const double k = polya_random_binomial(&rng, trials, chance);
            chances[i] =
                spread(&rng, binomial_cdf(k - 1, trials, chance), binomial_cdf(k, trials, chance));
        }
        expect_uniform(chances, DRAWS, "binomial", trials);
    }
}

static double log_choose(double n, double k)
{
    return k < 0 || k > n ? -INFINITY : lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

Test(variates, hypergeometric_against_enumeration)
{
    polya_rng rng = polya_rng_stream(7, 0);
    const double cases[][3] = {
        {5, 9, 6}, {90, 60, 100}, {45, 1e5, 50}, {200, 300, 150}, {50, 50, 50}};
    for (size_t j = 0; j < POLYA_COUNT(cases); j++) {
        const double marked = cases[j][0], others = cases[j][1], drawn = cases[j][2];
        double below[160] = {};
        for (int k = 0; k <= drawn; k++)
            below[k + 1] = below[k] + exp(log_choose(marked, k) + log_choose(others, drawn - k) -
                                          log_choose(marked + others, drawn));
        for (size_t i = 0; i < DRAWS; i++) {
            const int k = (int)polya_random_hypergeometric(&rng, marked, others, drawn);
            chances[i] = spread(&rng, below[k], below[k + 1]);
        }
        expect_uniform(chances, DRAWS, "hypergeometric", marked);
    }
}

Test(variates, huge_hypergeometric_is_normal)
{
    polya_rng rng = polya_rng_stream(8, 0);
    const double sd = sqrt(4e12 * 0.3 * 0.7 * 0.6);
    for (size_t i = 0; i < DRAWS; i++)
        chances[i] =
            polya_normal_cdf((polya_random_hypergeometric(&rng, 3e12, 7e12, 4e12) - 1.2e12) / sd);
    expect_uniform(chances, DRAWS, "hypergeometric", 3e12);
}

Test(variates, choice_follows_the_weights_and_skips_zeros)
{
    polya_rng rng = polya_rng_stream(9, 0);
    const double weights[] = {0, 1, 3, 0};
    double counts[4] = {};
    for (size_t i = 0; i < DRAWS; i++)
        counts[polya_random_choice(&rng, weights, 4, 4.0001)]++;
    cr_expect(counts[0] == 0 && counts[3] == 0);
    cr_expect_float_eq(counts[1] / DRAWS, 0.25, 0.007);
}
