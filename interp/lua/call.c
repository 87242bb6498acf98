/* The one path by which Lua calls a declared function: convert, check, call, release, then raise.
 */
#include <string.h>

#include "core/contract/model.h"
#include "lua/bridge.h"

static polya_status read_argument(lua_State *L, int index, const polya_param *param,
                                  polya_value *checked)
{
    POLYA_OWNED_VALUE given = {};
    *checked = given;
    const polya_status status = polya_lua_read(L, index, &given);
    if (status != POLYA_OK)
        return POLYA_FAIL(status, "%s: %s", param->name, polya_message());
    return polya_check(param, given, checked);
}

/* Lua passes a unary operator its operand twice. */
static polya_status refuse_extra(lua_State *L, int last, const polya_function *function)
{
    for (int index = last + 1; index <= lua_gettop(L); index++)
        if (!lua_isnil(L, index) && strcmp(function->name, "__unm") != 0) {
            const size_t count = polya_param_count(function->params);
            return POLYA_FAIL(POLYA_INVALID, "takes at most %zu argument%s, but got more", count,
                              count == 1 ? "" : "s");
        }
    return POLYA_OK;
}

typedef struct arguments {
    size_t count;
    polya_value values[POLYA_MAX_PARAMS];
} arguments;

static void clear_arguments(arguments *args)
{
    polya_values_clear(args->values, args->count);
}

static polya_status read_arguments(lua_State *L, int first, const polya_function *function,
                                   arguments *args)
{
    const int count = (int)polya_param_count(function->params);
    if (!lua_checkstack(L, count + LUA_MINSTACK))
        return POLYA_FAIL(POLYA_LIMIT, "calls nest too deeply");
    POLYA_TRY(refuse_extra(L, first + count - 1, function));
    for (int i = 0; i < count; i++)
        POLYA_TRY(read_argument(L, first + i, &function->params[i], &args->values[args->count++]));
    return POLYA_OK;
}

static bool is_owner(const polya_member *member, const polya_object *object)
{
    if (member->family)
        return polya_family_of(object) == member->family;
    return member->type ? object->type == member->type : !!polya_ask(object, member->interface);
}

static polya_status check_self(const polya_member *member, const polya_box *box)
{
    if (!box || !is_owner(member, box->object))
        return POLYA_FAIL(POLYA_INVALID, "call it with a colon, as in x:%s(...)",
                          member->function->name);
    if (box->busy)
        return POLYA_FAIL(POLYA_INVALID, "this value is in the middle of an update");
    if (member->type || !polya_family_of(box->object) || member->function->flags & POLYA_PROPERTY)
        return POLYA_OK;
    return polya_model_refuse_hyperprior((const polya_model *)box->object);
}

/* Whoever else holds the object keeps it as it is. */
static polya_status unshare(polya_box *box)
{
    if (polya_lua_is_frozen(box))
        return POLYA_FAIL(POLYA_INVALID,
                          "a %s from outside parallel.map is read-only there; change a copy",
                          box->object->type->name);
    if (atomic_load(&box->object->references) == 1)
        return POLYA_OK;
    if (!box->object->type->clone)
        return POLYA_FAIL(POLYA_INVALID, "this value is shared, and its type cannot copy it");
    POLYA_OWNED_VALUE copy = {};
    POLYA_TRY(box->object->type->clone(box->object, &copy));
    polya_release(box->object);
    box->object = POLYA_STEAL(copy.object);
    return POLYA_OK;
}

static polya_status call_method(const polya_function *function, polya_box *box,
                                const polya_value *args, polya_value *result)
{
    if (!(function->flags & POLYA_MUTATES)) {
        POLYA_OWNED void *self = polya_retain(box->object); /* a callback may rebind the box */
        return function->call(self, args, result);
    }
    POLYA_TRY(unshare(box));
    box->busy = true;
    const polya_status status = function->call(box->object, args, result);
    box->busy = false;
    return status;
}

static polya_status call_function(lua_State *L, const polya_member *member, polya_value *result)
{
    [[gnu::cleanup(clear_arguments)]] arguments args;
    args.count = 0;
    const bool is_method = member->role == POLYA_METHOD;
    if (is_method)
        POLYA_TRY(check_self(member, polya_lua_box(L, 1)));
    POLYA_TRY(read_arguments(L, 1 + is_method, member->function, &args));
    if (!is_method)
        return member->function->call((void *)member->family, args.values, result);
    polya_box *box = polya_lua_box(L, 1); /* reading may have run the user's code */
    return box ? call_method(member->function, box, args.values, result) : check_self(member, box);
}

static polya_status construct(lua_State *L, const polya_family *family, polya_value *result)
{
    POLYA_OWNED_VALUE fields = {};
    if (lua_gettop(L) > 1)
        return POLYA_FAIL(POLYA_INVALID, "expected one table of named fields, as in %s{%s = ...}",
                          family->name,
                          polya_param_count(family->params) ? family->params->name : "name");
    POLYA_TRY(polya_lua_read(L, 1, &fields));
    polya_model *model;
    POLYA_TRY(polya_model_from_fields(family, fields, &model));
    return polya_give(result, model);
}

static bool returns_self(lua_State *L, const polya_member *member, polya_value result)
{
    if (member->role != POLYA_METHOD || !(member->function->flags & POLYA_MUTATES))
        return false;
    const polya_box *box = polya_lua_box(L, 1);
    return box && box->object == result.object;
}

static polya_status attempt(lua_State *L, const polya_member *member, polya_value *result)
{
    return polya_take_deferred_failure(member->function ? call_function(L, member, result)
                                                        : construct(L, member->family, result));
}

/* Whether values that the script has dropped held much memory. */
static bool collection_helps(lua_State *L)
{
    const size_t before = polya_bytes_in_use();
    lua_gc(L, LUA_GCCOLLECT);
    return polya_bytes_in_use() + (1 << 20) < before;
}

int polya_lua_call(lua_State *L, const polya_member *member)
{
    polya_value result = {};
    const polya_function *function = member->function;
    polya_status status = attempt(L, member, &result);
    if (status == POLYA_NO_MEMORY) {
        polya_value_clear(&result);
        status = collection_helps(L) ? attempt(L, member, &result) : status;
    }
    if (status != POLYA_OK) {
        polya_value_clear(&result);
        return polya_lua_fail(L, status, function ? function->name : member->family->name);
    }
    if (function && returns_self(L, member, result)) {
        polya_value_clear(&result);
        lua_settop(L, 1);
        return 1;
    }
    if (function && !function->returns && polya_is_nil(result))
        return 0;
    polya_lua_push_owned(L, result);
    return 1;
}

static int call_member(lua_State *L)
{
    return polya_lua_call(L, lua_touserdata(L, lua_upvalueindex(1)));
}

static int call_through_table(lua_State *L)
{
    if (lua_gettop(L) > 0)
        lua_remove(L, 1);
    return call_member(L);
}

void polya_lua_push_member(lua_State *L, const polya_member *member)
{
    *(polya_member *)lua_newuserdatauv(L, sizeof *member, 0) = *member;
    lua_pushcclosure(L, call_member, 1);
}

void polya_lua_make_callable(lua_State *L)
{
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_getupvalue(L, -3, 1);
    lua_pushcclosure(L, call_through_table, 1);
    lua_setfield(L, -2, "__call");
    lua_setmetatable(L, -2);
    lua_remove(L, -2);
}

const polya_member *polya_lua_member(lua_State *L, int index)
{
    const int top = lua_gettop(L);
    if (!lua_istable(L, index) || luaL_getmetafield(L, index, "__call") == LUA_TNIL)
        lua_pushvalue(L, index);
    const lua_CFunction function = lua_tocfunction(L, -1);
    const bool ours = function == call_member || function == call_through_table;
    const polya_member *member = ours && lua_getupvalue(L, -1, 1) ? lua_touserdata(L, -1) : nullptr;
    lua_settop(L, top);
    return member;
}
