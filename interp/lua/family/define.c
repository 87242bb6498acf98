/* Turns the table of polya.family into descriptors, and registers them as a plugin would. */
#include <string.h>

#include "lua/bridge.h"
#include "lua/family/family.h"

#define OPTIONAL(name, kind) {(name), .accepts = (kind), .optional = true}
#define DATA_KINDS POLYA_CHOICES("numbers", "counts", "points", "labels")

static const polya_param spec_params[] = {
    [SPEC_NAME] = {"name", .accepts = POLYA_TEXT},
    [SPEC_SUMMARY] = OPTIONAL("summary", POLYA_TEXT),
    [SPEC_DETAILS] = OPTIONAL("details", POLYA_TEXT),
    [SPEC_FORMULA] = OPTIONAL("formula", POLYA_TEXT),
    [SPEC_EXAMPLE] = OPTIONAL("example", POLYA_TEXT),
    [SPEC_PARAMS] = OPTIONAL("params", POLYA_TABLE),
    [SPEC_CHECK] = OPTIONAL("check", POLYA_CALLBACK),
    [SPEC_JOIN] = OPTIONAL("join", POLYA_CALLBACK),
    [SPEC_OPEN] = OPTIONAL("open", POLYA_CALLBACK),
    [SPEC_LOG_PROBABILITY] = OPTIONAL("log_probability", POLYA_CALLBACK),
    [SPEC_DISCOUNT] = OPTIONAL("discount", POLYA_CALLBACK),
    [SPEC_DATA] = {"data", .choices = DATA_KINDS, .fallback = POLYA_DEFAULT(0)},
    [SPEC_INPUTS] = {"inputs", .choices = DATA_KINDS, .optional = true},
    [SPEC_FOOTING] = OPTIONAL("footing", POLYA_TEXT),
    [SPEC_INIT] = OPTIONAL("init", POLYA_CALLBACK),
    [SPEC_OBSERVE] = OPTIONAL("observe", POLYA_CALLBACK),
    [SPEC_LOG_EVIDENCE] = OPTIONAL("log_evidence", POLYA_CALLBACK),
    [SPEC_PREDICT] = OPTIONAL("predict", POLYA_CALLBACK),
    [SPEC_SAMPLE] = OPTIONAL("sample", POLYA_CALLBACK),
    {},
};

polya_status call_primitive(const polya_model *model, spec_field primitive, const polya_value *args,
                            size_t count, polya_value *result)
{
    const polya_param *layout = model->family->params;
    const polya_table params = {.object = {&polya_table_type, 1},
                                .count = polya_param_count(layout),
                                .items = (polya_value *)model->params,
                                .layout = layout};
    polya_value all[4] = {polya_wrap(&params)};
    for (size_t i = 0; i < count; i++)
        all[i + 1] = args[i];
    const polya_callback *callback = lua_family_of(model)->spec[primitive].object;
    return callback->call(callback, all, count + 1, result);
}

polya_status call_for_number(const polya_model *model, spec_field primitive,
                             const polya_value *args, size_t count, double *number)
{
    POLYA_OWNED_VALUE result = {};
    POLYA_TRY(call_primitive(model, primitive, args, count, &result));
    if (!polya_is_number(result) || !(result.number < INFINITY))
        return POLYA_FAIL(POLYA_INVALID, "%s of %s must return a finite number, but returned %s",
                          spec_params[primitive].name, model->family->name,
                          polya_show(result).text);
    *number = result.number;
    return POLYA_OK;
}

polya_status check_parameters(const polya_model *model)
{
    POLYA_OWNED_VALUE ignored = {};
    if (!lua_family_of(model)->spec[SPEC_CHECK].object)
        return POLYA_OK;
    return call_primitive(model, SPEC_CHECK, nullptr, 0, &ignored);
}

enum { NAME, HELP, KIND, ABOVE, AT_LEAST, BELOW, AT_MOST, DEFAULT, FITTED, PARAM_FIELDS };

static const polya_param param_fields[] = {
    [NAME] = {"name", .accepts = POLYA_TEXT},
    [HELP] = OPTIONAL("help", POLYA_TEXT),
    [KIND] = {"kind", .fallback = POLYA_DEFAULT(0),
              .choices = POLYA_CHOICES("number", "integer", "flag", "text", "array", "matrix",
                                       "function", "law", "model")},
    [ABOVE] = OPTIONAL("above", POLYA_NUMBER),
    [AT_LEAST] = OPTIONAL("at_least", POLYA_NUMBER),
    [BELOW] = OPTIONAL("below", POLYA_NUMBER),
    [AT_MOST] = OPTIONAL("at_most", POLYA_NUMBER),
    [DEFAULT] = OPTIONAL("default", POLYA_NUMBER | POLYA_FLAG),
    [FITTED] = OPTIONAL("fitted", POLYA_FLAG),
    {},
};

/* In the order of the choices of "kind". */
static const polya_param kinds[] = {
    {.accepts = POLYA_NUMBER, .fitted = true},
    {.accepts = POLYA_INTEGER},
    {.accepts = POLYA_FLAG},
    {.accepts = POLYA_TEXT},
    {.accepts = POLYA_ARRAY},
    {.accepts = POLYA_MATRIX},
    {.accepts = POLYA_CALLBACK},
    {.interface = &polya_law_interface},
    {.type = &polya_model_type},
};

static polya_status read_range(const polya_value *fields, polya_range *range)
{
    const polya_value above = fields[ABOVE], least = fields[AT_LEAST];
    const polya_value below = fields[BELOW], most = fields[AT_MOST];
    if ((above.tag && least.tag) || (below.tag && most.tag))
        return POLYA_FAIL(POLYA_INVALID, "it has two bounds on one side");
    if (!above.tag && !least.tag && !below.tag && !most.tag)
        return POLYA_OK;
    *range = (polya_range){least.tag ? '[' : '(', least.tag ? least.number : -INFINITY,
                           most.tag ? most.number : INFINITY, most.tag ? ']' : ')'};
    range->low = above.tag ? above.number : range->low;
    range->high = below.tag ? below.number : range->high;
    if (range->low >= range->high)
        return POLYA_FAIL(POLYA_INVALID, "its bounds, %g and %g, leave no room", range->low,
                          range->high);
    return POLYA_OK;
}

/* The texts that it points into are the spec's own. */
static polya_status fill_param(const polya_value *fields, polya_param *param)
{
    *param = kinds[(int)fields[KIND].number];
    param->name = polya_string(fields[NAME]);
    param->help = fields[HELP].object ? polya_string(fields[HELP]) : "";
    param->fitted = fields[FITTED].tag ? fields[FITTED].flag : param->fitted;
    if (param->fitted && !(param->accepts & (POLYA_NUMBER | POLYA_ARRAY)) && !param->type)
        return POLYA_FAIL(POLYA_INVALID, "only a number, an array or a model can be fitted");
    POLYA_TRY(read_range(fields, &param->range));
    POLYA_OWNED_VALUE fallback = {};
    if (fields[DEFAULT].tag)
        POLYA_TRY(polya_check(param, fields[DEFAULT], &fallback));
    param->fallback = fallback;
    return POLYA_OK;
}

static polya_status read_param(polya_value given, polya_param *params, size_t index)
{
    polya_value fields[PARAM_FIELDS] = {};
    polya_status status = polya_check_fields(param_fields, given, fields);
    if (status == POLYA_OK && polya_param_index(params, polya_string(fields[NAME])) >= 0)
        status =
            POLYA_FAIL(POLYA_INVALID, "the name %s comes twice", polya_show(fields[NAME]).text);
    if (status == POLYA_OK)
        status = fill_param(fields, &params[index]);
    polya_values_clear(fields, PARAM_FIELDS);
    return status == POLYA_OK ? status
                              : POLYA_FAIL(status, "params[%zu]: %s", index + 1, polya_message());
}

static polya_status read_params(lua_family *made)
{
    const polya_table *list = made->spec[SPEC_PARAMS].object;
    if (list && (list->field_count > 0 || list->count >= POLYA_MAX_PARAMS))
        return POLYA_FAIL(POLYA_INVALID, "params must be a list of up to %d tables, as in %s",
                          POLYA_MAX_PARAMS - 1, "{{name = \"alpha\", above = 0}}");
    for (size_t i = 0; list && i < list->count; i++)
        POLYA_TRY(read_param(list->items[i], made->params, i));
    return POLYA_OK;
}

static polya_status require_fields(const lua_family *made, const spec_field needed[3])
{
    for (size_t i = 0; i < 3; i++)
        if (!made->spec[needed[i]].object)
            return POLYA_FAIL(POLYA_INVALID, "%s lacks the required function '%s'",
                              made->family.name, spec_params[needed[i]].name);
    return POLYA_OK;
}

static bool has_rule(const lua_family *made)
{
    return made->spec[SPEC_JOIN].object || made->spec[SPEC_OPEN].object ||
           made->spec[SPEC_LOG_PROBABILITY].object;
}

static polya_status declare(lua_family *made)
{
    static const spec_field of_rule[] = {SPEC_JOIN, SPEC_OPEN, SPEC_LOG_PROBABILITY};
    static const spec_field of_model[] = {SPEC_OBSERVE, SPEC_INIT, SPEC_LOG_EVIDENCE};
    const polya_value *spec = made->spec;
    made->family = (polya_family){
        .abi = POLYA_ABI(polya_family),
        .name = polya_string(spec[SPEC_NAME]),
        .doc = {polya_string(spec[SPEC_SUMMARY]), polya_string(spec[SPEC_DETAILS]),
                polya_string(spec[SPEC_FORMULA]), polya_string(spec[SPEC_EXAMPLE])},
        .params = made->params,
        .context = made,
    };
    made->families[0] = &made->family;
    made->plugin = (polya_plugin){POLYA_ABI(polya_plugin), made->family.name,
                                  made->family.doc.summary, made->families};
    POLYA_TRY(read_params(made));
    POLYA_TRY(require_fields(made, has_rule(made) ? of_rule : of_model));
    if (has_rule(made) && polya_param_index(made->params, "base") >= 0)
        return POLYA_FAIL(POLYA_INVALID, "leave base out of params: every partition rule has it");
    (has_rule(made) ? declare_rule : declare_plain_model)(made);
    return POLYA_OK;
}

static lua_family *latest;

static polya_family *completed(const lua_family *ours)
{
    return polya_find_registered(&ours->plugin)->families;
}

static void forget_name(lua_State *L, const char *name)
{
    static const char *const holders[] = {POLYA_CORE_KEY, POLYA_PUBLIC_KEY, POLYA_EXTENDED_KEY};
    const int top = lua_gettop(L);
    lua_pushglobaltable(L);
    lua_pushstring(L, name);
    lua_rawget(L, -2);
    const polya_member *global = polya_lua_member(L, -1);
    if (global && global->family && strcmp(global->family->name, name) == 0) {
        lua_pushnil(L);
        lua_setfield(L, top + 1, name);
    }
    for (size_t i = 0; i < POLYA_COUNT(holders); i++) {
        lua_getfield(L, LUA_REGISTRYINDEX, holders[i]);
        lua_pushnil(L);
        lua_setfield(L, -2, name);
    }
    lua_settop(L, top);
}

/* Frees the name for a new definition. The old one's models live on, under a name that says so. */
static void retire(lua_State *L, const char *name)
{
    static unsigned retired;
    lua_family *old = latest;
    while (old && strcmp(completed(old)->name, name) != 0)
        old = old->earlier;
    if (!old)
        return;
    forget_name(L, name);
    snprintf(old->retired_name, sizeof old->retired_name, "%.60s_replaced_%u", name, ++retired);
    completed(old)->name = old->retired_name;
    completed(old)->hidden = true;
}

/* Before registering, which derives functions that are never freed. */
static polya_status check_name(lua_State *L, polya_family *family)
{
    static const polya_function none[] = {{}};
    const polya_registered entry = {
        .plugin.functions = none, .families = family, .family_count = 1};
    return polya_lua_check_names(L, &entry);
}

static polya_status install(lua_State *L, lua_family *made)
{
    POLYA_OWNED_VALUE given = {};
    POLYA_TRY(polya_lua_read(L, 1, &given));
    POLYA_TRY(polya_check_fields(spec_params, given, made->spec));
    POLYA_TRY(declare(made));
    retire(L, made->family.name);
    POLYA_TRY(check_name(L, &made->family));
    POLYA_TRY(polya_lua_install(L, &made->plugin, nullptr));
    if (has_rule(made))
        confine_rule(made, completed(made));
    made->earlier = latest;
    latest = made;
    return POLYA_OK;
}

static int define_family(lua_State *L)
{
    lua_family *made = polya_alloc_zeroed(1, sizeof *made);
    const polya_status status = made ? install(L, made) : POLYA_NO_MEMORY;
    if (status == POLYA_OK)
        return 0;
    if (made)
        polya_values_clear(made->spec, SPEC_FIELDS);
    polya_free(made);
    return polya_lua_fail(L, status, "polya.family");
}

static const luaL_Reg functions[] = {{"define_family", define_family}, {nullptr, nullptr}};

POLYA_LUA_FUNCTIONS(functions);
