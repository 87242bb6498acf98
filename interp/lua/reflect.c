/* Descriptors as plain Lua tables, for help, completion, the reference and the conformance suite.
 */
#include "lua/bridge.h"

static void set_string(lua_State *L, const char *key, const char *value)
{
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

static void set_flag(lua_State *L, const char *key, bool value)
{
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

static void append(lua_State *L)
{
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static void push_documented(lua_State *L, const char *kind, const char *name, const polya_doc *doc)
{
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    lua_newtable(L);
    set_string(L, "kind", kind);
    set_string(L, "name", name);
    set_string(L, "summary", doc->summary);
    set_string(L, "details", doc->details);
    set_string(L, "formula", doc->formula);
    set_string(L, "example", doc->example);
}

static void set_accepts(lua_State *L, const polya_param *param)
{
    static const char *const names[] = {"number", "integer", "flag",      "text",         "array",
                                        "matrix", "labels",  "table",     "callback",     "any",
                                        "or_one", "whole",   "unchecked", "known_if_list"};
    lua_newtable(L);
    for (size_t bit = 0; bit < POLYA_COUNT(names); bit++)
        if (param->accepts >> bit & 1)
            set_flag(L, names[bit], true);
    lua_setfield(L, -2, "accepts");
    set_string(L, "type", param->type ? param->type->name : nullptr);
    set_string(L, "interface", param->interface ? param->interface->name : nullptr);

    char allowed[400] = "";
    FILE *out = fmemopen(allowed, sizeof allowed - 1, "w");
    if (out) {
        polya_describe_allowed(param, out);
        fclose(out);
    }
    set_string(L, "allowed", allowed);
}

static void set_range(lua_State *L, polya_range range)
{
    if (!range.left)
        return;
    lua_newtable(L);
    lua_pushnumber(L, range.low);
    lua_setfield(L, -2, "low");
    lua_pushnumber(L, range.high);
    lua_setfield(L, -2, "high");
    set_flag(L, "low_included", range.left == '[');
    set_flag(L, "high_included", range.right == ']');
    lua_setfield(L, -2, "range");
}

static void set_choices_and_default(lua_State *L, const polya_param *param)
{
    polya_lua_push(L, param->fallback);
    lua_setfield(L, -2, "default");
    if (!param->choices)
        return;
    if (polya_is_number(param->fallback))
        set_string(L, "default", param->choices[(int)param->fallback.number]);
    lua_newtable(L);
    for (const char *const *choice = param->choices; *choice; choice++) {
        lua_pushstring(L, *choice);
        append(L);
    }
    lua_setfield(L, -2, "choices");
}

static void set_params(lua_State *L, const char *key, const polya_param *params)
{
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    lua_newtable(L);
    for (; params && params->name; params++) {
        lua_newtable(L);
        set_string(L, "name", params->name);
        set_string(L, "help", params->help);
        set_flag(L, "optional", params->optional || !polya_is_nil(params->fallback));
        set_flag(L, "fitted", params->fitted);
        set_accepts(L, params);
        set_range(L, params->range);
        set_choices_and_default(L, params);
        if (params->fields)
            set_params(L, "fields", params->fields);
        append(L);
    }
    lua_setfield(L, -2, key);
}

static void push_function(lua_State *L, const polya_member *member)
{
    const polya_function *function = member->function;
    const char *kind = member->role == POLYA_METHOD ? "method" : "function";
    push_documented(L, function->flags & POLYA_PROPERTY ? "property" : kind, function->name,
                    &function->doc);
    set_params(L, "params", function->params);
    set_string(L, "returns", function->returns);
    set_flag(L, "mutates", function->flags & POLYA_MUTATES);
    if (member->family)
        set_string(L, "owner", member->family->name);
    else if (member->type || member->interface)
        set_string(L, "owner", member->type ? member->type->name : member->interface->name);
}

static void set_functions(lua_State *L, const polya_function *functions, const polya_family *family)
{
    lua_newtable(L);
    for (; functions && functions->name; functions++) {
        push_function(L, &(polya_member){.function = functions, .family = family});
        append(L);
    }
    lua_setfield(L, -2, "functions");
}

typedef struct listing {
    lua_State *L;
    const polya_family *family;
} listing;

/* The list on top of the stack is also indexed by name, so the first of a name wins. */
static bool list_method(const polya_member *member, void *context)
{
    const listing *list = context;
    const char *name = member->function->name;
    const bool hidden = lua_getfield(list->L, -1, name) != LUA_TNIL;
    lua_pop(list->L, 1);
    if (hidden || (list->family && member->type && !polya_family_answers(list->family, name)))
        return false;
    push_function(list->L, member);
    lua_pushvalue(list->L, -1);
    lua_setfield(list->L, -3, name);
    append(list->L);
    return false;
}

static void set_members(lua_State *L, const polya_type *type, const polya_family *family)
{
    lua_newtable(L);
    polya_visit_members(type, family, list_method, &(listing){L, family});
    lua_setfield(L, -2, "methods");
    lua_newtable(L);
    const polya_implementation *each = family ? family->interfaces : type->interfaces;
    for (; each && each->interface; each++) {
        lua_pushstring(L, each->interface->name);
        append(L);
    }
    lua_setfield(L, -2, "interfaces");
}

static void set_slots(lua_State *L, const polya_family *family)
{
    lua_newtable(L);
    set_flag(L, "observe", family->observe);
    set_flag(L, "log_evidence", family->log_evidence);
    set_flag(L, "carry", family->carry);
    set_flag(L, "gradient", family->gradient);
    set_flag(L, "write", family->write);
    set_flag(L, "predict", family->predict);
    set_flag(L, "sample", family->sample);
    set_flag(L, "draw", family->draw);
    lua_setfield(L, -2, "slots");
}

static void push_family(lua_State *L, const polya_family *family)
{
    push_documented(L, "family", family->name, &family->doc);
    set_params(L, "params", family->params);
    set_params(L, "data", family->data);
    set_flag(L, "supervised", family->supervised);
    set_flag(L, "hidden", family->hidden);
    set_slots(L, family);
    set_functions(L, family->functions, family);
    set_members(L, &polya_model_type, family);
}

static void push_type(lua_State *L, const polya_type *type)
{
    push_documented(L, "type", type->name, &type->doc);
    set_flag(L, "sequence", type->sequence);
    set_members(L, type, nullptr);
}

static void push_metric(lua_State *L, const polya_metric *metric)
{
    push_documented(L, "metric", metric->name, &metric->doc);
    set_string(L, "between", metric->between);
    set_flag(L, "default", metric->rank > POLYA_ON_REQUEST);
    set_flag(L, "symmetric", metric->axioms & POLYA_SYMMETRIC);
    set_flag(L, "triangle", metric->axioms & POLYA_TRIANGLE);
}

/* declaration(value): of a C function or constructor, or of a value's family or type; else nil. */
static int declaration(lua_State *L)
{
    luaL_checkany(L, 1);
    const polya_member *member = polya_lua_member(L, 1);
    const polya_box *box = polya_lua_box(L, 1);
    if (member && member->function)
        push_function(L, member);
    else if (member || (box && polya_family_of(box->object)))
        push_family(L, member ? member->family : polya_family_of(box->object));
    else if (box)
        push_type(L, box->object->type);
    else
        lua_pushnil(L);
    return 1;
}

/* lua_methods(): the tables that `extend` has filled, by the name of what they extend. */
static int lua_methods(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_EXTENDED_KEY);
    return 1;
}

static void set_contents(lua_State *L, const polya_registered *entry)
{
    lua_newtable(L);
    for (size_t i = 0; i < entry->family_count; i++) {
        push_family(L, &entry->families[i]);
        append(L);
    }
    lua_setfield(L, -2, "families");
    lua_newtable(L);
    for (const polya_type *const *type = entry->plugin.types; *type; type++) {
        push_type(L, *type);
        append(L);
    }
    lua_setfield(L, -2, "types");
    lua_newtable(L);
    for (size_t i = 0; i < entry->metric_count; i++) {
        push_metric(L, &entry->metrics[i]);
        append(L);
    }
    lua_setfield(L, -2, "metrics");
    set_functions(L, entry->plugin.functions, nullptr);
}

/* plugins(): everything registered, with its contents. The core's own parts have no path. */
static int plugins(lua_State *L)
{
    lua_settop(L, 0);
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_LOADED_KEY);
    lua_newtable(L);
    for (const polya_registered *entry = polya_first_registered(); entry; entry = entry->next) {
        push_documented(L, "plugin", entry->plugin.name, &(polya_doc){entry->plugin.summary});
        lua_rawgetp(L, 1, entry->declared);
        const char *path = lua_rawlen(L, -1) > 0 ? lua_tostring(L, -1) : nullptr;
        lua_pop(L, 1);
        set_string(L, "path", path);
        set_contents(L, entry);
        append(L);
    }
    return 1;
}

/* plugin_count(): the length of that list, without the cost of making it. */
static int plugin_count(lua_State *L)
{
    lua_Integer count = 0;
    for (const polya_registered *entry = polya_first_registered(); entry; entry = entry->next)
        count++;
    lua_pushinteger(L, count);
    return 1;
}

static const luaL_Reg functions[] = {
    {"declaration", declaration},   {"lua_methods", lua_methods}, {"plugins", plugins},
    {"plugin_count", plugin_count}, {nullptr, nullptr},
};

POLYA_LUA_FUNCTIONS(functions);
