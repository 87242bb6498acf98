/* The integrals of jump measures that only C can build, against closed forms. */
#include <criterion/criterion.h>

#include "polya/levy.h"
#include "polya/special.h"

Test(jumps, a_thinned_beta_process_has_beta_jumps)
{
    const double failures[] = {0, 3, 1e3, 1e6};
    for (size_t i = 0; i < POLYA_COUNT(failures); i++) {
        const polya_jumps jump = polya_jumps_thin(polya_jumps_beta(2, 0.1, 0.4), 5, failures[i]);
        const double a = 4.6, b = 0.5 + failures[i], s = a / (a + b);
        const double total = polya_jumps_tail(&jump, 0);
        cr_assert_float_eq(polya_jumps_tail(&jump, s) / total, polya_beta_q(a, b, s), 1e-9);
        cr_assert_float_eq(exp(polya_jumps_log_cumulant(&jump, 1, 0)) / total / s, 1, 1e-9);
    }
}

/* (1 - e^-s)^2 expands into three exponentials, whose integrals are Laplace exponents. */
Test(jumps, hits_agree_with_their_expansion)
{
    const double sigmas[] = {0, 0.5, 0.999};
    for (size_t i = 0; i < POLYA_COUNT(sigmas); i++) {
        const polya_jumps jumps = polya_jumps_gengamma(3, sigmas[i], 2);
        const polya_jumps hit = polya_jumps_hit(jumps, 2, 1);
        const double expanded =
            2 * polya_jumps_laplace_exponent(&jumps, 1) - polya_jumps_laplace_exponent(&jumps, 2);
        cr_assert_float_eq(polya_jumps_tail(&hit, 0) / expanded, 1, 1e-9);
    }
}

static polya_status pareto(void *index, double s, double *density)
{
    *density = s > 1 ? pow(s, -1 - *(double *)index) : 0;
    return POLYA_OK;
}

Test(jumps, a_table_keeps_a_heavy_tail_and_knows_which_moments_exist)
{
    double index = 1.01;
    polya_jumps jumps;
    cr_assert_eq(polya_jumps_tabulate(pareto, &index, &jumps), POLYA_OK);
    cr_assert_float_eq(exp(polya_jumps_log_cumulant(&jumps, 1, 0)), 100, 1e-5);
    cr_assert_eq(polya_jumps_log_cumulant(&jumps, 2, 0), INFINITY);
    polya_release(jumps.table);
}
