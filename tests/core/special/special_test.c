/* Special functions against mpmath at 40 digits, above all where GSL or Rmath go wrong. */
#include <criterion/criterion.h>
#include <math.h>

#include "polya/memory.h"
#include "polya/special.h"

typedef struct figure {
    double a, b, want;
} figure;

static void expect_close(double got, double want, double relative)
{
    cr_expect(fabs(got - want) <= relative * fabs(want), "got %.17g, want %.17g", got, want);
}

Test(special, gamma_tail_on_every_branch)
{
    const figure figures[] = {
        {-0.25, 1e-08, 395.0983345234726}, {-0.25, 1e-30, 126491101.50506836},
        {-0.25, 0.6, 0.44869893687361839}, {-0.999, 1.9, 0.022535967749802148},
        {-0.75, 0.01, 38.593204082665686}, {-1e-09, 0.3, 0.90567665203660719},
        {0, 2.1, 0.042614341508515063},    {0, 705, 9.4099307209154849e-310},
        {0.5, 7, 0.00032402341041512842},  {0.9, 0.001, 1.0664127937857111},
        {-0.5, 40, 1.6199610039846915e-20}};
    for (size_t i = 0; i < POLYA_COUNT(figures); i++)
        expect_close(polya_gamma_tail(figures[i].a, figures[i].b), figures[i].want, 1e-13);
    expect_close(polya_gamma_tail_scaled(0, 800), 0.0012484413916743504, 1e-14);
}

Test(special, gamma_tail_of_one_half_is_erfc)
{
    for (int i = -200; i < 60; i++) {
        const double x = exp(i / 15.0);
        expect_close(polya_gamma_tail(0.5, x), sqrt(M_PI) * erfc(sqrt(x)), 1e-13);
    }
}

Test(special, log_rising_does_not_cancel)
{
    const figure figures[] = {{1e9, 0.5, 10.361632918348205},       {1e12, 3, 82.89306334778864},
                              {1e12, -0.25, -6.9077552789819805},   {0.5, 1e12, 26631021115928.895},
                              {2.5, 1e-10, 7.0315664066976104e-11}, {1e-08, 7, -11.841429507442264},
                              {30, -29.5, -70.684674024243307}};
    for (size_t i = 0; i < POLYA_COUNT(figures); i++)
        expect_close(polya_log_rising(figures[i].a, figures[i].b), figures[i].want, 1e-14);
}

Test(special, large_arguments_keep_their_digits)
{
    expect_close(polya_gamma_p(9e5, 899000), 0.14591128609748388, 1e-13);
    expect_close(polya_log_poisson(1e12 + 1e6, 1e12), -15.234449424502197, 1e-14);
    expect_close(polya_log_beta(1e12, 0.5), -13.243145615039449, 1e-14);
    expect_close(polya_normal_log_cdf(-50), -1254.8313611394199, 1e-14);
}

Test(special, polygamma_at_one)
{
    expect_close(polya_digamma(1), -0.57721566490153286, 1e-15);
    expect_close(polya_trigamma(1), M_PI * M_PI / 6, 1e-15);
}

Test(special, incomplete_beta_near_zero_is_its_closed_form)
{
    expect_close(polya_beta_p(1, 5, 1e-30), 5e-30, 1e-13);
    expect_close(polya_beta_q(1e-8, 1, 1e-300), -expm1(1e-8 * log(1e-300)), 1e-13);
}

Test(special, log_sum_exp_survives_underflow_and_empty_sums)
{
    expect_close(polya_log_sum_exp((double[]){-2000, -INFINITY, -2000}, 3), M_LN2 - 2000, 1e-15);
    cr_expect(polya_log_sum_exp((double[]){-INFINITY}, 1) == -INFINITY);
    cr_expect(polya_log_sum_exp(nullptr, 0) == -INFINITY);
}
