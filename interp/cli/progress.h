/* The progress bar, on standard error. */
#ifndef POLYA_CLI_PROGRESS_H
#define POLYA_CLI_PROGRESS_H

#include <lua.h>

/* Does nothing unless standard error is a terminal. */
void progress_install(lua_State *L);

/* Erases the bar and forgets the work that it showed. */
void progress_end(void);

#endif
