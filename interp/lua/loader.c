/* Finds plugins' files and loads them. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lua/bridge.h"

static const char plugin_ending[] = ".so";
enum { ENDING_LENGTH = sizeof plugin_ending - 1 };

/* The library is PREFIX/lib/libpolya.so, wherever the prefix has been moved to. */
const char *polya_home(void)
{
    static char home[PATH_MAX];
    static bool found;
    Dl_info library;
    if (!found && dladdr(home, &library) && realpath(library.dli_fname, home)) {
        for (int level = 0; level < 2 && strrchr(home, '/'); level++)
            *strrchr(home, '/') = '\0';
        found = true;
    }
    return home;
}

static bool is_loaded(lua_State *L, const polya_plugin *plugin)
{
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_LOADED_KEY);
    const bool loaded = lua_rawgetp(L, -1, plugin) != LUA_TNIL;
    lua_pop(L, 2);
    return loaded;
}

static void mark_loaded(lua_State *L, const polya_plugin *plugin, const char *path)
{
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_LOADED_KEY);
    lua_pushstring(L, path ? path : "");
    lua_rawsetp(L, -2, plugin);
    lua_pop(L, 1);
}

polya_status polya_lua_install(lua_State *L, const polya_plugin *plugin, const char *path)
{
    if (is_loaded(L, plugin))
        return POLYA_OK;
    const bool is_new = !polya_find_registered(plugin);
    POLYA_TRY(polya_register(plugin));
    const polya_registered *entry = polya_find_registered(plugin);
    const polya_status status = polya_lua_check_names(L, entry);
    if (status == POLYA_OK) {
        polya_lua_define_names(L, entry);
        mark_loaded(L, plugin, path);
    } else if (is_new) {
        polya_unregister_last();
    }
    return status;
}

static bool has_plugin_ending(const char *name)
{
    const size_t length = strlen(name);
    return length > ENDING_LENGTH && strcmp(name + length - ENDING_LENGTH, plugin_ending) == 0;
}

/* NAME.lua beside NAME.so holds the plugin's part that is written in Lua. */
static polya_status run_companion(lua_State *L, const char *path)
{
    char companion[PATH_MAX + sizeof ".lua"];
    snprintf(companion, sizeof companion, "%.*s.lua", (int)strlen(path) - ENDING_LENGTH, path);
    if (!has_plugin_ending(path) || access(companion, F_OK) != 0)
        return POLYA_OK;
    const int top = lua_gettop(L);
    bool ran = luaL_loadfilex(L, companion, "t") == LUA_OK;
    if (ran) { /* the program keeps Lua's own globals there, safe from the user's assignments */
        if (lua_getfield(L, LUA_REGISTRYINDEX, "polya.environment") == LUA_TTABLE)
            lua_setupvalue(L, -2, 1);
        lua_settop(L, top + 1);
        ran = lua_pcall(L, 0, 0, 0) == LUA_OK;
    }
    const polya_status status = ran ? POLYA_OK : polya_lua_take_error(L);
    lua_settop(L, top);
    return status;
}

static polya_status install_from_file(lua_State *L, const polya_plugin *plugin, const char *path)
{
    if (is_loaded(L, plugin))
        return POLYA_OK;
    POLYA_TRY(polya_lua_install(L, plugin, path));
    return run_companion(L, path);
}

/* A plugin is never unloaded: values and the registry point into it. */
static polya_status open_file(lua_State *L, const char *given)
{
    char path[PATH_MAX];
    if (!realpath(given, path))
        return POLYA_FAIL(POLYA_IO, "%s", strerror(errno));
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return POLYA_FAIL(POLYA_INVALID, "it is a folder; name the .so file in it");
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return POLYA_FAIL(POLYA_INVALID, "it is not a plugin that this polya can open (%s)",
                          dlerror());
    const polya_plugin *plugin = dlsym(handle, "polya_plugin_entry");
    if (!plugin) {
        dlclose(handle);
        return POLYA_FAIL(POLYA_INVALID, "it is not a polya plugin: it lacks POLYA_PLUGIN(...)");
    }
    return install_from_file(L, plugin, path);
}

static polya_status load_file(lua_State *L, const char *path)
{
    const polya_status status = open_file(L, path);
    return status == POLYA_OK
               ? status
               : POLYA_FAIL(status, "cannot load the plugin %s: %s", path, polya_message());
}

int polya_lua_load_plugin(lua_State *L)
{
    const polya_status status = load_file(L, luaL_checkstring(L, 1));
    return status == POLYA_OK ? 0 : polya_lua_fail(L, status, nullptr);
}

/* What require "NAME" runs: it returns polya's names, now with the plugin's among them. */
int polya_open_plugin(lua_State *L, const polya_plugin *plugin)
{
    luaL_requiref(L, "polya", luaopen_polya, false);
    Dl_info file;
    const polya_status status =
        install_from_file(L, plugin, dladdr(plugin, &file) ? file.dli_fname : "");
    return status == POLYA_OK ? 1 : polya_lua_fail(L, status, "cannot load the plugin");
}

static int is_plugin_file(const struct dirent *entry)
{
    return has_plugin_ending(entry->d_name);
}

/* One bad file must not keep polya from starting, so it is reported and passed over. */
static void load_folder(lua_State *L, const char *folder, size_t length)
{
    char path[PATH_MAX];
    struct dirent **entries = nullptr;
    snprintf(path, sizeof path, "%.*s", (int)length, folder);
    const int count = scandir(path, &entries, is_plugin_file, alphasort);
    for (int i = 0; i < count; i++) {
        snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, entries[i]->d_name);
        free(entries[i]);
        if (load_file(L, path) != POLYA_OK)
            fprintf(stderr, "polya: %s\n", polya_message());
    }
    free(entries);
}

/* Unlike in PATH, an empty entry does not stand for the current folder. */
void polya_lua_load_plugins(lua_State *L)
{
    const char *own = lua_pushfstring(L, "%s/lib/polya/plugins", polya_home());
    load_folder(L, own, strlen(own));
    lua_getfield(L, LUA_REGISTRYINDEX, "LUA_NOENV"); /* the option -E */
    const char *list = lua_toboolean(L, -1) ? nullptr : getenv("POLYA_PLUGIN_PATH");
    lua_pop(L, 2);
    for (size_t length; list && *list; list += length + (list[length] == ':')) {
        length = strcspn(list, ":");
        if (length > 0)
            load_folder(L, list, length);
    }
}
