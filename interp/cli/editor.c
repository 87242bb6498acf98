/* Line editing, history and Tab completion, on readline. What to complete is decided in Lua. */
#include "cli/editor.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lauxlib.h>
#include <readline/history.h>
#include <readline/readline.h>

#include "cli/interrupt.h"
#include "polya/work.h"

enum { HISTORY_LINES = 5000, COMPLETER_INDEX = 2, SIGNAL_CHECK_MS = 100 };

static lua_State *reader; /* whose stack holds the completer, during a read */
static sigjmp_buf cancelled;
static char history_path[PATH_MAX];

/* Readline carries on after a signal, so Ctrl-C leaves it by a jump, as it does in bash. */
static int read_key(FILE *in)
{
    struct pollfd input = {.fd = fileno(in), .events = POLLIN};
    for (int ready = 0;; ready = poll(&input, 1, SIGNAL_CHECK_MS)) {
        rl_check_signals();
        if (polya_interrupted())
            siglongjmp(cancelled, 1);
        if (ready > 0)
            return rl_getc(in);
    }
}

/* Hands readline the strings of the list on the top of the stack, one at a time. */
static char *next_candidate(const char *, int index)
{
    const bool found = lua_rawgeti(reader, -1, index + 1) == LUA_TSTRING;
    char *candidate = found ? strdup(lua_tostring(reader, -1)) : nullptr;
    lua_pop(reader, 1);
    return candidate;
}

static char **complete(const char *word, int, int end)
{
    lua_pushvalue(reader, COMPLETER_INDEX);
    lua_pushlstring(reader, rl_line_buffer, (size_t)end);
    lua_pushstring(reader, word);
    const bool ran = lua_pcall(reader, 2, 1, 0) == LUA_OK;
    const bool listed = ran && lua_istable(reader, -1);
    char **matches = listed ? rl_completion_matches(word, next_candidate) : nullptr;
    lua_pop(reader, 1);
    rl_attempted_completion_over = listed || !ran; /* otherwise readline offers file names */
    rl_completion_suppress_append = 1;
    return matches;
}

/* At the start of a line Tab indents, so that indented code can be pasted. */
static int on_tab(int, int)
{
    if (strspn(rl_line_buffer, " ") >= (size_t)rl_point) {
        rl_insert_text("  ");
        return 0;
    }
    return rl_complete_internal(rl_completion_mode(on_tab));
}

/* The XDG specification says to ignore a relative path. */
static bool find_history(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    const bool has_state = state && state[0] == '/';
    if (!has_state && !home)
        return false;
    return snprintf(history_path, sizeof history_path, "%s%s/polya/history",
                    has_state ? state : home, has_state ? "" : "/.local/state") < PATH_MAX;
}

static bool create_history(void)
{
    for (char *slash = history_path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(history_path, 0700);
        *slash = '/';
    }
    const int file = open(history_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file >= 0 && close(file) == 0;
}

/* Time stamps in the file keep an entry of several lines together. */
static void load_history(void)
{
    using_history();
    history_comment_char = '#';
    history_write_timestamps = history_multiline_entries = 1;
    if (!find_history() || !create_history()) {
        history_path[0] = '\0';
        return;
    }
    history_truncate_file(history_path, HISTORY_LINES);
    read_history(history_path);
}

/* What is set here comes before ~/.inputrc, which may override it. */
static void configure_readline(void)
{
    rl_readline_name = "polya";
    rl_getc_function = read_key;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t\n\"'.:,;(){}[]=<>~+-*/%^#&|?";
    rl_completer_quote_characters = "\"'";
    rl_change_environment = 0;
    rl_variable_bind("show-all-if-ambiguous", "on");
    rl_variable_bind("enable-active-region", "off");
    rl_bind_key('\t', on_tab);
}

static int push_cancelled(lua_State *L)
{
    rl_callback_sigcleanup();
    rl_free_line_state();
    rl_cleanup_after_signal();
    rl_readline_state &=
        ~(unsigned long)(RL_STATE_ISEARCH | RL_STATE_NSEARCH | RL_STATE_COMPLETING |
                         RL_STATE_NUMERICARG | RL_STATE_MULTIKEY);
    interrupt_watch(nullptr);
    rl_crlf();
    lua_pushboolean(L, false);
    return 1;
}

/* read(prompt, completer): the text; false after Ctrl-C; nil at the end of the input. */
static int read_edited(lua_State *L)
{
    const char *prompt = luaL_checkstring(L, 1);
    reader = L;
    if (sigsetjmp(cancelled, 1))
        return push_cancelled(L);
    char *text = readline(prompt);
    lua_pushstring(L, text);
    free(text);
    return 1;
}

/* Each entry is appended at once, so that neither a crash nor a second prompt loses any. */
static int remember(lua_State *L)
{
    const char *entry = luaL_checkstring(L, 1);
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (last && strcmp(last->line, entry) == 0)
        return 0;
    add_history(entry);
    if (history_path[0])
        append_history(1, history_path);
    return 0;
}

void editor_push(lua_State *L)
{
    configure_readline();
    load_history();
    lua_newtable(L);
    luaL_setfuncs(L, (const luaL_Reg[]){{"read", read_edited}, {"remember", remember}, {}}, 0);
}
