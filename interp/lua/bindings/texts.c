/* Text for the standard library: its width on a terminal, its case, and JSON. */
#include <jansson.h>
#include <stdlib.h>
#include <unicase.h>
#include <uniwidth.h>

#include "lua/builtin.h"

static polya_status width(void *, const polya_value *args, polya_value *result)
{
    *result = polya_integer(u8_strwidth((const uint8_t *)polya_string(args[0]), "UTF-8"));
    return POLYA_OK;
}

static polya_status fold_case(void *, const polya_value *args, polya_value *result)
{
    const polya_text *text = args[0].object;
    size_t length = 0;
    uint8_t *folded = u8_casefold((const uint8_t *)text->bytes, text->length, nullptr, UNINORM_NFKC,
                                  nullptr, &length);
    if (!folded)
        return POLYA_FAIL(POLYA_NO_MEMORY, "out of memory");
    const polya_status status = polya_give(result, polya_text_new((const char *)folded, length));
    free(folded);
    return status;
}

/* Each of these gives nullptr on failure, which jansson's containers pass on. */
static json_t *json_of(polya_value value);

static json_t *json_of_number(double number)
{
    if (!isfinite(number))
        return json_null();
    const bool whole = number == trunc(number) && fabs(number) <= 0x1p53;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *json_of_fields(const polya_table *table)
{
    json_auto_t *object = json_object();
    for (size_t i = 0; i < table->field_count; i++) {
        const polya_field field = table->fields[i];
        const polya_shown shown = polya_show(field.key);
        const char *key = polya_string(field.key) ? polya_string(field.key) : shown.text;
        if (json_object_set_new(object, key, json_of(field.value)) != 0)
            return nullptr;
    }
    return json_incref(object);
}

static json_t *json_of_items(polya_value list)
{
    static const polya_param as_table = {"the list", .accepts = POLYA_TABLE};
    POLYA_OWNED_VALUE checked = {};
    if (polya_check(&as_table, list, &checked) != POLYA_OK)
        return json_string(polya_show(list).text);
    const polya_table *table = checked.object;
    json_auto_t *array = json_array();
    for (size_t i = 0; i < table->count; i++)
        if (json_array_append_new(array, json_of(table->items[i])) != 0)
            return nullptr;
    return json_incref(array);
}

static json_t *json_of(polya_value value)
{
    const polya_text *text = polya_as(value, &polya_text_type);
    const polya_table *table = polya_as(value, &polya_table_type);
    if (polya_is_number(value))
        return json_of_number(value.number);
    if (!value.object)
        return polya_is_nil(value) ? json_null() : json_boolean(value.flag);
    if (text)
        return json_stringn(text->bytes, text->length);
    return table && table->field_count > 0 ? json_of_fields(table) : json_of_items(value);
}

static polya_status to_json(void *, const polya_value *args, polya_value *result)
{
    json_auto_t *json = json_of(args[0]);
    char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(17));
    if (!text)
        return POLYA_FAIL(POLYA_INVALID,
                          "cannot write JSON: a text is not UTF-8, or memory ran out");
    const polya_status status = polya_give(result, polya_text_from(text));
    free(text);
    return status;
}

static const polya_function functions[] = {
    {"core.text_width",
     {.summary = "The columns that a text fills on a terminal."},
     POLYA_PARAMS({"text", "UTF-8", POLYA_TEXT}),
     "integer",
     width},
    {"core.fold_case",
     {.summary = "A text in the form in which letter case does not matter."},
     POLYA_PARAMS({"text", "UTF-8", POLYA_TEXT}),
     "string",
     fold_case},
    {"core.to_json",
     {.summary = "A value as JSON, with null for NaN and infinities."},
     POLYA_PARAMS({"value", "scalars, lists and tables", POLYA_ANY}),
     "string",
     to_json},
    {},
};

POLYA_BUILTIN(texts, .summary = "Widths, letter case and JSON.", .functions = functions);
