/* The upper incomplete gamma function for -1 < a <= 1, where GSL's is slow and in part wrong. */
#include <math.h>

#include "polya/memory.h"
#include "polya/special.h"

/* Up to here the power series loses under two digits; beyond, the continued fraction is short. */
constexpr double SERIES_UP_TO = 2.0;

/* Taylor's coefficients of (1 / Γ(1 + a) - 1) / a. */
static const double reciprocal_gamma[] = {
    0.57721566490153287,     -0.6558780715202539,     -0.042002635034095237,
    0.16653861138229148,     -0.042197734555544333,   -0.009621971527876973,
    0.0072189432466630999,   -0.0011651675918590652,  -0.00021524167411495098,
    0.0001280502823881162,   -2.0134854780788239e-05, -1.2504934821426706e-06,
    1.1330272319816959e-06,  -2.0563384169776071e-07, 6.1160951044814161e-09,
    5.0020076444692229e-09,  -1.18127457048702e-09,   1.0434267116911005e-10,
    7.7822634399050708e-12,  -3.696805618642206e-12,  5.1003702874544758e-13,
    -2.0583260535665066e-14, -5.3481225394230178e-15, 1.2267786282382608e-15,
    -1.1812593016974588e-16, 1.1866922547516004e-18};

/* (Γ(1 + a) - 1) / a, for -1/2 <= a <= 1. */
static double gamma_less_pole(double a)
{
    const double square = a * a;
    double even = 0, odd = 0;
    for (size_t k = POLYA_COUNT(reciprocal_gamma); k > 0; k -= 2) {
        even = even * square + reciprocal_gamma[k - 2];
        odd = odd * square + reciprocal_gamma[k - 1];
    }
    const double slope = even + a * odd;
    return -slope / (1 + a * slope);
}

/* Γ(a) less the series of the lower function, with their poles at a = 0 cancelled by hand. */
static double tail_by_series(double a, double x)
{
    double sum = 0, term = 1;
    for (int k = 1; fabs(term) > 1e-17; k++) {
        term *= -x / k;
        sum += term / (a + k);
    }
    const double log_x = log(x), exponent = a * log_x;
    if (fabs(exponent) > 0.5) {
        const double power = pow(x, a);
        return gamma_less_pole(a) - (power - 1) / a - power * sum;
    }
    const double growth = expm1(exponent);
    return gamma_less_pole(a) - (fabs(a) < 1e-200 ? log_x : growth / a) - (1 + growth) * sum;
}

/* Legendre's continued fraction for e^x x^(-a) Γ(a, x), from the bottom up with one division. */
static double scaled_by_fraction(double a, double x)
{
    if (x > 1e17)
        return 1 / x;
    const int depth = 5 + (int)(85 / x + 12 / sqrt(x));
    double above = x + 2 * depth + 1 - a, below = 1;
    for (int k = depth; k > 0; k--) {
        const double next = (x + (2 * k - 1) - a) * above - k * (k - a) * below;
        below = above;
        above = next;
    }
    return below / above;
}

double polya_gamma_tail(double a, double x)
{
    if (!(a >= -1 && a <= 1 && x >= 0))
        return NAN;
    if (x == 0)
        return a > 0 ? tgamma(a) : INFINITY;
    if (x > SERIES_UP_TO)
        return x > 750 ? 0 : exp(-x) * (exp(a * log(x)) * scaled_by_fraction(a, x));
    if (a >= -0.5)
        return tail_by_series(a, x);
    /* One step of the recurrence keeps clear of the pole at a = -1. */
    return (tail_by_series(a + 1, x) - pow(x, a) * exp(-x)) / a;
}

double polya_gamma_tail_scaled(double a, double x)
{
    if (x > SERIES_UP_TO && a >= -1 && a <= 1)
        return scaled_by_fraction(a, x);
    return polya_gamma_tail(a, x) * exp(x) * pow(x, -a);
}
