/* What the standard library needs to know of values, and how it adds methods to them. */
#include "core/contract/model.h"
#include "lua/bridge.h"

static int type_name(lua_State *L)
{
    const polya_box *box = polya_lua_box(L, 1);
    lua_pushstring(L, box ? box->object->type->name : luaL_typename(L, 1));
    return 1;
}

static int implements(lua_State *L)
{
    const polya_box *box = polya_lua_box(L, 1);
    const char *name = luaL_checkstring(L, 2);
    lua_pushboolean(L, box && polya_implements(box->object, name));
    return 1;
}

/* extend(name, methods) adds methods to the type, interface or family of that name. */
static int extend(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_EXTENDED_KEY);
    luaL_getsubtable(L, -1, name);
    for (lua_pushnil(L); lua_next(L, 2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
    return 0;
}

static const luaL_Reg functions[] = {
    {"type", type_name},
    {"implements", implements},
    {"extend", extend},
    {nullptr, nullptr},
};

POLYA_LUA_FUNCTIONS(functions);
