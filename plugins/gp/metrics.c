/* Distances between two Gaussian processes, through the laws of f at some inputs. */
#include "family.h"
#include "polya/gaussian.h"

/* Their cost grows as the cube of the number of values compared. */
enum { MAX_VALUES = 10000, MOST_DEFAULT_INPUTS = 1000 };

typedef polya_status gaussian_distance(polya_gaussian a, polya_gaussian b,
                                       polya_distance *distance);

static bool applies(polya_value a, polya_value b)
{
    return polya_model_is(a, &gp_family) && polya_model_is(b, &gp_family);
}

/* The law of f at the inputs; `law` and `mean` own what `gaussian` points to. */
typedef struct marginal {
    polya_law *law;
    double *mean;
    polya_gaussian gaussian;
} marginal;

static void free_marginal(marginal *self)
{
    polya_release(self->law);
    polya_free(self->mean);
}

#define OWNED_MARGINAL [[gnu::cleanup(free_marginal)]] marginal

static polya_status marginal_at(const polya_model *model, polya_value at, marginal *result)
{
    POLYA_TRY(gp_law(gp_query_of(model, at), false, &result->law));
    POLYA_NEED(result->mean = polya_alloc(result->law->dimension, sizeof *result->mean));
    POLYA_TRY(polya_law_mean(result->law, result->mean));
    result->gaussian = (polya_gaussian){result->law->dimension, result->mean};
    return polya_law_covariance(result->law, &result->gaussian.covariance);
}

static polya_status check_sizes(const polya_model *a, const polya_model *b, size_t points)
{
    const size_t outputs = gp_outputs(a->state);
    if (outputs != gp_outputs(b->state))
        return POLYA_FAIL(POLYA_UNDEFINED, "the processes have %zu and %zu outputs", outputs,
                          gp_outputs(b->state));
    if (points * outputs > MAX_VALUES)
        return POLYA_FAIL(POLYA_LIMIT,
                          "this would compare %zu values of f jointly, but the limit is %d; choose "
                          "fewer inputs with {at = ...}, or {metric = \"predictive\"}",
                          points * outputs, MAX_VALUES);
    return POLYA_OK;
}

/* Steps of the golden ratio cover the rows evenly, and fall in with no period of a grid. */
static polya_status thin(polya_value *inputs)
{
    const size_t count = polya_points_of(*inputs).count;
    if (count <= MOST_DEFAULT_INPUTS)
        return POLYA_OK;
    size_t rows[MOST_DEFAULT_INPUTS];
    for (size_t i = 0; i < MOST_DEFAULT_INPUTS; i++) {
        const double within = fmod((double)i * 0.6180339887498949, 1);
        const size_t first = i * count / MOST_DEFAULT_INPUTS;
        const size_t end = (i + 1) * count / MOST_DEFAULT_INPUTS;
        rows[i] = first + (size_t)(within * (double)(end - first));
    }
    POLYA_OWNED_VALUE all = *inputs;
    *inputs = (polya_value){};
    return polya_select(all, rows, MOST_DEFAULT_INPUTS, inputs);
}

static polya_status measure_with(gaussian_distance *formula, polya_value a, polya_value b,
                                 const polya_distance_options *options, polya_distance *distance)
{
    POLYA_OWNED_VALUE at = {};
    OWNED_MARGINAL first = {};
    OWNED_MARGINAL second = {};
    POLYA_TRY(polya_distance_inputs(a.object, b.object, options->at, &at));
    if (formula == polya_gaussian_w2 && polya_is_nil(options->at))
        POLYA_TRY(thin(&at));
    const size_t points = polya_points_of(at).count;
    POLYA_TRY(check_sizes(a.object, b.object, points));
    POLYA_TRY(marginal_at(a.object, at, &first));
    POLYA_TRY(marginal_at(b.object, at, &second));
    POLYA_TRY(formula(first.gaussian, second.gaussian, distance));
    const double unit = formula == polya_gaussian_w2 ? options->scale * sqrt((double)points) : 1;
    distance->value /= unit;
    distance->error /= unit;
    return POLYA_OK;
}

static polya_status w2(polya_value a, polya_value b, const polya_distance_options *options,
                       polya_distance *distance)
{
    return measure_with(polya_gaussian_w2, a, b, options, distance);
}

static polya_status kl(polya_value a, polya_value b, const polya_distance_options *options,
                       polya_distance *distance)
{
    POLYA_TRY(measure_with(polya_gaussian_kl, a, b, options, distance));
    /* A smooth kernel's least variances are above 0, but cannot be told from it. */
    if (isinf(distance->value))
        return POLYA_FAIL(POLYA_NUMERICAL,
                          "\"kl\" is infinite, or too large to be known: one process all but fixes "
                          "f at some of the points; use fewer or more distant ones, or \"w2\"");
    return POLYA_OK;
}

static polya_status hellinger(polya_value a, polya_value b, const polya_distance_options *options,
                              polya_distance *distance)
{
    return measure_with(polya_gaussian_hellinger, a, b, options, distance);
}

#define EXAMPLE(metric)                                                                            \
    "local a, b = gp{kernel = kernel.matern{nu = 0.5}}, gp{kernel = kernel.matern{nu = 2.5}}\n"    \
    "print(distance(a, b, {metric = \"" metric "\", at = {0, 1, 2}}))"

const polya_metric gp_w2 = {
    .abi = POLYA_ABI(polya_metric),
    .name = "w2",
    .between = "Gaussian processes",
    .doc = {.summary =
                "The Wasserstein distance between the laws of f at the inputs `at`, per point.",
            .details = "It is divided by the square root of the number of points, and so is a root "
                       "mean square in the units of y. `at` defaults to the inputs seen, or to "
                       "1,000 of them, spread evenly over the rows, if there are more.",
            .example = EXAMPLE("w2")},
    .rank = POLYA_PREFERRED,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = applies,
    .measure = w2,
};

const polya_metric gp_kl = {
    .abi = POLYA_ABI(polya_metric),
    .name = "kl",
    .between = "Gaussian processes",
    .doc = {.summary = "The Kullback-Leibler divergence between the laws of f at the inputs `at`.",
            .details =
                "It grows with the number of points, and smooth kernels need them well apart.",
            .example = EXAMPLE("kl")},
    .applies = applies,
    .measure = kl,
};

const polya_metric gp_hellinger = {
    .abi = POLYA_ABI(polya_metric),
    .name = "hellinger",
    .between = "Gaussian processes",
    .doc = {.summary = "The Hellinger distance between the laws of f at the inputs `at`.",
            .details =
                "It nears 1 as the points grow in number, and smooth kernels need them well apart.",
            .example = EXAMPLE("hellinger")},
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = applies,
    .measure = hellinger,
};
