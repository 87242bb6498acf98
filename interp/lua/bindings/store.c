/* Objects as strings, for `save`, `restore` and `parallel`. */
#include "core/store/codec.h"
#include "lua/builtin.h"

static polya_status list_functions(const polya_table *found, polya_table *encoded)
{
    POLYA_OWNED polya_table *names = polya_table_new(found->field_count);
    POLYA_OWNED polya_table *functions = polya_table_new(found->field_count);
    POLYA_NEED(names && functions);
    for (size_t i = 0; i < found->field_count; i++) {
        names->items[i] = polya_value_retain(found->fields[i].key);
        functions->items[i] = polya_value_retain(found->fields[i].value);
    }
    POLYA_TRY(polya_table_give(encoded, "names", POLYA_STEAL(names)));
    return polya_table_give(encoded, "functions", POLYA_STEAL(functions));
}

static polya_status encode(void *self, const polya_value *args, polya_value *result)
{
    POLYA_OWNED polya_table *found = polya_table_new(0);
    polya_text *bytes;
    POLYA_NEED(found);
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_encode(args[0], found, &bytes));
    POLYA_TRY(polya_table_give(result->object, "bytes", bytes));
    return list_functions(found, result->object);
}

static polya_status decode(void *self, const polya_value *args, polya_value *result)
{
    return polya_decode(args[0].object, args[1].object, result);
}

static polya_status checksum(void *self, const polya_value *args, polya_value *result)
{
    const uint64_t hash = ((const polya_text *)args[0].object)->hash;
    return polya_give(result, polya_text_new((const char *)&hash, sizeof hash));
}

static const polya_function functions[] = {
    {"core.encode",
     {"An object's `bytes`, with the `functions` that they leave out and their `names`."},
     POLYA_PARAMS({"value", .accepts = POLYA_ANY}),
     "table",
     encode},
    {"core.decode",
     {"The object that these bytes and functions stand for."},
     POLYA_PARAMS({"bytes", .accepts = POLYA_TEXT}, {"functions", .accepts = POLYA_TABLE}),
     "any",
     decode},
    {"core.checksum",
     {"Eight bytes that change if these do."},
     POLYA_PARAMS({"bytes", .accepts = POLYA_TEXT}),
     "string",
     checksum},
    {0},
};

POLYA_BUILTIN(store, .summary = "Values as bytes.", .functions = functions);
