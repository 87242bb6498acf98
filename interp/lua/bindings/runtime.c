/* The standard library's access to the seed, the clock, the threads and the wording of refusals. */
#include <time.h>

#include "lua/builtin.h"

static polya_status set_seed(void *, const polya_value *args, polya_value *result)
{
    if (!polya_is_nil(args[0]))
        polya_set_seed((uint64_t)args[0].number);
    *result = polya_integer((double)polya_seed());
    return POLYA_OK;
}

static polya_status threads(void *, const polya_value *args, polya_value *result)
{
    if (!polya_is_nil(args[0]))
        polya_set_threads((size_t)args[0].number);
    *result = polya_integer((double)polya_threads());
    return POLYA_OK;
}

static polya_status wall_clock(void *, const polya_value *, polya_value *result)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *result = polya_number((double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
    return POLYA_OK;
}

static polya_status bytes_in_use(void *, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)polya_bytes_in_use());
    return POLYA_OK;
}

static polya_status strings_of(const polya_table *table, const char ***strings)
{
    POLYA_NEED(*strings = polya_alloc(table->count, sizeof **strings));
    for (size_t i = 0; i < table->count; i++)
        if (!((*strings)[i] = polya_string(table->items[i])))
            return POLYA_FAIL(POLYA_INVALID, "names[%zu] must be a string", i + 1);
    return POLYA_OK;
}

static polya_status nearest(void *, const polya_value *args, polya_value *result)
{
    const polya_table *table = args[1].object;
    POLYA_SCRATCH const char **names = nullptr;
    POLYA_TRY(strings_of(table, &names));
    const char *name = polya_nearest_name(polya_string(args[0]), names, table->count);
    return name ? polya_give(result, polya_text_from(name)) : POLYA_OK;
}

static polya_status unknown(void *, const polya_value *args, polya_value *result)
{
    const polya_table *table = args[2].object;
    POLYA_SCRATCH const char **names = nullptr;
    POLYA_TRY(strings_of(table, &names));
    (void)polya_refuse_name(polya_string(args[0]), polya_string(args[1]), names, table->count);
    return polya_give(result, polya_text_from(polya_message()));
}

static const polya_function functions[] = {
    {"core.set_seed",
     {"Sets the seed of polya's own generator, and returns it."},
     POLYA_PARAMS({"seed", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0), .optional = true}),
     "integer",
     set_seed},
    {"core.threads",
     {"Sets the number of threads, and returns it."},
     POLYA_PARAMS({"threads", .accepts = POLYA_INTEGER,
                   .range = POLYA_BETWEEN(1, POLYA_MAX_THREADS), .optional = true}),
     "integer",
     threads},
    {"core.clock",
     {"Seconds of wall time, from an arbitrary start."},
     nullptr,
     "number",
     wall_clock},
    {"core.bytes_in_use", {"The memory that C values hold."}, nullptr, "integer", bytes_in_use},
    {"core.nearest",
     {"The name that this one is a likely slip for."},
     POLYA_PARAMS({"name", .accepts = POLYA_TEXT}, {"names", .accepts = POLYA_TABLE}),
     "string?",
     nearest},
    {"core.unknown",
     {"The message that refuses a name, with the nearest of the names or else all of them."},
     POLYA_PARAMS({"what", .accepts = POLYA_TEXT}, {"name", .accepts = POLYA_TEXT},
                  {"names", .accepts = POLYA_TABLE}),
     "string",
     unknown},
    {},
};

POLYA_BUILTIN(runtime, .summary = "Seeds, threads and the clock.", .functions = functions);
