/* Counts of labels by group. */
#include "hdp.h"

/* A cell's key is its group times this, plus its label: a whole number below 2^53. */
constexpr double MOST_LABELS = 0x1p28;
constexpr double MOST_GROUPS = 0x1p24;

static polya_status find_cell(crosstab *seen, polya_value group, polya_value label, uint32_t *index)
{
    const size_t known = seen->places.count;
    cell found = {};
    POLYA_TRY(polya_dictionary_add(&seen->groups, group, &found.group));
    POLYA_TRY(polya_dictionary_add(&seen->labels, label, &found.label));
    if (found.group >= MOST_GROUPS || found.label >= MOST_LABELS)
        return POLYA_FAIL(POLYA_LIMIT, "there may be at most %.0f groups and %.0f labels",
                          MOST_GROUPS, MOST_LABELS);
    POLYA_TRY(polya_reserve(&seen->cells, &seen->capacity, known + 1, sizeof *seen->cells));
    POLYA_TRY(polya_dictionary_add(&seen->places,
                                   polya_number(found.group * MOST_LABELS + found.label), index));
    if (*index == known)
        seen->cells[known] = found;
    return POLYA_OK;
}

polya_status crosstab_add(crosstab *seen, const polya_labels *groups, const polya_labels *labels,
                          const double *counts)
{
    const crosstab before = *seen;
    POLYA_SCRATCH uint32_t *indices = polya_alloc(labels->count, sizeof *indices);
    POLYA_NEED(indices);
    polya_status status = POLYA_OK;
    for (size_t i = 0; status == POLYA_OK && i < labels->count; i++) {
        status = polya_poll((double)i, (double)labels->count);
        if (status == POLYA_OK)
            status = find_cell(seen, item_of(groups, i), item_of(labels, i), &indices[i]);
    }
    if (status != POLYA_OK) {
        polya_dictionary_truncate(&seen->groups, before.groups.count);
        polya_dictionary_truncate(&seen->labels, before.labels.count);
        polya_dictionary_truncate(&seen->places, before.places.count);
        return status;
    }
    for (size_t i = 0; i < labels->count; i++)
        seen->cells[indices[i]].count += counts ? counts[i] : 1;
    return POLYA_OK;
}

polya_status crosstab_copy(crosstab *copy, const crosstab *seen)
{
    POLYA_NEED(copy->cells = polya_duplicate(seen->cells, seen->places.count, sizeof *seen->cells));
    copy->capacity = seen->places.count;
    POLYA_TRY(polya_dictionary_copy(&copy->groups, &seen->groups));
    POLYA_TRY(polya_dictionary_copy(&copy->labels, &seen->labels));
    return polya_dictionary_copy(&copy->places, &seen->places);
}

void crosstab_free(crosstab *seen)
{
    polya_dictionary_free(&seen->groups);
    polya_dictionary_free(&seen->labels);
    polya_dictionary_free(&seen->places);
    polya_free(seen->cells);
}
