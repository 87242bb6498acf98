/* require "polya": the core's functions, then the standard library, then the plugins. */
#include "lua/bridge.h"

/* The linker gathers what POLYA_BUILTIN and POLYA_LUA_FUNCTIONS declare between these symbols. */
extern const polya_plugin *const first_builtin[] __asm__("__start_polya_builtins");
extern const polya_plugin *const end_of_builtins[] __asm__("__stop_polya_builtins");
extern const luaL_Reg *const first_list[] __asm__("__start_polya_lua_functions");
extern const luaL_Reg *const end_of_lists[] __asm__("__stop_polya_lua_functions");

static void open_core(lua_State *L)
{
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, POLYA_CORE_KEY);
    for (const luaL_Reg *const *list = first_list; list < end_of_lists; list++)
        luaL_setfuncs(L, *list, 0);
    lua_pushstring(L, polya_home());
    lua_setfield(L, -2, "home");
    lua_pushliteral(L, POLYA_VERSION);
    lua_setfield(L, -2, "version");
    lua_pushcfunction(L, polya_lua_load_plugin);
    lua_setfield(L, -2, "load_plugin");
    lua_setfield(L, -2, "polya.core");
    lua_pop(L, 1);

    for (const polya_plugin *const *builtin = first_builtin; builtin < end_of_builtins; builtin++) {
        const polya_status status = polya_lua_install(L, *builtin, nullptr);
        if (status != POLYA_OK)
            polya_lua_fail(L, status, (*builtin)->name);
    }
}

static void open_stdlib(lua_State *L, int public)
{
    lua_getglobal(L, "package");
    lua_pushfstring(L, "%s/share/polya/lua/?.lua;", polya_home());
    lua_getfield(L, -2, "path");
    lua_concat(L, 2);
    lua_setfield(L, -2, "path");
    lua_getglobal(L, "require");
    lua_pushliteral(L, "polya.names");
    lua_call(L, 1, 1);
    lua_pushvalue(L, public);
    lua_call(L, 1, 0);
}

int luaopen_polya(lua_State *L)
{
    static const char *const tables[] = {POLYA_CLASSES_KEY, POLYA_EXTENDED_KEY, POLYA_LOADED_KEY};
    luaL_checkversion(L);
    luaL_checkstack(L, 2 * LUA_MINSTACK, nullptr);
    if (luaL_getsubtable(L, LUA_REGISTRYINDEX, POLYA_PUBLIC_KEY))
        return 1;
    const int public = lua_gettop(L);
    for (size_t i = 0; i < POLYA_COUNT(tables); i++)
        luaL_getsubtable(L, LUA_REGISTRYINDEX, tables[i]);
    open_core(L);
    open_stdlib(L, public);
    polya_lua_load_plugins(L);
    lua_settop(L, public);
    return 1;
}
