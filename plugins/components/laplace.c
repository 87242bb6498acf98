/* Laplace clusters: a component made from just a likelihood and a prior. */
#include "components.h"
#include "polya/variates.h"

enum { LOCATION, SCALE, LIKE };
enum { HEIGHT = SCALE + 1, RATE, FIELDS };

static polya_component_layout layout(const polya_model *)
{
    return (polya_component_layout){.dimension = 1, .fields = FIELDS, .defining = HEIGHT};
}

static void derive(const polya_model *, polya_clusters clusters, size_t k)
{
    FIELD(RATE, k) = 1 / fmax(FIELD(SCALE, k), 1 / POLYA_MAX_DATUM);
    FIELD(HEIGHT, k) = log(FIELD(RATE, k) / 2);
}

static void score(const polya_model *, polya_clusters clusters, size_t count, const double *row,
                  double *scores)
{
    const double x = *row;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        scores[k] = FIELD(HEIGHT, k) - FIELD(RATE, k) * fabs(x - FIELD(LOCATION, k));
}

static void sample(const polya_model *, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    const double sign = polya_random_below(rng, 2) ? 1 : -1;
    *row = FIELD(LOCATION, k) + sign * FIELD(SCALE, k) * polya_random_exponential(rng);
}

static double cdf(const polya_model *, polya_clusters clusters, size_t k, const double *row)
{
    const double z = (*row - FIELD(LOCATION, k)) * FIELD(RATE, k), tail = exp(-fabs(z)) / 2;
    return z < 0 ? tail : 1 - tail;
}

static void moments(const polya_model *, polya_clusters clusters, size_t k, size_t, double *mean,
                    double *variance)
{
    *mean = FIELD(LOCATION, k);
    *variance = 2 * FIELD(SCALE, k) * FIELD(SCALE, k);
}

static const polya_component component = {
    .abi = POLYA_ABI(polya_component),
    .layout = layout,
    .derive = derive,
    .score = score,
    .sample = sample,
    .prior = law_param,
    .cdf = cdf,
    .moments = moments,
};

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_like(model, LIKE));
    if (model->params[LIKE].object) {
        const spread data = spread_of(polya_points_of(model->params[LIKE]), 0);
        polya_law *location;
        POLYA_TRY(polya_law_normal(data.mean, sqrt(2 * data.variance), &location));
        fill_param(model, LOCATION, polya_wrap(location));
        POLYA_TRY(fill_gamma_param(model, SCALE, 3, sqrt(data.variance) / 4));
    }
    POLYA_TRY(finish_like(model, LIKE));
    POLYA_TRY(check_law_param(model, LOCATION, false));
    return check_law_param(model, SCALE, true);
}

const polya_family laplace_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.laplace",
    .doc = {.summary = "Laplace clusters, whose tails are heavier than normal ones.",
            .details = "Not conjugate: the engines keep and update each cluster's parameters.",
            .formula = "density exp(-|x - location| / scale) / (2 scale)",
            .example = "print(mixture.laplace{location = law.normal(0, 5), "
                       "scale = law.gamma(2, 2)})"},
    .params = POLYA_PARAMS(
        {"location", "the prior of a cluster's centre", .interface = &polya_law_interface,
         .optional = true},
        {"scale", "the prior of its scale", .interface = &polya_law_interface, .optional = true},
        LIKE_PARAM(POLYA_ARRAY)),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
};
