/* Lets loops written in Lua report their progress, as C loops do by polling. */
#include "lua/builtin.h"

static polya_status progress(void *, const polya_value *args, polya_value *)
{
    return polya_poll(args[0].number, args[1].number);
}

static const polya_function functions[] = {
    {.name = "core.progress",
     .doc = {.summary = "Reports how far the calling function's loop has come.",
             .details = "Call it with 0 before the loop, and after each step, from one function. "
                        "The outermost loop owns the bar."},
     .params = POLYA_PARAMS({"done", "the steps finished", POLYA_NUMBER},
                            {"total", "all the steps, or 0 if unknown", POLYA_NUMBER}),
     .call = progress},
    {}};

POLYA_BUILTIN(progress, .summary = "Progress of Lua loops.", .functions = functions);
