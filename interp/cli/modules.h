/* polya's own Lua modules, kept apart from the user's globals. */
#ifndef POLYA_CLI_MODULES_H
#define POLYA_CLI_MODULES_H

#include <lua.h>

/* Call once Lua's libraries are open, and before any of polya's modules loads. */
void modules_shelter(lua_State *L);

/* Pushes require(module)[name]. */
void push_from_module(lua_State *L, const char *module, const char *name);

#endif
