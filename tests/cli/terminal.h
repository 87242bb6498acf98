/* Drives the program through a pseudo-terminal, waiting for its output and never for the clock. */
#ifndef POLYA_TESTS_TERMINAL_H
#define POLYA_TESTS_TERMINAL_H

#include <criterion/criterion.h>
#include <ftw.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000 };

static struct {
    pid_t process;
    int file;
    char folder[32]; /* the program's current folder, home and state folder */
    char output[1 << 18];
    size_t length, seen; /* `expect` has passed over the first `seen` bytes */
} terminal;

static void make_folder(void)
{
    strcpy(terminal.folder, "/tmp/polya-test-XXXXXX");
    cr_assert_not_null(mkdtemp(terminal.folder));
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void clean_up(void)
{
    if (terminal.process > 0 && kill(terminal.process, SIGKILL) == 0)
        waitpid(terminal.process, nullptr, 0);
    nftw(terminal.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Runs a shell command in which $polya is the program. Colour is off unless it unsets NO_COLOR. */
static void start(const char *command)
{
    const char *build = getenv("POLYA_BUILD");
    cr_assert_not_null(build, "run this through make, which sets POLYA_BUILD");
    char program[4096];
    snprintf(program, sizeof program, "%s/bin/polya", build);
    terminal.length = terminal.seen = 0;
    terminal.output[0] = '\0';
    terminal.process = forkpty(&terminal.file, nullptr, nullptr, &(struct winsize){40, 100});
    cr_assert_geq(terminal.process, 0);
    if (terminal.process > 0)
        return;
    const char *settings[][2] = {{"polya", program},        {"TERM", "xterm"},
                                 {"NO_COLOR", "1"},         {"INPUTRC", "/dev/null"},
                                 {"HOME", terminal.folder}, {"XDG_STATE_HOME", terminal.folder}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        setenv(settings[i][0], settings[i][1], 1);
    if (chdir(terminal.folder) == 0)
        execl("/bin/sh", "sh", "-c", command, (char *)nullptr);
    _exit(127);
}

static bool read_more(void)
{
    if (poll(&(struct pollfd){.fd = terminal.file, .events = POLLIN}, 1, PATIENCE_MS) <= 0)
        return false;
    const ssize_t count = read(terminal.file, terminal.output + terminal.length,
                               sizeof terminal.output - terminal.length - 1);
    if (count <= 0)
        return false;
    terminal.length += (size_t)count;
    terminal.output[terminal.length] = '\0';
    return true;
}

static void expect(const char *text)
{
    const char *found;
    while (!(found = strstr(terminal.output + terminal.seen, text)))
        cr_assert(read_more(), "waited for \"%s\" in:\n%s", text, terminal.output + terminal.seen);
    terminal.seen = (size_t)(found - terminal.output) + strlen(text);
}

static void never_shown(const char *text)
{
    cr_assert_null(strstr(terminal.output, text), "\"%s\" is in:\n%s", text, terminal.output);
}

static void press(const char *keys)
{
    cr_assert_eq(write(terminal.file, keys, strlen(keys)), (ssize_t)strlen(keys));
}

/* Readline turns bracketed paste on when it is ready for keys, and off when it has a line. */
static void await_prompt(void)
{
    expect("\033[?2004h");
}

static void enter(const char *line)
{
    await_prompt();
    press(line);
    press("\r");
    expect("\033[?2004l");
}

static void answers(const char *line, const char *answer)
{
    enter(line);
    expect(answer);
}

static int exit_code(void)
{
    while (read_more())
        continue;
    close(terminal.file);
    int status = 0;
    cr_assert_eq(waitpid(terminal.process, &status, 0), terminal.process);
    terminal.process = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void leave(void)
{
    await_prompt();
    press("\004");
    cr_assert_eq(exit_code(), 0, "%s", terminal.output);
}

#endif
