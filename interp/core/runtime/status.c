/* The message that goes with a failure. */
#include "polya/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <gsl/gsl_errno.h>

static thread_local char message[POLYA_MESSAGE_SIZE];

/* GSL's default handler aborts, even on underflow; we check each status. */
[[gnu::constructor]] static void keep_gsl_from_aborting(void)
{
    gsl_set_error_handler_off();
}

const char *polya_message(void)
{
    return message;
}

void polya_set_message(const char *format, ...)
{
    char composed[POLYA_MESSAGE_SIZE]; /* the arguments may point into the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(composed, sizeof composed, format, arguments);
    va_end(arguments);
    memcpy(message, composed, strlen(composed) + 1);
}
