/* Ctrl-C: C code sees it when it polls, and Lua code through a hook on the running thread. */
#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

#include <lauxlib.h>

#include "cli/clock.h"
#include "polya/work.h"

/* How long cleanup code may run after the first error, before every instruction raises one. */
static const double grace_seconds = 0.05;
/* A second Ctrl-C this long after an unanswered one ends the process. */
static const double stuck_seconds = 2;

static lua_State *_Atomic running;
static lua_State *main_thread; /* C calls back on this one, even from inside a coroutine */
static _Atomic double signalled_at;
static double raised_at;
static lua_CFunction stock_resume;

/* The hook stays until the top level is reached, so that no pcall can swallow the error. */
static void stop(lua_State *L, lua_Debug *)
{
    if (!polya_interrupted()) {
        lua_sethook(L, nullptr, 0, 0);
        return;
    }
    if (raised_at == 0)
        raised_at = coarse_seconds();
    else if (coarse_seconds() - raised_at < grace_seconds)
        return;
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

/* Lua allows lua_sethook in a signal handler. */
static void stop_if_interrupted(lua_State *L)
{
    if (L && polya_interrupted())
        lua_sethook(L, stop, LUA_MASKCOUNT, 1);
}

static void on_signal(int number)
{
    if (!polya_interrupted()) {
        signalled_at = coarse_seconds();
    } else if (coarse_seconds() - signalled_at > stuck_seconds) {
        signal(number, SIG_DFL);
        raise(number);
    }
    polya_set_interrupted(true);
    stop_if_interrupted(running);
    stop_if_interrupted(running ? main_thread : nullptr);
}

static void switch_to(lua_State *L)
{
    running = L;
    stop_if_interrupted(L);
}

/* Hooks belong to one thread, so the handler must know which is running. */
static int resume(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTHREAD);
    lua_State *resumer = running;
    switch_to(resumer ? lua_tothread(L, 1) : nullptr);
    const int results = stock_resume(L);
    switch_to(resumer);
    return results;
}

/* What coroutine.wrap does with an error: closes the coroutine, and adds the caller's position. */
static int propagate(lua_State *L, lua_State *coroutine)
{
    if (lua_status(coroutine) != LUA_OK && lua_status(coroutine) != LUA_YIELD) {
        lua_resetthread(coroutine);
        lua_xmove(coroutine, L, 1);
    }
    if (lua_type(L, -1) == LUA_TSTRING) {
        luaL_where(L, 1);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

static int resume_wrapped(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    const int results = resume(L);
    return lua_toboolean(L, -results) ? results - 1 : propagate(L, lua_tothread(L, 1));
}

static int wrap(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_State *coroutine = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, coroutine, 1);
    lua_pushcclosure(L, resume_wrapped, 1);
    return 1;
}

void interrupt_install(lua_State *L)
{
    main_thread = L;
    lua_getglobal(L, "coroutine");
    lua_getfield(L, -1, "resume");
    stock_resume = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    luaL_setfuncs(L, (const luaL_Reg[]){{"resume", resume}, {"wrap", wrap}, {}}, 0);
    lua_pop(L, 1);

    /* Without SA_RESTART, so that a blocked read stops too. */
    const struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, nullptr);
}

void interrupt_watch(lua_State *L)
{
    polya_set_interrupted(false);
    raised_at = 0;
    switch_to(L);
}

lua_State *interrupt_running_thread(void)
{
    return running;
}

void interrupt_safe_sethook(lua_State *L, lua_Hook hook, int mask)
{
    lua_sethook(L, hook, mask, 0);
    stop_if_interrupted(L);
}
