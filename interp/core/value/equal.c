/* Equality of contents. */
#include <string.h>

#include "polya/param.h"

static bool equal_values(const polya_value *a, const polya_value *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!polya_equal(a[i], b[i]))
            return false;
    return true;
}

static bool equal_texts(const polya_text *a, const polya_text *b)
{
    return a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

/* NaN marks a missing value, and here equals itself. */
static bool equal_points(polya_points a, polya_points b)
{
    if (a.count != b.count || a.dimension != b.dimension)
        return false;
    for (size_t i = 0; i < a.count * a.dimension; i++)
        if (a.values[i] != b.values[i] && !(isnan(a.values[i]) && isnan(b.values[i])))
            return false;
    return true;
}

static bool equal_labels(const polya_labels *a, const polya_labels *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!polya_equal(a->levels->items[a->codes[i]], b->levels->items[b->codes[i]]))
            return false;
    return true;
}

static bool equal_tables(const polya_table *a, const polya_table *b)
{
    if (a->count != b->count || a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (!polya_equal(a->fields[i].key, b->fields[i].key) ||
            !polya_equal(a->fields[i].value, b->fields[i].value))
            return false;
    return equal_values(a->items, b->items, a->count);
}

static bool equal_states(const polya_type *type, const void *a, const void *b)
{
    polya_value of_a[POLYA_MAX_PARAMS] = {}, of_b[POLYA_MAX_PARAMS] = {};
    const size_t count = polya_param_count(type->state);
    const bool equal = type->write && type->write(a, of_a) == POLYA_OK &&
                       type->write(b, of_b) == POLYA_OK && equal_values(of_a, of_b, count);
    polya_values_clear(of_a, count);
    polya_values_clear(of_b, count);
    return equal;
}

static bool equal_objects(polya_value a, polya_value b)
{
    const polya_type *type = ((const polya_object *)a.object)->type;
    if (!polya_as(b, type))
        return false;
    if (type == &polya_text_type)
        return equal_texts(a.object, b.object);
    if (type == &polya_array_type || type == &polya_matrix_type)
        return equal_points(polya_points_of(a), polya_points_of(b));
    if (type == &polya_labels_type)
        return equal_labels(a.object, b.object);
    if (type == &polya_table_type)
        return equal_tables(a.object, b.object);
    if (type == &polya_callback_type)
        return ((const polya_callback *)a.object)->identity ==
               ((const polya_callback *)b.object)->identity;
    return type->equal ? type->equal(a.object, b.object) : equal_states(type, a.object, b.object);
}

bool polya_equal(polya_value a, polya_value b)
{
    if (polya_is_number(a) && polya_is_number(b))
        return a.number == b.number;
    if (a.object && b.object)
        return a.object == b.object || equal_objects(a, b);
    return a.tag == b.tag && a.flag == b.flag;
}
