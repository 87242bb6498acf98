/* Lists of strings and numbers, coded by their distinct levels. */
#include "core/value/describe.h"

polya_labels *polya_labels_new(size_t count, const polya_table *levels)
{
    POLYA_OWNED polya_labels *labels = polya_object_new(&polya_labels_type, sizeof *labels);
    if (!labels)
        return nullptr;
    labels->count = count;
    labels->levels = polya_retain(levels);
    labels->codes = polya_alloc(count, sizeof *labels->codes);
    return labels->codes ? POLYA_STEAL(labels) : nullptr;
}

static polya_value label_at(const polya_labels *labels, size_t index)
{
    return labels->levels->items[labels->codes[index]];
}

static void destroy(void *object)
{
    polya_labels *labels = object;
    polya_free(labels->codes);
    polya_release(labels->levels);
}

static void describe(const void *object, FILE *out)
{
    polya_describe_items(object, out);
}

static size_t count_items(const void *object)
{
    return ((const polya_labels *)object)->count;
}

static polya_status item(const void *object, size_t index, polya_value *result)
{
    *result = polya_value_retain(label_at(object, index));
    return POLYA_OK;
}

static polya_status select_items(const void *object, const size_t *indices, size_t count,
                                 polya_value *result)
{
    const polya_labels *labels = object;
    polya_labels *chosen = polya_labels_new(count, labels->levels);
    for (size_t i = 0; chosen && i < count; i++)
        chosen->codes[i] = labels->codes[indices[i]];
    return polya_give(result, chosen);
}

static uint64_t hash(const void *object, size_t index)
{
    return polya_hash(label_at(object, index));
}

const polya_type polya_labels_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "labels",
    .doc = {.summary = "A list of strings or numbers, such as a text column, with #x and x[i].",
            .example = "local f = frame{{\"word\", {\"to\", \"be\", \"to\"}}}\n"
                       "print(#f.word, f.word[2])"},
    .destroy = destroy,
    .describe = describe,
    .sequence = &(const polya_sequence){count_items, item, select_items, hash},
};
