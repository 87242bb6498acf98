/* The verbs that every family answers, derived from its slots. */
#include <inttypes.h>
#include <string.h>

#include "core/contract/model.h"
#include "lua/builtin.h"

enum { MOST_DATA = 3 }; /* x, y and options */

typedef struct checked_data {
    polya_value values[POLYA_MAX_PARAMS];
} checked_data;

static void clear_data(checked_data *data)
{
    polya_values_clear(data->values, MOST_DATA);
}

#define OWNED_DATA [[gnu::cleanup(clear_data)]] checked_data

static polya_status check_data(const polya_model *model, const polya_value *args,
                               checked_data *data)
{
    const polya_family *family = model->family;
    POLYA_TRY(polya_model_require(model, family->observe, "learn from data"));
    const size_t count = polya_param_count(family->data);
    for (size_t i = 0; i < MOST_DATA; i++) {
        if (i < count)
            POLYA_TRY(polya_check(&family->data[i], args[i], &data->values[i]));
        else if (!polya_is_nil(args[i]))
            return POLYA_FAIL(POLYA_INVALID, "%s takes %s, but also got %s", family->name,
                              family->supervised ? "x and y" : "its observations as one list",
                              polya_show(args[i]).text);
    }
    return POLYA_OK;
}

static polya_status observe(void *self, const polya_value *args, polya_value *result)
{
    OWNED_DATA data = {};
    POLYA_TRY(check_data(self, args, &data));
    POLYA_TRY(polya_model_observe(self, data.values));
    return polya_give(result, polya_retain(self));
}

static polya_status update(void *self, const polya_value *args, polya_value *result)
{
    OWNED_DATA data = {};
    POLYA_TRY(check_data(self, args, &data));
    POLYA_TRY(polya_model_type.clone(self, result));
    return polya_model_observe(result->object, data.values);
}

/* Takes `fixed` out of a table of options; the others, if there are any, are the family's. */
static polya_status split_options(const polya_table *options, polya_value *fixed,
                                  polya_value *others)
{
    static const polya_param names = {"fixed", .accepts = POLYA_TABLE | POLYA_OR_ONE};
    for (size_t i = 0; i < options->field_count; i++) {
        const polya_field *field = &options->fields[i];
        if (polya_string(field->key) && strcmp(polya_string(field->key), names.name) == 0) {
            POLYA_TRY(polya_check(&names, field->value, fixed));
            continue;
        }
        if (!others->object)
            POLYA_TRY(polya_give(others, polya_table_new(0)));
        POLYA_TRY(polya_table_append(others->object, polya_value_retain(field->key),
                                     polya_value_retain(field->value)));
    }
    return POLYA_OK;
}

static polya_status fit(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *prior = self;
    const size_t last = 1U + prior->family->supervised;
    const polya_table *options = polya_as(args[last], &polya_table_type);
    polya_value given[MOST_DATA] = {args[0], args[1], args[2]};
    POLYA_OWNED_VALUE fixed = {};
    POLYA_OWNED_VALUE others = {};
    if (options && options->count == 0) {
        POLYA_TRY(split_options(options, &fixed, &others));
        if (polya_param_count(prior->family->data) <= last)
            POLYA_TRY(polya_check_names(POLYA_PARAMS({"fixed"}), others));
        given[last] = others;
    }
    OWNED_DATA data = {};
    POLYA_TRY(check_data(prior, given, &data));
    polya_model *posterior;
    POLYA_TRY(polya_model_fit(prior, data.values, fixed.object, &posterior));
    return polya_give(result, posterior);
}

static polya_status prior(void *self, const polya_value *, polya_value *result)
{
    const polya_model *model = self;
    polya_model *made;
    POLYA_TRY(polya_model_new(model->family, model->params, &made));
    return polya_give(result, made);
}

static polya_status log_evidence(void *self, const polya_value *, polya_value *result)
{
    polya_estimate evidence;
    POLYA_TRY(polya_model_log_evidence(self, &evidence));
    *result = polya_number(evidence.value);
    return POLYA_OK;
}

static polya_status evidence_error(void *self, const polya_value *, polya_value *result)
{
    polya_estimate evidence;
    POLYA_TRY(polya_model_log_evidence(self, &evidence));
    *result = polya_number(evidence.error);
    return POLYA_OK;
}

static polya_status predict(void *self, const polya_value *args, polya_value *result)
{
    return polya_model_predict(self, args[0], result);
}

static polya_status sample(void *self, const polya_value *args, polya_value *result)
{
    static const polya_param size = {"n", .accepts = POLYA_INTEGER,
                                     .range = POLYA_BETWEEN(0, POLYA_MAX_LENGTH)};
    const polya_model *model = self;
    polya_request request = {.rng = polya_rng_default()};
    POLYA_TRY(polya_model_require(model, model->family->sample, "sample"));
    if (model->family->supervised) {
        POLYA_TRY(polya_model_request_at(model, args[0], &request));
    } else {
        polya_value n;
        POLYA_TRY(polya_check(&size, args[0], &n));
        request.count = (size_t)n.number;
    }
    POLYA_OWNED_VALUE inputs = request.at;
    return model->family->sample(model, &request, result);
}

static const polya_param draw_options[] = {
    {"tolerance", "the share of its mass that a truncated draw may leave out", POLYA_NUMBER,
     .range = {'(', 0, 1, ')'}, .optional = true},
    {},
};

static polya_status draw(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *model = self;
    const bool supervised = model->family->supervised;
    polya_value tolerance = {};
    POLYA_TRY(polya_model_require(model, model->family->draw, "draw a realisation"));
    POLYA_TRY(polya_check_fields(draw_options, supervised || args[1].object ? args[1] : args[0],
                                 &tolerance));
    polya_request request = {.tolerance = tolerance.number, .rng = polya_rng_default()};
    if (supervised || args[1].object)
        POLYA_TRY(polya_model_request_at(model, args[0], &request));
    POLYA_OWNED_VALUE inputs = request.at;
    return model->family->draw(model, &request, result);
}

static polya_status params(void *self, const polya_value *, polya_value *result)
{
    const polya_model *model = self;
    return polya_name_values(model->family->params, model->params, result);
}

static polya_status observations(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer(((const polya_model *)self)->n);
    return POLYA_OK;
}

static polya_status family_name(void *self, const polya_value *, polya_value *result)
{
    return polya_give(result, polya_text_from(((const polya_model *)self)->family->name));
}

static polya_status note(void *self, const polya_value *, polya_value *result)
{
    *result = polya_wrap(polya_retain(((const polya_model *)self)->note));
    return POLYA_OK;
}

static const polya_param data_params[] = {
    {"data", "one observation or many; for a supervised family, the inputs x", POLYA_ANY},
    {"y", "for a supervised family, the responses", POLYA_ANY, .optional = true},
    {"options", "any that the family lists", POLYA_ANY, .optional = true},
    {},
};

#define WORDS "{\"a\", \"b\", \"a\", \"c\", \"a\"}"

static const polya_function verbs[] = {
    {"update",
     {"The posterior, as a new model; this one is unchanged.",
      "Any split of the data into batches gives the same posterior, up to Monte Carlo error where "
      "the family uses particles.",
      .example = "print(dp{alpha = 2}:update" WORDS ")"},
     data_params,
     "model",
     update},
    {"observe",
     {"Learns in place, for streams, and returns the model.",
      "After an error or Ctrl-C the model is as it was.",
      .example = "local m = dp{alpha = 2}\nfor _, word in ipairs" WORDS
                 " do m:observe(word) end\nprint(m)"},
     data_params,
     "model",
     observe,
     POLYA_MUTATES},
    {"fit",
     {"The posterior under the parameters that maximise the evidence.",
      "The search starts from this prior's parameters; each family's help says which are free. A "
      "last argument {fixed = {\"sigma\"}} holds some still. It is an error if the search fails or "
      "the data give no optimum, and the result's `note` names a parameter that ended on a bound.",
      .example = "print(dp{alpha = 1}:fit" WORDS ")"},
     data_params,
     "model",
     fit},
    {"prior",
     {"The same parameters, with no data.",
      .example = "print(dp{alpha = 2}:update" WORDS ":prior())"},
     nullptr,
     "model",
     prior},
    {"log_evidence",
     {"The log marginal likelihood of all that the model has seen; 0 for a prior.",
      .formula = "log p(x_1, ..., x_n) = sum over i of log p(x_i | x_1, ..., x_(i-1))",
      .example = "print(dp{alpha = 2}:update" WORDS ":log_evidence())"},
     nullptr,
     "number",
     log_evidence},
    {"evidence_error",
     {"The Monte Carlo standard error of the log evidence; 0 where that is exact.",
      .example = "print(dp{alpha = 2}:update" WORDS ":evidence_error())"},
     nullptr,
     "number",
     evidence_error},
    {"predict",
     {"The law of the next observation, noise included.",
      .example =
          "print(dp{alpha = 2, base = law.normal(0, 1)}:update{0.5, 0.5, 2}:predict():mean())"},
     POLYA_PARAMS({"at", "for a supervised family, the inputs", POLYA_ANY, .optional = true}),
     "law",
     predict},
    {"sample",
     {"The next observations, drawn jointly.", .example = "print(dp{alpha = 2}:sample(10))"},
     POLYA_PARAMS({"n", "how many; for a supervised family, their inputs", POLYA_ANY}),
     "any",
     sample},
    {"draw",
     {"One realisation of the random measure or function.",
      .example = "print(dp{alpha = 2, base = law.normal(0, 1)}:draw{tolerance = 1e-4})"},
     POLYA_PARAMS({"at", "for a supervised family, the inputs; for others, the options", POLYA_ANY,
                   .optional = true},
                  {"options", "{tolerance = the share of its mass that a draw may leave out}",
                   POLYA_TABLE, .optional = true}),
     "any",
     draw},
    {"params",
     {"The parameters, as a table.", .example = "print(py{alpha = 2, sigma = 0.5}:params().sigma)"},
     nullptr,
     "table",
     params},
    {"n",
     {"The number of observations seen.", .example = "print(dp{alpha = 2}:update" WORDS ".n)"},
     nullptr,
     "integer",
     observations,
     POLYA_PROPERTY},
    {"family",
     {"The name of the model's family.", .example = "print(dp{alpha = 2}.family)"},
     nullptr,
     "string",
     family_name,
     POLYA_PROPERTY},
    {"note",
     {"What `fit` has to say, such as that a parameter is on its boundary; or nil.",
      .example = "print(py{alpha = 1, sigma = 0.5}:fit(tally.counts{9, 10, 11}).note)"},
     nullptr,
     "string?",
     note,
     POLYA_PROPERTY},
    {},
};

static polya_status standing(void *, const polya_value *args, polya_value *result)
{
    const polya_model *model = args[0].object;
    const polya_family *family = model->family;
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, model->fingerprint);
    polya_table *facts = polya_table_new(0);
    POLYA_TRY(polya_give(result, facts));
    POLYA_TRY(polya_table_give(facts, "fingerprint", polya_text_from(fingerprint)));
    POLYA_TRY(polya_table_put(facts, "fitted", polya_integer((double)model->fitted)));
    POLYA_TRY(polya_table_put(facts, "supervised", polya_flag(family->supervised)));
    POLYA_TRY(polya_table_put(facts, "learns", polya_flag(family->observe)));
    POLYA_TRY(polya_table_put(facts, "carries", polya_flag(family->carry)));
    if (family->footing)
        POLYA_TRY(polya_table_give(facts, "footing", polya_text_from(family->footing(model))));
    return POLYA_OK;
}

static polya_status with(void *, const polya_value *args, polya_value *result)
{
    const polya_model *model = args[0].object;
    const polya_param *declared = model->family->params;
    POLYA_TRY(polya_check_names(declared, args[1]));
    polya_value values[POLYA_MAX_PARAMS];
    for (size_t i = 0; i < polya_param_count(declared); i++) {
        const polya_value changed = polya_table_get(args[1].object, declared[i].name);
        values[i] = polya_is_nil(changed) ? model->params[i] : changed;
    }
    polya_model *made;
    POLYA_TRY(polya_model_new(model->family, values, &made));
    *result = polya_wrap(made);
    return model->n > 0 ? polya_model_carry(made, model) : POLYA_OK;
}

static const polya_function functions[] = {
    {"core.standing",
     {"What a study must know of a model: its fingerprint, footing and fitted count."},
     POLYA_PARAMS({"model", .type = &polya_model_type}),
     "table",
     standing},
    {"core.with",
     {"The model with some parameters changed and, if it has seen data, the same data."},
     POLYA_PARAMS({"model", .type = &polya_model_type}, {"changes", .accepts = POLYA_TABLE}),
     "model",
     with},
    {},
};

POLYA_BUILTIN(model, .summary = "The verbs of every model.",
              .types = POLYA_TYPES(&polya_model_type), .functions = functions,
              .extensions = POLYA_EXTENSIONS({.type = &polya_model_type, .methods = verbs}));
