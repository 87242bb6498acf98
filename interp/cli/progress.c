/*
 * The progress bar. It belongs to the outermost call that reports: a C function that polls, or a
 * Lua function that calls core.progress. A return hook tells when that call has ended.
 */
#include "cli/progress.h"

#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lauxlib.h>

#include "cli/clock.h"
#include "cli/interrupt.h"
#include "polya/work.h"

enum { BAR_CELLS = 24 };
static const double quiet_seconds = 1, redraw_seconds = 0.1, estimate_seconds = 0.3;

typedef struct meter {
    double done, total, read_at;
    double first_done, first_at; /* since when `done` has risen towards this total */
} meter;

static struct work {
    const lua_State *thread; /* nullptr when no work is under way */
    int depth;               /* of the owner, in that thread's stack */
    bool drawn;
    double started_at, checked_at;
    meter loop, call; /* the owner's loop if it is in Lua, and the C function now polling */
} work;

static pid_t owner_process; /* forked workers must not draw */

static int stack_depth(lua_State *L)
{
    lua_Debug frame;
    int depth = 0;
    while (lua_getstack(L, depth, &frame))
        depth++;
    return depth;
}

static bool is_in_foreground(void)
{
    return getpid() == owner_process && tcgetpgrp(STDERR_FILENO) == getpgrp();
}

static void write_duration(double seconds, FILE *out)
{
    if (seconds < 90)
        fprintf(out, "%.0f s", fmax(1, seconds));
    else if (seconds < 90 * 60)
        fprintf(out, "%.0f min", seconds / 60);
    else
        fprintf(out, "%.1f h", seconds / 3600);
}

static void record(meter *measured, double done, double total, double now)
{
    if (total != measured->total || done < measured->done)
        *measured = (meter){.total = total, .first_done = done, .first_at = now};
    measured->done = done;
    measured->read_at = now;
}

static bool gives_estimate(const meter *measured)
{
    return measured->total > 0 && measured->done > measured->first_done &&
           measured->read_at - measured->first_at >= estimate_seconds;
}

static void write_bar(const meter *measured, double now, FILE *out)
{
    const bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    const char *full = unicode ? "█" : "#", *empty = unicode ? "░" : "-";
    const double share = fmin(1, measured->done / measured->total);
    const double pace =
        (measured->read_at - measured->first_at) / (measured->done - measured->first_done);
    for (int cell = 0; cell < BAR_CELLS; cell++)
        fputs(cell + 1 <= share * BAR_CELLS ? full : empty, out);
    fprintf(out, " %3.0f%%  about ", floor(100 * share));
    write_duration((measured->total - measured->done) * pace - (now - measured->read_at), out);
    fputs(" left", out);
}

/* Until a loop has finished a step, only the call inside it can give an estimate. */
static void write_status(double now, FILE *out)
{
    if (gives_estimate(&work.loop)) {
        write_bar(&work.loop, now, out);
        return;
    }
    if (gives_estimate(&work.call)) {
        write_bar(&work.call, now, out);
    } else {
        fputs("working for ", out);
        write_duration(now - work.started_at, out);
    }
    if (work.loop.total > 1)
        fprintf(out, " in step %.0f of %.0f", floor(work.loop.done) + 1, work.loop.total);
}

/* Draws after the cursor, without wrapping, and puts the cursor back: output is never erased. */
static void draw(double now)
{
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    if (!out)
        return;
    write_status(now, out);
    fclose(out);
    fflush(stdout);
    fprintf(stderr, "\0337\033[?7l  %s\033[K\033[?7h\0338", text);
    /* This waits in the buffer, and so erases the bar just before whatever is printed next. */
    if (isatty(STDOUT_FILENO))
        fputs("\033[K", stdout);
    work.drawn = true;
}

void progress_end(void)
{
    if (work.drawn && is_in_foreground())
        fputs("\033[K", stderr);
    work = (struct work){};
}

static void on_return(lua_State *L, lua_Debug *event)
{
    if (L == work.thread && lua_getstack(L, work.depth, event))
        return;
    if (L == work.thread)
        progress_end();
    interrupt_safe_sethook(L, nullptr, 0);
}

static void begin(lua_State *L, int depth)
{
    if (lua_gethook(L) && lua_gethook(L) != on_return)
        return;
    progress_end();
    work = (struct work){.thread = L, .depth = depth};
    work.started_at = work.checked_at = coarse_seconds();
    interrupt_safe_sethook(L, on_return, LUA_MASKRET);
}

static void on_poll(double done, double total)
{
    lua_State *L = interrupt_running_thread();
    if (L && !work.thread)
        begin(L, stack_depth(L));
    const double now = coarse_seconds();
    if (!work.thread || now - work.checked_at < redraw_seconds)
        return;
    /* A poll with no total, from some inner step, says nothing new about the whole. */
    if (total > 0)
        record(&work.call, done, total, now);
    work.checked_at = now;
    if (now - work.started_at >= quiet_seconds && is_in_foreground())
        draw(now);
}

/* Stands in for core.progress, to tell a Lua loop from the C functions that it calls. */
static int report_from_lua(lua_State *L)
{
    const double done = luaL_checknumber(L, 1), total = luaL_checknumber(L, 2);
    const int depth = stack_depth(L) - 1;
    if (!work.thread || (L == work.thread && depth < work.depth))
        begin(L, depth);
    if (L == work.thread && depth == work.depth) {
        record(&work.loop, done, total, coarse_seconds());
        if (total > 0 && done >= total)
            progress_end();
    }
    if (work.thread)
        on_poll(0, 0);
    return 0;
}

void progress_install(lua_State *L)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    owner_process = getpid();
    polya_set_progress_hook(on_poll);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "polya.core");
    lua_call(L, 1, 1);
    lua_pushcfunction(L, report_from_lua);
    lua_setfield(L, -2, "progress");
    lua_pop(L, 1);
}
