/* Tells data that were sorted from data in their order of arrival. */
#include "core/value/sorted.h"

#include <string.h>

#include "polya/dictionary.h"

/* Fewer steps than this all go one way often enough by chance. */
enum { FEWEST_STEPS = 6 };

static polya_value item_at(polya_value data, size_t index)
{
    const polya_labels *labels = polya_as(data, &polya_labels_type);
    return labels ? labels->levels->items[labels->codes[index]]
                  : polya_number(((const polya_array *)data.object)->values[index]);
}

static int compare(polya_value a, polya_value b)
{
    if (a.object && b.object)
        return strcmp(polya_string(a), polya_string(b));
    if (a.object || b.object)
        return a.object ? 1 : -1;
    return (a.number > b.number) - (a.number < b.number);
}

static bool is_monotone(polya_value data, size_t count)
{
    bool rises = false, falls = false;
    for (size_t i = 1; i < count && !(rises && falls); i++) {
        const int order = compare(item_at(data, i - 1), item_at(data, i));
        rises = rises || order < 0;
        falls = falls || order > 0;
    }
    return rises != falls && count > FEWEST_STEPS;
}

static bool repeats_previous(polya_value data, size_t index)
{
    return index > 0 && polya_equal(item_at(data, index - 1), item_at(data, index));
}

static bool has_runs(polya_value data, size_t count)
{
    size_t repeats = 0;
    for (size_t i = 1; i < count && repeats < FEWEST_STEPS; i++)
        repeats += repeats_previous(data, i);
    return repeats == FEWEST_STEPS;
}

/* No value comes back once its run has ended. */
static polya_status is_grouped(polya_value data, size_t count, bool *grouped)
{
    POLYA_OWNED_DICTIONARY seen = {};
    for (size_t i = 0; i < count; i++) {
        uint32_t index;
        const size_t before = seen.count;
        if (repeats_previous(data, i))
            continue;
        POLYA_TRY(polya_dictionary_add(&seen, item_at(data, i), &index));
        if (seen.count == before)
            return POLYA_OK;
    }
    *grouped = seen.count > 1;
    return POLYA_OK;
}

polya_status polya_looks_sorted(polya_value data, bool *sorted)
{
    *sorted = false;
    if (!polya_as(data, &polya_array_type) && !polya_as(data, &polya_labels_type))
        return POLYA_OK;
    const size_t count = polya_sequence_of(data)->count(data.object);
    *sorted = is_monotone(data, count);
    return *sorted || !has_runs(data, count) ? POLYA_OK : is_grouped(data, count, sorted);
}
