/* The core's bindings register themselves as plugins do, so that no list names them all. */
#ifndef POLYA_LUA_BUILTIN_H
#define POLYA_LUA_BUILTIN_H

#include "polya/plugin.h"

/*
 * Once in each file of bindings: POLYA_BUILTIN(array, .summary = "...", .functions = functions);
 * A function named "core.NAME" is private to the standard library: require("polya.core").NAME.
 */
#define POLYA_BUILTIN(builtin_name, ...)                                                           \
    static const polya_plugin builtin = {                                                          \
        .abi = POLYA_ABI(polya_plugin), .name = #builtin_name, __VA_ARGS__};                       \
    [[gnu::used, gnu::section("polya_builtins")]] static const polya_plugin *const builtin_entry = \
        &builtin

#endif
