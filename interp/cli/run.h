/* Runs the user's code: stoppable by Ctrl-C, and with errors put in the user's terms. */
#ifndef POLYA_CLI_RUN_H
#define POLYA_CLI_RUN_H

#include <lua.h>

/* As lua_pcall. On failure it leaves the error's explanation, a string. */
bool run_protected(lua_State *L, int arguments, int results);

/* Writes the message on the top of the stack to standard error, and pops it. Returns false. */
bool run_report(lua_State *L);

/* Each reports its own failure. A nullptr path is standard input. */
bool run_call(lua_State *L, int arguments, int results);
bool run_string(lua_State *L, const char *code, const char *chunk_name);
bool run_file(lua_State *L, const char *path, int arguments);

#endif
