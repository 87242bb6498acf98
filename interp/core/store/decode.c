/* Reads objects back. No size is believed until the bytes for it are known to be there. */
#include <string.h>

#include "core/store/codec.h"
#include "polya/dictionary.h"
#include "polya/plugin.h"

typedef struct decoder {
    const char *next;
    size_t left;
    const polya_table *functions;
    int depth;
} decoder;

static polya_status take_value(decoder *in, polya_value *value);

static polya_status damaged(const char *how)
{
    return POLYA_FAIL(POLYA_INVALID, "it is damaged: %s", how);
}

static polya_status take(decoder *in, void *bytes, size_t length)
{
    if (length > in->left)
        return damaged("a value is cut short");
    memcpy(bytes, in->next, length);
    in->next += length;
    in->left -= length;
    return POLYA_OK;
}

/* A count of items that each take at least `size` of the bytes left. */
static polya_status take_count(decoder *in, size_t size, size_t *count)
{
    uint64_t claimed;
    POLYA_TRY(take(in, &claimed, sizeof claimed));
    *count = claimed;
    return size == 0 || claimed <= in->left / size ? POLYA_OK : damaged("a length is too large");
}

static polya_status take_number(decoder *in, polya_code code, polya_value *value)
{
    double number;
    POLYA_TRY(take(in, &number, sizeof number));
    *value = code == POLYA_CODE_INTEGER ? polya_integer(number) : polya_number(number);
    return code == POLYA_CODE_INTEGER && number != trunc(number)
               ? damaged("an integer is not whole")
               : POLYA_OK;
}

static polya_status take_text(decoder *in, polya_value *value)
{
    size_t length;
    POLYA_TRY(take_count(in, 1, &length));
    POLYA_TRY(polya_give(value, polya_text_new(in->next, length)));
    in->next += length;
    in->left -= length;
    return POLYA_OK;
}

static polya_status take_array(decoder *in, polya_value *value)
{
    size_t count;
    POLYA_TRY(take_count(in, sizeof(double), &count));
    polya_array *array = polya_array_new(count);
    POLYA_TRY(polya_give(value, array));
    return take(in, array->values, count * sizeof(double));
}

static polya_status take_matrix(decoder *in, polya_value *value)
{
    size_t rows, columns;
    POLYA_TRY(take_count(in, 0, &rows));
    if ((double)rows > POLYA_MAX_LENGTH)
        return damaged("a length is too large");
    POLYA_TRY(take_count(in, rows * sizeof(double), &columns));
    if ((double)columns > POLYA_MAX_LENGTH || (columns == 0 && rows > 0))
        return damaged("a matrix has an impossible shape");
    polya_matrix *matrix = polya_matrix_new(rows, columns);
    POLYA_TRY(polya_give(value, matrix));
    return take(in, matrix->values, rows * columns * sizeof(double));
}

static bool is_key(polya_value value)
{
    return polya_string(value) || (polya_is_number(value) && !isnan(value.number));
}

static polya_status check_levels(const polya_table *levels)
{
    POLYA_OWNED_DICTIONARY distinct = {};
    for (size_t i = 0; i < levels->count; i++) {
        uint32_t index = 0;
        if (!is_key(levels->items[i]) && !polya_is_nil(levels->items[i]))
            return damaged("a label is neither a string nor a number");
        POLYA_TRY(polya_dictionary_add(&distinct, levels->items[i], &index));
        if (index != i)
            return damaged("a level is listed twice");
    }
    return POLYA_OK;
}

static polya_status take_labels(decoder *in, polya_value *value)
{
    size_t count;
    POLYA_TRY(take_count(in, sizeof(uint32_t), &count));
    polya_labels *labels = polya_labels_new(count, nullptr);
    POLYA_TRY(polya_give(value, labels));
    POLYA_TRY(take(in, labels->codes, count * sizeof(uint32_t)));
    POLYA_OWNED_VALUE levels = {};
    POLYA_TRY(take_value(in, &levels));
    labels->levels = polya_retain(polya_as(levels, &polya_table_type));
    if (!labels->levels)
        return damaged("labels lack their levels");
    for (size_t i = 0; i < count; i++)
        if (labels->codes[i] >= labels->levels->count)
            return damaged("a label has no level");
    return check_levels(labels->levels);
}

static polya_status take_field(decoder *in, polya_table *table)
{
    POLYA_TRY(polya_table_append(table, (polya_value){}, (polya_value){}));
    polya_field *field = &table->fields[table->field_count - 1];
    POLYA_TRY(take_value(in, &field->key));
    return is_key(field->key) ? take_value(in, &field->value)
                              : damaged("a key is neither a string nor a number");
}

static polya_status take_table(decoder *in, polya_value *value)
{
    size_t count, field_count;
    POLYA_TRY(take_count(in, 1, &count));
    POLYA_TRY(take_count(in, 2, &field_count));
    polya_table *table = polya_table_new(count);
    POLYA_TRY(polya_give(value, table));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(take_value(in, &table->items[i]));
    for (size_t i = 0; i < field_count; i++)
        POLYA_TRY(take_field(in, table));
    return POLYA_OK;
}

static polya_status take_function(decoder *in, polya_value *value)
{
    size_t index;
    POLYA_TRY(take_count(in, 0, &index));
    if (index >= in->functions->count ||
        !polya_as(in->functions->items[index], &polya_callback_type))
        return damaged("it refers to a function that it does not list");
    *value = polya_value_retain(in->functions->items[index]);
    return POLYA_OK;
}

static polya_status take_type(decoder *in, const polya_type **type, size_t *version)
{
    POLYA_OWNED_VALUE name = {};
    POLYA_TRY(take_text(in, &name));
    POLYA_TRY(take_count(in, 0, version));
    *type = polya_find_type(polya_string(name));
    if (!*type || !(*type)->read)
        return POLYA_FAIL(POLYA_INVALID,
                          "it holds a value of the type %s, whose plugin is not loaded",
                          polya_show(name).text);
    if (*version > (*type)->state_version)
        return POLYA_FAIL(POLYA_INVALID,
                          "its %s has version %zu, but this polya reads only up to %u",
                          (*type)->name, *version, (*type)->state_version);
    return POLYA_OK;
}

static polya_status take_object(decoder *in, polya_value *value)
{
    const polya_type *type;
    size_t version;
    POLYA_OWNED_VALUE state = {};
    POLYA_TRY(take_type(in, &type, &version));
    POLYA_TRY(take_value(in, &state));
    POLYA_OWNED polya_table *fields = polya_table_new(polya_param_count(type->state));
    POLYA_NEED(fields);
    POLYA_TRY(polya_check_fields(type->state, state, fields->items));
    return type->read(fields->items, (uint32_t)version, value);
}

static polya_status take_coded(decoder *in, polya_code code, polya_value *value)
{
    static polya_status (*const takers[])(decoder *, polya_value *) = {
        [POLYA_CODE_TEXT] = take_text,     [POLYA_CODE_ARRAY] = take_array,
        [POLYA_CODE_MATRIX] = take_matrix, [POLYA_CODE_LABELS] = take_labels,
        [POLYA_CODE_TABLE] = take_table,   [POLYA_CODE_FUNCTION] = take_function,
        [POLYA_CODE_OBJECT] = take_object,
    };
    if (code >= POLYA_COUNT(takers))
        return damaged("a value is of no known kind");
    if (takers[code])
        return takers[code](in, value);
    if (code == POLYA_CODE_INTEGER || code == POLYA_CODE_NUMBER)
        return take_number(in, code, value);
    *value = code == POLYA_CODE_NIL ? (polya_value){} : polya_flag(code == POLYA_CODE_TRUE);
    return POLYA_OK;
}

static polya_status take_value(decoder *in, polya_value *value)
{
    uint8_t code;
    POLYA_TRY(polya_poll(0, 0));
    POLYA_TRY(take(in, &code, sizeof code));
    if (in->depth > POLYA_CODEC_DEPTH)
        return damaged("values nest too deeply");
    in->depth++;
    const polya_status status = take_coded(in, code, value);
    in->depth--;
    return status;
}

polya_status polya_decode(const char *bytes, size_t length, const polya_table *functions,
                          polya_value *value)
{
    decoder in = {bytes, length, functions};
    POLYA_TRY(take_value(&in, value));
    return in.left == 0 ? POLYA_OK : damaged("bytes follow the end of a value");
}
