/*
 * Special functions that are right over the whole range, thread-safe, and print nothing. Outside
 * its domain each gives NaN.
 */
#ifndef POLYA_SPECIAL_H
#define POLYA_SPECIAL_H

#include <stddef.h>

constexpr double POLYA_LOG_ROOT_TWO_PI = 0.91893853320467274178;

double polya_log_gamma(double x);
/* Both for x > 0. */
double polya_digamma(double x);
double polya_trigamma(double x);
double polya_log_beta(double a, double b);
/* log of a (a + 1) ... (a + n - 1) = Γ(a + n) / Γ(a), for real n > -a, without cancellation. */
double polya_log_rising(double a, double n);
/* log of mean^k e^(-mean) / Γ(k + 1), for real k >= 0, without cancellation. */
double polya_log_poisson(double k, double mean);
/* The regularised incomplete gamma functions P and Q, for a > 0. */
double polya_gamma_p(double a, double x);
double polya_gamma_q(double a, double x);
/* Γ(a, x), the integral from x to infinity of t^(a-1) e^(-t), for -1 < a <= 1. */
double polya_gamma_tail(double a, double x);
/* e^x x^(-a) Γ(a, x), which is near 1 / x where Γ(a, x) underflows. */
double polya_gamma_tail_scaled(double a, double x);
/* The regularised incomplete beta function and its complement. */
double polya_beta_p(double a, double b, double x);
double polya_beta_q(double a, double b, double x);
double polya_normal_cdf(double z);
double polya_normal_log_cdf(double z);
double polya_normal_quantile(double p);
/* Minus infinity for no terms. */
double polya_log_sum_exp(const double *logs, size_t count);

#endif
