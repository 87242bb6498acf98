/*
 * What a run of consecutive steps says, whatever comes before it and after. Runs join
 * associatively (Särkkä and García-Fernández, 2021). Here each starts from the stationary law
 * and not from a known state, which keeps all its numbers bounded.
 */
#ifndef GP_KALMAN_SPAN_H
#define GP_KALMAN_SPAN_H

#include "system.h"

typedef struct kalman_span {
    double first, last; /* its inputs */
    double log_evidence;
    /*
     * For a state of `size` numbers: the filter's mean and deficit at the last input, the
     * smoother's r and N at the first, and the map of the filter's error from first to last.
     */
    double numbers[2 * MAX_STATES + 3 * MAX_STATES * MAX_STATES];
} kalman_span;

/* How much of a span is in use, and so needs storing. */
static inline size_t span_bytes(const kalman_system *system)
{
    return offsetof(kalman_span, numbers) + (2 + 3 * system->size) * system->size * sizeof(double);
}

/* No observation, at x. */
void span_of_nothing(const kalman_system *system, double x, kalman_span *span);
/* One observation; `noise` is its variance. */
void span_of_reading(const kalman_system *system, double x, double y, double noise,
                     kalman_span *span);
/* `after` starts no earlier than `before` ends. The result may be either. */
void span_join(const kalman_system *system, const kalman_span *before, const kalman_span *after,
               kalman_span *joined);
/* The posterior of f at the input where `before` ends and `after` starts. */
void span_moments(const kalman_system *system, const kalman_span *before, const kalman_span *after,
                  double *mean, double *variance);

#endif
