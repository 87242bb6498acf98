/* The "ad" metric: chooses a route from what the two models say of their jumps. */
#include "core/ad/routes.h"
#include "core/levy/intensity.h"

static bool applies(polya_value a, polya_value b)
{
    return ad_opinion_class(a) != 0 && ad_opinion_class(a) == ad_opinion_class(b);
}

/* Two latent variables with one law would be coupled only to within rounding. */
static bool are_twins(const ad_opinion *a, const ad_opinion *b)
{
    const polya_family *family = a->model->family;
    if (!a->seen || family != b->model->family || !polya_partition_same_data(a->model, b->model))
        return a->model == b->model;
    for (size_t i = 0; family->params[i].name; i++) {
        if (!polya_equal(a->model->params[i], b->model->params[i]))
            return false;
    }
    return true;
}

static bool is_homogeneous(const ad_opinion *opinion)
{
    return !opinion->intensity || polya_intensity_is_homogeneous(opinion->intensity);
}

static polya_status take_route(const ad_opinion *a, const ad_opinion *b,
                               const polya_distance_options *options, polya_distance *distance)
{
    if (are_twins(a, b)) {
        distance->atoms = distance->jumps = distance->lower = distance->error = 0;
        distance->kind = POLYA_EXACT;
        return POLYA_OK;
    }
    if (!is_homogeneous(a) || !is_homogeneous(b))
        return ad_between_inhomogeneous(a->intensity, b->intensity, options->scale, distance);
    AD_OWNED_GROUND ground = {};
    POLYA_TRY(ad_ground_init(&ground, a, b, options->scale));
    POLYA_TRY(a->gamma && b->gamma ? ad_between_gammas(&ground, options->detail, distance)
                                   : ad_between_any(&ground, options->detail, distance));
    if (distance->kind == POLYA_EXACT && ground.support && !polya_support_is_exact(ground.support))
        distance->kind = POLYA_MONTE_CARLO;
    return POLYA_OK;
}

static polya_status measure(polya_value a, polya_value b, const polya_distance_options *options,
                            polya_distance *distance)
{
    AD_OWNED_OPINION first = {};
    AD_OWNED_OPINION second = {};
    POLYA_TRY(ad_opinion_init(&first, a.object));
    POLYA_TRY(ad_opinion_init(&second, b.object));
    POLYA_TRY(levy_check_spaces(first.base, second.base));
    POLYA_TRY(take_route(&first, &second, options, distance));
    distance->value = distance->atoms + distance->jumps;
    if (!isfinite(distance->value))
        return POLYA_FAIL(POLYA_NUMERICAL, "these models' jumps are beyond the range of numbers");
    /* The two can be equal, and then rounding may put them in the wrong order. */
    if (distance->lower > distance->value && distance->lower <= distance->value + distance->error)
        distance->lower = distance->value;
    return POLYA_OK;
}

const polya_metric ad_metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "ad",
    .between = "two CRMs or trait models, or two normalised random measures",
    .doc = {.summary = "The adapted extended Wasserstein discrepancy between Lévy intensities.",
            .details = "It bounds the Wasserstein distance over BL between the laws of two random "
                       "measures from above; `lower` in distance.detail bounds it from below. "
                       "Normalised measures are first scaled to a mean of 1. Between two random "
                       "intensities, or fixed jumps that are not gamma, `kind` is \"upper bound\".",
            .formula = "least mean of (M1 + M2) / 2 min(d(X, Y), 2) + W*(rho_X, rho_Y)",
            .example = "local data = tally.counts{5, 3, 1, 1}\n"
                       "local a, b = dp{alpha = 2}, ngg{alpha = 2, sigma = 0.5}\n"
                       "print(distance(a:update(data), b:update(data), {metric = \"ad\"}))"},
    .rank = POLYA_PREFERRED,
    .axioms = POLYA_SYMMETRIC,
    .applies = applies,
    .measure = measure,
};
