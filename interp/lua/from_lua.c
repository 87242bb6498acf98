/* Lua's values as C's. Access is raw, so nothing here runs the user's code unprotected. */
#include <stdlib.h>
#include <string.h>

#include "lua/bridge.h"
#include "polya/dictionary.h"

enum { DEEPEST = 20 };

static polya_status read_value(lua_State *L, int index, int depth, polya_value *value);

/* An integer that no double holds can only be an identifier, and as text it stays distinct. */
static bool is_number(lua_State *L, int index)
{
    if (!lua_isinteger(L, index))
        return lua_type(L, index) == LUA_TNUMBER;
    const lua_Integer whole = lua_tointeger(L, index);
    const double rounded = (double)whole;
    return rounded < 0x1p63 && (lua_Integer)rounded == whole;
}

static polya_status read_number(lua_State *L, int index, polya_value *value)
{
    if (is_number(L, index)) {
        const double number = lua_tonumber(L, index);
        *value = lua_isinteger(L, index) ? polya_integer(number) : polya_number(number);
        return POLYA_OK;
    }
    char digits[24];
    snprintf(digits, sizeof digits, LUA_INTEGER_FMT, lua_tointeger(L, index));
    return polya_give(value, polya_text_from(digits));
}

typedef struct survey {
    size_t entries;
    size_t items; /* 1 to `items` are all there */
    bool all_numbers, all_scalars;
} survey;

static size_t count_items(lua_State *L, int table)
{
    size_t items = 0;
    while (lua_rawgeti(L, table, (lua_Integer)items + 1) != LUA_TNIL) {
        items++;
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return items;
}

static polya_status survey_table(lua_State *L, int table, survey *found)
{
    *found = (survey){.all_numbers = true, .all_scalars = true};
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        POLYA_TRY(polya_poll_every(found->entries++, 0));
        if (lua_isinteger(L, -2) && (size_t)lua_tointeger(L, -2) == found->items + 1)
            found->items++;
        if (!is_number(L, -1)) {
            found->all_numbers = false;
            found->all_scalars = found->all_scalars && lua_isstring(L, -1);
        }
    }
    if (found->items < found->entries) /* they may have come out of order */
        found->items = count_items(L, table);
    return POLYA_OK;
}

static polya_status read_array(lua_State *L, int table, size_t count, polya_value *value)
{
    polya_array *array = polya_array_new(count);
    for (size_t i = 0; array && i < count; i++) {
        lua_rawgeti(L, table, (lua_Integer)i + 1);
        array->values[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    return polya_give(value, array);
}

static polya_status add_level(lua_State *L, polya_dictionary *levels, uint32_t *code)
{
    if (lua_type(L, -1) == LUA_TSTRING) {
        size_t length;
        const char *bytes = lua_tolstring(L, -1, &length);
        return polya_dictionary_add_text(levels, bytes, length, code);
    }
    POLYA_OWNED_VALUE number = {};
    POLYA_TRY(read_number(L, -1, &number));
    return polya_dictionary_add(levels, isnan(number.number) ? (polya_value){} : number, code);
}

static polya_status read_labels(lua_State *L, int table, size_t count, polya_value *value)
{
    POLYA_OWNED_DICTIONARY levels = {};
    polya_labels *labels = polya_labels_new(count, nullptr);
    POLYA_TRY(polya_give(value, labels));
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll_every(i, count));
        lua_rawgeti(L, table, (lua_Integer)i + 1);
        POLYA_TRY(add_level(L, &levels, &labels->codes[i]));
        lua_pop(L, 1);
    }
    POLYA_NEED(labels->levels = polya_dictionary_keys(&levels));
    return POLYA_OK;
}

/* Numbers, then strings: no result may depend on the order of `pairs`. */
static int compare_keys(const void *left, const void *right)
{
    const polya_value a = ((const polya_field *)left)->key, b = ((const polya_field *)right)->key;
    if (a.object && b.object)
        return strcmp(polya_string(a), polya_string(b));
    if (a.object || b.object)
        return a.object ? 1 : -1;
    return (a.number > b.number) - (a.number < b.number);
}

/* Of the key and value on top of the stack. */
static polya_status read_field(lua_State *L, int depth, polya_table *table)
{
    if (!lua_isstring(L, -2))
        return POLYA_FAIL(POLYA_INVALID,
                          "a table's keys must be strings or numbers, but one is a %s",
                          luaL_typename(L, -2));
    POLYA_TRY(polya_table_append(table, (polya_value){}, (polya_value){}));
    polya_field *field = &table->fields[table->field_count - 1];
    POLYA_TRY(read_value(L, -2, depth, &field->key));
    return read_value(L, -1, depth, &field->value);
}

static polya_status read_entries(lua_State *L, int index, int depth, polya_table *table)
{
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        const lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        if (key >= 1 && (size_t)key <= table->count)
            POLYA_TRY(read_value(L, -1, depth, &table->items[key - 1]));
        else
            POLYA_TRY(read_field(L, depth, table));
    }
    if (table->field_count > 1)
        qsort(table->fields, table->field_count, sizeof *table->fields, compare_keys);
    return POLYA_OK;
}

/* With the table's __data function on top of the stack. */
static polya_status read_stand_in(lua_State *L, int table, int depth, polya_value *value)
{
    lua_pushvalue(L, table);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK)
        return polya_lua_take_error(L);
    return read_value(L, -1, depth, value);
}

static polya_status read_table(lua_State *L, int table, int depth, polya_value *value)
{
    if (depth > DEEPEST || !lua_checkstack(L, 8))
        return POLYA_FAIL(POLYA_LIMIT, "a table holds itself, or nests more than %d deep", DEEPEST);
    if (luaL_getmetafield(L, table, "__data") != LUA_TNIL)
        return read_stand_in(L, table, depth + 1, value);
    survey found;
    POLYA_TRY(survey_table(L, table, &found));
    if (found.items == found.entries && found.items > 0 && found.all_scalars)
        return (found.all_numbers ? read_array : read_labels)(L, table, found.items, value);
    POLYA_TRY(polya_give(value, polya_table_new(found.items)));
    return read_entries(L, table, depth + 1, value->object);
}

static polya_status read_box(lua_State *L, int index, polya_value *value)
{
    const polya_box *box = polya_lua_box(L, index);
    if (!box)
        return POLYA_FAIL(POLYA_INVALID, "cannot use this %s", luaL_typename(L, index));
    if (box->busy)
        return POLYA_FAIL(POLYA_INVALID, "a value is in the middle of an update");
    *value = polya_wrap(polya_retain(box->object));
    return POLYA_OK;
}

static polya_status read_value(lua_State *L, int index, int depth, polya_value *value)
{
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return POLYA_OK;
    case LUA_TBOOLEAN:
        *value = polya_flag(lua_toboolean(L, index));
        return POLYA_OK;
    case LUA_TNUMBER:
        return read_number(L, index, value);
    case LUA_TSTRING:
        return polya_give(value, polya_text_new(lua_tostring(L, index), lua_rawlen(L, index)));
    case LUA_TFUNCTION:
        return polya_give(value, polya_lua_callback(L, index));
    case LUA_TTABLE: {
        const int top = lua_gettop(L);
        const polya_status status = read_table(L, lua_absindex(L, index), depth, value);
        lua_settop(L, top);
        return status;
    }
    default:
        return read_box(L, index, value);
    }
}

polya_status polya_lua_read(lua_State *L, int index, polya_value *value)
{
    *value = (polya_value){};
    const polya_status status = read_value(L, index, 0, value);
    if (status != POLYA_OK)
        polya_value_clear(value);
    return status;
}
