/* A tally's values in ascending order, in which nothing is left of the order of the data. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/tally/listing.h"
#include "core/tally/spectrum.h"
#include "polya/sort.h"
#include "polya/work.h"

static int compare_texts(const polya_text *a, const polya_text *b)
{
    const int order = memcmp(a->bytes, b->bytes, a->length < b->length ? a->length : b->length);
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

static int compare_values(const void *first, const void *second, void *context)
{
    const polya_tally *tally = context;
    const size_t i = *(const size_t *)first, j = *(const size_t *)second;
    const polya_text *a = tally->values.keys[i].object, *b = tally->values.keys[j].object;
    if (tally->dimension == 1 && (a || b))
        return a && b ? compare_texts(a, b) : a ? 1 : -1;
    const double *x = polya_tally_point(tally, i), *y = polya_tally_point(tally, j);
    for (size_t axis = 0; axis < tally->dimension; axis++)
        if (x[axis] != y[axis])
            return x[axis] < y[axis] ? -1 : 1;
    return 0;
}

/* qsort cannot be stopped, but ends quickly once everything is equal. */
static int compare_until_interrupted(const void *first, const void *second, void *context)
{
    return polya_interrupted() ? 0 : compare_values(first, second, context);
}

static bool is_ordered(const polya_tally *tally)
{
    for (size_t i = 1; i < tally->values.count; i++)
        if (compare_values(&(size_t){i - 1}, &i, (void *)tally) > 0)
            return false;
    return true;
}

polya_status tally_order(const polya_tally *tally, size_t **order)
{
    const size_t count = tally->values.count;
    POLYA_NEED(*order = polya_alloc(count, sizeof **order));
    for (size_t i = 0; i < count; i++)
        (*order)[i] = i;
    if (is_ordered(tally))
        return POLYA_OK;
    if (tally->dimension > 1 || tally->texts > 0) {
        qsort_r(*order, count, sizeof **order, compare_until_interrupted, (void *)tally);
        return polya_poll(0, 0);
    }
    POLYA_OWNED_VALUE numbers = {};
    POLYA_TRY(polya_tally_values(tally, &numbers));
    return polya_argsort(polya_points_of(numbers).values, count, *order, nullptr);
}

static uint32_t *rank_by_count(const polya_tally *seen)
{
    const polya_spectrum *spectrum = &seen->spectrum;
    POLYA_SCRATCH size_t *next = polya_alloc_zeroed(spectrum->size, sizeof *next);
    uint32_t *ranked = next ? polya_alloc(seen->values.count, sizeof *ranked) : nullptr;
    for (size_t j = 1; ranked && j < spectrum->size; j++)
        next[j] = next[j - 1] + (size_t)spectrum->labels[j - 1];
    for (uint32_t i = 0; ranked && i < seen->values.count; i++)
        ranked[next[polya_spectrum_find(spectrum, seen->counts[i])]++] = i;
    return ranked;
}

/* Threads may share a tally, so the first to finish ranking it wins. */
const uint32_t *tally_ranked(const polya_tally *tally)
{
    if (!tally->ranked) {
        uint32_t *ranked = rank_by_count(tally), *absent = nullptr;
        if (!atomic_compare_exchange_strong(&((polya_tally *)tally)->ranked, &absent, ranked))
            polya_free(ranked);
    }
    return tally->ranked;
}

polya_status tally_rearranged(const polya_tally *tally, const size_t *order, const double *counts,
                              polya_tally **result)
{
    POLYA_OWNED polya_tally *made = polya_tally_new();
    POLYA_NEED(made);
    made->dimension = tally->dimension;
    for (size_t i = 0; i < tally->values.count; i++) {
        if (counts[order[i]] == 0)
            continue;
        const polya_value key = tally->values.keys[order[i]];
        uint32_t index;
        POLYA_TRY(polya_poll((double)i, (double)tally->values.count));
        POLYA_TRY(polya_dictionary_add(&made->values, key, &index));
        POLYA_TRY(polya_reserve(&made->counts, &made->count_capacity, made->values.count,
                                sizeof *made->counts));
        made->counts[index] = counts[order[i]];
        made->texts += made->dimension == 1 && !polya_is_number(key);
    }
    POLYA_TRY(spectrum_set(made, made->counts, nullptr, made->values.count));
    *result = POLYA_STEAL(made);
    return POLYA_OK;
}

polya_status polya_tally_of(polya_value data, const double *counts, polya_tally **tally)
{
    POLYA_OWNED polya_tally *arrived = polya_tally_new();
    POLYA_NEED(arrived);
    POLYA_TRY(tally_add_counted(&arrived, data, counts, nullptr, nullptr));
    if (is_ordered(arrived)) {
        *tally = POLYA_STEAL(arrived);
        return POLYA_OK;
    }
    POLYA_SCRATCH size_t *order = nullptr;
    POLYA_TRY(tally_order(arrived, &order));
    return tally_rearranged(arrived, order, arrived->counts, tally);
}
