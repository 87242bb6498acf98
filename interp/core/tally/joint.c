/* The joint spectrum of two tallies. */
#include <math.h>
#include <stdlib.h>

#include "polya/tally.h"
#include "polya/work.h"

/* Classes, numbered by a dictionary of their two counts. */
typedef struct joint {
    polya_dictionary pairs;
    polya_joint_class *classes;
    size_t capacity;
    bool swapped;
} joint;

static void joint_free(joint *found)
{
    polya_dictionary_free(&found->pairs);
    polya_free(found->classes);
}

static polya_status record(joint *found, double first, double second, double labels)
{
    const double pair[] = {found->swapped ? second : first, found->swapped ? first : second};
    const size_t known = found->pairs.count;
    uint32_t index;
    if (labels == 0)
        return POLYA_OK;
    POLYA_TRY(polya_reserve(&found->classes, &found->capacity, known + 1, sizeof *found->classes));
    POLYA_TRY(polya_dictionary_add_text(&found->pairs, (const char *)pair, sizeof pair, &index));
    if (index == known)
        found->classes[index] = (polya_joint_class){pair[0], pair[1], 0};
    found->classes[index].labels += labels;
    return POLYA_OK;
}

/* Both number their labels from 1, so the classes are overlaps of ranges. */
static polya_status overlap_spectra(joint *found, const polya_spectrum *a, const polya_spectrum *b)
{
    double done = 0, a_done = 0, b_done = 0;
    for (size_t i = 0, j = 0; i < a->size || j < b->size;) {
        const double a_end = i < a->size ? a_done + a->labels[i] : INFINITY;
        const double b_end = j < b->size ? b_done + b->labels[j] : INFINITY;
        const double end = fmin(a_end, b_end);
        POLYA_TRY(record(found, i < a->size ? a->times[i] : 0, j < b->size ? b->times[j] : 0,
                         end - done));
        done = end;
        if (a_end == end)
            a_done += a->labels[i++];
        if (b_end == end)
            b_done += b->labels[j++];
    }
    return POLYA_OK;
}

static polya_status match_values(joint *found, const polya_tally *listed, const polya_tally *other)
{
    const polya_spectrum *spectrum = &other->spectrum;
    POLYA_SCRATCH double *matched = polya_alloc_zeroed(spectrum->size, sizeof *matched);
    POLYA_NEED(matched);
    for (size_t i = 0; i < listed->values.count; i++) {
        const double times = polya_tally_count(other, listed->values.keys[i]);
        POLYA_TRY(polya_poll((double)i, (double)listed->values.count));
        POLYA_TRY(record(found, listed->counts[i], times, 1));
        if (times > 0)
            matched[polya_spectrum_find(spectrum, times)] += 1;
    }
    for (size_t j = 0; j < spectrum->size; j++)
        POLYA_TRY(record(found, 0, spectrum->times[j], spectrum->labels[j] - matched[j]));
    return POLYA_OK;
}

static int compare_classes(const void *first, const void *second)
{
    const polya_joint_class *a = first, *b = second;
    const double gap = a->first != b->first ? a->first - b->first : a->second - b->second;
    return (gap > 0) - (gap < 0);
}

polya_status polya_tally_joint(const polya_tally *first, const polya_tally *second,
                               polya_joint_class **classes, size_t *count)
{
    [[gnu::cleanup(joint_free)]]
    joint found = {.swapped = !first->listed && second->listed};
    if (first == second || (!first->listed && !second->listed))
        POLYA_TRY(overlap_spectra(&found, &first->spectrum, &second->spectrum));
    else if (found.swapped)
        POLYA_TRY(match_values(&found, second, first));
    else
        POLYA_TRY(match_values(&found, first, second));
    *count = found.pairs.count;
    if (*count > 0)
        qsort(found.classes, *count, sizeof *found.classes, compare_classes);
    *classes = POLYA_STEAL(found.classes);
    return POLYA_OK;
}
