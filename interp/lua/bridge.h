/* The bridge between Lua and the descriptors of the plugin contract. */
#ifndef POLYA_LUA_BRIDGE_H
#define POLYA_LUA_BRIDGE_H

#include <lauxlib.h>
#include <lua.h>

#include "core/contract/registry.h"

/* Keys of Lua's registry. */
#define POLYA_CORE_KEY "polya.core"        /* every C function, public or private */
#define POLYA_PUBLIC_KEY "polya.public"    /* what require "polya" returns */
#define POLYA_CLASSES_KEY "polya.classes"  /* metatables, by family or type */
#define POLYA_EXTENDED_KEY "polya.methods" /* methods written in Lua, by the name they extend */
#define POLYA_LOADED_KEY "polya.plugins"   /* the path of each loaded plugin, by its address */

/* box.c: the userdata that owns a reference to an object. */
typedef struct polya_box {
    const void *mark;
    polya_object *object;
    uint64_t serial; /* boxes are numbered as they are made */
    bool busy;       /* a method is changing the object */
} polya_box;

/* nullptr unless the value is a box that still has its object. */
polya_box *polya_lua_box(lua_State *L, int index);
/* Retains the object only once its owner exists. */
void polya_lua_push_box(lua_State *L, const void *object);
/* Boxes made so far may not change while frozen. Pass what this returns to polya_lua_thaw. */
uint64_t polya_lua_freeze(void);
void polya_lua_thaw(uint64_t previous);
bool polya_lua_is_frozen(const polya_box *box);

/* members.c: what a value answers to. */
typedef enum polya_role { POLYA_FUNCTION, POLYA_METHOD, POLYA_CONSTRUCTOR } polya_role;

/* A method's `self` must have the family, type or interface that is not nullptr here. */
typedef struct polya_member {
    polya_role role;
    const polya_function *function; /* nullptr for a constructor */
    const polya_family *family;
    const polya_type *type;
    const polya_interface *interface;
} polya_member;

/* Return true to stop. */
typedef bool polya_member_visitor(const polya_member *member, void *context);
/* The methods of a type, or of a family if that is not nullptr, the most particular first. */
bool polya_visit_members(const polya_type *type, const polya_family *family,
                         polya_member_visitor *visit, void *context);
bool polya_find_member(const polya_object *object, const char *name, polya_member *member);
const polya_family *polya_family_of(const polya_object *object);
/* Whether the family has the slot behind one of the common verbs. */
bool polya_family_answers(const polya_family *family, const char *verb);

/* from_lua.c and to_lua.c. Only pushing may raise. */
polya_status polya_lua_read(lua_State *L, int index, polya_value *value);
void polya_lua_push(lua_State *L, polya_value value);
/* Pushes a value that the caller owns, and releases it even if that raises. */
void polya_lua_push_owned(lua_State *L, polya_value value);

/* callback.c */
polya_callback *polya_lua_callback(lua_State *L, int index);
void polya_lua_push_callback(lua_State *L, const polya_callback *callback);

/* call.c */
void polya_lua_push_member(lua_State *L, const polya_member *member);
/* What a function, or a table that can be called, stands for; or nullptr. */
const polya_member *polya_lua_member(lua_State *L, int index);
/* Calls it on the whole stack. */
int polya_lua_call(lua_State *L, const polya_member *member);
/* Replaces the function on top of the stack by a table that calls it, and so can have fields. */
void polya_lua_make_callable(lua_State *L);

/* error.c: these raise at the user's line, past any of the standard library's. */
int polya_lua_raise(lua_State *L, const char *message);
/* Raises polya_message(), after the name of the function that failed unless that is nullptr. */
int polya_lua_fail(lua_State *L, polya_status status, const char *name);
/* Ends a C function: raises the failure, or returns the result. Either way it releases that. */
int polya_lua_return(lua_State *L, polya_status status, polya_value result);
/* Turns the error on top of the stack, which a protected call left, into a failure. */
polya_status polya_lua_take_error(lua_State *L);

/* names.c: fails if one of the plugin's names is taken. */
polya_status polya_lua_check_names(lua_State *L, const polya_registered *entry);
void polya_lua_define_names(lua_State *L, const polya_registered *entry);

/* loader.c */
const char *polya_home(void);
/* Registers the plugin and defines its names. `path` is nullptr if it comes from no file. */
polya_status polya_lua_install(lua_State *L, const polya_plugin *plugin, const char *path);
void polya_lua_load_plugins(lua_State *L);
int polya_lua_load_plugin(lua_State *L);

/* open.c */
int luaopen_polya(lua_State *L);

/* Private functions that need Lua's own API: POLYA_LUA_FUNCTIONS(functions), once in a file. */
#define POLYA_LUA_FUNCTIONS(list)                                                                  \
    [[gnu::used,                                                                                   \
      gnu::section("polya_lua_functions")]] static const luaL_Reg *const lua_functions_entry =     \
        (list)

#endif
