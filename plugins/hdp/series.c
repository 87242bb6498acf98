/* Products of polynomials whose coefficients span far more than a double's range. */
#include "series.h"

#include <math.h>

#include "polya/special.h"
#include "polya/work.h"

void series_free(series *terms)
{
    polya_free(terms->logs);
    *terms = (series){0};
}

static size_t clamp(double x, size_t low, size_t high)
{
    return (size_t)fmin(fmax(x, (double)low), (double)high);
}

polya_status series_multiply(const series *a, const series *b, double low, double high,
                             series *product)
{
    const size_t least = a->first + b->first, most = least + a->count + b->count - 2;
    product->first = clamp(floor(low), least, most);
    product->count = clamp(ceil(high), product->first, most) - product->first + 1;
    POLYA_SCRATCH double *terms = polya_alloc(a->count, sizeof *terms);
    POLYA_NEED(terms && (product->logs = polya_alloc(product->count, sizeof *product->logs)));
    for (size_t t = 0; t < product->count; t++) {
        const size_t sum = product->first + t - least,
                     from = sum < b->count ? 0 : sum - b->count + 1;
        const size_t to = sum < a->count ? sum + 1 : a->count;
        POLYA_TRY(polya_poll(0, 0));
        for (size_t i = from; i < to; i++)
            terms[i - from] = a->logs[i] + b->logs[sum - i];
        product->logs[t] = polya_log_sum_exp(terms, to - from);
    }
    return POLYA_OK;
}

polya_status series_pass_down(const series *outside, const series *other, const series *part,
                              series *passed)
{
    *passed = (series){part->first, part->count, polya_alloc(part->count, sizeof *passed->logs)};
    POLYA_SCRATCH double *terms = polya_alloc(other->count, sizeof *terms);
    POLYA_NEED(terms && passed->logs);
    for (size_t i = 0; i < part->count; i++) {
        const double offset = (double)(part->first + i + other->first) - (double)outside->first;
        const size_t from = clamp(-offset, 0, other->count);
        const size_t to = clamp((double)outside->count - offset, from, other->count);
        const size_t start = (size_t)fmax(offset, 0);
        POLYA_TRY(polya_poll(0, 0));
        for (size_t j = 0; j < to - from; j++)
            terms[j] = other->logs[from + j] + outside->logs[start + j];
        passed->logs[i] = polya_log_sum_exp(terms, to - from);
    }
    return POLYA_OK;
}

polya_status stirling_start(stirling *row, size_t count)
{
    *row = (stirling){.n = 1, .count = count};
    POLYA_NEED(row->ratios = polya_alloc_zeroed(count, sizeof *row->ratios));
    POLYA_NEED(row->room = polya_alloc_zeroed(count, sizeof *row->room));
    return POLYA_OK;
}

/* From s(n + 1, m) = s(n, m - 1) + n s(n, m). */
POLYA_VECTORIZED
static void step(const double *ratios, size_t count, double n, double *next)
{
    next[0] = ratios[0] + 1 / n;
#pragma omp simd
    for (size_t i = 1; i < count; i++)
        next[i] = ratios[i - 1] * (1 + n * ratios[i]) / (1 + n * ratios[i - 1]);
}

polya_status stirling_advance(stirling *row, double n)
{
    while (row->n < n) {
        double *next = row->room;
        POLYA_TRY(polya_poll(row->n, n));
        step(row->ratios, (size_t)fmin(row->n, (double)row->count), row->n, next);
        row->room = row->ratios;
        row->ratios = next;
        row->n++;
    }
    return POLYA_OK;
}

void stirling_free(stirling *row)
{
    polya_free(row->ratios);
    polya_free(row->room);
}
