/* The prompt as a user meets it: keys in, screen out. */
#include "cli/terminal.h"

TestSuite(terminal, .init = make_folder, .fini = clean_up, .timeout = 120);

/* Readline seems ready for keys while it handles the signal, so wait until it leaves the line. */
static void abandon_line(void)
{
    press("\003");
    expect("\n");
}

static void completes(const char *typed, const char *line)
{
    await_prompt();
    press(typed);
    press("\t");
    expect(line);
    abandon_line();
}

/* The code calls go() once it is under way. */
static void interrupt(const char *code)
{
    enter("function go() print('under' .. ' way') end");
    answers(code, "under way");
    press("\003");
    expect("interrupted");
}

Test(terminal, prints_values_and_continues_lines)
{
    start("exec $polya");
    answers("6 * 7", "42");
    answers("_ + 1", "43");
    answers("local function twice(x)", ">> ");
    terminal.seen = 0;
    press("return 2 * x end\rtwice(617)\r");
    expect("1234");
    leave();
}

Test(terminal, completes_names_members_parameters_and_files)
{
    start("touch species.csv; exec $polya");
    enter("local model = ngg{alpha = 1, sigma = 0.5}");
    completes("dista", "distance");
    completes("mode", "model");
    completes("law.stu", "law.student(");
    completes("model:log_ev", "model:log_evidence(");
    completes("model.alp", "model.alpha");
    completes("ngg{alpha = 1, si", "sigma = ");
    completes("csv.read(\"spec", "species.csv\"");
    leave();
}

Test(terminal, history_outlives_the_session_and_keeps_entries_whole)
{
    start("exec $polya");
    enter("(111 *");
    answers("11)", "1221");
    leave();
    start("test -s $XDG_STATE_HOME/polya/history && exec $polya");
    answers("\020", "1221");
    leave();
}

Test(terminal, colour_yields_to_no_color)
{
    start("unset NO_COLOR; exec $polya");
    answers("1 + 1", "\033[33m2\033[0m");
    leave();
    start("exec $polya");
    answers("error('x')", "error: x");
    leave();
    never_shown("\033[0m");
}

Test(terminal, a_paste_runs_in_order_and_stops_at_an_error)
{
    start("exec $polya");
    answers("\033[200~local x = array{1, 2}\n\n\tlocal total = x\n  :sum()\ntotal * 1000\033[201~",
            "3000");
    answers("\033[200~total = 5\nerror('stop')\ntotal = 6\033[201~", "did not run");
    answers("total * 111", "555");
    leave();
}

Test(terminal, ctrl_c_abandons_what_is_being_typed)
{
    start("exec $polya");
    enter("for i = 1, 2 do");
    await_prompt();
    press("half a line");
    expect("half a line");
    abandon_line();
    answers("20 + 22", "42");
    leave();
    never_shown("error");
}

Test(terminal, ctrl_c_stops_every_kind_of_lua_loop)
{
    start("exec $polya");
    enter("local kept = 41; function spin() go() while true do end end");
    interrupt("spin()");
    interrupt("while true do pcall(spin) end");
    interrupt("coroutine.wrap(function() coroutine.wrap(spin)() end)()");
    interrupt("while true do coroutine.resume(coroutine.create(spin)) end");
    interrupt("array{1, 2}:map(spin)");
    interrupt("coroutine.wrap(function() array{1, 2}:map(spin) end)()");
    interrupt("do local _ <close> = setmetatable({}, {__close = function() kept = kept + 1 end}) "
              "spin() end");
    answers("kept * 100", "4200");
    leave();
}

Test(terminal, a_long_call_in_c_shows_progress_and_stops)
{
    start("exec $polya");
    enter("local m, x = dp{alpha = 1}:update{1, 1, 2}, array.linspace(0, 1, 1e6)");
    enter("local laws, w = {}, {} for i = 1, 2000 do laws[i], w[i] = law.beta(i, 2), 1 / 2000 end");
    answers("law.mixture(laws, w):cdf(x)", " left");
    press("\003");
    expect("interrupted");
    answers("m.n * #x", "3000000");
    leave();
}

#define SLOW_LOOP                                                                                  \
    "local core = require 'polya.core' local start = core.clock() "                                \
    "local function inner() core.progress(999, 1000) end "                                         \
    "repeat local t = core.clock() - start core.progress(t, 1e4) inner() until t > 1.5 "           \
    "print('fini' .. 'shed')"

Test(terminal, the_outermost_loop_owns_the_bar)
{
    start("exec $polya -e \"" SLOW_LOOP "\"");
    expect("0%  about 2.8 h left");
    expect("\033[Kfinished");
    cr_assert_eq(exit_code(), 0);
    never_shown("99%");
}

Test(terminal, no_bar_goes_to_a_file)
{
    start("$polya -e \"" SLOW_LOOP "\" 2>log; cat log");
    cr_assert_eq(exit_code(), 0);
    cr_assert_str_eq(terminal.output, "finished\r\n");
}

Test(terminal, an_interrupted_script_fails_even_under_pcall)
{
    start("exec $polya -e 'pcall(function() print(6 * 7) while true do end end)'");
    expect("42");
    press("\003");
    expect("polya: interrupted");
    cr_assert_eq(exit_code(), 1);
}

Test(terminal, errors_and_help_speak_of_the_users_code)
{
    start("exec $polya");
    answers("ngg{alpha = 1, sigam = 0.5}", "sigma");
    expect("| ngg{alpha = 1, sigam = 0.5}");
    answers("?ngg", "Example");
    leave();
    never_shown("traceback");
}
