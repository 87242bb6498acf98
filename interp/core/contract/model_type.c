/* A model as an object: how it prints, is copied, saved and freed. */
#include <string.h>

#include "core/contract/model.h"
#include "core/value/describe.h"
#include "polya/plugin.h"

static void destroy(void *object)
{
    polya_model *model = object;
    if (model->family->destroy)
        model->family->destroy(model);
    polya_values_clear(model->params, polya_param_count(model->family->params));
    polya_release(model->note);
}

static polya_status clone(const void *object, polya_value *result)
{
    polya_model *copy;
    POLYA_TRY(polya_model_clone(object, &copy));
    return polya_give(result, copy);
}

static void describe(const void *object, FILE *out)
{
    const polya_model *model = object;
    if (model->family->title) {
        model->family->title(model, out);
    } else {
        fputs(model->family->name, out);
        polya_describe_fields(model->family->params, model->params, out);
    }
    if (model->n > 0)
        fprintf(out, ", n = %.0f", model->n);
    if (model->family->describe)
        model->family->describe(model, out);
    if (model->note)
        fprintf(out, " (%s)", model->note->bytes);
}

polya_status polya_name_values(const polya_param *params, const polya_value *values,
                               polya_value *table)
{
    POLYA_TRY(polya_give(table, polya_table_new(0)));
    for (size_t i = 0; i < polya_param_count(params); i++)
        if (!polya_is_nil(values[i]))
            POLYA_TRY(
                polya_table_put(table->object, params[i].name, polya_value_retain(values[i])));
    return POLYA_OK;
}

enum { FAMILY, PARAMS, N, FINGERPRINT_HIGH, FINGERPRINT_LOW, FITTED, NOTE, VERSION, STATE };

static const polya_param saved[] = {
    [FAMILY] = {"family", .accepts = POLYA_TEXT},
    [PARAMS] = {"params", .accepts = POLYA_TABLE},
    [N] = {"n", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(0, POLYA_MAX_OBSERVATIONS)},
    [FINGERPRINT_HIGH] = {"fingerprint_high", .accepts = POLYA_INTEGER,
                          .range = POLYA_BETWEEN(0, UINT32_MAX)},
    [FINGERPRINT_LOW] = {"fingerprint_low", .accepts = POLYA_INTEGER,
                         .range = POLYA_BETWEEN(0, UINT32_MAX)},
    [FITTED] = {"fitted", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
    [NOTE] = {"note", .accepts = POLYA_TEXT, .optional = true},
    [VERSION] = {"version", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(0, UINT32_MAX)},
    [STATE] = {"state", .accepts = POLYA_TABLE},
    {},
};

static polya_status write_state(const polya_model *model, polya_value *table)
{
    const polya_family *family = model->family;
    if (!family->write && model->n > 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "the plugin of %s cannot write its state", family->name);
    polya_value fields[POLYA_MAX_PARAMS] = {};
    polya_status status = family->write ? family->write(model, fields) : POLYA_OK;
    if (status == POLYA_OK)
        status = polya_name_values(family->state, fields, table);
    polya_values_clear(fields, POLYA_MAX_PARAMS);
    return status;
}

static polya_status write_model(const void *object, polya_value *fields)
{
    const polya_model *model = object;
    fields[N] = polya_integer(model->n);
    fields[FINGERPRINT_HIGH] = polya_integer((uint32_t)(model->fingerprint >> 32));
    fields[FINGERPRINT_LOW] = polya_integer((uint32_t)model->fingerprint);
    fields[FITTED] = polya_integer((double)model->fitted);
    fields[NOTE] = polya_wrap(polya_retain(model->note));
    fields[VERSION] = polya_integer(model->family->state_version);
    POLYA_TRY(polya_give(&fields[FAMILY], polya_text_from(model->family->name)));
    POLYA_TRY(polya_name_values(model->family->params, model->params, &fields[PARAMS]));
    return write_state(model, &fields[STATE]);
}

static polya_status read_state(polya_model *model, polya_value table, uint32_t version)
{
    const polya_family *family = model->family;
    if (version > family->state_version)
        return POLYA_FAIL(POLYA_INVALID,
                          "the state of %s has version %u, but its plugin reads only up to %u",
                          family->name, version, family->state_version);
    if (!family->read && model->n > 0)
        return POLYA_FAIL(POLYA_INVALID, "the plugin of %s cannot read a state", family->name);
    polya_value fields[POLYA_MAX_PARAMS] = {};
    polya_status status = polya_check_fields(family->state, table, fields);
    if (status == POLYA_OK && family->read)
        status = family->read(model, fields, version);
    polya_values_clear(fields, POLYA_MAX_PARAMS);
    return status;
}

static polya_status read_model(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_family *family = polya_find_family(polya_string(fields[FAMILY]));
    if (!family)
        return POLYA_FAIL(POLYA_INVALID,
                          "it holds a model of the family %s, whose plugin is not loaded",
                          polya_show(fields[FAMILY]).text);
    polya_model *model;
    POLYA_TRY(polya_model_from_fields(family, fields[PARAMS], &model));
    *result = polya_wrap(model);
    model->n = fields[N].number;
    model->fingerprint =
        (uint64_t)fields[FINGERPRINT_HIGH].number << 32 | (uint64_t)fields[FINGERPRINT_LOW].number;
    model->fitted = (size_t)fields[FITTED].number;
    polya_release(model->note);
    model->note = polya_retain(fields[NOTE].object);
    return read_state(model, fields[STATE], (uint32_t)fields[VERSION].number);
}

const polya_type polya_model_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "model",
    .doc = {.summary = "A prior or a posterior; every family answers the same verbs.",
            .example = "local m = dp{alpha = 2}:update{\"a\", \"b\", \"a\"}\n"
                       "print(m, m:log_evidence())"},
    .destroy = destroy,
    .clone = clone,
    .describe = describe,
    .state = saved,
    .state_version = 1,
    .write = write_model,
    .read = read_model,
};
