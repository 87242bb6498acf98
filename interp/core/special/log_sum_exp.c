/* Sums of numbers that are held as logarithms. */
#include "polya/special.h"
#include "polya/vecmath.h"

POLYA_VECTORIZED static double log_sum_exp(const double *logs, size_t count)
{
    double largest = -INFINITY, sum = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++)
        largest = logs[i] > largest ? logs[i] : largest;
    if (isinf(largest))
        return largest;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        const double gap = logs[i] - largest;
        sum += exp(gap < POLYA_LOG_TINY ? POLYA_LOG_TINY : gap);
    }
    return largest + log(sum);
}

double polya_log_sum_exp(const double *logs, size_t count)
{
    return log_sum_exp(logs, count);
}
