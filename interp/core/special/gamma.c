/* The gamma function and ratios of it. */
#define MATHLIB_STANDALONE
#include <Rmath.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>

#include "polya/memory.h"
#include "polya/special.h"

/* From here on, Stirling's series below is exact to rounding. */
constexpr double STIRLING_FROM = 10.0;

/* log Γ(x) = (x - 1/2) log x - x + log √(2π) + the sum of stirling[k] / x^(2k + 1). */
static const double stirling[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                  1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};

double polya_log_gamma(double x)
{
    int sign; /* lgamma would write it to a global */
    return lgamma_r(x, &sign);
}

double polya_digamma(double x)
{
    if (!(x > 0))
        return NAN;
    return x > 1e15 ? log(x) : x < 1e-17 ? -1 / x : gsl_sf_psi(x);
}

double polya_trigamma(double x)
{
    if (!(x > 0))
        return NAN;
    return x > 1e17 ? 1 / x : x < 1e-9 ? 1 / (x * x) : gsl_sf_psi_1(x);
}

double polya_log_beta(double a, double b)
{
    if (!(a > 0 && b > 0))
        return NAN;
    const double small = fmin(a, b), large = fmax(a, b);
    return polya_log_gamma(small) - polya_log_rising(large, small);
}

static double stirling_series(double x)
{
    const double inverse_square = 1 / (x * x);
    double sum = 0;
    for (size_t k = POLYA_COUNT(stirling); k-- > 0;)
        sum = sum * inverse_square + stirling[k];
    return sum / x;
}

/* stirling_series(a + n) - stirling_series(a), with the factor n taken out of every term. */
static double stirling_change(double a, double n)
{
    const double x = 1 / a, y = 1 / (a + n);
    double sum = 0, quotient = 1, power = x * (x + y);
    for (size_t k = 0; k < POLYA_COUNT(stirling); k++) {
        sum += stirling[k] * quotient;
        quotient = quotient * y * y + power;
        power *= x * x;
    }
    return -n * x * y * sum;
}

static double log_rising_of_large(double a, double n)
{
    return (a - 0.5) * log1p(n / a) + n * (log(a + n) - 1) + stirling_change(a, n);
}

double polya_log_rising(double a, double n)
{
    if (n == 0)
        return 0;
    if (!(a > 0 && a + n > 0))
        return NAN;
    if (a >= STIRLING_FROM && a + n >= STIRLING_FROM && n > -a / 2)
        return log_rising_of_large(a, n);
    if (fabs(n) >= fmin(0.5, a / 2))
        return polya_log_gamma(a + n) - polya_log_gamma(a);
    double excess = 0; /* the product of the factors 1 + n / a that are stepped over, less 1 */
    while (a < STIRLING_FROM + 1) {
        excess += n / a * (1 + excess);
        a += 1;
    }
    return log_rising_of_large(a, n) - log1p(excess);
}

/* The saddle-point form of Loader (2000). */
double polya_log_poisson(double k, double mean)
{
    if (k == 0 || isinf(mean))
        return -mean;
    if (k < STIRLING_FROM)
        return k * log(mean) - mean - polya_log_gamma(k + 1);
    const double gap = (mean - k) / k;
    const double log_ratio = isnormal(mean / k) ? log(mean / k) : log(mean) - log(k);
    const double exponent = fabs(gap) < 0.5 ? log1pmx(gap) : log_ratio - gap;
    return k * exponent - stirling_series(k) - 0.5 * log(k) - POLYA_LOG_ROOT_TWO_PI;
}
