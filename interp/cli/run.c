/* Runs the user's code: stoppable by Ctrl-C, and with errors put in the user's terms. */
#include "cli/run.h"

#include <stdio.h>
#include <string.h>

#include <lauxlib.h>

#include "cli/interrupt.h"
#include "cli/modules.h"
#include "cli/progress.h"
#include "polya/work.h"

static int explain(lua_State *L)
{
    push_from_module(L, "polya.prompt.errors", "explain");
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    return 1;
}

/* After Ctrl-C, the error may be anything that the interrupted code made of it. */
static int handle_error(lua_State *L)
{
    if (polya_interrupted()) {
        lua_pushliteral(L, "interrupted");
        lua_replace(L, 1);
    }
    interrupt_watch(L);
    lua_pushcfunction(L, explain);
    lua_pushvalue(L, 1);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK)
        luaL_tolstring(L, 1, nullptr);
    return 1;
}

bool run_protected(lua_State *L, int arguments, int results)
{
    const int base = lua_gettop(L) - arguments;
    lua_pushcfunction(L, handle_error);
    lua_insert(L, base);
    interrupt_watch(L);
    const bool ran = lua_pcall(L, arguments, results, base) == LUA_OK;
    const bool swallowed = ran && polya_interrupted();
    interrupt_watch(nullptr);
    progress_end();
    lua_remove(L, base);
    if (swallowed) {
        lua_settop(L, base - 1);
        lua_pushliteral(L, "interrupted");
    }
    return ran && !swallowed;
}

bool run_report(lua_State *L)
{
    fflush(stdout);
    fprintf(stderr, "polya: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "unknown error");
    lua_pop(L, 1);
    return false;
}

bool run_call(lua_State *L, int arguments, int results)
{
    return run_protected(L, arguments, results) || run_report(L);
}

bool run_string(lua_State *L, const char *code, const char *chunk_name)
{
    if (luaL_loadbuffer(L, code, strlen(code), chunk_name) != LUA_OK)
        return run_report(L);
    return run_call(L, 0, 0);
}

bool run_file(lua_State *L, const char *path, int arguments)
{
    if (luaL_loadfile(L, path) != LUA_OK)
        return run_report(L);
    lua_insert(L, -arguments - 1);
    return run_call(L, arguments, 0);
}
