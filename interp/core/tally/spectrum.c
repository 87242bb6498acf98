/* A tally's spectrum. It has at most sqrt(2 n) classes, so sorted arrays serve. */
#include "core/tally/spectrum.h"

#include <math.h>
#include <string.h>

#include "polya/sort.h"

/* Most counts are below this, and need no sorting. */
enum { SMALL_COUNTS = 256 };

static double *times_of(polya_tally *tally)
{
    return (double *)tally->spectrum.times;
}

static double *labels_of(polya_tally *tally)
{
    return (double *)tally->spectrum.labels;
}

size_t polya_spectrum_find(const polya_spectrum *spectrum, double times)
{
    size_t low = 0, high = spectrum->size;
    /* The commonest counts are 1, 2, 3 and so on, without gaps. */
    if (times >= 1 && times <= (double)high && spectrum->times[(size_t)times - 1] == times)
        return (size_t)times - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (spectrum->times[middle] < times)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

polya_status spectrum_reserve(polya_tally *tally, size_t size)
{
    POLYA_TRY(polya_reserve(&tally->spectrum.times, &tally->times_capacity, size, sizeof(double)));
    return polya_reserve(&tally->spectrum.labels, &tally->labels_capacity, size, sizeof(double));
}

/* Moves the classes from `from` on, so that they start at `to`. */
static void shift(polya_tally *tally, size_t from, size_t to)
{
    const size_t moved = tally->spectrum.size - from;
    memmove(times_of(tally) + to, times_of(tally) + from, moved * sizeof(double));
    memmove(labels_of(tally) + to, labels_of(tally) + from, moved * sizeof(double));
    tally->spectrum.size = to + moved;
}

void spectrum_move(polya_tally *tally, double from, double to)
{
    polya_spectrum *spectrum = &tally->spectrum;
    double *times = times_of(tally), *labels = labels_of(tally);
    const size_t source = polya_spectrum_find(spectrum, from);
    const size_t target = polya_spectrum_find(spectrum, to);
    const bool exists = target < spectrum->size && times[target] == to;
    spectrum->n += to - from;
    spectrum->k += from == 0;
    if (from > 0 && labels[source] == 1 && !exists && target == source + 1) {
        times[source] = to; /* a lone label keeps its place, as frequent ones mostly do */
        return;
    }
    if (!exists) {
        shift(tally, target, target + 1);
        times[target] = to;
        labels[target] = 0;
    }
    labels[target] += 1;
    if (from > 0 && --labels[source] == 0)
        shift(tally, source + 1, source);
}

static void append(polya_tally *tally, double times, double labels)
{
    polya_spectrum *spectrum = &tally->spectrum;
    if (times == 0 || labels == 0)
        return;
    if (spectrum->size == 0 || spectrum->times[spectrum->size - 1] != times) {
        times_of(tally)[spectrum->size] = times;
        labels_of(tally)[spectrum->size++] = 0;
    }
    labels_of(tally)[spectrum->size - 1] += labels;
    spectrum->n += times * labels;
    spectrum->k += labels;
}

polya_status spectrum_check_total(double n)
{
    if (n > POLYA_MAX_COUNT)
        return POLYA_FAIL(POLYA_LIMIT, "that makes %.16g observations, but at most %g are allowed",
                          n, POLYA_MAX_COUNT);
    return POLYA_OK;
}

polya_status spectrum_set(polya_tally *tally, const double *times, const double *labels,
                          size_t size)
{
    double small[SMALL_COUNTS] = {};
    size_t large = 0, classes = 0;
    for (size_t i = 0; i < size; i++)
        large += times[i] >= SMALL_COUNTS;
    POLYA_SCRATCH double *large_times = polya_alloc(2 * large, sizeof(double));
    POLYA_NEED(large_times);
    double *large_labels = large_times + large;
    for (size_t i = 0, j = 0; i < size; i++) {
        const double many = labels ? labels[i] : 1;
        if (times[i] < SMALL_COUNTS) {
            small[(size_t)times[i]] += many;
        } else {
            large_times[j] = times[i];
            large_labels[j++] = many;
        }
    }
    POLYA_TRY(polya_sort_weighted(large_times, large_labels, large));
    for (size_t i = 0; i < SMALL_COUNTS; i++)
        classes += small[i] > 0;
    POLYA_TRY(spectrum_reserve(tally, classes + large));
    tally->spectrum = (polya_spectrum){0, tally->spectrum.times, tally->spectrum.labels};
    for (size_t i = 0; i < SMALL_COUNTS; i++)
        append(tally, (double)i, small[i]);
    for (size_t i = 0; i < large; i++)
        append(tally, large_times[i], large_labels[i]);
    return spectrum_check_total(tally->spectrum.n);
}

polya_status polya_tally_of_spectrum(const double *times, const double *labels, size_t size,
                                     polya_tally **tally)
{
    POLYA_OWNED polya_tally *made = polya_tally_new();
    POLYA_NEED(made);
    POLYA_TRY(spectrum_set(made, times, labels, size));
    made->listed = made->spectrum.n == 0;
    *tally = POLYA_STEAL(made);
    return POLYA_OK;
}
