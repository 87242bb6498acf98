/* Distribution functions. Rmath's are called only inside their domains, where they are silent. */
#define MATHLIB_STANDALONE
#include <Rmath.h>
#include <math.h>

#include "polya/special.h"

static double incomplete_gamma(double a, double x, bool lower)
{
    return a > 0 && !isnan(x) ? pgamma(x, a, 1, lower, false) : NAN;
}

double polya_gamma_p(double a, double x)
{
    return incomplete_gamma(a, x, true);
}

double polya_gamma_q(double a, double x)
{
    return incomplete_gamma(a, x, false);
}

static double incomplete_beta(double a, double b, double x, bool lower)
{
    if (!(a > 0 && b > 0) || isnan(x))
        return NAN;
    if (x <= 0 || x * (b + 1) > 1e-18)
        return pbeta(x, a, b, lower, false);
    /* Here Rmath may print a warning, and the series' first term, x^a / (a B(a, b)), is exact. */
    const double log_p = a * log(x) + polya_log_rising(b, a) - polya_log_rising(1, a);
    return lower ? exp(log_p) : -expm1(log_p);
}

double polya_beta_p(double a, double b, double x)
{
    return incomplete_beta(a, b, x, true);
}

double polya_beta_q(double a, double b, double x)
{
    return incomplete_beta(a, b, x, false);
}

double polya_normal_cdf(double z)
{
    return 0.5 * erfc(-z * M_SQRT1_2);
}

double polya_normal_log_cdf(double z)
{
    return pnorm(z, 0, 1, true, true);
}

double polya_normal_quantile(double p)
{
    return p >= 0 && p <= 1 ? qnorm(p, 0, 1, true, false) : NAN;
}
