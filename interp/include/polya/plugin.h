/* What a plugin registers, and its entry point. */
#ifndef POLYA_PLUGIN_H
#define POLYA_PLUGIN_H

#include "polya/metric.h"
#include "polya/model.h"
#include "polya/work.h"

/* Methods for every value of a type, or with an interface, whoever defined it. */
typedef struct polya_extension {
    const polya_type *type;
    const polya_interface *interface;
    const polya_function *methods;
} polya_extension;

/* Each list is optional, and ends with nullptr or {}. */
typedef struct polya_plugin {
    polya_abi abi;
    const char *name;
    const char *summary;
    const polya_family *const *families;
    const polya_type *const *types;
    const polya_metric *const *metrics;
    const polya_function *functions;
    const polya_extension *extensions;
} polya_plugin;

// clang-format off
#define POLYA_FAMILIES(...) ((const polya_family *const[]){__VA_ARGS__, nullptr})
#define POLYA_TYPES(...) ((const polya_type *const[]){__VA_ARGS__, nullptr})
#define POLYA_METRICS(...) ((const polya_metric *const[]){__VA_ARGS__, nullptr})
#define POLYA_EXTENSIONS(...) ((const polya_extension[]){__VA_ARGS__, {}})
#define POLYA_INTERFACES(...) ((const polya_implementation[]){__VA_ARGS__, {}})
// clang-format on

/* Checks the descriptors and makes them known, all or none. A second call does nothing. */
polya_status polya_register(const polya_plugin *plugin);

/* nullptr if none is registered under that name. */
const polya_family *polya_find_family(const char *name);
const polya_type *polya_find_type(const char *name);

struct lua_State;
int polya_open_plugin(struct lua_State *L, const polya_plugin *plugin);

extern const polya_plugin polya_plugin_entry;

/* Once in each plugin: POLYA_PLUGIN(dp, .summary = "...", .families = POLYA_FAMILIES(&dp)); */
#define POLYA_PLUGIN(plugin_name, ...)                                                             \
    int luaopen_##plugin_name(struct lua_State *L);                                                \
    int luaopen_##plugin_name(struct lua_State *L)                                                 \
    {                                                                                              \
        return polya_open_plugin(L, &polya_plugin_entry);                                          \
    }                                                                                              \
    const polya_plugin polya_plugin_entry = {                                                      \
        .abi = POLYA_ABI(polya_plugin), .name = #plugin_name, __VA_ARGS__}

#endif
