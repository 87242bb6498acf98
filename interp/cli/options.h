/* The command line: stock Lua's options, and polya's own. */
#ifndef POLYA_CLI_OPTIONS_H
#define POLYA_CLI_OPTIONS_H

#include "polya/status.h"

typedef enum option_kind {
    OPTION_END, /* no options are left */
    OPTION_EXECUTE,
    OPTION_INTERACTIVE,
    OPTION_LIBRARY,
    OPTION_BANNER,
    OPTION_NO_ENVIRONMENT,
    OPTION_WARNINGS,
    OPTION_SEED,
    OPTION_THREADS,
    OPTION_PLUGIN,
    OPTION_PLUGINS,
    OPTION_RUN,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_KINDS
} option_kind;

typedef struct option {
    option_kind kind;
    const char *value;
} option;

typedef struct command_line {
    int count;
    char **words;
    option *options; /* in the order given, up to OPTION_END */
    bool has[OPTION_KINDS];
    long long seed, threads;
    int script; /* the index of the word that names the script or job; 0 if there is none */
    bool script_is_stdin;
} command_line;

/* The caller frees `options` with polya_free, even after a failure. */
polya_status command_line_parse(int count, char **words, command_line *line);

extern const char command_line_usage[];

#endif
