/* A model in Lua. Its state is one value that never changes, so copies share it and saving is free.
 */
#include "lua/family/family.h"

static polya_value *state_of(const polya_model *model)
{
    return model->state;
}

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_parameters(model));
    POLYA_NEED(model->state = polya_alloc_zeroed(1, sizeof(polya_value)));
    return call_primitive(model, SPEC_INIT, nullptr, 0, state_of(model));
}

static polya_status clone(polya_model *copy, const polya_model *model)
{
    POLYA_NEED(copy->state = polya_alloc(1, sizeof(polya_value)));
    *state_of(copy) = polya_value_retain(*state_of(model));
    return POLYA_OK;
}

static void destroy(polya_model *model)
{
    if (model->state)
        polya_value_clear(state_of(model));
    polya_free(model->state);
}

static polya_status replace_state(polya_model *model, polya_value state)
{
    polya_value_clear(state_of(model));
    *state_of(model) = polya_value_retain(state);
    return POLYA_OK;
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    const bool supervised = model->family->supervised;
    const polya_value args[] = {*state_of(model), data[0], data[supervised]};
    POLYA_OWNED_VALUE next = {};
    POLYA_TRY(call_primitive(model, SPEC_OBSERVE, args, 2U + supervised, &next));
    return replace_state(model, next);
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    return call_for_number(model, SPEC_LOG_EVIDENCE, state_of(model), 1, &evidence->value);
}

static const char *footing(const polya_model *model)
{
    const lua_family *ours = lua_family_of(model);
    if (ours->spec[SPEC_FOOTING].object)
        return polya_string(ours->spec[SPEC_FOOTING]);
    const bool discrete =
        ours->data[model->family->supervised].accepts & (POLYA_WHOLE | POLYA_LABELS);
    return discrete ? POLYA_FOOTING_MASS : POLYA_FOOTING_DENSITY;
}

static polya_status predict(const polya_model *model, const polya_request *request,
                            polya_value *law)
{
    const polya_value args[] = {*state_of(model), request->at};
    POLYA_TRY(call_primitive(model, SPEC_PREDICT, args, 2, law));
    if (!polya_ask(law->object, &polya_law_interface))
        return POLYA_FAIL(POLYA_INVALID, "predict of %s must return a law, but returned %s",
                          model->family->name, polya_show(*law).text);
    return POLYA_OK;
}

static polya_status sample(const polya_model *model, const polya_request *request,
                           polya_value *observations)
{
    const polya_family *family = model->family;
    const polya_value count = polya_integer((double)request->count);
    const polya_value args[] = {*state_of(model), family->supervised ? request->at : count};
    POLYA_OWNED_VALUE drawn = {};
    POLYA_TRY(call_primitive(model, SPEC_SAMPLE, args, 2, &drawn));
    polya_param result = family->data[family->supervised];
    result.name = "the result of sample";
    POLYA_TRY(polya_check(&result, drawn, observations));
    const size_t given = polya_sequence_of(*observations)->count(observations->object);
    if (given != request->count)
        return POLYA_FAIL(POLYA_INVALID, "sample of %s returned %zu observations, not %zu",
                          family->name, given, request->count);
    return POLYA_OK;
}

static polya_status write_state(const polya_model *model, polya_value *fields)
{
    fields[0] = polya_value_retain(*state_of(model));
    return POLYA_OK;
}

static polya_status read_state(polya_model *model, const polya_value *fields, uint32_t)
{
    return replace_state(model, fields[0]);
}

/* In the order of the choices of "data" and "inputs". */
static const polya_param kinds[] = {
    {.help = "numbers", .accepts = POLYA_ARRAY | POLYA_OR_ONE},
    {.help = "counts", POLYA_ARRAY | POLYA_WHOLE | POLYA_OR_ONE, .range = POLYA_AT_LEAST(0)},
    {.help = "points, as rows", .accepts = POLYA_MATRIX | POLYA_OR_ONE},
    {.help = "labels", .accepts = POLYA_LABELS | POLYA_OR_ONE},
};

static void declare_data(lua_family *made, size_t index, spec_field kind, const char *name)
{
    made->data[index] = kinds[(int)made->spec[kind].number];
    made->data[index].name = name;
}

void declare_plain_model(lua_family *made)
{
    static const polya_param saved[] = {{"value", .accepts = POLYA_ANY}, {}};
    polya_family *family = &made->family;
    family->supervised = made->spec[SPEC_INPUTS].object != nullptr;
    if (family->supervised)
        declare_data(made, 0, SPEC_INPUTS, "x");
    declare_data(made, family->supervised, SPEC_DATA, family->supervised ? "y" : "data");
    family->data = made->data;
    family->init = init;
    family->clone = clone;
    family->destroy = destroy;
    family->observe = observe;
    family->log_evidence = log_evidence;
    family->footing = footing;
    family->state = saved;
    family->state_version = 1;
    family->write = write_state;
    family->read = read_state;
    family->predict = made->spec[SPEC_PREDICT].object ? predict : nullptr;
    family->sample = made->spec[SPEC_SAMPLE].object ? sample : nullptr;
}
