/* Ctrl-C, for Lua code as well as C. */
#ifndef POLYA_CLI_INTERRUPT_H
#define POLYA_CLI_INTERRUPT_H

#include <lua.h>

/* Catches SIGINT, and makes the coroutine library say which thread is running. */
void interrupt_install(lua_State *L);

/*
 * Lets Ctrl-C stop the code that runs on `L`; with nullptr it only sets polya_interrupted. Either
 * way an earlier Ctrl-C is forgotten.
 */
void interrupt_watch(lua_State *L);

/* The Lua thread that runs the user's code, or nullptr. */
lua_State *interrupt_running_thread(void);

/* lua_sethook, except that it never displaces a Ctrl-C. */
void interrupt_safe_sethook(lua_State *L, lua_Hook hook, int mask);

#endif
