/* Poisson clusters under a gamma prior, whose predictive laws are negative binomial. */
#include "components.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/vecmath.h"

enum { SHAPE, RATE, LIKE };
enum { SIZE, TOTAL, LOG_FACTORIALS, LOG_OF_ZERO, LOG_STEP, FIELDS };

#define PARAM(name) (model->params[name].number)

/* Up to here a rising factorial is quickest as a product, which cannot overflow. */
enum { SHORT_PRODUCT = 12 };
constexpr double MAX_COUNT = 1e9;

static polya_component_layout layout(const polya_model *)
{
    return (polya_component_layout){
        .dimension = 1, .discrete = true, .fields = FIELDS, .defining = LOG_OF_ZERO};
}

static const char *refuse(const polya_model *, const double *row)
{
    const bool is_count = *row >= 0 && *row <= MAX_COUNT && *row == floor(*row);
    return is_count ? nullptr : "must be a whole number from 0 to 1e9";
}

static void clear(const polya_model *, polya_clusters clusters, size_t k)
{
    FIELD(SIZE, k) = FIELD(TOTAL, k) = FIELD(LOG_FACTORIALS, k) = 0;
}

static double log_factorial(const polya_model *, double count)
{
    return polya_log_gamma(count + 1);
}

static void tally(const polya_model *model, polya_clusters clusters, size_t k, const double *row,
                  double sign)
{
    FIELD(SIZE, k) += sign;
    FIELD(TOTAL, k) += sign * *row;
    FIELD(LOG_FACTORIALS, k) += sign * recall(model->state, log_factorial, model, *row);
}

static void derive(const polya_model *model, polya_clusters clusters, size_t k)
{
    const double rate = PARAM(RATE) + FIELD(SIZE, k);
    FIELD(LOG_OF_ZERO, k) = -(PARAM(SHAPE) + FIELD(TOTAL, k)) * log1p(1 / rate);
    FIELD(LOG_STEP, k) = -log1p(rate);
}

POLYA_VECTORIZED
static void log_short_risings(const double *totals, double shape, size_t count, int x, double *logs)
{
    for (size_t first = 0; first < count; first += POLYA_LANES) {
        double products[POLYA_LANES] = {1, 1, 1, 1};
        for (int i = 0; i < x; i++) {
#pragma omp simd
            for (size_t lane = 0; lane < POLYA_LANES; lane++)
                products[lane] *= totals[first + lane] + (shape + i);
        }
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++)
            logs[first + lane] = log(products[lane]);
    }
}

static void score(const polya_model *model, polya_clusters clusters, size_t count,
                  const double *row, double *scores)
{
    const double x = *row, divisor = recall(model->state, log_factorial, model, x);
    if (x <= SHORT_PRODUCT)
        log_short_risings(&FIELD(TOTAL, 0), PARAM(SHAPE), count, (int)x, scores);
    for (size_t k = 0; k < count; k++) {
        if (x > SHORT_PRODUCT)
            scores[k] = polya_log_rising(PARAM(SHAPE) + FIELD(TOTAL, k), x);
        scores[k] += FIELD(LOG_OF_ZERO, k) + x * FIELD(LOG_STEP, k) - divisor;
    }
}

static double log_marginal(const polya_model *model, polya_clusters clusters, size_t k)
{
    const double size = FIELD(SIZE, k), total = FIELD(TOTAL, k);
    return polya_log_rising(PARAM(SHAPE), total) - PARAM(SHAPE) * log1p(size / PARAM(RATE)) -
           total * log(PARAM(RATE) + size) - FIELD(LOG_FACTORIALS, k);
}

static double draw_mean(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng)
{
    return polya_random_gamma(rng, PARAM(SHAPE) + FIELD(TOTAL, k)) / (PARAM(RATE) + FIELD(SIZE, k));
}

static void sample(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    *row = polya_random_poisson(rng, draw_mean(model, clusters, k, rng));
}

static void realise(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng)
{
    FIELD(TOTAL, k) = draw_mean(model, clusters, k, rng) * (PARAM(RATE) + POLYA_CERTAINTY);
    FIELD(SIZE, k) = POLYA_CERTAINTY;
}

static double cdf(const polya_model *model, polya_clusters clusters, size_t k, const double *row)
{
    const double step = 1 / (PARAM(RATE) + FIELD(SIZE, k) + 1);
    return *row < 0 ? 0 : polya_beta_q(floor(*row) + 1, PARAM(SHAPE) + FIELD(TOTAL, k), step);
}

static void moments(const polya_model *model, polya_clusters clusters, size_t k, size_t,
                    double *mean, double *variance)
{
    const double rate = PARAM(RATE) + FIELD(SIZE, k);
    *mean = (PARAM(SHAPE) + FIELD(TOTAL, k)) / rate;
    *variance = *mean * (1 + 1 / rate);
}

static const polya_component component = {
    .abi = POLYA_ABI(polya_component),
    .layout = layout,
    .refuse = refuse,
    .derive = derive,
    .score = score,
    .sample = sample,
    .clear = clear,
    .tally = tally,
    .log_marginal = log_marginal,
    .realise = realise,
    .cdf = cdf,
    .moments = moments,
    .support = from_zero,
};

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_like(model, LIKE));
    if (model->params[LIKE].object) {
        const spread data = spread_of(polya_points_of(model->params[LIKE]), 0);
        fill_param(model, RATE, polya_number(PARAM(SHAPE) / fmax(data.mean, 0.1)));
    }
    POLYA_TRY(finish_like(model, LIKE));
    POLYA_NEED(model->state = polya_alloc_zeroed(1, sizeof(size_memo)));
    return POLYA_OK;
}

const polya_family poisson_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.poisson",
    .doc = {.summary = "Poisson clusters, for counts.",
            .details = "With `like`, the prior expects the data's mean.",
            .formula = "a cluster's mean ~ gamma(shape, rate)",
            .example = "print(mixture.poisson{like = {0, 1, 0, 2, 11, 9, 14}})"},
    .params = POLYA_PARAMS({"shape", "the shape of the mean's prior", .accepts = POLYA_NUMBER,
                            .range = SHAPE_RANGE, .fallback = POLYA_DEFAULT(1)},
                           {"rate", "the rate of the mean's prior", .accepts = POLYA_NUMBER,
                            .range = STRENGTH_RANGE, .optional = true},
                           LIKE_PARAM(POLYA_ARRAY)),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
    .destroy = free_state,
};
