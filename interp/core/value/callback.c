/* The user's functions, as C sees them. */
#include "polya/data.h"

polya_status polya_callback_number(const polya_callback *callback, const char *what,
                                   const polya_value *args, size_t count, double *number)
{
    POLYA_OWNED_VALUE result = {};
    POLYA_TRY(callback->call(callback, args, count, &result));
    if (!polya_is_number(result))
        return POLYA_FAIL(POLYA_INVALID, "%s must return a number, but returned %s", what,
                          polya_show(result).text);
    *number = result.number;
    return POLYA_OK;
}

static void destroy(void *object)
{
    polya_callback *callback = object;
    if (callback->forget)
        callback->forget(callback);
}

static void describe(const void *, FILE *out)
{
    fputs("<function>", out);
}

const polya_type polya_callback_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "function",
    .destroy = destroy,
    .describe = describe,
};
