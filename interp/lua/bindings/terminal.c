/* Whether output goes to a terminal, which decides colour and the width of text. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "lua/builtin.h"

enum { USUAL_COLUMNS = 80 };

static polya_status terminal_columns(void *, const polya_value *args, polya_value *result)
{
    const int file = STDOUT_FILENO + (int)args[0].number;
    struct winsize size;
    if (ioctl(file, TIOCGWINSZ, &size) == 0)
        *result = polya_integer(size.ws_col ? size.ws_col : USUAL_COLUMNS);
    return POLYA_OK;
}

static const polya_function functions[] = {
    {.name = "core.terminal_columns",
     .doc = {.summary = "The width of the terminal that a stream writes to, or nil if it is none."},
     .params = POLYA_PARAMS(
         {"stream", "which stream", POLYA_TEXT, .choices = POLYA_CHOICES("stdout", "stderr")}),
     .returns = "integer",
     .call = terminal_columns},
    {}};

POLYA_BUILTIN(terminal, .summary = "The terminal.", .functions = functions);
