/* The polya program: stock Lua's command line, with polya's names as globals. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lauxlib.h>
#include <lualib.h>

#include "cli/editor.h"
#include "cli/interrupt.h"
#include "cli/jobs.h"
#include "cli/modules.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "polya/memory.h"
#include "polya/work.h"

int luaopen_polya(lua_State *L);

static void print_version(void)
{
    puts("polya " POLYA_VERSION " (" LUA_RELEASE ")");
    fflush(stdout);
}

/* The script is arg[0], with its arguments after it and the options before. */
static void create_arg(lua_State *L, const command_line *line)
{
    lua_newtable(L);
    for (int i = 0; i < line->count; i++) {
        lua_pushstring(L, line->words[i]);
        lua_rawseti(L, -2, i - line->script);
    }
    lua_setglobal(L, "arg");
}

static void open_libraries(lua_State *L, const command_line *line)
{
    lua_gc(L, LUA_GCSTOP);
    lua_pushboolean(L, line->has[OPTION_NO_ENVIRONMENT]);
    lua_setfield(L, LUA_REGISTRYINDEX, "LUA_NOENV");
    luaL_openlibs(L);
    modules_shelter(L);
    luaL_requiref(L, "polya", luaopen_polya, true);
    lua_pop(L, 1);
    interrupt_install(L);
    progress_install(L);
    create_arg(L, line);
    lua_gc(L, LUA_GCRESTART);
}

static void load_plugins(lua_State *L, const command_line *line)
{
    for (const option *given = line->options; given->kind != OPTION_END; given++) {
        if (given->kind == OPTION_PLUGIN) {
            push_from_module(L, "polya", "load_plugin");
            lua_pushstring(L, given->value);
            lua_call(L, 1, 0);
        }
    }
}

static void export_names(lua_State *L)
{
    lua_getglobal(L, "polya");
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        const char *name = lua_tostring(L, -2);
        push_from_module(L, "polya.prompt.qualified", name);
        if (!lua_toboolean(L, -1)) {
            lua_pushvalue(L, -2);
            lua_setglobal(L, name);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static void apply_settings(lua_State *L, const command_line *line)
{
    if (line->has[OPTION_THREADS])
        polya_set_threads((size_t)line->threads);
    if (!line->has[OPTION_SEED])
        return;
    push_from_module(L, "polya", "seed");
    lua_pushinteger(L, line->seed);
    lua_call(L, 1, 0);
    lua_getglobal(L, "polya");
    lua_pushboolean(L, true);
    lua_setfield(L, -2, "seed_given");
    lua_pop(L, 1);
}

static bool run_init(lua_State *L)
{
    const char *name = getenv("LUA_INIT_5_4") ? "=LUA_INIT_5_4" : "=LUA_INIT";
    const char *init = getenv(name + 1);
    if (!init)
        return true;
    return init[0] == '@' ? run_file(L, init + 1, 0) : run_string(L, init, name);
}

/* -l MODULE, or -l NAME=MODULE. */
static bool require_library(lua_State *L, const char *request)
{
    const size_t name_length = strcspn(request, "=");
    lua_pushglobaltable(L);
    lua_pushlstring(L, request, name_length);
    lua_getglobal(L, "require");
    lua_pushstring(L, request[name_length] ? request + name_length + 1 : request);
    if (!run_call(L, 1, 1))
        return false;
    lua_settable(L, -3);
    lua_pop(L, 1);
    return true;
}

static bool run_options(lua_State *L, const command_line *line)
{
    bool ran = true;
    for (const option *given = line->options; ran && given->kind != OPTION_END; given++) {
        if (given->kind == OPTION_EXECUTE)
            ran = run_string(L, given->value, "=(command line)");
        else if (given->kind == OPTION_LIBRARY)
            ran = require_library(L, given->value);
        else if (given->kind == OPTION_WARNINGS)
            lua_warning(L, "@on", false);
    }
    return ran;
}

/* From the table `arg`, which earlier options may have changed. */
static int push_script_arguments(lua_State *L)
{
    if (lua_getglobal(L, "arg") != LUA_TTABLE)
        luaL_error(L, "'arg' is not a table");
    const int table = lua_gettop(L), count = (int)luaL_len(L, table);
    luaL_checkstack(L, count + 3, "too many arguments to script");
    for (int i = 1; i <= count; i++)
        lua_rawgeti(L, table, i);
    lua_remove(L, table);
    return count;
}

static bool run_script(lua_State *L, const command_line *line)
{
    const char *path = line->words[line->script];
    if (line->has[OPTION_RUN])
        path = jobs_push_path(L, path);
    else if (line->script_is_stdin)
        path = nullptr;
    return run_file(L, path, push_script_arguments(L));
}

/* What the prompt has in place of pcall. */
static int call_for_prompt(lua_State *L)
{
    lua_pushboolean(L, run_protected(L, lua_gettop(L) - 1, LUA_MULTRET));
    lua_insert(L, 1);
    return lua_gettop(L);
}

static void run_prompt(lua_State *L)
{
    push_from_module(L, "polya.prompt.repl", "run");
    lua_pushcfunction(L, call_for_prompt);
    if (isatty(STDIN_FILENO))
        editor_push(L);
    else
        lua_pushnil(L);
    lua_call(L, 2, 0);
}

static void print_listings(lua_State *L, const command_line *line)
{
    if (line->has[OPTION_PLUGINS]) {
        push_from_module(L, "polya.prompt.listings", "plugins");
        lua_call(L, 0, 0);
    }
    if (line->has[OPTION_RUN] && !line->script)
        jobs_list(L);
}

static bool asks_for_nothing(const command_line *line)
{
    const bool *has = line->has;
    return !(line->script || has[OPTION_EXECUTE] || has[OPTION_BANNER] || has[OPTION_PLUGINS] ||
             has[OPTION_RUN] || has[OPTION_INTERACTIVE]);
}

static bool run_command_line(lua_State *L, const command_line *line)
{
    const bool prompts =
        line->has[OPTION_INTERACTIVE] || (asks_for_nothing(line) && isatty(STDIN_FILENO));
    if (prompts || line->has[OPTION_BANNER])
        print_version();
    if (!line->has[OPTION_NO_ENVIRONMENT] && !run_init(L))
        return false;
    if (!run_options(L, line) || (line->script && !run_script(L, line)))
        return false;
    print_listings(L, line);
    if (prompts)
        run_prompt(L);
    else if (asks_for_nothing(line))
        return run_file(L, nullptr, 0);
    return true;
}

static int protected_main(lua_State *L)
{
    const command_line *line = lua_touserdata(L, 1);
    open_libraries(L, line);
    load_plugins(L, line);
    export_names(L);
    apply_settings(L, line);
    push_from_module(L, "polya.core", "join_ranks"); /* under MPI, only rank 0 returns */
    lua_call(L, 0, 0);
    lua_pushboolean(L, run_command_line(L, line));
    return 1;
}

static bool run_in_new_state(command_line *line)
{
    lua_State *L = luaL_newstate();
    if (!L) {
        fputs("polya: not enough memory\n", stderr);
        return false;
    }
    lua_pushcfunction(L, protected_main);
    lua_pushlightuserdata(L, line);
    const bool ran = lua_pcall(L, 1, 1, 0) == LUA_OK ? lua_toboolean(L, -1) : run_report(L);
    signal(SIGINT, SIG_DFL);
    lua_close(L);
    return ran;
}

int main(int count, char **words)
{
    /* Only this category: under another LC_NUMERIC, "3.14" would be read as 3. */
    setlocale(LC_CTYPE, "");
    command_line line;
    bool succeeded = command_line_parse(count, words, &line) == POLYA_OK;
    if (!succeeded)
        fprintf(stderr, "polya: %s\nTry 'polya --help'.\n", polya_message());
    else if (line.has[OPTION_HELP])
        fputs(command_line_usage, stdout);
    else if (line.has[OPTION_VERSION])
        print_version();
    else
        succeeded = run_in_new_state(&line);
    polya_free(line.options);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
