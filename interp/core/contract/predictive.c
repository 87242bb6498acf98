/* The distance that any two models have: that between their predictive laws. */
#include "core/contract/predictive.h"

#include <math.h>

#include "core/contract/model.h"
#include "polya/montecarlo.h"
#include "polya/work.h"

/* The Monte Carlo error costs several distances, so it is averaged over at most so many inputs. */
enum { MOST_PROBES = 8 };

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

/* Two models, the unit of their distance, and its sum over the inputs so far. */
typedef struct comparison {
    const polya_model *models[2];
    polya_distance_options ground;
    bool detail; /* whether the error is wanted */
    polya_distance sum;
    double noise; /* the Monte Carlo errors, at the `probes` inputs where they were found */
    size_t probes;
} comparison;

static polya_status predict_without(const polya_model *model, polya_value at, size_t batch,
                                    polya_value *law)
{
    polya_request request = {.rng = polya_rng_default(), .omitted = batch};
    POLYA_TRY(polya_model_request_at(model, at, &request));
    POLYA_OWNED_VALUE inputs = request.at;
    return model->family->predict(model, &request, law);
}

/* The jackknife's estimate of how far a model's law is from the one that endless draws give. */
static polya_status add_noise(comparison *job, const polya_model *model, polya_value at,
                              polya_value law)
{
    double squares = 0;
    for (size_t batch = 1; batch <= POLYA_BATCHES; batch++) {
        POLYA_OWNED_VALUE rest = {};
        polya_distance shift;
        POLYA_TRY(predict_without(model, at, batch, &rest));
        POLYA_TRY(polya_measure_distance(law, rest, &job->ground, &shift));
        squares += shift.value * shift.value;
    }
    job->noise += sqrt(squares * (POLYA_BATCHES - 1) / POLYA_BATCHES);
    return POLYA_OK;
}

/* By the triangle inequality, the distance is off by at most the sum of the two laws' errors. */
static polya_status add_distance_at(comparison *job, polya_value at, bool probe)
{
    POLYA_OWNED_VALUE first = {};
    POLYA_OWNED_VALUE second = {};
    POLYA_TRY(polya_model_predict(job->models[0], at, &first));
    POLYA_TRY(polya_model_predict(job->models[1], at, &second));
    polya_distance here;
    POLYA_TRY(polya_measure_distance(first, second, &job->ground, &here));
    job->sum.value += here.value;
    job->sum.error += here.error;
    job->sum.kind = here.kind > job->sum.kind ? here.kind : job->sum.kind;
    job->probes += probe;
    for (size_t m = 0; m < 2; m++) {
        if (!probe || !is_estimated(job->models[m]))
            continue;
        job->sum.kind = POLYA_MONTE_CARLO;
        if (job->detail)
            POLYA_TRY(add_noise(job, job->models[m], at, m == 0 ? first : second));
    }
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

static polya_status add_over_inputs(comparison *job, polya_value at, size_t *count)
{
    POLYA_OWNED_VALUE inputs = {};
    POLYA_TRY(polya_distance_inputs(job->models[0], job->models[1], at, &inputs));
    *count = polya_sequence_of(inputs)->count(inputs.object);
    const size_t step = (*count + MOST_PROBES - 1) / MOST_PROBES;
    for (size_t i = 0; i < *count; i++) {
        POLYA_OWNED_VALUE input = {};
        POLYA_TRY(polya_poll((double)i, (double)*count));
        POLYA_TRY(one_input(inputs, i, &input));
        POLYA_TRY(add_distance_at(job, input, i % step == step / 2));
    }
    return POLYA_OK;
}

static polya_status measure(polya_value a, polya_value b, const polya_distance_options *options,
                            polya_distance *distance)
{
    comparison job = {{a.object, b.object}, {.scale = options->scale}, options->detail};
    size_t count = 1;
    if (job.models[0]->family->supervised)
        POLYA_TRY(add_over_inputs(&job, options->at, &count));
    else
        POLYA_TRY(add_distance_at(&job, options->at, true));
    distance->value = job.sum.value / (double)count;
    distance->error = job.sum.error / (double)count + job.noise / (double)job.probes;
    distance->kind = job.sum.kind;
    return POLYA_OK;
}

const polya_metric polya_predictive_metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "predictive",
    .between = "any two models",
    .doc = {"The bounded Lipschitz distance between the laws of the next observation.",
            "For supervised models it is the mean over the inputs `at`. Where a model uses "
            "particles or a chain, its kind is \"monte carlo\", and `error` adds each law's "
            "standard error, found by the jackknife over its islands or chains.",
            .example = "local a, b = dp{alpha = 1}:update{1, 1, 2}, dp{alpha = 5}:update{1, 1, 2}\n"
                       "print(distance(a, b, {metric = \"predictive\"}))"},
    .rank = POLYA_FALLBACK,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = applies,
    .measure = measure,
};
