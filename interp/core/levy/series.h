/* A short Chebyshev series on [-1, 1], through the roots of the next polynomial. */
#ifndef POLYA_CORE_LEVY_SERIES_H
#define POLYA_CORE_LEVY_SERIES_H

#include <math.h>

#include "core/density/chebyshev.h"

enum { LEVY_SERIES_TERMS = 14 };

typedef struct levy_series {
    double terms[LEVY_SERIES_TERMS];
} levy_series;

static inline double levy_series_node(size_t index)
{
    return cos(M_PI * ((double)index + 0.5) / LEVY_SERIES_TERMS);
}

static inline levy_series levy_series_through(const double *values)
{
    levy_series series = {{}};
    for (size_t i = 0; i < LEVY_SERIES_TERMS; i++) {
        const double x = levy_series_node(i);
        double previous = x, current = 1;
        for (size_t k = 0; k < LEVY_SERIES_TERMS; k++) {
            series.terms[k] += (values[i] - values[0]) * current * (k ? 2 : 1) / LEVY_SERIES_TERMS;
            const double next = 2 * x * current - previous;
            previous = current;
            current = next;
        }
    }
    series.terms[0] += values[0];
    return series;
}

/* The size of the last terms; NaN if a value was not finite. */
static inline double levy_series_error(const levy_series *series)
{
    return fabs(series->terms[LEVY_SERIES_TERMS - 1]) + fabs(series->terms[LEVY_SERIES_TERMS - 2]);
}

static inline double levy_series_at(const levy_series *series, double x)
{
    return chebyshev_sum(series->terms, LEVY_SERIES_TERMS, x);
}

#endif
