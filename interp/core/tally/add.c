/* Adding observations to a tally, atomically. */
#include <string.h>

#include "core/tally/listing.h"
#include "core/tally/spectrum.h"
#include "polya/work.h"

enum { CHUNK = 2048, LOOK_AHEAD = 16, CACHED_VALUES = 1 << 14 };

/* Items from one of three sources. */
typedef struct batch {
    size_t count, dimension;
    const double *numbers;
    const polya_labels *labels;
    bool is_tally; /* and so has keys */
    const polya_value *keys;
    const double *counts;    /* nullptr if all are 1 */
    uint32_t *level_indices; /* optional: each level's index in the tally, once it is known */
    polya_tally_vet *vet;
    void *context;
} batch;

static batch batch_of(polya_value data, const double *counts)
{
    const polya_tally *tally = polya_as(data, &polya_tally_type);
    const polya_labels *labels = polya_as(data, &polya_labels_type);
    if (tally)
        return (batch){tally->values.count, tally->dimension, .is_tally = true,
                       .keys = tally->values.keys, .counts = tally->counts};
    if (labels)
        return (batch){labels->count, 1, .labels = labels, .counts = counts};
    const polya_points points = polya_points_of(data);
    return (batch){points.count, points.dimension, points.values, .counts = counts};
}

/* Here and below, adding 0.0 turns -0 into 0. */
static polya_status index_point(polya_dictionary *values, const double *point, size_t dimension,
                                double *scratch, uint32_t *index)
{
    for (size_t j = 0; j < dimension; j++)
        scratch[j] = point[j] + 0.0;
    return polya_dictionary_add_text(values, (const char *)scratch, dimension * sizeof *point,
                                     index);
}

static polya_status index_label(polya_dictionary *values, const batch *items, size_t i,
                                uint32_t *index)
{
    const uint32_t code = items->labels->codes[i];
    uint32_t unknown = POLYA_ABSENT;
    uint32_t *known = items->level_indices ? &items->level_indices[code] : &unknown;
    if (*known == POLYA_ABSENT) {
        polya_value level = items->labels->levels->items[code];
        level.number += 0.0;
        POLYA_TRY(polya_dictionary_add(values, level, known));
    }
    *index = *known;
    return POLYA_OK;
}

static polya_status index_number(polya_dictionary *values, const batch *items, size_t i,
                                 uint32_t *index)
{
    if (values->count > CACHED_VALUES && i + LOOK_AHEAD < items->count)
        polya_dictionary_prefetch(values, polya_hash_number(items->numbers[i + LOOK_AHEAD]));
    return polya_dictionary_add(values, polya_number(items->numbers[i] + 0.0), index);
}

/* Finds or lists the items from `first` on. */
static polya_status index_items(polya_dictionary *values, const batch *items, size_t first,
                                size_t count, uint32_t *indices)
{
    POLYA_SCRATCH double *scratch = nullptr;
    if (items->dimension > 1)
        POLYA_NEED(scratch = polya_alloc(items->dimension, sizeof *scratch));
    for (size_t i = first; i < first + count; i++) {
        uint32_t *index = &indices[i - first];
        if (items->counts && items->counts[i] == 0)
            *index = POLYA_ABSENT;
        else if (items->labels)
            POLYA_TRY(index_label(values, items, i, index));
        else if (items->is_tally)
            POLYA_TRY(polya_dictionary_add(values, items->keys[i], index));
        else if (scratch)
            POLYA_TRY(index_point(values, items->numbers + i * items->dimension, items->dimension,
                                  scratch, index));
        else
            POLYA_TRY(index_number(values, items, i, index));
    }
    return POLYA_OK;
}

/* Gives the values from `first` on a count of 0. */
static polya_status admit(polya_tally *tally, size_t first)
{
    POLYA_TRY(polya_reserve(&tally->counts, &tally->count_capacity, tally->values.count,
                            sizeof *tally->counts));
    for (size_t i = first; i < tally->values.count; i++) {
        tally->counts[i] = 0;
        tally->texts += tally->dimension == 1 && !polya_is_number(tally->values.keys[i]);
    }
    return POLYA_OK;
}

static polya_status vet_new(const polya_tally *tally, const batch *items, size_t first)
{
    if (!items->vet || first == tally->values.count)
        return POLYA_OK;
    return items->vet(tally, first, items->context);
}

/* All that can fail, when a few items are added in place. */
static polya_status prepare_few(polya_tally *tally, const batch *items, uint32_t *indices)
{
    const size_t first = tally->values.count;
    double n = tally->spectrum.n;
    for (size_t i = 0; i < items->count; i++)
        n += items->counts ? items->counts[i] : 1;
    POLYA_TRY(spectrum_check_total(n));
    POLYA_TRY(spectrum_reserve(tally, tally->spectrum.size + items->count));
    POLYA_TRY(index_items(&tally->values, items, 0, items->count, indices));
    POLYA_TRY(admit(tally, first));
    return vet_new(tally, items, first);
}

static polya_status add_few(polya_tally *tally, const batch *items)
{
    uint32_t on_stack[CHUNK];
    POLYA_SCRATCH uint32_t *allocated = nullptr;
    if (items->count > CHUNK)
        POLYA_NEED(allocated = polya_alloc(items->count, sizeof *allocated));
    uint32_t *indices = allocated ? allocated : on_stack;
    const size_t listed = tally->values.count, texts = tally->texts;
    const polya_status status = prepare_few(tally, items, indices);
    if (status != POLYA_OK) {
        polya_dictionary_truncate(&tally->values, listed);
        tally->texts = texts;
        return status;
    }
    polya_free(tally->ranked);
    tally->ranked = nullptr;
    for (size_t i = 0; i < items->count; i++) {
        if (indices[i] == POLYA_ABSENT)
            continue;
        const double before = tally->counts[indices[i]];
        tally->counts[indices[i]] += items->counts ? items->counts[i] : 1;
        spectrum_move(tally, before, tally->counts[indices[i]]);
    }
    return POLYA_OK;
}

/* Leaves the spectrum stale. */
static polya_status count_items(polya_tally *tally, batch items)
{
    POLYA_SCRATCH uint32_t *level_indices = nullptr;
    if (items.labels && items.labels->levels->count <= 16 * items.count) {
        const size_t levels = items.labels->levels->count;
        POLYA_NEED(level_indices = polya_alloc(levels, sizeof *level_indices));
        items.level_indices = memset(level_indices, 0xff, levels * sizeof *level_indices);
    }
    for (size_t first = 0; first < items.count; first += CHUNK) {
        uint32_t indices[CHUNK];
        const size_t listed = tally->values.count;
        const size_t count = items.count - first < CHUNK ? items.count - first : CHUNK;
        POLYA_TRY(polya_poll((double)first, (double)items.count));
        POLYA_TRY(index_items(&tally->values, &items, first, count, indices));
        POLYA_TRY(admit(tally, listed));
        for (size_t i = 0; i < count; i++)
            if (indices[i] != POLYA_ABSENT)
                tally->counts[indices[i]] += items.counts ? items.counts[first + i] : 1;
    }
    return POLYA_OK;
}

static polya_status list_spectrum(polya_tally *copy, const polya_tally *tally)
{
    POLYA_TRY(polya_check_memory(64 * tally->spectrum.k, "a list of the spectrum's labels"));
    POLYA_OWNED_VALUE labels = {};
    POLYA_OWNED polya_array *counts = nullptr;
    POLYA_TRY(polya_tally_values(tally, &labels));
    POLYA_TRY(polya_tally_counts(tally, &counts));
    return count_items(copy, batch_of(labels, counts->values));
}

static polya_status copy_listing(polya_tally *copy, const polya_tally *tally)
{
    if (!tally->listed)
        return list_spectrum(copy, tally);
    if (tally->values.count == 0)
        return POLYA_OK;
    POLYA_TRY(polya_dictionary_copy(&copy->values, &tally->values));
    copy->counts = polya_duplicate(tally->counts, tally->values.count, sizeof *copy->counts);
    POLYA_NEED(copy->counts);
    copy->count_capacity = tally->values.count;
    copy->texts = tally->texts;
    return POLYA_OK;
}

static void replace(polya_tally **tally, const polya_tally *replacement)
{
    const polya_tally *old = *tally;
    *tally = polya_retain(replacement);
    polya_release(old);
}

/* Works on a copy, which costs no more than the items do, unless the tally is shared. */
static polya_status add_many(polya_tally **tally, const batch *items)
{
    POLYA_OWNED polya_tally *copy = polya_tally_new();
    POLYA_NEED(copy);
    copy->dimension = items->dimension;
    POLYA_TRY(copy_listing(copy, *tally));
    const size_t listed = copy->values.count;
    POLYA_TRY(count_items(copy, *items));
    POLYA_TRY(spectrum_set(copy, copy->counts, nullptr, copy->values.count));
    POLYA_TRY(vet_new(copy, items, listed));
    replace(tally, copy);
    return POLYA_OK;
}

polya_status tally_add_counted(polya_tally **tally, polya_value data, const double *counts,
                               polya_tally_vet *vet, void *context)
{
    const polya_tally *old = *tally, *whole = polya_as(data, &polya_tally_type);
    batch items = batch_of(data, counts);
    items.vet = vet;
    items.context = context;
    if (whole && old->spectrum.n == 0) {
        POLYA_TRY(vet_new(whole, &items, 0));
        replace(tally, whole);
        return POLYA_OK;
    }
    if (whole && !whole->listed)
        return POLYA_FAIL(POLYA_INVALID,
                          "a spectrum does not say which labels it counts, so it cannot follow "
                          "the %.16g observations already seen",
                          old->spectrum.n);
    if (items.count == 0)
        return POLYA_OK;
    if (items.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "the data are points without coordinates");
    if (old->spectrum.n > 0 && items.dimension != old->dimension)
        return POLYA_FAIL(POLYA_INVALID, "the data have dimension %zu, but earlier ones had %zu",
                          items.dimension, old->dimension);
    const bool few = old->values.count > 0 && items.count <= 16 + old->values.count / 4;
    return few && old->object.references == 1 ? add_few(*tally, &items) : add_many(tally, &items);
}

polya_status polya_tally_add(polya_tally **tally, polya_value data, polya_tally_vet *vet,
                             void *context)
{
    return tally_add_counted(tally, data, nullptr, vet, context);
}
