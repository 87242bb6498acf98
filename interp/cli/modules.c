/*
 * polya's own Lua modules see a copy of Lua's globals, made at start-up. Otherwise an innocent
 * `table = compare(...)` or `type = "control"` would break the library and the prompt itself.
 */
#include "cli/modules.h"

#include <string.h>

#include <lauxlib.h>

/* Its key in the registry, and in package.loaded, where parallel.map finds what all ranks have. */
static const char environment_key[] = "polya.environment";
static const char module_prefix[] = "polya.";
enum { LUA_FILE_SEARCHER = 2 };

/* Its upvalue is the searcher that it stands in for. */
static int search(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 2);
    if (lua_isfunction(L, -2) && strncmp(name, module_prefix, strlen(module_prefix)) == 0) {
        lua_getfield(L, LUA_REGISTRYINDEX, environment_key);
        if (!lua_setupvalue(L, -3, 1))
            lua_pop(L, 1);
    }
    return 2;
}

static void push_copy_of_globals(lua_State *L)
{
    lua_newtable(L);
    lua_pushglobaltable(L);
    for (lua_pushnil(L); lua_next(L, -2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -5);
    }
    lua_pop(L, 1);
}

void modules_shelter(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    push_copy_of_globals(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, environment_key);
    lua_setfield(L, -2, environment_key);

    lua_getfield(L, -1, "package");
    lua_getfield(L, -1, "searchers");
    lua_rawgeti(L, -1, LUA_FILE_SEARCHER);
    lua_pushcclosure(L, search, 1);
    lua_rawseti(L, -2, LUA_FILE_SEARCHER);
    lua_pop(L, 3);
}

void push_from_module(lua_State *L, const char *module, const char *name)
{
    lua_getfield(L, LUA_REGISTRYINDEX, environment_key);
    lua_getfield(L, -1, "require");
    lua_pushstring(L, module);
    lua_call(L, 1, 1);
    lua_getfield(L, -1, name);
    lua_replace(L, -3);
    lua_pop(L, 1);
}
