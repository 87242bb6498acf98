/* Lua functions that C may call, always under lua_pcall. */
#include "lua/bridge.h"

typedef struct lua_callback {
    polya_callback callback;
    lua_State *L; /* the main thread, which outlives any coroutine */
    int reference;
} lua_callback;

typedef struct invocation {
    const polya_callback *callback;
    const polya_value *args;
    size_t count;
} invocation;

void polya_lua_push_callback(lua_State *L, const polya_callback *callback)
{
    lua_rawgeti(L, LUA_REGISTRYINDEX, ((const lua_callback *)callback)->reference);
}

static int invoke(lua_State *L)
{
    const invocation *call = lua_touserdata(L, 1);
    luaL_checkstack(L, (int)call->count + LUA_MINSTACK, "too many arguments");
    polya_lua_push_callback(L, call->callback);
    for (size_t i = 0; i < call->count; i++)
        polya_lua_push(L, call->args[i]);
    lua_call(L, (int)call->count, 1);
    return 1;
}

static polya_status call(const polya_callback *self, const polya_value *args, size_t count,
                         polya_value *result)
{
    lua_State *L = ((const lua_callback *)self)->L;
    POLYA_TRY(polya_poll(0, 0));
    if (!lua_checkstack(L, LUA_MINSTACK))
        return POLYA_FAIL(POLYA_LIMIT, "calls nest too deeply");
    invocation pending = {self, args, count};
    lua_pushcfunction(L, invoke);
    lua_pushlightuserdata(L, &pending);
    const polya_status status =
        lua_pcall(L, 1, 1, 0) == LUA_OK ? polya_lua_read(L, -1, result) : polya_lua_take_error(L);
    lua_pop(L, 1);
    return status;
}

static void forget(polya_callback *self)
{
    const lua_callback *callback = (const lua_callback *)self;
    if (lua_checkstack(callback->L, 2))
        luaL_unref(callback->L, LUA_REGISTRYINDEX, callback->reference);
}

polya_callback *polya_lua_callback(lua_State *L, int index)
{
    lua_callback *made = polya_object_new(&polya_callback_type, sizeof *made);
    if (!made)
        return nullptr;
    made->callback.call = call;
    made->callback.forget = forget;
    made->callback.identity = lua_topointer(L, index);
    lua_pushvalue(L, index);
    made->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    made->L = lua_tothread(L, -1);
    lua_pop(L, 1);
    return &made->callback;
}
