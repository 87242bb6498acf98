/* Particles and chain diagnostics, against closed forms. */
#include <criterion/criterion.h>

#include "polya/montecarlo.h"
#include "polya/variates.h"

Test(particles, weights_far_below_underflow_normalize)
{
    double weights[] = {-5000, -5000 + log(3)};
    const double log_sum = polya_normalize_logs(weights, 2, weights);
    cr_assert_float_eq(log_sum, -5000 + log(4), 1e-11);
    cr_assert_float_eq(weights[1], 0.75, 1e-12);
    cr_assert_float_eq(polya_effective_particles(weights, 2), 1.6, 1e-11);
}

Test(particles, resampling_rounds_each_share_and_is_unbiased)
{
    const double weights[] = {0, 1.5, 0, 6.25, 2.25, 0};
    double totals[6] = {};
    polya_rng rng = polya_rng_stream(1, 0);
    for (int repeat = 0; repeat < 4000; repeat++) {
        size_t ancestors[10];
        double copies[6] = {};
        polya_resample(&rng, weights, 6, 10, ancestors);
        for (size_t j = 0; j < 10; j++)
            copies[ancestors[j]]++;
        for (size_t i = 0; i < 6; i++) {
            cr_assert_lt(fabs(copies[i] - weights[i]), 1);
            totals[i] += copies[i] / 4000;
        }
    }
    for (size_t i = 0; i < 6; i++)
        cr_assert_float_eq(totals[i], weights[i], 0.03);
}

Test(particles, islands_pool_to_the_log_of_their_mean)
{
    const polya_estimate near = polya_pool_islands((double[]){log(99), log(101)}, 2);
    cr_assert_float_eq(near.value, log(100), 1e-12);
    cr_assert_float_eq(near.error, 0.01, 1e-5);
    cr_assert_float_eq(polya_pool_islands((double[]){-1000, -1020}, 2).error, 10, 1e-9);
}

Test(particles, identical_hashes_share_a_kind)
{
    size_t kinds[5], distinct;
    cr_assert_eq(polya_group_identical((uint64_t[]){7, 0, 7, 9, 0}, 5, kinds, &distinct), POLYA_OK);
    cr_assert_eq(distinct, 3);
    cr_assert_arr_eq(kinds, ((size_t[]){0, 1, 0, 2, 1}), sizeof kinds);
}

enum { CHAINS = 4, LENGTH = 20001 };

static polya_mixing autoregression(double correlation, double shift_of_last)
{
    static double traces[CHAINS * LENGTH];
    polya_rng rng = polya_rng_stream(2, 0);
    double x = 0;
    for (size_t i = 0; i < POLYA_COUNT(traces); i++) {
        x = correlation * x + sqrt(1 - correlation * correlation) * polya_random_normal(&rng);
        traces[i] = x + (i / LENGTH == CHAINS - 1 ? shift_of_last : 0);
    }
    polya_mixing mixing;
    cr_assert_eq(polya_assess_mixing(traces, CHAINS, LENGTH, &mixing), POLYA_OK);
    return mixing;
}

Test(mixing, an_autoregression_has_its_known_effective_size)
{
    const polya_mixing mixing = autoregression(0.8, 0);
    cr_assert_float_eq(mixing.effective_size / (CHAINS * LENGTH / 9.0), 1, 0.08);
    cr_assert_float_eq(mixing.split_rhat, 1, 0.002);
}

Test(mixing, a_stray_chain_shows)
{
    /* Two of eight halves are off by 2, so the means have variance 6 / 7. */
    const polya_mixing mixing = autoregression(0, 2);
    cr_assert_float_eq(mixing.split_rhat, sqrt(1 + 6.0 / 7), 0.01);
    cr_assert_lt(mixing.effective_size, 20);
}
