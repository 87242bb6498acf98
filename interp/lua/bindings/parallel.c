/* What `parallel.map` is built from: a crew of workers, and a random stream for each item. */
#include <string.h>

#include "core/parallel/crew.h"
#include "lua/bridge.h"
#include "lua/builtin.h"

static polya_status fork_crew(void *, const polya_value *args, polya_value *result)
{
    polya_crew *crew;
    POLYA_TRY(polya_crew_fork((size_t)args[0].number, (size_t)args[1].number, &crew));
    return polya_give(result, crew);
}

static polya_status is_worker(void *self, const polya_value *, polya_value *result)
{
    *result = polya_flag(polya_crew_is_worker(self));
    return POLYA_OK;
}

static polya_status take(void *self, const polya_value *, polya_value *result)
{
    const size_t item = polya_crew_take(self);
    *result = item ? polya_integer((double)item) : (polya_value){};
    return POLYA_OK;
}

static polya_status give(void *self, const polya_value *args, polya_value *)
{
    polya_crew_give(self, args[0].object);
    return POLYA_OK;
}

static polya_status leave(void *self, const polya_value *, polya_value *)
{
    polya_crew_leave(self);
}

static polya_status collect(void *self, const polya_value *, polya_value *result)
{
    polya_text *record;
    size_t lost = 0;
    const polya_status status = polya_crew_collect(self, &record, &lost);
    *result = polya_wrap(record);
    if (!lost)
        return status;
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_table_give(result->object, "cause", polya_text_from(polya_message())));
    return polya_table_put(result->object, "lost", polya_integer((double)lost));
}

static polya_status dismiss(void *self, const polya_value *, polya_value *)
{
    polya_crew_dismiss(self);
    return POLYA_OK;
}

static const polya_function crew_methods[] = {
    {"is_worker",
     {"Whether this process is a worker."},
     nullptr,
     "boolean",
     is_worker,
     POLYA_PROPERTY},
    {"take", {"The number of the next item, or nil."}, nullptr, "integer?", take},
    {"give",
     {"Sends a record to the leader."},
     POLYA_PARAMS({"record", .accepts = POLYA_TEXT}),
     nullptr,
     give},
    {"leave", {"Ends the worker."}, nullptr, nullptr, leave},
    {"collect",
     {"The next record; {lost, cause} if a worker died; or nil."},
     nullptr,
     "any",
     collect},
    {"dismiss", {"Ends the workers that remain."}, nullptr, nullptr, dismiss},
    {},
};

static polya_status stream_seed(void *, const polya_value *args, polya_value *result)
{
    polya_rng stream = polya_rng_stream((uint64_t)args[0].number, (uint64_t)args[1].number);
    *result = polya_integer((double)(polya_random_bits(&stream) >> 11));
    return POLYA_OK;
}

static polya_status draw_seed(void *, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)(polya_random_bits(polya_rng_default()) >> 11));
    return POLYA_OK;
}

typedef struct generator {
    uint64_t seed;
    polya_rng rng;
} generator;

static polya_status generator_state(void *, const polya_value *args, polya_value *result)
{
    generator state = {polya_seed(), *polya_rng_default()};
    const polya_text *given = args[0].object;
    if (given && given->length != sizeof state)
        return POLYA_FAIL(POLYA_INVALID, "this is no state of the generator");
    if (given) {
        memcpy(&state, given->bytes, sizeof state);
        polya_set_seed(state.seed);
        *polya_rng_default() = state.rng;
    }
    return polya_give(result, polya_text_new((const char *)&state, sizeof state));
}

static const polya_function functions[] = {
    {"core.fork_crew",
     {"Forks workers; returns in each of them and in the leader."},
     POLYA_PARAMS(
         {"workers", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(1, POLYA_MAX_THREADS)},
         {"items", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     "any",
     fork_crew},
    {"core.draw_seed", {"A seed drawn from the default generator."}, nullptr, "integer", draw_seed},
    {"core.stream_seed",
     {"The seed of one of a key's independent streams."},
     POLYA_PARAMS({"key", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
                  {"index", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     "integer",
     stream_seed},
    {"core.generator_state",
     {"Sets the default generator to a state that this returned, and returns its state."},
     POLYA_PARAMS({"state", .accepts = POLYA_TEXT, .optional = true}),
     "string",
     generator_state},
    {},
};

POLYA_BUILTIN(parallel, .summary = "Worker processes.", .functions = functions,
              .extensions = POLYA_EXTENSIONS({.type = &polya_crew_type, .methods = crew_methods}));

/* As pcall, but values that exist already cannot be changed in place during the call. */
static int call_frozen(lua_State *L)
{
    luaL_checkany(L, 1);
    const uint64_t previous = polya_lua_freeze();
    const bool ran = lua_pcall(L, lua_gettop(L) - 1, 1, 0) == LUA_OK;
    polya_lua_thaw(previous);
    if (!ran && polya_interrupted())
        return lua_error(L);
    lua_pushboolean(L, ran);
    lua_insert(L, -2);
    return 2;
}

static const luaL_Reg lua_functions[] = {{"call_frozen", call_frozen}, {nullptr, nullptr}};

POLYA_LUA_FUNCTIONS(lua_functions);
