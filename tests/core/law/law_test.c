/* What only C reaches: fallbacks for a plugin's own law, and normal laws built on demand. */
#include <criterion/criterion.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "polya/law.h"
#include "polya/plugin.h"
#include "polya/special.h"

static void silence_gsl(void)
{
    gsl_set_error_handler_off();
}

TestSuite(law, .init = silence_gsl);

/* Gives only the density and the CDF of another law. */
typedef struct bare_law {
    polya_law law;
    polya_law *inner;
} bare_law;

static double bare_log_pdf(const polya_law *law, const double *point)
{
    return polya_law_log_pdf(((const bare_law *)law)->inner, point);
}

static double bare_cdf(const polya_law *law, double x)
{
    return polya_law_cdf(((const bare_law *)law)->inner, x);
}

static const polya_law_table bare_table = {POLYA_ABI(polya_law_table), bare_log_pdf, bare_cdf};
static const polya_type bare_type = {.abi = POLYA_ABI(polya_type),
                                     .name = "bare",
                                     .interfaces =
                                         POLYA_INTERFACES({&polya_law_interface, &bare_table})};

static bare_law strip(polya_law *inner)
{
    return (bare_law){{{&bare_type, 1}, 1}, inner};
}

static void expect_close(double got, double want, double relative)
{
    cr_expect(fabs(got - want) <= relative * fabs(want), "got %.17g, want %.17g", got, want);
}

Test(law, fallbacks_find_a_narrow_distant_law_and_its_far_tails)
{
    POLYA_OWNED polya_law *normal = nullptr;
    cr_assert_eq(polya_law_normal(5000, 0.25, &normal), POLYA_OK);
    bare_law bare = strip(normal);
    double mean, sd;
    expect_close(polya_law_quantile(&bare.law, 1e-200), polya_law_quantile(normal, 1e-200), 1e-14);
    expect_close(polya_law_survival(&bare.law, 5005), polya_normal_cdf(-20), 1e-8);
    expect_close(polya_law_upper_quantile(&bare.law, polya_normal_cdf(-20)), 5005, 1e-12);
    cr_assert_eq(polya_law_mean(&bare.law, &mean), POLYA_OK, "%s", polya_message());
    cr_assert_eq(polya_law_sd(&bare.law, &sd), POLYA_OK, "%s", polya_message());
    expect_close(mean, 5000, 1e-12);
    expect_close(sd, 0.25, 1e-7);
}

Test(law, fallbacks_tell_which_moments_exist)
{
    const double dfs[] = {0.7, 1, 1.5, 2, 4};
    for (size_t i = 0; i < POLYA_COUNT(dfs); i++) {
        POLYA_OWNED polya_law *student = nullptr;
        cr_assert_eq(polya_law_student(dfs[i], 3, 1, &student), POLYA_OK);
        bare_law bare = strip(student);
        double mean = 0, sd = 0;
        cr_expect_eq(polya_law_mean(&bare.law, &mean), dfs[i] > 1 ? POLYA_OK : POLYA_UNDEFINED,
                     "df %g", dfs[i]);
        cr_expect_eq(polya_law_sd(&bare.law, &sd), dfs[i] > 2 ? POLYA_OK : POLYA_UNDEFINED, "df %g",
                     dfs[i]);
        if (dfs[i] > 1)
            expect_close(mean, 3, 1e-7);
        if (dfs[i] > 2)
            expect_close(sd, M_SQRT2, 1e-7);
    }
}

Test(law, a_law_without_a_sampler_is_drawn_by_inversion)
{
    enum { COUNT = 50000 };
    static double draws[COUNT];
    POLYA_OWNED polya_law *gamma = nullptr;
    cr_assert_eq(polya_law_gamma(3, 2, &gamma), POLYA_OK);
    bare_law bare = strip(gamma);
    polya_rng rng = polya_rng_stream(1, 0), replay = rng;
    cr_assert_eq(polya_law_sample_many(&bare.law, &rng, draws, COUNT), POLYA_OK);
    for (size_t i = 0; i < COUNT; i++) {
        const double p = polya_random_uniform(&replay);
        cr_assert_float_eq(polya_gamma_p(3, 2 * draws[i]), p, 1e-12);
    }
}

Test(law, a_normal_law_without_spread_is_an_atom)
{
    POLYA_OWNED polya_law *point = nullptr;
    cr_assert_eq(polya_law_normal(2, 0, &point), POLYA_OK);
    cr_expect(polya_law_has_atoms(point));
    cr_expect(polya_law_cdf(point, 2) == 1 && polya_law_cdf(point, 1.999) == 0);
}

static int variance_builds, covariance_builds;

static polya_status build_variances(const void *, double *variances)
{
    variance_builds++;
    variances[0] = variances[1] = 4;
    return POLYA_OK;
}

static polya_status build_covariance(const void *, double *covariance)
{
    if (covariance_builds++ == 0)
        return POLYA_FAIL(POLYA_INTERRUPTED, "interrupted");
    covariance[0] = covariance[3] = 4;
    covariance[2] = -4;
    return POLYA_OK;
}

Test(law, a_deferred_normal_builds_only_what_is_asked_for)
{
    POLYA_OWNED polya_law *joint = nullptr;
    double values[2];
    polya_rng rng = polya_rng_stream(1, 0);
    cr_assert_eq(polya_law_mvnormal_deferred((double[]){1, 2}, 2, build_variances, build_covariance,
                                             nullptr, &joint),
                 POLYA_OK);
    cr_assert_eq(polya_law_mean(joint, values), POLYA_OK);
    cr_expect(values[1] == 2 && variance_builds == 0);
    cr_assert_eq(polya_law_sd(joint, values), POLYA_OK);
    cr_expect(values[0] == 2 && covariance_builds == 0);
    cr_expect_eq(polya_law_sample_many(joint, &rng, values, 1), POLYA_INTERRUPTED);
    for (int repeat = 0; repeat < 2; repeat++) {
        cr_assert_eq(polya_law_sample_many(joint, &rng, values, 1), POLYA_OK);
        cr_expect_float_eq(values[0] + values[1], 3, 1e-14);
    }
    cr_expect(variance_builds == 1 && covariance_builds == 2);
}
