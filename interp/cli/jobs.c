/* The bundled jobs that `polya --run` starts: one for each Lua file in the scripts folder. */
#include "cli/jobs.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>

#include "cli/modules.h"

static int is_script(const struct dirent *entry)
{
    const char *ending = strrchr(entry->d_name, '.');
    return ending && strcmp(ending, ".lua") == 0;
}

/* Pushes the folder, and the sorted names of its scripts. */
static void push_scripts(lua_State *L)
{
    push_from_module(L, "polya.core", "home");
    lua_pushliteral(L, "/share/polya/scripts/");
    lua_concat(L, 2);
    struct dirent **entries = nullptr;
    const int count = scandir(lua_tostring(L, -1), &entries, is_script, alphasort);
    lua_newtable(L);
    for (int i = 0; i < count; i++) {
        lua_pushlstring(L, entries[i]->d_name, strlen(entries[i]->d_name) - strlen(".lua"));
        lua_rawseti(L, -2, i + 1);
        free(entries[i]);
    }
    free(entries);
}

const char *jobs_push_path(lua_State *L, const char *name)
{
    push_from_module(L, "polya.prompt.listings", "job_path");
    push_scripts(L);
    lua_pushstring(L, name);
    lua_call(L, 3, 1);
    return lua_tostring(L, -1);
}

void jobs_list(lua_State *L)
{
    push_from_module(L, "polya.prompt.listings", "jobs");
    push_scripts(L);
    lua_call(L, 2, 0);
}
