/* Making models and feeding them data, whatever their family. */
#include "core/contract/model.h"

#include <string.h>

#include "polya/partition.h"
#include "polya/plugin.h"
#include "polya/seating.h"

polya_model *polya_model_is(polya_value value, const polya_family *family)
{
    polya_model *model = polya_as(value, &polya_model_type);
    return model && model->family->name == family->name ? model : nullptr;
}

bool polya_implements(const void *object, const char *interface_name)
{
    for (const polya_implementation *each = polya_interfaces_of(object); each->interface; each++)
        if (strcmp(each->interface->name, interface_name) == 0)
            return true;
    return false;
}

static polya_model *allocate(const polya_family *family)
{
    const size_t size =
        sizeof(polya_model) + polya_param_count(family->params) * sizeof(polya_value);
    polya_model *model = polya_object_new(&polya_model_type, size);
    if (model)
        model->family = family;
    return model;
}

static bool is_hyperprior(const polya_model *model, const polya_param *param, polya_value value)
{
    return value.object && param->fitted && param->accepts == POLYA_NUMBER &&
           polya_ask(value.object, &polya_law_interface) &&
           (polya_ask(model, &polya_partition_interface) ||
            polya_ask(model, &polya_seating_interface));
}

static polya_status check_hyperprior(const polya_param *param, polya_value law,
                                     polya_value *checked)
{
    const bool on_line = ((const polya_law *)law.object)->dimension == 1;
    const double median = on_line ? polya_law_quantile(law.object, 0.5) : NAN;
    if (!polya_range_holds(param->range, median))
        return POLYA_FAIL(POLYA_INVALID, "%s cannot have the law %s, which lies outside its range",
                          param->name, polya_show(law).text);
    *checked = polya_value_retain(law);
    checked->number = median;
    return POLYA_OK;
}

bool polya_model_has_hyperprior(const polya_model *model)
{
    const polya_param *params = model->family->params;
    for (size_t i = 0; params && params[i].name; i++)
        if (is_hyperprior(model, &params[i], model->params[i]))
            return true;
    return false;
}

polya_status polya_model_refuse_hyperprior(const polya_model *model)
{
    if (!polya_model_has_hyperprior(model))
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID,
                      "%s has a law for a parameter, which only MCMC can learn; give a number",
                      polya_show(polya_wrap(model)).text);
}

/* Models nest in one another's parameters, and every walk over them recurses. */
static polya_status measure_depth(polya_model *model, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const polya_model *nested = polya_as(model->params[i], &polya_model_type);
        if (nested && nested->depth >= model->depth)
            model->depth = nested->depth + 1;
    }
    if (model->depth > POLYA_MAX_NESTING)
        return POLYA_FAIL(POLYA_LIMIT, "models nest at most %d deep", POLYA_MAX_NESTING);
    return POLYA_OK;
}

polya_status polya_model_new(const polya_family *family, const polya_value *params,
                             polya_model **model)
{
    const polya_family *completed = polya_find_family(family->name);
    if (!completed)
        return POLYA_FAIL(POLYA_INVALID, "the family %s is not registered", family->name);
    POLYA_OWNED polya_model *made = allocate(completed);
    POLYA_NEED(made);
    const size_t count = polya_param_count(completed->params);
    for (size_t i = 0; i < count; i++) {
        const polya_param *param = &completed->params[i];
        POLYA_TRY(is_hyperprior(made, param, params[i])
                      ? check_hyperprior(param, params[i], &made->params[i])
                      : polya_check(param, params[i], &made->params[i]));
    }
    POLYA_TRY(measure_depth(made, count));
    if (completed->init)
        POLYA_TRY(completed->init(made));
    *model = POLYA_STEAL(made);
    return POLYA_OK;
}

polya_status polya_model_from_fields(const polya_family *family, polya_value fields,
                                     polya_model **model)
{
    polya_value params[POLYA_MAX_PARAMS] = {};
    POLYA_TRY(polya_check_names(family->params, fields));
    for (size_t i = 0; fields.object && i < polya_param_count(family->params); i++)
        params[i] = polya_table_get(fields.object, family->params[i].name);
    return polya_model_new(family, params, model);
}

polya_status polya_model_clone(const polya_model *model, polya_model **copy)
{
    const polya_family *family = model->family;
    if (!family->clone)
        return polya_model_new(family, model->params, copy);
    POLYA_OWNED polya_model *made = allocate(family);
    POLYA_NEED(made);
    for (size_t i = 0; i < polya_param_count(family->params); i++)
        made->params[i] = polya_value_retain(model->params[i]);
    made->n = model->n;
    made->fingerprint = model->fingerprint;
    made->fitted = model->fitted;
    made->note = polya_retain(model->note);
    made->depth = model->depth;
    POLYA_TRY(family->clone(made, model));
    *copy = POLYA_STEAL(made);
    return POLYA_OK;
}

polya_value polya_model_param(const polya_model *model, const char *name)
{
    const int index = polya_param_index(model->family->params, name);
    return index < 0 ? (polya_value){} : model->params[index];
}

polya_status polya_model_with(const polya_model *model, const char *name, polya_value value,
                              polya_model **prior)
{
    const int index = polya_param_index(model->family->params, name);
    if (index < 0)
        return POLYA_FAIL(POLYA_INVALID, "%s has no parameter '%s'", model->family->name, name);
    polya_value params[POLYA_MAX_PARAMS];
    memcpy(params, model->params, polya_param_count(model->family->params) * sizeof *params);
    params[index] = value;
    return polya_model_new(model->family, params, prior);
}

polya_status polya_model_require(const polya_model *model, bool has_slot, const char *verb)
{
    if (has_slot)
        return polya_model_refuse_hyperprior(model);
    return POLYA_FAIL(POLYA_INVALID, "%s cannot %s%s", model->family->name, verb,
                      model->family->observe ? "" : ", since it is not a model of data on its own");
}

typedef struct batch {
    double n;
    uint64_t fingerprint;
} batch;

static polya_status summarize_pairs(const polya_param *params, const polya_value *data, batch *seen)
{
    const polya_sequence *x = polya_sequence_of(data[0]), *y = polya_sequence_of(data[1]);
    if (!x || !y || !x->hash || !y->hash)
        return POLYA_FAIL(POLYA_INVALID, "%s and %s must be lists", params[0].name, params[1].name);
    const size_t count = x->count(data[0].object);
    if (y->count(data[1].object) != count)
        return POLYA_FAIL(POLYA_INVALID, "%s has %zu observations, but %s has %zu", params[0].name,
                          count, params[1].name, y->count(data[1].object));
    seen->n = (double)count;
    for (size_t i = 0; i < count; i++)
        seen->fingerprint +=
            polya_hash_mix(3 * x->hash(data[0].object, i) + y->hash(data[1].object, i));
    return POLYA_OK;
}

static polya_status summarize(const polya_family *family, const polya_value *data, batch *seen)
{
    if (family->supervised)
        return summarize_pairs(family->data, data, seen);
    const polya_sequence *sequence = polya_sequence_of(data[0]);
    if (!sequence)
        return POLYA_FAIL(POLYA_INVALID, "%s must be a list", family->data->name);
    if (sequence->summarize) {
        sequence->summarize(data[0].object, &seen->n, &seen->fingerprint);
        return POLYA_OK;
    }
    const size_t count = sequence->count(data[0].object);
    seen->n = (double)count;
    for (size_t i = 0; i < count; i++)
        seen->fingerprint += sequence->hash(data[0].object, i);
    return POLYA_OK;
}

polya_status polya_model_observe(polya_model *model, const polya_value *data)
{
    batch seen = {};
    POLYA_TRY(polya_model_require(model, model->family->observe, "learn from data"));
    POLYA_TRY(summarize(model->family, data, &seen));
    if (model->n + seen.n > POLYA_MAX_OBSERVATIONS)
        return POLYA_FAIL(POLYA_LIMIT, "a model counts at most %g observations",
                          POLYA_MAX_OBSERVATIONS);
    POLYA_TRY(model->family->observe(model, data));
    model->n += seen.n;
    model->fingerprint += seen.fingerprint;
    return POLYA_OK;
}

polya_status polya_model_carry(polya_model *prior, const polya_model *posterior)
{
    POLYA_TRY(polya_model_require(prior, prior->family->carry, "take over another model's data"));
    if (prior->family != posterior->family || prior->n > 0)
        return POLYA_FAIL(POLYA_INVALID, "only a prior of the same family can take over the data");
    POLYA_TRY(prior->family->carry(prior, posterior));
    prior->n = posterior->n;
    prior->fingerprint = posterior->fingerprint;
    return POLYA_OK;
}

polya_status polya_model_log_evidence(const polya_model *model, polya_estimate *evidence)
{
    *evidence = (polya_estimate){};
    POLYA_TRY(polya_model_require(model, model->family->log_evidence, "give an evidence"));
    return model->n > 0 ? model->family->log_evidence(model, evidence) : POLYA_OK;
}

polya_status polya_model_request_at(const polya_model *model, polya_value at,
                                    polya_request *request)
{
    const polya_family *family = model->family;
    if (!family->supervised && !polya_is_nil(at))
        return POLYA_FAIL(POLYA_INVALID, "%s takes no inputs, but got %s", family->name,
                          polya_show(at).text);
    if (!family->supervised)
        return POLYA_OK;
    polya_param inputs = family->data[0];
    inputs.name = "at";
    POLYA_TRY(polya_check(&inputs, at, &request->at));
    const polya_sequence *sequence = polya_sequence_of(request->at);
    request->count = sequence ? sequence->count(request->at.object) : 1;
    request->single = polya_is_number(at) || polya_string(at);
    return POLYA_OK;
}

polya_status polya_model_predict(const polya_model *model, polya_value at, polya_value *law)
{
    polya_request request = {.rng = polya_rng_default()};
    POLYA_TRY(polya_model_require(model, model->family->predict, "predict"));
    POLYA_TRY(polya_model_request_at(model, at, &request));
    POLYA_OWNED_VALUE inputs = request.at;
    return model->family->predict(model, &request, law);
}
