/* Special functions that are right over the whole range, thread-safe, and print nothing. */
#ifndef POLYA_SPECIAL_H
#define POLYA_SPECIAL_H

#include <stddef.h>

double polya_log_gamma(double x);
double polya_digamma(double x);
double polya_log_beta(double a, double b);
/* log of a (a + 1) ... (a + n - 1) = Γ(a + n) / Γ(a), for real n, without cancellation. */
double polya_log_rising(double a, double n);
/* The regularised incomplete gamma functions P and Q, for a > 0. */
double polya_gamma_p(double a, double x);
double polya_gamma_q(double a, double x);
/* Γ(a, x), the integral from x to infinity of t^(a-1) e^(-t), for -1 < a <= 1. */
double polya_gamma_tail(double a, double x);
double polya_normal_cdf(double z);
double polya_normal_quantile(double p);
double polya_log_sum_exp(const double *logs, size_t count);

#endif
