/* Interpolation on [-1, 1] at a fixed number of Chebyshev points, the two ends among them. */
#ifndef POLYA_CORE_CHEBYSHEV_H
#define POLYA_CORE_CHEBYSHEV_H

#include <stddef.h>

enum { CHEBYSHEV_DEGREE = 32, CHEBYSHEV_POINTS };

/* Point number `index`, ascending, moved to [low, high]; and its Clenshaw-Curtis weight there. */
double chebyshev_point(size_t index, double low, double high);
double chebyshev_weight(size_t index, double low, double high);

/* The series through these values. Returns the size of its last terms, which bounds its error. */
double chebyshev_fit(const double values[CHEBYSHEV_POINTS], double series[CHEBYSHEV_POINTS]);
/* The series of the integral from -1. */
void chebyshev_integrate(const double series[CHEBYSHEV_POINTS],
                         double integral[CHEBYSHEV_POINTS + 1]);

/* At t in [-1, 1], by Clenshaw's recurrence. */
static inline double chebyshev_sum(const double *series, size_t terms, double t)
{
    double current = 0, previous = 0;
    for (size_t j = terms - 1; j > 0; j--) {
        const double next = (series[j] - previous) + 2 * t * current;
        previous = current;
        current = next;
    }
    return t * current + (series[0] - previous);
}

/* At x in [low, high]. */
double chebyshev_value(const double *series, size_t terms, double x, double low, double high);

#endif
