/* Packed doubles. */
#include "core/value/describe.h"
#include "polya/work.h"

polya_array *polya_array_new(size_t count)
{
    POLYA_OWNED polya_array *array = polya_object_new(&polya_array_type, sizeof *array);
    if (!array)
        return nullptr;
    array->count = count;
    array->values = polya_alloc(count, sizeof *array->values);
    return array->values ? POLYA_STEAL(array) : nullptr;
}

polya_array *polya_array_from(const double *values, size_t count)
{
    polya_array *array = polya_array_new(count);
    for (size_t i = 0; array && i < count; i++)
        array->values[i] = values[i];
    return array;
}

static void destroy(void *object)
{
    polya_free(((polya_array *)object)->values);
}

static polya_status clone(const void *object, polya_value *result)
{
    const polya_array *array = object;
    return polya_give(result, polya_array_from(array->values, array->count));
}

static void describe(const void *object, FILE *out)
{
    fputs("array", out);
    polya_describe_items(object, out);
}

static size_t count_items(const void *object)
{
    return ((const polya_array *)object)->count;
}

static polya_status item(const void *object, size_t index, polya_value *result)
{
    *result = polya_number(((const polya_array *)object)->values[index]);
    return POLYA_OK;
}

static polya_status select_items(const void *object, const size_t *indices, size_t count,
                                 polya_value *result)
{
    const polya_array *array = object;
    polya_array *chosen = polya_array_new(count);
    POLYA_TRY(polya_give(result, chosen));
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll_every(i, count));
        chosen->values[i] = array->values[indices[i]];
    }
    return POLYA_OK;
}

static uint64_t hash(const void *object, size_t index)
{
    return polya_hash_number(((const polya_array *)object)->values[index]);
}

const polya_type polya_array_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "array",
    .doc = {.summary = "Packed numbers, with #x, x[i] and elementwise arithmetic.",
            .example = "local x = array{3, 1, 2}\nprint(#x, x[1], (2 * x):sum())"},
    .destroy = destroy,
    .clone = clone,
    .describe = describe,
    .sequence = &(const polya_sequence){count_items, item, select_items, hash},
};
