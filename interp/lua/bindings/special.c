/* The special functions that a family written in Lua needs, since `math` lacks them. */
#include "polya/special.h"
#include "lua/builtin.h"

static polya_status log_gamma(void *, const polya_value *args, polya_value *result)
{
    *result = polya_number(polya_log_gamma(args[0].number));
    return POLYA_OK;
}

static polya_status log_rising(void *, const polya_value *args, polya_value *result)
{
    *result = polya_number(polya_log_rising(args[0].number, args[1].number));
    return POLYA_OK;
}

static const polya_function functions[] = {
    {"core.log_gamma",
     {"The logarithm of the gamma function.",
      .example = "print(math.exp(polya.family.log_gamma(5)))"},
     POLYA_PARAMS({"x", "where to evaluate it", POLYA_NUMBER, .range = POLYA_ABOVE(0)}),
     "number",
     log_gamma},
    {"core.log_rising",
     {"The logarithm of a rising factorial, without cancellation.",
      .formula = "log of a (a + 1) ... (a + n - 1)",
      .example = "print(math.exp(polya.family.log_rising(2, 3)))"},
     POLYA_PARAMS(
         {"a", "the first factor", POLYA_NUMBER, .range = POLYA_ABOVE(0)},
         {"n", "how many factors; need not be whole", POLYA_NUMBER, .range = POLYA_AT_LEAST(0)}),
     "number",
     log_rising},
    {},
};

POLYA_BUILTIN(special, .summary = "Special functions.", .functions = functions);
