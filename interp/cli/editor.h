/* Line editing, history and Tab completion, on readline. */
#ifndef POLYA_CLI_EDITOR_H
#define POLYA_CLI_EDITOR_H

#include <lua.h>

/* Pushes the table of functions that polya.prompt.repl knows as its `Editor`. */
void editor_push(lua_State *L);

#endif
