/* One container from another: a table of rows as a matrix, an array as labels. */
#include "core/contract/convert.h"

#include <string.h>

#include "polya/dictionary.h"
#include "polya/work.h"

/* Any of the plain containers, or a lone scalar, seen as a list. */
typedef struct list {
    polya_value value;
    size_t count;
    const char *name;
} list;

/* A row of a matrix has no value of its own to borrow, so it shows as the matrix. */
static polya_value item_of(const list *from, size_t index)
{
    const polya_array *array = polya_as(from->value, &polya_array_type);
    const polya_matrix *matrix = polya_as(from->value, &polya_matrix_type);
    const polya_labels *labels = polya_as(from->value, &polya_labels_type);
    const polya_table *table = polya_as(from->value, &polya_table_type);
    if (array)
        return polya_number(array->values[index]);
    if (matrix && matrix->columns == 1)
        return polya_number(matrix->values[index]);
    if (labels)
        return labels->levels->items[labels->codes[index]];
    return table ? table->items[index] : from->value;
}

static polya_status misfit(const list *from, size_t index, const char *wanted)
{
    const polya_value item = item_of(from, index);
    if (polya_as(from->value, &polya_matrix_type))
        return POLYA_FAIL(POLYA_INVALID, "%s must be a flat list, but is a matrix of %zu columns",
                          from->name, polya_points_of(from->value).dimension);
    if (polya_is_nil(item))
        return POLYA_FAIL(POLYA_INVALID, "%s[%zu] is missing", from->name, index + 1);
    return POLYA_FAIL(POLYA_INVALID, "%s[%zu] must be %s, but is %s", from->name, index + 1, wanted,
                      polya_show(item).text);
}

static polya_status fill_numbers(const list *from, double *values)
{
    for (size_t i = 0; i < from->count; i++) {
        POLYA_TRY(polya_poll_every(i, from->count));
        const polya_value item = item_of(from, i);
        if (!polya_is_number(item))
            return misfit(from, i, "a number");
        values[i] = item.number;
    }
    return POLYA_OK;
}

static polya_status to_array(const list *from, polya_value *result)
{
    polya_array *array = polya_array_new(from->count);
    POLYA_TRY(polya_give(result, array));
    return fill_numbers(from, array->values);
}

static polya_status fill_rows(const list *from, polya_matrix *matrix)
{
    for (size_t i = 0; i < from->count; i++) {
        POLYA_TRY(polya_poll_every(i, from->count));
        const polya_array *row = polya_as(item_of(from, i), &polya_array_type);
        if (!row)
            return misfit(from, i, "a row of numbers");
        if (row->count != matrix->columns)
            return POLYA_FAIL(POLYA_INVALID, "row %zu of %s has %zu numbers, but row 1 has %zu",
                              i + 1, from->name, row->count, matrix->columns);
        memcpy(matrix->values + i * row->count, row->values, row->count * sizeof(double));
    }
    return POLYA_OK;
}

/* A flat list is a list of scalars, so it makes one column. */
static polya_status to_matrix(const list *from, polya_value *result)
{
    const polya_array *first =
        from->count ? polya_as(item_of(from, 0), &polya_array_type) : nullptr;
    polya_matrix *matrix = polya_matrix_new(from->count, first ? first->count : 1);
    POLYA_TRY(polya_give(result, matrix));
    return first ? fill_rows(from, matrix) : fill_numbers(from, matrix->values);
}

static polya_status to_labels(const list *from, polya_value *result)
{
    POLYA_OWNED_DICTIONARY levels = {};
    polya_labels *labels = polya_labels_new(from->count, nullptr);
    POLYA_TRY(polya_give(result, labels));
    for (size_t i = 0; i < from->count; i++) {
        POLYA_TRY(polya_poll_every(i, from->count));
        polya_value item = item_of(from, i);
        if (polya_is_number(item) && isnan(item.number))
            item = (polya_value){};
        else if (!polya_is_number(item) && !polya_string(item))
            return misfit(from, i, "a string or a number");
        POLYA_TRY(polya_dictionary_add(&levels, item, &labels->codes[i]));
    }
    POLYA_NEED(labels->levels = polya_dictionary_keys(&levels));
    return POLYA_OK;
}

static polya_status to_table(const list *from, polya_value *result)
{
    const polya_sequence *sequence = polya_sequence_of(from->value);
    polya_table *table = polya_table_new(from->count);
    POLYA_TRY(polya_give(result, table));
    for (size_t i = 0; i < from->count; i++) {
        POLYA_TRY(polya_poll_every(i, from->count));
        if (sequence)
            POLYA_TRY(sequence->item(from->value.object, i, &table->items[i]));
        else
            table->items[i] = polya_value_retain(item_of(from, i));
    }
    return POLYA_OK;
}

static const struct {
    unsigned flag;
    const polya_type *type;
    polya_status (*convert)(const list *from, polya_value *result);
} containers[] = {
    {POLYA_ARRAY, &polya_array_type, to_array},
    {POLYA_MATRIX, &polya_matrix_type, to_matrix},
    {POLYA_LABELS, &polya_labels_type, to_labels},
    {POLYA_TABLE, &polya_table_type, to_table},
};

/* A table with further fields is no list; if their keys are numbers, it has a hole. */
static polya_status view_table(const polya_table *table, list *view)
{
    view->count = table->count;
    if (table->field_count == 0)
        return POLYA_OK;
    if (polya_is_number(table->fields[0].key) && table->fields[0].key.number > 0)
        return POLYA_FAIL(POLYA_INVALID, "%s[%zu] is missing", view->name, table->count + 1);
    return POLYA_UNDEFINED;
}

static polya_status view_as_list(const polya_param *param, list *view)
{
    const polya_value value = view->value;
    if (polya_as(value, &polya_table_type))
        return view_table(value.object, view);
    if (polya_points_of(value).values || polya_as(value, &polya_labels_type)) {
        view->count = polya_sequence_of(value)->count(value.object);
        return POLYA_OK;
    }
    view->count = 1;
    const bool scalar = polya_is_number(value) || polya_string(value);
    return scalar && param->accepts & POLYA_OR_ONE ? POLYA_OK : POLYA_UNDEFINED;
}

/* A table that is accepted as it is may still be rows, which a matrix holds better. */
static bool is_ready(const polya_param *param, polya_value value)
{
    const polya_table *table = polya_as(value, &polya_table_type);
    if (table)
        return param->accepts & POLYA_TABLE &&
               (table->field_count > 0 || !(param->accepts & (POLYA_MATRIX | POLYA_ARRAY)));
    for (size_t i = 0; i < POLYA_COUNT(containers); i++)
        if (param->accepts & containers[i].flag && polya_as(value, containers[i].type))
            return true;
    return false;
}

/* Rows that do not make a matrix are better explained by that than by their not being labels. */
static bool would_mislead(const polya_param *param, const list *from, unsigned flag)
{
    return flag == POLYA_LABELS && param->accepts & POLYA_MATRIX && from->count > 0 &&
           polya_as(item_of(from, 0), &polya_array_type);
}

polya_status polya_convert_list(const polya_param *param, polya_value value, polya_value *result)
{
    if (is_ready(param, value)) {
        *result = polya_value_retain(value);
        return POLYA_OK;
    }
    if (!(param->accepts & (POLYA_ARRAY | POLYA_MATRIX | POLYA_LABELS | POLYA_TABLE)))
        return POLYA_UNDEFINED;
    list from = {.value = value, .name = param->name};
    POLYA_TRY(view_as_list(param, &from));
    const bool only_labels = polya_string(value) && param->accepts & POLYA_LABELS;
    polya_status status = POLYA_INVALID;
    for (size_t i = 0; i < POLYA_COUNT(containers) && status == POLYA_INVALID; i++) {
        const unsigned flag = containers[i].flag;
        if (!(param->accepts & flag) || would_mislead(param, &from, flag) ||
            (only_labels && flag != POLYA_LABELS))
            continue;
        polya_value_clear(result);
        status = containers[i].convert(&from, result);
    }
    return status;
}
