/* What the transport code shares: a number with its error, and comparisons for inner loops. */
#ifndef POLYA_TRANSPORT_ESTIMATE_H
#define POLYA_TRANSPORT_ESTIMATE_H

#include <math.h>

typedef struct estimate {
    double value, error;
} estimate;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double x, double low, double high)
{
    return lesser(greater(x, low), high);
}

/* Of a quantity that cannot be negative. */
static inline estimate estimate_root(estimate square)
{
    const double root = sqrt(greater(square.value, 0)), widest = sqrt(square.error);
    return (estimate){root, root > widest ? square.error / root : widest};
}

#endif
