/* The distance that any two models have: that between their predictive laws. */
#include "core/contract/predictive.h"

#include "polya/model.h"
#include "polya/work.h"

static bool applies(polya_value a, polya_value b)
{
    const polya_model *first = polya_as(a, &polya_model_type);
    const polya_model *second = polya_as(b, &polya_model_type);
    return first && second && first->family->predict && second->family->predict &&
           first->family->supervised == second->family->supervised;
}

static bool is_estimated(const polya_model *model)
{
    polya_estimate evidence;
    return model->n > 0 &&
           (polya_model_log_evidence(model, &evidence) != POLYA_OK || evidence.error > 0);
}

/* Adds `weight` times the distance at one input, or at nil. */
static polya_status add_distance_at(const polya_model *a, const polya_model *b, polya_value at,
                                    double scale, double weight, polya_distance *sum)
{
    POLYA_OWNED_VALUE first = {0};
    POLYA_OWNED_VALUE second = {0};
    POLYA_TRY(polya_model_predict(a, at, &first));
    POLYA_TRY(polya_model_predict(b, at, &second));
    polya_distance here;
    POLYA_TRY(
        polya_measure_distance(first, second, &(polya_distance_options){.scale = scale}, &here));
    sum->value += weight * here.value;
    sum->error += weight * here.error;
    sum->kind = here.kind > sum->kind ? here.kind : sum->kind;
    return POLYA_OK;
}

polya_status polya_distance_inputs(const polya_model *a, const polya_model *b, polya_value at,
                                   polya_value *inputs)
{
    const polya_model *informed = a->n >= b->n ? a : b;
    if (!polya_is_nil(at)) {
        polya_param param = a->family->data[0];
        param.name = "at";
        POLYA_TRY(polya_check(&param, at, inputs));
    } else if (informed->n > 0 && informed->family->inputs) {
        POLYA_TRY(informed->family->inputs(informed, inputs));
    }
    const polya_sequence *sequence = polya_sequence_of(*inputs);
    if (!sequence || sequence->count(inputs->object) == 0)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "there are no inputs to compare at; give them as {at = ...}");
    return POLYA_OK;
}

/* A bare number or label where that is possible, since it asks for a law on the line. */
static polya_status one_input(polya_value inputs, size_t index, polya_value *input)
{
    const polya_points points = polya_points_of(inputs);
    if (points.dimension == 1) {
        *input = polya_number(points.values[index]);
        return POLYA_OK;
    }
    if (polya_as(inputs, &polya_labels_type))
        return polya_sequence_of(inputs)->item(inputs.object, index, input);
    return polya_select(inputs, &index, 1, input);
}

static polya_status average_over_inputs(const polya_model *a, const polya_model *b,
                                        const polya_distance_options *options, polya_distance *mean)
{
    POLYA_OWNED_VALUE inputs = {0};
    POLYA_TRY(polya_distance_inputs(a, b, options->at, &inputs));
    const size_t count = polya_sequence_of(inputs)->count(inputs.object);
    for (size_t i = 0; i < count; i++) {
        POLYA_OWNED_VALUE input = {0};
        POLYA_TRY(polya_poll((double)i, (double)count));
        POLYA_TRY(one_input(inputs, i, &input));
        POLYA_TRY(add_distance_at(a, b, input, options->scale, 1 / (double)count, mean));
    }
    return POLYA_OK;
}

static polya_status measure(polya_value a, polya_value b, const polya_distance_options *options,
                            polya_distance *distance)
{
    const polya_model *first = a.object, *second = b.object;
    if (first->family->supervised)
        POLYA_TRY(average_over_inputs(first, second, options, distance));
    else
        POLYA_TRY(add_distance_at(first, second, options->at, options->scale, 1, distance));
    if (is_estimated(first) || is_estimated(second))
        distance->kind = POLYA_MONTE_CARLO;
    return POLYA_OK;
}

const polya_metric polya_predictive_metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "predictive",
    .between = "any two models",
    .doc = {"The bounded Lipschitz distance between the laws of the next observation.",
            "For supervised models it is the mean over the inputs `at`. Where a model uses "
            "particles or a chain, its kind is \"monte carlo\", and `error` covers only the "
            "distance between the two estimated laws.",
            .example = "local a, b = dp{alpha = 1}:update{1, 1, 2}, dp{alpha = 5}:update{1, 1, 2}\n"
                       "print(distance(a, b, {metric = \"predictive\"}))"},
    .rank = POLYA_FALLBACK,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = applies,
    .measure = measure,
};
