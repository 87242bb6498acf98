/* Failures as Lua errors, placed at the user's line, and the other way round. */
#include <string.h>

#include "lua/bridge.h"

static polya_status last_failure;

/* The standard library and the plugins' Lua files; the jobs in scripts/ count as users. */
static bool is_ours(const char *source)
{
    static const char stdlib[] = "/share/polya/lua/", plugins[] = "/lib/polya/";
    const size_t length = strlen(polya_home());
    if (source[0] != '@' || strncmp(source + 1, polya_home(), length) != 0)
        return false;
    const char *rest = source + 1 + length;
    return strncmp(rest, stdlib, sizeof stdlib - 1) == 0 ||
           strncmp(rest, plugins, sizeof plugins - 1) == 0;
}

int polya_lua_raise(lua_State *L, const char *message)
{
    lua_Debug frame;
    for (int level = 1; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (frame.currentline > 0 && !is_ours(frame.source)) {
            lua_pushfstring(L, "%s:%d: %s", frame.short_src, frame.currentline, message);
            return lua_error(L);
        }
    }
    lua_pushstring(L, message);
    return lua_error(L);
}

/* An error that passes up from a callback starts with its own line, as in "study.lua:12: ". */
static bool has_a_place(const char *message)
{
    const char *colon = strchr(message, ':');
    const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits > 0 && colon[1 + digits] == ':';
}

int polya_lua_fail(lua_State *L, polya_status status, const char *name)
{
    last_failure = status;
    if (status == POLYA_INTERRUPTED)
        return polya_lua_raise(L, "interrupted");
    if (has_a_place(polya_message())) {
        lua_pushstring(L, polya_message());
        return lua_error(L);
    }
    const bool named = name && name[0] != '_' && strncmp(name, "core.", 5) != 0;
    return polya_lua_raise(
        L, lua_pushfstring(L, "%s%s%s", named ? name : "", named ? ": " : "", polya_message()));
}

int polya_lua_return(lua_State *L, polya_status status, polya_value result)
{
    status = polya_take_deferred_failure(status);
    if (status != POLYA_OK) {
        polya_value_clear(&result);
        return polya_lua_fail(L, status, nullptr);
    }
    polya_lua_push_owned(L, result);
    return 1;
}

polya_status polya_lua_take_error(lua_State *L)
{
    if (polya_interrupted())
        return POLYA_FAIL(POLYA_INTERRUPTED, "interrupted");
    if (lua_type(L, -1) == LUA_TSTRING)
        return POLYA_FAIL(POLYA_INVALID, "%s", lua_tostring(L, -1));
    return POLYA_FAIL(POLYA_INVALID, "a function raised a %s as its error", luaL_typename(L, -1));
}

static int raise_message(lua_State *L)
{
    last_failure = POLYA_INVALID;
    return polya_lua_raise(L, luaL_checkstring(L, 1));
}

/* Whether the last failure said that a quantity does not exist, rather than that input is bad. */
static int was_undefined(lua_State *L)
{
    lua_pushboolean(L, last_failure == POLYA_UNDEFINED);
    return 1;
}

static const luaL_Reg functions[] = {
    {"raise", raise_message},
    {"was_undefined", was_undefined},
    {nullptr, nullptr},
};

POLYA_LUA_FUNCTIONS(functions);
