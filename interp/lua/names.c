/* Puts declared functions under their dotted names. A function with fields is a callable table. */
#include <string.h>

#include "lua/bridge.h"

static const char private_prefix[] = "core.";

/* Pushes a field of the table on top of the stack, having made it a table if it was not one. */
static void descend(lua_State *L, const char *name, size_t length)
{
    lua_pushlstring(L, name, length);
    lua_pushvalue(L, -1);
    if (lua_rawget(L, -3) == LUA_TFUNCTION && polya_lua_member(L, -1)) {
        polya_lua_make_callable(L);
    } else if (!lua_istable(L, -1)) {
        lua_pop(L, 1);
        lua_newtable(L);
    }
    lua_insert(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, -4);
}

/* With a table and a function on top of the stack. Fields defined before it keep their table. */
static void set_leaf(lua_State *L, const char *name)
{
    if (lua_getfield(L, -2, name) == LUA_TTABLE) {
        lua_insert(L, -2);
        polya_lua_make_callable(L);
        lua_getmetatable(L, -1);
        lua_setmetatable(L, -3);
        lua_pop(L, 2);
    } else {
        lua_pop(L, 1);
        lua_setfield(L, -2, name);
    }
}

/* In the `polya` program the public names are globals too. */
static bool names_are_global(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_PUBLIC_KEY);
    lua_pushglobaltable(L);
    lua_pushliteral(L, "polya");
    lua_rawget(L, -2);
    const bool global = lua_rawequal(L, -1, -3);
    lua_pop(L, 3);
    return global;
}

static void publish(lua_State *L, const char *name)
{
    const char *root = lua_pushlstring(L, name, strcspn(name, "."));
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_PUBLIC_KEY);
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_CORE_KEY);
    lua_getfield(L, -1, root);
    if (names_are_global(L)) {
        lua_pushvalue(L, -1);
        lua_setglobal(L, root);
    }
    lua_setfield(L, -3, root);
    lua_pop(L, 3);
}

static void define(lua_State *L, const char *name, polya_member member)
{
    const int top = lua_gettop(L);
    const bool is_private = strncmp(name, private_prefix, sizeof private_prefix - 1) == 0;
    const char *rest = is_private ? name + sizeof private_prefix - 1 : name;
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_CORE_KEY);
    for (const char *dot; (dot = strchr(rest, '.')); rest = dot + 1) {
        descend(L, rest, (size_t)(dot - rest));
        lua_remove(L, -2);
    }
    polya_lua_push_member(L, &member);
    set_leaf(L, rest);
    if (!is_private)
        publish(L, name);
    lua_settop(L, top);
}

static void define_family(lua_State *L, const polya_family *family)
{
    if (!family->hidden)
        define(L, family->name, (polya_member){.role = POLYA_CONSTRUCTOR, .family = family});
    for (const polya_function *each = family->functions; each && each->name; each++) {
        define(L, lua_pushfstring(L, "%s.%s", family->name, each->name),
               (polya_member){.function = each, .family = family});
        lua_pop(L, 1);
    }
}

void polya_lua_define_names(lua_State *L, const polya_registered *entry)
{
    for (size_t i = 0; i < entry->family_count; i++)
        define_family(L, &entry->families[i]);
    for (const polya_function *each = entry->plugin.functions; each->name; each++)
        define(L, each->name, (polya_member){.function = each});
}

/* Pushes what the dotted name holds in the table on top of the stack, or nil. */
static void look_up(lua_State *L, const char *name)
{
    lua_pushvalue(L, -1);
    for (size_t length; *name; name += length + (name[length] == '.')) {
        length = strcspn(name, ".");
        lua_pushlstring(L, name, length);
        if (lua_istable(L, -2)) {
            lua_rawget(L, -2);
        } else {
            lua_pop(L, 1);
            lua_pushnil(L);
        }
        lua_remove(L, -2);
    }
}

/* Whether the table on top of the stack has the name's first part as other than the core has it. */
static bool root_is_foreign(lua_State *L, const char *name)
{
    const char *root = lua_pushlstring(L, name, strcspn(name, "."));
    lua_pushvalue(L, -1);
    lua_rawget(L, -3);
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_CORE_KEY);
    lua_getfield(L, -1, root);
    return !lua_isnil(L, -3) && !lua_rawequal(L, -1, -3);
}

/* A plain table of fields is free to become callable; Lua's own names and the library's are not. */
static polya_status check_name(lua_State *L, const char *name)
{
    const int top = lua_gettop(L);
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_CORE_KEY);
    look_up(L, name);
    bool taken = !lua_isnil(L, -1) && (!lua_istable(L, -1) || polya_lua_member(L, -1));
    lua_getfield(L, LUA_REGISTRYINDEX, POLYA_PUBLIC_KEY);
    taken = taken || root_is_foreign(L, name);
    if (!taken && names_are_global(L)) {
        lua_pushglobaltable(L);
        taken = root_is_foreign(L, name);
    }
    lua_settop(L, top);
    return taken ? POLYA_FAIL(POLYA_INVALID, "the name '%s' is already taken", name) : POLYA_OK;
}

polya_status polya_lua_check_names(lua_State *L, const polya_registered *entry)
{
    for (size_t i = 0; i < entry->family_count; i++)
        if (!entry->families[i].hidden)
            POLYA_TRY(check_name(L, entry->families[i].name));
    for (const polya_function *each = entry->plugin.functions; each->name; each++)
        POLYA_TRY(check_name(L, each->name));
    return POLYA_OK;
}
