/* Quadrature and roots against closed forms. */
#include <criterion/criterion.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "polya/calculus.h"

static void silence_gsl(void)
{
    gsl_set_error_handler_off();
}

TestSuite(calculus, .init = silence_gsl);

static double power(double x, void *exponent)
{
    return pow(x, *(double *)exponent);
}

static double bell(double x, void *)
{
    return exp(-x * x);
}

static double logarithm(double x, void *shift)
{
    return log(x) + *(double *)shift;
}

Test(calculus, gauss_rules_are_exact_to_their_degree)
{
    for (size_t count = 1; count <= POLYA_MAX_NODES; count++) {
        double degree = 2 * (double)count - 1;
        const double got =
            polya_rule_apply(polya_gauss_legendre(count), power, &degree, 0, 1, nullptr);
        cr_expect_float_eq(got * (degree + 1), 1, 1e-13, "%zu nodes", count);
    }
}

Test(calculus, kronrod_rules_outdo_the_gauss_rules_within_them)
{
    const polya_rule *rules[] = {&polya_kronrod_15, &polya_kronrod_21};
    for (size_t i = 0; i < 2; i++) {
        double gauss = (double)rules[i]->count - 2, kronrod = 1.5 * (gauss + 1), error;
        polya_rule_apply(rules[i], power, &gauss, 0, 1, &error);
        cr_expect_lt(error, 1e-15);
        cr_expect_float_eq(polya_rule_apply(rules[i], power, &kronrod, 0, 1, &error),
                           1 / (kronrod + 1), 1e-15);
        cr_expect_gt(error, 1e-12);
    }
}

Test(calculus, integrals_may_be_infinite_singular_reversed_or_zero)
{
    double value;
    cr_assert_eq(polya_integrate(bell, nullptr, -INFINITY, INFINITY, 1e-12, &value, nullptr),
                 POLYA_OK);
    cr_expect_float_eq(value, sqrt(M_PI), 1e-12);
    cr_assert_eq(polya_integrate(power, &(double){-0.5}, 4, 0, 1e-10, &value, nullptr), POLYA_OK);
    cr_expect_float_eq(value, -4, 1e-9);
    cr_assert_eq(polya_integrate(power, &(double){3}, -1, 1, 1e-10, &value, nullptr), POLYA_OK);
    cr_expect_float_eq(value, 0, 1e-15);
}

Test(calculus, divergent_integrals_fail)
{
    double value;
    cr_expect_eq(polya_integrate(power, &(double){-1}, 0, 1, 1e-8, &value, nullptr),
                 POLYA_NUMERICAL);
    cr_expect_eq(polya_integrate(power, &(double){-1.5}, 0, 1, 1e-8, &value, nullptr),
                 POLYA_NUMERICAL);
}

Test(calculus, roots_reach_rounding_error_even_from_an_infinite_end)
{
    double root;
    cr_assert_eq(polya_find_root(logarithm, &(double){30}, 0, 5, &root), POLYA_OK);
    cr_expect_float_eq(root / exp(-30), 1, 1e-14);
    cr_assert_eq(polya_find_root(power, &(double){1}, -1, 2, &root), POLYA_OK);
    cr_expect_float_eq(root, 0, 1e-300);
    cr_expect_eq(polya_find_root(bell, nullptr, 0, 1, &root), POLYA_NUMERICAL);
}
