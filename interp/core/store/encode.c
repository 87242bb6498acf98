/* Writes objects as bytes. */
#include <string.h>

#include "core/contract/model.h"
#include "core/store/codec.h"
#include "polya/plugin.h"

typedef struct encoder {
    char *bytes;
    size_t length, capacity;
    polya_table *functions;
    const char *field; /* the name of the innermost field */
    int depth;
} encoder;

static polya_status put_value(encoder *out, polya_value value);

static polya_status put(encoder *out, const void *items, size_t count, size_t size)
{
    POLYA_TRY(polya_reserve(&out->bytes, &out->capacity, out->length + count * size + 64, 1));
    memcpy(out->bytes + out->length, items, count * size);
    out->length += count * size;
    return POLYA_OK;
}

static polya_status put_code(encoder *out, polya_code code)
{
    return put(out, &(uint8_t){(uint8_t)code}, 1, 1);
}

static polya_status put_size(encoder *out, uint64_t size)
{
    return put(out, &size, 1, sizeof size);
}

static polya_status put_counted(encoder *out, polya_code code, const void *items, size_t count,
                                size_t size)
{
    POLYA_TRY(put_code(out, code));
    POLYA_TRY(put_size(out, count));
    return put(out, items, count, size);
}

static polya_status put_matrix(encoder *out, const polya_matrix *matrix)
{
    POLYA_TRY(put_code(out, POLYA_CODE_MATRIX));
    POLYA_TRY(put_size(out, matrix->rows));
    POLYA_TRY(put_size(out, matrix->columns));
    return put(out, matrix->values, matrix->rows * matrix->columns, sizeof(double));
}

static polya_status put_labels(encoder *out, const polya_labels *labels)
{
    POLYA_TRY(put_counted(out, POLYA_CODE_LABELS, labels->codes, labels->count, sizeof(uint32_t)));
    return put_value(out, polya_wrap(labels->levels));
}

static polya_status put_named(encoder *out, const polya_param *names, const polya_value *values)
{
    POLYA_OWNED_VALUE table = {};
    POLYA_TRY(polya_name_values(names, values, &table));
    return put_value(out, table);
}

static polya_status put_field(encoder *out, const polya_field *field)
{
    const char *outer = out->field;
    POLYA_TRY(put_value(out, field->key));
    out->field = polya_string(field->key) ? polya_string(field->key) : outer;
    const polya_status status = put_value(out, field->value);
    out->field = outer;
    return status;
}

static polya_status put_table(encoder *out, const polya_table *table)
{
    if (table->layout)
        return put_named(out, table->layout, table->items);
    POLYA_TRY(put_code(out, POLYA_CODE_TABLE));
    POLYA_TRY(put_size(out, table->count));
    POLYA_TRY(put_size(out, table->field_count));
    for (size_t i = 0; i < table->count; i++)
        POLYA_TRY(put_value(out, table->items[i]));
    for (size_t i = 0; i < table->field_count; i++)
        POLYA_TRY(put_field(out, &table->fields[i]));
    return POLYA_OK;
}

static polya_status put_function(encoder *out, polya_value function)
{
    POLYA_TRY(put_code(out, POLYA_CODE_FUNCTION));
    POLYA_TRY(put_size(out, out->functions->field_count));
    return polya_table_put(out->functions, out->field, polya_value_retain(function));
}

/* What could not be read back is refused now, while the user still has it. */
static polya_status put_object(encoder *out, const polya_object *object)
{
    const polya_type *type = object->type;
    if (!type->write || !type->read || polya_find_type(type->name) != type)
        return POLYA_FAIL(POLYA_UNDEFINED, "a %s cannot be saved", type->name);
    POLYA_OWNED polya_table *fields = polya_table_new(polya_param_count(type->state));
    POLYA_NEED(fields);
    POLYA_TRY(type->write(object, fields->items));
    POLYA_TRY(put_counted(out, POLYA_CODE_OBJECT, type->name, strlen(type->name), 1));
    POLYA_TRY(put_size(out, type->state_version));
    return put_named(out, type->state, fields->items);
}

static polya_status put_boxed(encoder *out, polya_value value)
{
    const polya_type *type = ((const polya_object *)value.object)->type;
    const polya_text *text = polya_as(value, &polya_text_type);
    const polya_array *array = polya_as(value, &polya_array_type);
    if (text)
        return put_counted(out, POLYA_CODE_TEXT, text->bytes, text->length, 1);
    if (array)
        return put_counted(out, POLYA_CODE_ARRAY, array->values, array->count, sizeof(double));
    if (type == &polya_matrix_type)
        return put_matrix(out, value.object);
    if (type == &polya_labels_type)
        return put_labels(out, value.object);
    if (type == &polya_table_type)
        return put_table(out, value.object);
    return type == &polya_callback_type ? put_function(out, value) : put_object(out, value.object);
}

static polya_status put_value(encoder *out, polya_value value)
{
    if (polya_is_number(value)) {
        POLYA_TRY(
            put_code(out, value.tag == POLYA_TAG_INTEGER ? POLYA_CODE_INTEGER : POLYA_CODE_NUMBER));
        return put(out, &value.number, 1, sizeof value.number);
    }
    if (!value.object)
        return put_code(out, polya_is_nil(value) ? POLYA_CODE_NIL
                             : value.flag        ? POLYA_CODE_TRUE
                                                 : POLYA_CODE_FALSE);
    if (out->depth == POLYA_CODEC_DEPTH)
        return POLYA_FAIL(POLYA_LIMIT, "values nest more than %d deep", POLYA_CODEC_DEPTH);
    POLYA_TRY(polya_poll(0, 0));
    out->depth++;
    const polya_status status = put_boxed(out, value);
    out->depth--;
    return status;
}

polya_status polya_encode(polya_value value, polya_table *functions, polya_text **bytes)
{
    encoder out = {.functions = functions, .field = "f"};
    const polya_status status = put_value(&out, value);
    POLYA_SCRATCH char *written = out.bytes;
    POLYA_TRY(status);
    POLYA_NEED(*bytes = polya_text_new(written, out.length));
    return POLYA_OK;
}
