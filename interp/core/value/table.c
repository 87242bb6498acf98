/* Lua tables, as C sees them. */
#include <string.h>

#include "core/value/describe.h"

enum { MOST_SHOWN = 8 };

polya_table *polya_table_new(size_t count)
{
    POLYA_OWNED polya_table *table = polya_object_new(&polya_table_type, sizeof *table);
    if (!table || !(table->items = polya_alloc_zeroed(count, sizeof *table->items)))
        return nullptr;
    table->count = count;
    return POLYA_STEAL(table);
}

polya_status polya_table_append(polya_table *table, polya_value key, polya_value value)
{
    const polya_status status = polya_reserve(&table->fields, &table->field_capacity,
                                              table->field_count + 1, sizeof *table->fields);
    if (status == POLYA_OK) {
        table->fields[table->field_count++] = (polya_field){key, value};
    } else {
        polya_release(key.object);
        polya_release(value.object);
    }
    return status;
}

polya_status polya_table_put(polya_table *table, const char *key, polya_value value)
{
    polya_text *name = polya_text_from(key);
    if (!name) {
        polya_release(value.object);
        return POLYA_NO_MEMORY;
    }
    return polya_table_append(table, polya_wrap(name), value);
}

polya_status polya_table_give(polya_table *table, const char *key, void *new_object)
{
    POLYA_NEED(new_object);
    return polya_table_put(table, key, polya_wrap(new_object));
}

polya_value polya_table_get(const polya_table *table, const char *key)
{
    const int index = polya_param_index(table->layout, key);
    if (index >= 0)
        return table->items[index];
    for (size_t i = 0; i < table->field_count; i++) {
        const char *name = polya_string(table->fields[i].key);
        if (name && strcmp(name, key) == 0)
            return table->fields[i].value;
    }
    return (polya_value){};
}

static void destroy(void *object)
{
    polya_table *table = object;
    polya_values_clear(table->items, table->count);
    for (size_t i = 0; i < table->field_count; i++) {
        polya_release(table->fields[i].key.object);
        polya_release(table->fields[i].value.object);
    }
    polya_free(table->items);
    polya_free(table->fields);
}

static void describe_entry(const polya_table *table, size_t index, FILE *out)
{
    const polya_field *field =
        index < table->count ? nullptr : &table->fields[index - table->count];
    if (field && polya_string(field->key))
        fprintf(out, "%s = ", polya_string(field->key));
    else if (field)
        fprintf(out, "[%s] = ", polya_show(field->key).text);
    const polya_value value = field ? field->value : table->items[index];
    if (polya_as(value, &polya_array_type))
        polya_describe_items(value.object, out);
    else
        polya_describe(value, out);
}

static void describe(const void *object, FILE *out)
{
    const polya_table *table = object;
    if (table->layout) {
        polya_describe_fields(table->layout, table->items, out);
        return;
    }
    const size_t entries = table->count + table->field_count;
    fputc('{', out);
    for (size_t i = 0; i < entries && i < MOST_SHOWN; i++) {
        fputs(i > 0 ? ", " : "", out);
        describe_entry(table, i, out);
    }
    fputs(entries > MOST_SHOWN ? ", ...}" : "}", out);
}

const polya_type polya_table_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "table",
    .destroy = destroy,
    .describe = describe,
};
