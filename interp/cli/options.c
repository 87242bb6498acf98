/* Parses the command line. As in stock Lua, short options do not combine: -iv is an error. */
#include "cli/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "polya/param.h"
#include "polya/work.h"

const char command_line_usage[] =
    "usage: polya [options] [script [args]]\n"
    "       polya [options] --run JOB [args]\n"
    "\n"
    "Lua 5.4 for Bayesian nonparametrics. With no script it opens a prompt: try help() there.\n"
    "\n"
    "  --run JOB      run a bundled job; with no name, list the jobs\n"
    "  --seed N       set the seed, so that the run can be repeated\n"
    "  --threads N    use N threads; the default is one for each core\n"
    "  --plugin FILE  load a plugin; may be repeated\n"
    "  --plugins      list the loaded plugins and what they provide\n"
    "  --help         show this text\n"
    "  --version      show the version\n"
    "\n"
    "  -e CODE        run CODE\n"
    "  -i             open the prompt after the script\n"
    "  -l MODULE      require MODULE into the global MODULE; -l NAME=MODULE, into NAME\n"
    "  -v             show the version, and carry on\n"
    "  -E             ignore environment variables\n"
    "  -W             turn warnings on\n"
    "  --             end the options\n"
    "  -              end the options, and run standard input\n";

static const struct {
    const char *name;
    const char *needs; /* what its value is, if it takes one */
} known[OPTION_KINDS] = {
    [OPTION_END] = {"--"},
    [OPTION_EXECUTE] = {"-e", "code to run"},
    [OPTION_INTERACTIVE] = {"-i"},
    [OPTION_LIBRARY] = {"-l", "a module's name"},
    [OPTION_BANNER] = {"-v"},
    [OPTION_NO_ENVIRONMENT] = {"-E"},
    [OPTION_WARNINGS] = {"-W"},
    [OPTION_SEED] = {"--seed", "a number"},
    [OPTION_THREADS] = {"--threads", "a number"},
    [OPTION_PLUGIN] = {"--plugin", "a file"},
    [OPTION_PLUGINS] = {"--plugins"},
    [OPTION_RUN] = {"--run"},
    [OPTION_HELP] = {"--help"},
    [OPTION_VERSION] = {"--version"},
};

/* A value may be attached: -eCODE, --seed=1. */
static bool matches(const char *word, option_kind kind, const char **attached)
{
    const size_t length = strlen(known[kind].name);
    if (strncmp(word, known[kind].name, length) != 0)
        return false;
    const char *rest = word + length;
    const bool is_long = word[1] == '-';
    if (*rest && (!known[kind].needs || (is_long && *rest != '=')))
        return false;
    *attached = *rest ? rest + is_long : nullptr;
    return true;
}

static polya_status refuse_unknown(const char *word)
{
    const char *names[OPTION_KINDS];
    size_t count = 0;
    for (option_kind kind = OPTION_SEED; kind < OPTION_KINDS; kind++)
        names[count++] = known[kind].name;
    const char *nearest = strcmp(word, "-h") ? polya_nearest_name(word, names, count) : "--help";
    if (nearest)
        return POLYA_FAIL(POLYA_INVALID, "unrecognized option '%s'; did you mean '%s'?", word,
                          nearest);
    return POLYA_FAIL(POLYA_INVALID, "unrecognized option '%s'", word);
}

/* Reads the option at `*next`, with its value, and moves past it. */
static polya_status read_option(const command_line *line, int *next, option *found)
{
    const char *word = line->words[(*next)++];
    option_kind kind = OPTION_END;
    while (kind < OPTION_KINDS && !matches(word, kind, &found->value))
        kind++;
    if (kind == OPTION_KINDS)
        return refuse_unknown(word);
    found->kind = kind;
    if (!known[kind].needs || found->value)
        return POLYA_OK;
    const bool is_number = kind == OPTION_SEED || kind == OPTION_THREADS;
    if (*next == line->count || (line->words[*next][0] == '-' && !is_number))
        return POLYA_FAIL(POLYA_INVALID, "'%s' needs %s", word, known[kind].needs);
    found->value = line->words[(*next)++];
    return POLYA_OK;
}

static polya_status read_whole(option given, long long low, long long high, long long *number)
{
    char *end = nullptr;
    errno = 0;
    *number = strtoll(given.value, &end, 10);
    if (errno || end == given.value || *end || *number < low || *number > high)
        return POLYA_FAIL(POLYA_INVALID, "%s is '%s', but must be a whole number from %lld to %lld",
                          known[given.kind].name, given.value, low, high);
    return POLYA_OK;
}

static polya_status note_option(command_line *line, option given)
{
    line->has[given.kind] = true;
    if (given.kind == OPTION_SEED)
        return read_whole(given, 0, 1LL << 53, &line->seed);
    if (given.kind == OPTION_THREADS)
        return read_whole(given, 1, POLYA_MAX_THREADS, &line->threads);
    return POLYA_OK;
}

static bool options_continue(const command_line *line, int next)
{
    if (next >= line->count || line->has[OPTION_END])
        return false;
    return line->words[next][0] == '-' && line->words[next][1] != '\0';
}

polya_status command_line_parse(int count, char **words, command_line *line)
{
    *line = (command_line){.count = count, .words = words};
    POLYA_NEED(line->options = polya_alloc_zeroed((size_t)count + 1, sizeof *line->options));
    int next = 1;
    for (option *given = line->options; options_continue(line, next); given++) {
        POLYA_TRY(read_option(line, &next, given));
        POLYA_TRY(note_option(line, *given));
    }
    if (next < count) {
        line->script = next;
        line->script_is_stdin = strcmp(words[next], "-") == 0 && !line->has[OPTION_END];
    }
    return POLYA_OK;
}
