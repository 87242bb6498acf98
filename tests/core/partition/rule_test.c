/* Priors that give only a rule get every verb. */
#include <criterion/criterion.h>

#include "polya/plugin.h"
#include "polya/special.h"
#include "polya/species.h"

/* Gnedin's (2010) mixture of finite mixtures, of Gibbs type with sigma = -1. */
static polya_status gnedin_log_probability(const polya_model *model, const polya_spectrum *blocks,
                                           double *result)
{
    const double gamma = model->params[0].number, n = blocks->n, k = blocks->k;
    *result = polya_log_gamma(k) + polya_log_rising(1 - gamma, k - 1) +
              polya_log_rising(gamma, n - k) - polya_log_gamma(n) -
              polya_log_rising(1 + gamma, n - 1) + polya_gibbs_log_blocks(blocks, -1);
    return POLYA_OK;
}

static double gnedin_join(const polya_model *model, const polya_urn *urn, double size)
{
    return (size + 1) * (urn->n - urn->k + model->params[0].number);
}

static double gnedin_open(const polya_model *model, const polya_urn *urn)
{
    return urn->k * (urn->k - model->params[0].number);
}

static double gnedin_discount(const polya_model *)
{
    return -1;
}

/* One of two Pitman-Yor processes with alpha = 1, by a fair coin: not of Gibbs type. */
static const double coin_sigmas[] = {0.1, 0.8};

static double pitman_yor(const polya_spectrum *blocks, double sigma)
{
    return pow(sigma, blocks->k - 1) *
           exp(polya_log_rising(1 / sigma + 1, blocks->k - 1) - polya_log_rising(2, blocks->n - 1) +
               polya_gibbs_log_blocks(blocks, sigma));
}

static double chance_of_heads(const polya_spectrum *blocks)
{
    return 1 / (1 + pitman_yor(blocks, coin_sigmas[1]) / pitman_yor(blocks, coin_sigmas[0]));
}

static polya_status coin_log_probability(const polya_model *, const polya_spectrum *blocks,
                                         double *result)
{
    *result = log((pitman_yor(blocks, coin_sigmas[0]) + pitman_yor(blocks, coin_sigmas[1])) / 2);
    return POLYA_OK;
}

static double coin_join(const polya_model *, const polya_urn *urn, double size)
{
    return size - urn->latent;
}

static double coin_open(const polya_model *, const polya_urn *urn)
{
    return 1 + urn->k * urn->latent;
}

static polya_status coin_refresh(const polya_model *, const polya_spectrum *blocks, polya_rng *rng,
                                 double *latent)
{
    *latent = coin_sigmas[polya_random_uniform(rng) > chance_of_heads(blocks)];
    return POLYA_OK;
}

static polya_status coin_advance(const polya_model *, const polya_spectrum *, polya_rng *, double *)
{
    return POLYA_OK;
}

#define FAMILY(family_name, ...)                                                                   \
    &(const polya_family){                                                                         \
        POLYA_ABI(polya_family),                                                                   \
        family_name,                                                                               \
        {"A test.", .example = ""},                                                                \
        POLYA_PARAMS(                                                                              \
            {"gamma", "a shape", POLYA_NUMBER, .range = {'(', 0, 1, ')'}, .fitted = true},         \
            POLYA_BASE_PARAM),                                                                     \
        .interfaces = POLYA_INTERFACES(                                                            \
            {&polya_partition_interface,                                                           \
             &(const polya_partition_rule){POLYA_ABI(polya_partition_rule), __VA_ARGS__}})}

static const polya_plugin plugin = {
    POLYA_ABI(polya_plugin), "rules", "Test rules.",
    POLYA_FAMILIES(FAMILY("gnedin", gnedin_log_probability, gnedin_join, gnedin_open,
                          .discount = gnedin_discount),
                   /* A latent state, though unused, sends the host by way of log_probability. */
                   FAMILY("gnedin_latent", gnedin_log_probability, gnedin_join, gnedin_open,
                          coin_refresh, gnedin_discount),
                   FAMILY("gnedin_bare", gnedin_log_probability, gnedin_join, gnedin_open),
                   FAMILY("coin", coin_log_probability, coin_join, coin_open, coin_refresh),
                   FAMILY("coin_quick", coin_log_probability, coin_join, coin_open, coin_refresh,
                          .advance = coin_advance))};

static const double data[] = {5, 5, 5, 7, 9, 9, 5, 11};

static polya_model *model_after(const char *name, size_t count)
{
    cr_assert_eq(polya_register(&plugin), POLYA_OK, "%s", polya_message());
    polya_model *model;
    const polya_value params[] = {polya_number(0.4), {}};
    cr_assert_eq(polya_model_new(polya_find_family(name), params, &model), POLYA_OK);
    POLYA_OWNED polya_array *seen = polya_array_from(data, count);
    cr_assert_eq(polya_model_observe(model, (polya_value[]){polya_wrap(seen)}), POLYA_OK);
    return model;
}

static double expected_new(const polya_model *model, double more)
{
    double mean;
    cr_assert_eq(polya_species_expected(model, more, &mean), POLYA_OK, "%s", polya_message());
    return mean;
}

static double evidence_after(const char *name, size_t count)
{
    POLYA_OWNED polya_model *model = model_after(name, count);
    polya_estimate evidence;
    cr_assert_eq(polya_model_log_evidence(model, &evidence), POLYA_OK);
    return evidence.value;
}

Test(rule, discovery_is_a_ratio_of_evidences)
{
    for (const polya_family *const *family = plugin.families; *family; family++) {
        const char *name = (*family)->name;
        POLYA_OWNED polya_model *model = model_after(name, 7);
        double chance;
        cr_assert_eq(polya_species_discovery(model, 0, &chance), POLYA_OK);
        cr_assert_float_eq(log(chance), evidence_after(name, 8) - evidence_after(name, 7), 1e-12);
    }
}

Test(rule, samples_join_each_value_at_its_predictive_rate)
{
    enum { DRAWS = 4000, LENGTH = 4 };
    polya_rng rng = polya_rng_stream(2, 0);
    for (const polya_family *const *family = plugin.families; *family; family++) {
        const char *name = (*family)->name;
        POLYA_OWNED polya_model *model = model_after(name, 6);
        double hits = 0;
        for (int i = 0; i < DRAWS; i++) {
            POLYA_OWNED_VALUE sample = {};
            const polya_request request = {LENGTH, .rng = &rng};
            cr_assert_eq(model->family->sample(model, &request, &sample), POLYA_OK);
            hits += polya_points_of(sample).values[LENGTH - 1] == data[6];
        }
        const double chance = exp(evidence_after(name, 7) - evidence_after(name, 6));
        cr_assert_float_eq(hits / DRAWS, chance, 4 * sqrt(0.25 / DRAWS), "%s", name);
    }
}

/* Gnedin's equation (9): P(K_n = k) is V(n, k) times a Lah number. */
static double gnedin_chance(double gamma, double n, double k)
{
    return exp(polya_log_gamma(n + 1) - polya_log_gamma(k + 1) - polya_log_gamma(n - k + 1) +
               polya_log_rising(1 - gamma, k - 1) + polya_log_rising(gamma, n - k) -
               polya_log_rising(1 + gamma, n - 1));
}

Test(rule, gnedin_has_its_known_law_of_clusters)
{
    const double sizes[] = {300, 1e5}, tolerances[] = {1e-9, 2e-3};
    POLYA_OWNED polya_model *prior = model_after("gnedin", 0);
    for (size_t i = 0; i < POLYA_COUNT(sizes); i++) {
        polya_forecast forecast = {};
        cr_assert_eq(polya_species_forecast(prior, &sizes[i], 1, true, &forecast), POLYA_OK);
        POLYA_OWNED polya_law *law = forecast.law;
        double below = 0, mean = 0;
        for (int k = 1; k <= sizes[i]; k++) {
            below += gnedin_chance(0.4, sizes[i], k);
            mean += k * gnedin_chance(0.4, sizes[i], k);
            cr_assert_float_eq(polya_law_cdf(law, k), below, tolerances[i], "k = %d", k);
        }
        cr_assert_float_eq(forecast.mean / mean, 1, tolerances[i], "%g", forecast.mean / mean - 1);
    }
}

Test(rule, every_route_gives_the_same_forecast)
{
    POLYA_OWNED polya_model *gibbs = model_after("gnedin", 8);
    POLYA_OWNED polya_model *latent = model_after("gnedin_latent", 8);
    POLYA_OWNED polya_model *bare = model_after("gnedin_bare", 8);
    cr_assert_float_eq(expected_new(latent, 200), expected_new(gibbs, 200), 1e-8);
    cr_assert_float_eq(expected_new(bare, 10), expected_new(gibbs, 10), 0.1);
}

Test(rule, a_prior_not_of_gibbs_type_is_forecast_by_simulation)
{
    enum { MORE = 12 };
    POLYA_OWNED polya_model *slow = model_after("coin", 8);
    POLYA_OWNED polya_model *quick = model_after("coin_quick", 8);
    const polya_spectrum *seen = &polya_partition_tally(slow)->spectrum;
    double mean = 0;
    for (int side = 0; side < 2; side++) {
        double k = seen->k;
        for (int i = 0; i < MORE; i++)
            k += (1 + k * coin_sigmas[side]) / (1 + seen->n + i);
        mean += fabs(side - chance_of_heads(seen)) * (k - seen->k);
    }
    cr_assert_float_eq(expected_new(slow, MORE), mean, 0.15);
    cr_assert_float_eq(expected_new(quick, MORE), mean, 0.15);
    polya_estimate estimate;
    cr_assert_eq(polya_species_estimate_new(quick, MORE, &estimate), POLYA_OK);
    cr_assert_float_eq(estimate.value, mean, 4 * estimate.error);
    cr_assert(estimate.error < 0.05);
    cr_assert_eq(polya_species_expected(slow, 1e4, &mean), POLYA_LIMIT);
}

Test(rule, a_draw_has_the_predictive_as_its_mean)
{
    enum { DRAWS = 1000 };
    POLYA_OWNED polya_model *model = model_after("gnedin", 6);
    polya_rng rng = polya_rng_stream(3, 0);
    double first = 0;
    for (int i = 0; i < DRAWS; i++) {
        POLYA_OWNED_VALUE drawn = {};
        const polya_request request = {.tolerance = 1e-3, .rng = &rng};
        cr_assert_eq(model->family->draw(model, &request, &drawn), POLYA_OK);
        const polya_measure *measure = drawn.object;
        cr_assert_float_eq(polya_measure_mass(measure), 1, 1e-12);
        first += measure->weights[0] / DRAWS;
    }
    cr_assert_float_eq(first, exp(evidence_after("gnedin", 7) - evidence_after("gnedin", 6)),
                       0.025);
}
