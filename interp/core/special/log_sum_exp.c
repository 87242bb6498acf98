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
    const double lowest = largest + POLYA_LOG_TINY; /* gcc would clamp at a constant too late */
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        const double term = exp((logs[i] < lowest ? lowest : logs[i]) - largest);
        sum += logs[i] < lowest ? 0 : term;
    }
    return largest + log(sum);
}

double polya_log_sum_exp(const double *logs, size_t count)
{
    return log_sum_exp(logs, count);
}
