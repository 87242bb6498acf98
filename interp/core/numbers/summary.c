/* Sums, moments and extremes at the speed of memory. */
#include "core/numbers/summary.h"

#include <float.h>
#include <math.h>

#include "polya/work.h"

enum { BLOCK = 2048, LANES = 16 };

/* Each term is x * scale - center, or its square. */
typedef struct term {
    double scale, center;
    bool squared;
} term;

static inline double term_of(term form, double x)
{
    const double deviation = x * form.scale - form.center;
    return deviation * (form.squared ? deviation : 1);
}

typedef double quad [[gnu::vector_size(4 * sizeof(double)), gnu::aligned(8), gnu::may_alias]];

/* A fixed number of partial sums fills any vector unit, and gives each the same order. */
POLYA_VECTORIZED static double sum_block(const double *values, size_t count, term form)
{
    quad sums[LANES / 4] = {};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma GCC unroll 4
        for (size_t k = 0; k < LANES / 4; k++) {
            quad terms = ((const quad *)(values + i))[k] * form.scale - form.center;
            if (form.squared)
                terms *= terms;
            sums[k] += terms;
        }
    }
    const quad all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double sum = (all[0] + all[1]) + (all[2] + all[3]);
    for (; i < count; i++)
        sum += term_of(form, values[i]);
    return sum;
}

static double sum_terms(const double *values, size_t count, term form)
{
    if (count <= BLOCK)
        return sum_block(values, count, form);
    const size_t half = count / 2 / LANES * LANES;
    return sum_terms(values, half, form) + sum_terms(values + half, count - half, form);
}

double numbers_sum(const double *values, size_t count)
{
    return sum_terms(values, count, (term){.scale = 1});
}

double numbers_mean(const double *values, size_t count)
{
    const double n = (double)count, sum = numbers_sum(values, count);
    return isfinite(sum) ? sum / n : sum_terms(values, count, (term){.scale = 1 / n});
}

static double scaled_variance(const double *values, size_t count, double mean, double scale)
{
    return sum_terms(values, count, (term){scale, mean * scale, true}) / (double)(count - 1);
}

typedef struct moments {
    double mean, squares; /* about that mean */
} moments;

/* Reads memory once: two passes over each block, merged as by Chan, Golub and LeVeque (1983). */
static moments moments_of(const double *values, size_t count)
{
    if (count <= BLOCK) {
        const double mean = numbers_mean(values, count);
        return (moments){mean, sum_block(values, count, (term){1, mean, true})};
    }
    const size_t half = count / 2 / LANES * LANES;
    const moments a = moments_of(values, half), b = moments_of(values + half, count - half);
    const double share = (double)(count - half) / (double)count, gap = b.mean - a.mean;
    return (moments){a.mean + share * gap,
                     a.squares + b.squares + gap * gap * share * (double)half};
}

double numbers_sd(const double *values, size_t count)
{
    const moments found = moments_of(values, count);
    const double variance = found.squares / (double)(count - 1);
    const double noise = 1e-4 * found.mean; /* below this, the rounding of block means would show */
    if (isfinite(variance) && variance > DBL_MIN / DBL_EPSILON && variance > noise * noise)
        return sqrt(variance);
    const double mean = numbers_mean(values, count);
    const extent range = numbers_extent(values, count);
    if (range.low == range.high || !isfinite(mean))
        return isfinite(mean) ? 0 : NAN;
    const double scale = ldexp(1, -ilogb(fmax(fmax(-range.low, range.high), DBL_MIN)));
    return sqrt(scaled_variance(values, count, mean, scale)) / scale;
}

POLYA_VECTORIZED static extent find_extent(const double *values, size_t count)
{
    double low = values[0], high = values[0];
    size_t missing = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(| : missing)
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
        missing |= isnan(values[i]) ? 1U : 0U;
    }
    return missing ? (extent){NAN, NAN} : (extent){low, high};
}

extent numbers_extent(const double *values, size_t count)
{
    return find_extent(values, count);
}

size_t numbers_find_nan(const double *values, size_t count)
{
    size_t i = isnan(numbers_sum(values, count)) ? 0 : count;
    while (i < count && !isnan(values[i]))
        i++;
    return i;
}
