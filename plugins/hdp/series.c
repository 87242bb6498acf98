/* Products of polynomials whose coefficients span far more than a double's range. */
#include "series.h"

#include <math.h>
#include <string.h>

#include "polya/special.h"
#include "polya/work.h"

void series_free(series *terms)
{
    polya_free(terms->logs);
    *terms = (series){};
}

static size_t clamp(double x, size_t low, size_t high)
{
    return (size_t)fmin(fmax(x, (double)low), (double)high);
}

/* Plain numbers below this are dropped, so sums well above it have lost nothing. */
constexpr double LOG_DROPPED = -340.0;
constexpr double LEAST_TRUSTED = 1e-125;

constexpr double LOG_NEGLIGIBLE = -50.0;

static double middle_slope(const series *terms)
{
    const size_t middle = terms->count / 2;
    return middle > 0 ? terms->logs[middle] - terms->logs[middle - 1] : 0;
}

/* Writes the coefficients over exp(slope degree + scale), `step` apart, and returns the scale. */
static double flatten(const series *terms, double slope, double *plain, ptrdiff_t step)
{
    double scale = -INFINITY;
    for (size_t i = 0; i < terms->count; i++) {
        const double tilted = terms->logs[i] - slope * (double)i;
        scale = tilted > scale ? tilted : scale;
    }
    for (size_t i = 0; i < terms->count; i++) {
        const double gap = terms->logs[i] - slope * (double)i - scale;
        plain[(ptrdiff_t)i * step] = gap > LOG_DROPPED ? exp(gap) : 0;
    }
    return scale;
}

POLYA_VECTORIZED
static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* With their common slope taken out, most sums fit in plain numbers; the rest are done in logs. */
polya_status series_multiply(const series *a, const series *b, double low, double high,
                             series *product)
{
    const size_t least = a->first + b->first, most = least + a->count + b->count - 2;
    product->first = clamp(floor(low), least, most);
    product->count = clamp(ceil(high), product->first, most) - product->first + 1;
    POLYA_SCRATCH double *terms = polya_alloc(2 * a->count + b->count, sizeof *terms);
    POLYA_NEED(terms);
    POLYA_NEED(product->logs = polya_alloc(product->count, sizeof *product->logs));
    double *plain_a = terms + a->count, *last_of_b = plain_a + a->count + b->count - 1;
    const double slope = middle_slope(a->count > b->count ? a : b);
    const double scale = flatten(a, slope, plain_a, 1) + flatten(b, slope, last_of_b, -1);
    for (size_t t = 0; t < product->count; t++) {
        const size_t degree = product->first + t - least;
        const size_t from = degree < b->count ? 0 : degree - b->count + 1;
        const size_t to = degree < a->count ? degree + 1 : a->count;
        const double sum = dot(plain_a + from, last_of_b - (degree - from), to - from);
        POLYA_TRY(polya_poll(0, 0));
        for (size_t i = from; sum < LEAST_TRUSTED && i < to; i++)
            terms[i - from] = a->logs[i] + b->logs[degree - i];
        product->logs[t] = sum < LEAST_TRUSTED ? polya_log_sum_exp(terms, to - from)
                                               : log(sum) + scale + slope * (double)degree;
    }
    return POLYA_OK;
}

static double top_at(const series *terms, double log_x)
{
    double top = -INFINITY;
    for (size_t i = 0; i < terms->count; i++)
        top = fmax(top, terms->logs[i] + log_x * (double)i);
    return top;
}

void series_trim(series *terms, double low, double high)
{
    const double log_low = log(low), least_at_low = top_at(terms, log_low) + LOG_NEGLIGIBLE;
    const double log_high = log(high), least_at_high = top_at(terms, log_high) + LOG_NEGLIGIBLE;
    size_t first = 0, last = terms->count - 1;
    while (first < last && terms->logs[first] + log_low * (double)first < least_at_low)
        first++;
    while (last > first && terms->logs[last] + log_high * (double)last < least_at_high)
        last--;
    terms->first += first;
    terms->count = last - first + 1;
    memmove(terms->logs, terms->logs + first, terms->count * sizeof *terms->logs);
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
