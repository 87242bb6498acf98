/* Split R-hat and the effective sample size of Markov chains, as Stan defines them. */
#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>
#include <string.h>

#include "polya/montecarlo.h"
#include "polya/work.h"

/* Each chain counts as two, so that a drift shows as disagreement. */
typedef struct halves {
    const double *traces;
    size_t count, length, chain_length;
} halves;

static const double *half(const halves *all, size_t index)
{
    const size_t start = index % 2 ? all->chain_length - all->length : 0;
    return all->traces + index / 2 * all->chain_length + start;
}

/* Exact for a constant trace. */
static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

static double variance_of(const double *values, size_t count)
{
    const double mean = mean_of(values, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sum / (double)(count - 1);
}

/* Adds to a half-complex spectrum, whose imaginary parts stay 0. */
static void add_power(const double *values, size_t count, double *work, size_t size, double *power)
{
    const double mean = mean_of(values, count);
    memset(work, 0, size * sizeof *work);
    for (size_t i = 0; i < count; i++)
        work[i] = values[i] - mean;
    gsl_fft_real_radix2_transform(work, 1, size);
    for (size_t i = 0; i < size; i++)
        power[i <= size / 2 ? i : size - i] += work[i] * work[i];
}

/* Geyer's initial monotone sequence. `products` sums the lagged products of all halves. */
static double correlation_time(const halves *all, const double *products, double within,
                               double pooled)
{
    const double terms = (double)all->count * (double)all->length;
    double time = -1, ceiling = INFINITY;
    for (size_t lag = 0; lag + 1 < all->length; lag += 2) {
        const double pair = 2 - (2 * within - (products[lag] + products[lag + 1]) / terms) / pooled;
        if (!(pair > 0))
            break;
        ceiling = fmin(ceiling, pair);
        time += 2 * ceiling;
    }
    return fmax(time, 1 / log10(terms));
}

static polya_status assess_halves(const halves *all, polya_mixing *mixing)
{
    size_t size = 2;
    while (size < 2 * all->length)
        size *= 2;
    POLYA_SCRATCH double *products = polya_alloc_zeroed(2 * size + all->count, sizeof *products);
    POLYA_NEED(products);
    double *work = products + size, *means = work + size;
    for (size_t h = 0; h < all->count; h++) {
        POLYA_TRY(polya_poll((double)h, (double)all->count));
        means[h] = mean_of(half(all, h), all->length);
        add_power(half(all, h), all->length, work, size, products);
    }
    gsl_fft_halfcomplex_radix2_inverse(products, 1, size);
    const double length = (double)all->length, count = (double)all->count;
    const double within = products[0] / (count * (length - 1));
    const double pooled = within * (length - 1) / length + variance_of(means, all->count);
    if (pooled > 0) {
        mixing->split_rhat = sqrt(pooled / within);
        mixing->effective_size = count * length / correlation_time(all, products, within, pooled);
    }
    return POLYA_OK;
}

polya_status polya_assess_mixing(const double *traces, size_t chains, size_t length,
                                 polya_mixing *mixing)
{
    const size_t total = chains * length;
    *mixing = (polya_mixing){total ? mean_of(traces, total) : NAN,
                             total > 1 ? sqrt(variance_of(traces, total)) : NAN, NAN, NAN};
    if (length < 4)
        return POLYA_OK;
    return assess_halves(&(halves){traces, 2 * chains, length / 2, length}, mixing);
}
