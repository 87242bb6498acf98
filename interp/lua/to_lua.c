/* C's values as Lua's. */
#include "lua/bridge.h"

static void push_table(lua_State *L, const polya_table *table)
{
    luaL_checkstack(L, 8, "tables nest too deeply");
    lua_createtable(L, table->layout ? 0 : (int)table->count, (int)table->field_count);
    for (size_t i = 0; i < table->count; i++) {
        if (polya_poll_every(i, table->count) != POLYA_OK)
            polya_lua_fail(L, POLYA_INTERRUPTED, nullptr);
        polya_lua_push(L, table->items[i]);
        if (table->layout)
            lua_setfield(L, -2, table->layout[i].name);
        else
            lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    for (size_t i = 0; i < table->field_count; i++) {
        polya_lua_push(L, table->fields[i].key);
        polya_lua_push(L, table->fields[i].value);
        lua_rawset(L, -3);
    }
}

static void push_object(lua_State *L, polya_value value)
{
    const polya_text *text = polya_as(value, &polya_text_type);
    if (text)
        lua_pushlstring(L, text->bytes, text->length);
    else if (polya_as(value, &polya_table_type))
        push_table(L, value.object);
    else if (polya_as(value, &polya_callback_type))
        polya_lua_push_callback(L, value.object);
    else
        polya_lua_push_box(L, value.object);
}

void polya_lua_push(lua_State *L, polya_value value)
{
    if (value.object)
        push_object(L, value);
    else if (value.tag == POLYA_TAG_INTEGER && fabs(value.number) < 0x1p63)
        lua_pushinteger(L, (lua_Integer)value.number);
    else if (polya_is_number(value))
        lua_pushnumber(L, value.number);
    else if (value.tag == POLYA_TAG_FLAG)
        lua_pushboolean(L, value.flag);
    else
        lua_pushnil(L);
}

static int push_protected(lua_State *L)
{
    push_object(L, polya_wrap(lua_touserdata(L, 1)));
    return 1;
}

/*
 * The collector cannot see our memory, so a loop that drops large values would fill the machine.
 * A full collection costs in proportion to Lua's own heap; waiting for as much growth pays for it.
 */
static void collect_if_grown(lua_State *L)
{
    enum { SLACK = 8 << 20 };
    static size_t lowest;
    const size_t in_use = polya_bytes_in_use();
    if (in_use < lowest)
        lowest = in_use;
    if (in_use - lowest < SLACK || lua_gc(L, LUA_GCISRUNNING) != 1)
        return;
    if (in_use - lowest >= SLACK + 2048 * (size_t)lua_gc(L, LUA_GCCOUNT)) {
        lua_gc(L, LUA_GCCOLLECT);
        lowest = polya_bytes_in_use();
    }
}

void polya_lua_push_owned(lua_State *L, polya_value value)
{
    if (!value.object) {
        polya_lua_push(L, value);
        return;
    }
    lua_pushcfunction(L, push_protected);
    lua_pushlightuserdata(L, value.object);
    const int outcome = lua_pcall(L, 1, 1, 0);
    polya_release(value.object);
    if (outcome != LUA_OK)
        lua_error(L);
    collect_if_grown(L);
}
