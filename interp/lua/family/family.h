/* A family whose primitives are Lua functions. */
#ifndef POLYA_LUA_FAMILY_H
#define POLYA_LUA_FAMILY_H

#include "polya/partition.h"
#include "polya/plugin.h"

/* The fields of what stdlib/polya/family.lua passes, which are the user's with a few more. */
typedef enum spec_field {
    SPEC_NAME,
    SPEC_SUMMARY,
    SPEC_DETAILS,
    SPEC_FORMULA,
    SPEC_EXAMPLE,
    SPEC_PARAMS,
    SPEC_CHECK,
    SPEC_JOIN,
    SPEC_OPEN,
    SPEC_LOG_PROBABILITY,
    SPEC_DISCOUNT,
    SPEC_DATA,
    SPEC_INPUTS,
    SPEC_FOOTING,
    SPEC_INIT,
    SPEC_OBSERVE,
    SPEC_LOG_EVIDENCE,
    SPEC_PREDICT,
    SPEC_SAMPLE,
    SPEC_FIELDS
} spec_field;

/* Like a plugin it is never freed, since models and the registry point into it. */
typedef struct lua_family {
    polya_value spec[SPEC_FIELDS];
    polya_plugin plugin;
    const polya_family *families[2];
    polya_family family;
    polya_param params[POLYA_MAX_PARAMS + 1], data[3];
    polya_partition_rule rule;
    polya_implementation interfaces[2];
    polya_family derived; /* the slots that the host gave a partition rule, before ours wrap them */
    char retired_name[100];
    struct lua_family *earlier;
} lua_family;

static inline const lua_family *lua_family_of(const polya_model *model)
{
    return model->family->context;
}

/* Calls a primitive with the model's parameters, as a table, and then up to three arguments. */
polya_status call_primitive(const polya_model *model, spec_field primitive, const polya_value *args,
                            size_t count, polya_value *result);
/* The same, for one that must return a number other than NaN or plus infinity. */
polya_status call_for_number(const polya_model *model, spec_field primitive,
                             const polya_value *args, size_t count, double *number);
/* Calls `check`, if the family has one. */
polya_status check_parameters(const polya_model *model);

void declare_rule(lua_family *made);
/* Once the host has completed the family. */
void confine_rule(lua_family *made, polya_family *completed);
void declare_plain_model(lua_family *made);

#endif
