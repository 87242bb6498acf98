/* `restore` on any payload; restore.lua then uses whatever it gave. */
#include <stdint.h>
#include <stdlib.h>

#include <lauxlib.h>
#include <lualib.h>

int luaopen_polya(lua_State *L);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static lua_State *start(void)
{
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "polya", luaopen_polya, 0);
    if (luaL_dofile(L, "tests/fuzz/restore.lua") != LUA_OK)
        abort();
    return L;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static lua_State *L;
    if (!L)
        L = start();
    lua_pushvalue(L, -1);
    lua_pushlstring(L, (const char *)bytes, length);
    lua_call(L, 1, 0);
    return 0;
}
