/* Weibull clusters, for survival times that may be censored on the right. */
#include "components.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/vecmath.h"

enum { SHAPE, SCALE, LIKE };
enum { LOG_SHAPE = SCALE + 1, LOG_SCALE, FIELDS };
enum { TIME, EVENT };

/* Keeps the cumulative hazard, and sums of it over all members, finite. */
constexpr double MAX_LOG_HAZARD = 600.0;

static polya_component_layout layout(const polya_model *)
{
    return (polya_component_layout){
        .dimension = 1, .marked = true, .fields = FIELDS, .defining = LOG_SHAPE};
}

static const char *refuse(const polya_model *, const double *row)
{
    if (row[TIME] <= 0)
        return "must be a positive time";
    return row[EVENT] == 0 || row[EVENT] == 1 ? nullptr
                                              : "must be marked 1 (event) or 0 (censored)";
}

static void derive(const polya_model *, polya_clusters clusters, size_t k)
{
    FIELD(LOG_SHAPE, k) = log(fmax(FIELD(SHAPE, k), 1 / POLYA_MAX_DATUM));
    FIELD(LOG_SCALE, k) = log(fmax(FIELD(SCALE, k), 1 / POLYA_MAX_DATUM));
}

POLYA_VECTORIZED
static void score(const polya_model *, polya_clusters clusters, size_t count, const double *row,
                  double *scores)
{
    const double log_time = log(row[TIME]), event = row[EVENT];
    const double least = POLYA_LOG_TINY + event; /* a constant would be moved past the exp */
    for (size_t first = 0; first < count; first += POLYA_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            const size_t k = first + lane;
            const double z = FIELD(SHAPE, k) * (log_time - FIELD(LOG_SCALE, k));
            const double capped = z < MAX_LOG_HAZARD ? z : MAX_LOG_HAZARD;
            scores[k] = event * (FIELD(LOG_SHAPE, k) - log_time + capped) -
                        exp(capped > least ? capped : least);
        }
    }
}

static void sample(const polya_model *, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    row[TIME] = FIELD(SCALE, k) * pow(polya_random_exponential(rng), 1 / FIELD(SHAPE, k));
}

static double cdf(const polya_model *, polya_clusters clusters, size_t k, const double *row)
{
    return row[TIME] > 0 ? -expm1(-pow(row[TIME] / FIELD(SCALE, k), FIELD(SHAPE, k))) : 0;
}

static void moments(const polya_model *, polya_clusters clusters, size_t k, size_t, double *mean,
                    double *variance)
{
    const double first = polya_log_gamma(1 + 1 / FIELD(SHAPE, k));
    *mean = FIELD(SCALE, k) * exp(first);
    *variance = *mean * *mean * expm1(polya_log_gamma(1 + 2 / FIELD(SHAPE, k)) - 2 * first);
}

static const polya_component component = {
    .abi = POLYA_ABI(polya_component),
    .layout = layout,
    .refuse = refuse,
    .derive = derive,
    .score = score,
    .sample = sample,
    .prior = law_param,
    .cdf = cdf,
    .moments = moments,
    .support = from_zero,
};

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_like(model, LIKE));
    if (model->params[LIKE].object) {
        const double mean = spread_of(polya_points_of(model->params[LIKE]), TIME).mean;
        if (mean <= 0)
            return POLYA_FAIL(POLYA_INVALID, "like must hold positive times");
        POLYA_TRY(fill_gamma_param(model, SCALE, 1, 2 * mean));
    }
    POLYA_TRY(fill_gamma_param(model, SHAPE, 3, 3));
    POLYA_TRY(finish_like(model, LIKE));
    POLYA_TRY(check_law_param(model, SHAPE, true));
    return check_law_param(model, SCALE, true);
}

const polya_family weibull_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.weibull",
    .doc = {.summary = "Weibull clusters, for survival times with right censoring.",
            .details = "The data are times, or rows {time, event} with event 1 if it was seen and "
                       "0 if the time is censored. Not conjugate.",
            .formula = "survival exp(-(t / scale)^shape)",
            .example = "local data = {{2.1, 1}, {3, 0}, {0.4, 1}, {7.5, 1}, {9, 0}}\n"
                       "local m = mixture{prior = dp{alpha = 1}, "
                       "component = mixture.weibull{like = data}}\n"
                       "print(m:update(data):predict():survival(5))"},
    .params = POLYA_PARAMS(
        {"shape", "the prior of a cluster's shape; by default law.gamma(3, 1)",
         .interface = &polya_law_interface, .optional = true},
        {"scale", "the prior of its scale", .interface = &polya_law_interface, .optional = true},
        LIKE_PARAM(POLYA_ARRAY | POLYA_MATRIX)),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
};
