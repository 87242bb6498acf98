/* The normalised generalised gamma process. The latent state of its urn is the mass M. */
#include "polya/plugin.h"
#include "mass.h"
#include "polya/levy.h"
#include "polya/variates.h"

static double alpha_of(const polya_model *model)
{
    return model->params[0].number;
}

static double sigma_of(const polya_model *model)
{
    return model->params[1].number;
}

static polya_status latent_form(const polya_model *model, double n, double k,
                                polya_latent_form *form)
{
    return ngg_mass_form(alpha_of(model), sigma_of(model), n, k, form);
}

static polya_status log_probability(const polya_model *model, const polya_spectrum *blocks,
                                    double *result)
{
    POLYA_TRY(ngg_log_weight(alpha_of(model), sigma_of(model), blocks->n, blocks->k, result));
    *result += polya_gibbs_log_blocks(blocks, sigma_of(model));
    return POLYA_OK;
}

static double join_weight(const polya_model *model, const polya_urn *, double size)
{
    return size - sigma_of(model);
}

static double open_weight(const polya_model *, const polya_urn *urn)
{
    return urn->latent;
}

static polya_status refresh(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                            double *mass)
{
    polya_latent_form form = {};
    POLYA_TRY(latent_form(model, blocks->n, blocks->k, &form));
    *mass = polya_latent_draw(&form, rng).value;
    return POLYA_OK;
}

/*
 * U is the time of the last arrival. In the time log(1 + u), new values arrive at the rate M and
 * old ones at the rate n - k sigma; the next arrival is the earlier of two clocks.
 */
static polya_status advance(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                            double *mass)
{
    const double sigma = sigma_of(model), old_rate = blocks->n - blocks->k * sigma;
    const double by_new = sigma * polya_random_exponential(rng);
    const double wait = sigma * polya_random_exponential(rng) / old_rate;
    const double growth = wait < 1e-5 ? wait * (1 + wait * (0.5 + wait / 6)) : expm1(wait);
    const double by_old = *mass * growth;
    *mass += by_new < by_old ? by_new : by_old;
    return POLYA_OK;
}

/* With a greater alpha every value is new, as far as a double can tell, and integrals overflow. */
static double forecast_alpha(const polya_model *model)
{
    return fmin(alpha_of(model), 1e100);
}

/* V(n + 1, k + 1) / V(n + 1, k) is the mean of M given n + 1 and k. */
static polya_status mean_open(const polya_model *model, double n, double k, double *weight)
{
    polya_latent_form form = {};
    POLYA_TRY(ngg_mass_form(forecast_alpha(model), sigma_of(model), n + 1, k, &form));
    POLYA_OWNED polya_latent *latent = nullptr;
    POLYA_TRY(polya_latent_new(&form, &latent));
    *weight = polya_latent_mean(latent);
    return POLYA_OK;
}

static polya_status expect(const polya_model *model, const polya_spectrum *blocks, double more,
                           double *opened, double *discovery)
{
    POLYA_OWNED polya_intensity *intensity = polya_intensity_new();
    POLYA_NEED(intensity);
    POLYA_TRY(polya_intensity_add(
        intensity, polya_jumps_gengamma(forecast_alpha(model), sigma_of(model), 1), nullptr));
    return polya_normalized_expect(intensity, blocks, more, opened, discovery);
}

static const polya_partition_rule rule = {
    .abi = POLYA_ABI(polya_partition_rule),
    .log_probability = log_probability,
    .join = join_weight,
    .open = open_weight,
    .refresh = refresh,
    .discount = sigma_of,
    .advance = advance,
    .mean_open = mean_open,
    .expect = expect,
};

static const polya_latent_table latent = {POLYA_ABI(polya_latent_table), latent_form};

static const polya_family ngg = {
    .abi = POLYA_ABI(polya_family),
    .name = "ngg",
    .doc = {.summary = "The normalised generalised gamma process, under which distinct values grow "
                       "as n^sigma.",
            .details =
                "With sigma = 0 it is the Dirichlet process, and with 1/2 the normalised "
                "inverse Gaussian. The beta of other software is alpha / sigma. The base law "
                "must be diffuse.",
            .formula = "jumps have the intensity alpha s^(-1 - sigma) e^(-s) / Gamma(1 - sigma)",
            .example = "local seen = ngg{alpha = 2, sigma = 0.5}:update{'oak', 'ash', 'oak'}\n"
                       "print(seen:discovery(), seen:latent_mass():mean())"},
    .params = POLYA_PARAMS({"alpha", "the mean mass before normalising", POLYA_NUMBER,
                            .range = POLYA_AT_LEAST(1e-100), .fitted = true},
                           {"sigma", "the discount: the weight that each value seen gives up",
                            POLYA_NUMBER, .range = {'[', 0, 1, ')'}, .fitted = true},
                           POLYA_BASE_PARAM),
    .interfaces =
        POLYA_INTERFACES({&polya_partition_interface, &rule}, {&polya_latent_interface, &latent}),
};

POLYA_PLUGIN(ngg, .summary = "The normalised generalised gamma process.",
             .families = POLYA_FAMILIES(&ngg));
