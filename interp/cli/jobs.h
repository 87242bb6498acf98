/* The bundled jobs that `polya --run` starts. */
#ifndef POLYA_CLI_JOBS_H
#define POLYA_CLI_JOBS_H

#include <lua.h>

/* Pushes and returns the path of the job's script, or raises an error that lists the jobs. */
const char *jobs_push_path(lua_State *L, const char *name);

void jobs_list(lua_State *L);

#endif
