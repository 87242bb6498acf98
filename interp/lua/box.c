/* Objects as userdata: their metatables, fields and printing. */
#include <stdlib.h>

#include "lua/bridge.h"

static const char box_mark;
static uint64_t boxes_made, frozen_below;

uint64_t polya_lua_freeze(void)
{
    const uint64_t previous = frozen_below;
    frozen_below = boxes_made;
    return previous;
}

void polya_lua_thaw(uint64_t previous)
{
    frozen_below = previous;
}

bool polya_lua_is_frozen(const polya_box *box)
{
    return box->serial < frozen_below;
}

polya_box *polya_lua_box(lua_State *L, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || lua_rawlen(L, index) != sizeof(polya_box))
        return nullptr;
    polya_box *box = lua_touserdata(L, index);
    return box->mark == &box_mark && box->object ? box : nullptr;
}

static const polya_object *self_of(lua_State *L)
{
    const polya_box *box = polya_lua_box(L, 1);
    if (!box || box->busy)
        polya_lua_raise(L, box ? "this value is in the middle of an update" : "this value is gone");
    return box ? box->object : nullptr;
}

static int collect(lua_State *L)
{
    polya_box *box = polya_lua_box(L, 1);
    if (box && !box->busy)
        polya_release(POLYA_STEAL(box->object));
    return 0;
}

static int to_string(lua_State *L)
{
    const polya_object *object = self_of(L);
    char *bytes = nullptr;
    size_t length = 0;
    FILE *out = open_memstream(&bytes, &length);
    polya_text *text = nullptr;
    if (out) {
        polya_describe(polya_wrap(object), out);
        text = fclose(out) == 0 ? polya_text_new(bytes, length) : nullptr;
    }
    free(bytes);
    if (!text)
        return polya_lua_raise(L, "not enough memory");
    polya_lua_push_owned(L, polya_wrap(text));
    return 1;
}

static int concatenate(lua_State *L)
{
    luaL_tolstring(L, 1, nullptr);
    luaL_tolstring(L, 2, nullptr);
    lua_concat(L, 2);
    return 1;
}

static int equals(lua_State *L)
{
    const polya_box *a = polya_lua_box(L, 1), *b = polya_lua_box(L, 2);
    lua_pushboolean(L, a && b && !a->busy && !b->busy &&
                           polya_equal(polya_wrap(a->object), polya_wrap(b->object)));
    return 1;
}

static int length(lua_State *L)
{
    const polya_object *object = self_of(L);
    const polya_sequence *sequence = object->type->sequence;
    if (!sequence || !sequence->count)
        return polya_lua_raise(L, lua_pushfstring(L, "a %s has no length", object->type->name));
    lua_pushinteger(L, (lua_Integer)sequence->count(object));
    return 1;
}

static int refuse_assignment(lua_State *L)
{
    const char *name = self_of(L)->type->name;
    return polya_lua_raise(L, lua_pushfstring(L, "cannot set '%s': this %s is read-only",
                                              luaL_tolstring(L, 2, nullptr), name));
}

static int get_item(lua_State *L, const polya_object *object)
{
    const polya_sequence *sequence = object->type->sequence;
    const lua_Integer index = lua_tointeger(L, 2);
    if (!sequence || !sequence->item || index < 1 || (size_t)index > sequence->count(object))
        return 0;
    polya_value item = {};
    const polya_status status = sequence->item(object, (size_t)index - 1, &item);
    return polya_lua_return(L, status, item);
}

/* With the tables of Lua methods on top of the stack, pushes `owner`'s method for the key. */
static bool push_lua_method(lua_State *L, const char *owner)
{
    const int methods = lua_gettop(L);
    if (lua_getfield(L, methods, owner) == LUA_TTABLE) {
        lua_pushvalue(L, 2);
        if (lua_rawget(L, -2) != LUA_TNIL)
            return true;
    }
    lua_settop(L, methods);
    return false;
}

static int get_lua_method(lua_State *L, const polya_object *object)
{
    const polya_family *family = polya_family_of(object);
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_EXTENDED_KEY);
    if (family && push_lua_method(L, family->name))
        return 1;
    for (const polya_implementation *each = polya_interfaces_of(object); each->interface; each++)
        if (push_lua_method(L, each->interface->name))
            return 1;
    return push_lua_method(L, object->type->name);
}

/* Pushes a method, a property's member, a parameter's index, or false for none of these. */
static void resolve(lua_State *L, const polya_object *object, const char *name)
{
    const polya_family *family = polya_family_of(object);
    const int param = family ? polya_param_index(family->params, name) : -1;
    polya_member member;
    if (!polya_find_member(object, name, &member)) {
        if (param >= 0)
            lua_pushinteger(L, param);
        else
            lua_pushboolean(L, false);
    } else if (member.function->flags & POLYA_PROPERTY) {
        *(polya_member *)lua_newuserdatauv(L, sizeof member, 0) = member;
    } else {
        polya_lua_push_member(L, &member);
    }
}

/* The upvalues are the class, and a table that remembers what each name resolved to. */
static int get_field(lua_State *L, const polya_object *object)
{
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(2)) == LUA_TNIL) {
        resolve(L, object, lua_tostring(L, 2));
        if (!lua_toboolean(L, -1))
            return get_lua_method(L, object);
        lua_pushvalue(L, -1);
        lua_setfield(L, lua_upvalueindex(2), lua_tostring(L, 2));
    }
    if (lua_type(L, -1) == LUA_TNUMBER) {
        polya_lua_push(L, ((const polya_model *)object)->params[lua_tointeger(L, -1)]);
    } else if (lua_type(L, -1) == LUA_TUSERDATA) {
        const polya_member *property = lua_touserdata(L, -1);
        lua_settop(L, 1);
        return polya_lua_call(L, property);
    }
    return 1;
}

static const void *class_of(const polya_object *object)
{
    const polya_family *family = polya_family_of(object);
    return family ? (const void *)family : object->type;
}

static int get(lua_State *L)
{
    const polya_object *object = self_of(L);
    luaL_argcheck(L, class_of(object) == lua_touserdata(L, lua_upvalueindex(1)), 1,
                  "another class");
    if (lua_type(L, 2) == LUA_TSTRING)
        return get_field(L, object);
    return lua_type(L, 2) == LUA_TNUMBER ? get_item(L, object) : 0;
}

static void set_operator(lua_State *L, const polya_object *object, const char *name,
                         polya_role role)
{
    polya_member member;
    if (!polya_find_member(object, name, &member))
        return;
    member.role = role;
    polya_lua_push_member(L, &member);
    lua_setfield(L, -2, name);
}

static void push_new_metatable(lua_State *L, const polya_object *object)
{
    static const luaL_Reg common[] = {
        {"__gc", collect},  {"__tostring", to_string},         {"__concat", concatenate},
        {"__eq", equals},   {"__newindex", refuse_assignment}, {"__len", length},
        {nullptr, nullptr},
    };
    static const char *const binary[] = {"__add", "__sub", "__mul", "__div",
                                         "__pow", "__mod", "__idiv"};
    luaL_newlib(L, common);
    lua_pushstring(L, object->type->name);
    lua_setfield(L, -2, "__name");
    lua_pushlightuserdata(L, (void *)class_of(object));
    lua_newtable(L);
    lua_pushcclosure(L, get, 2);
    lua_setfield(L, -2, "__index");
    for (size_t i = 0; i < POLYA_COUNT(binary); i++)
        set_operator(L, object, binary[i], POLYA_FUNCTION);
    set_operator(L, object, "__unm", POLYA_METHOD);
    set_operator(L, object, "__newindex", POLYA_METHOD);
    set_operator(L, object, "__call", POLYA_METHOD);
}

/* Made at first use, which keeps start-up short. */
static void push_metatable(lua_State *L, const polya_object *object)
{
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_CLASSES_KEY);
    if (lua_rawgetp(L, -1, class_of(object)) == LUA_TNIL) {
        lua_pop(L, 1);
        push_new_metatable(L, object);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, -3, class_of(object));
    }
    lua_remove(L, -2);
}

void polya_lua_push_box(lua_State *L, const void *object)
{
    polya_box *box = lua_newuserdatauv(L, sizeof *box, 0);
    *box = (polya_box){.mark = &box_mark, .serial = boxes_made++};
    push_metatable(L, object);
    lua_setmetatable(L, -2);
    box->object = polya_retain(object);
}
