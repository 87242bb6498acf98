/* The tail of Student's law without a branch, so that it vectorises over a mixture's components. */
#ifndef POLYA_CORE_LAW_STUDENT_TAIL_H
#define POLYA_CORE_LAW_STUDENT_TAIL_H

#include "polya/special.h"
#include "polya/vecmath.h"

/* The law is normal to rounding error well before this. */
constexpr double POLYA_MAX_DF = 1e25;
constexpr double POLYA_MIN_DF = 1e-8;

/* The log of the density at 0. */
static inline double polya_student_log_peak(double df)
{
    return polya_log_rising(df / 2, 0.5) - 0.5 * log(M_PI * df);
}

/* 1 / (df B(df / 2, 1 / 2)). */
static inline double polya_student_tail_factor(double df, double log_peak)
{
    return exp(log_peak) / sqrt(df);
}

/*
 * P(T > |z|) / polya_student_tail_factor, given w = log(1 + z^2 / df). The tail is half the
 * incomplete beta function I(e^-w; df / 2, 1 / 2). Ten steps of its recurrence raise the first
 * parameter to where the expansion of DiDonato and Morris (1992, section 9) is exact to rounding.
 */
[[gnu::always_inline]] static inline double polya_student_tail(double df, double w)
{
    /* Of (sinh(s / 2) / (s / 2))^(-1/2), in powers of s^2. */
    const double series[] = {-1.0 / 48,
                             1.0 / 2560,
                             -7.879670965608466e-06,
                             1.6967665791721782e-07,
                             -3.805064191721906e-09,
                             8.748377596315407e-11,
                             -2.044523359411974e-12};
    const double a = df / 2, rate = a + 9.75, inverse_rate = 1 / rate;
    const double gap = -expm1(w > 50 ? -50 : -w), x = 1 - gap, exponent = a * w;
    double above = 1, below = 1, steps = 0, power = 1;
#pragma GCC unroll 10
    for (int j = 0; j < 10; j++) {
        steps = (steps + above * power) * (a + (j + 1));
        above *= a + (j + 0.5);
        below *= a + (j + 1);
        power *= x;
    }
    const double decay = exp(exponent > 700 ? POLYA_LOG_TINY : -exponent);
    const double reach = rate * w > 700 ? 700 : rate * w;
    /* `moment` is the integral from w on of s^(m - 1/2) e^(-rate s), for m = 0, 1, ... */
    double moment = sqrt(M_PI * inverse_rate) * erfc(sqrt(reach));
    double edge = sqrt(w) * exp(-reach), rest = moment;
#pragma GCC unroll 7
    for (int k = 0; k < 7; k++) {
        moment = ((2 * k + 0.5) * moment + edge) * inverse_rate;
        moment = ((2 * k + 1.5) * moment + edge * w) * inverse_rate;
        edge *= w * w;
        rest += series[k] * moment;
    }
    rest = reach < 700 ? rest : 0;
    const double tail = (decay * sqrt(gap) * steps + above * (a + 10) * rest) / below;
    return exponent < 700 && (reach < 700 || w > 3) ? tail : 0;
}

#endif
