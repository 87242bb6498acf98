/* The CRMs that have names. */
#include "crm.h"

#define WIDE POLYA_BETWEEN(1e-30, 1e30)
#define ALPHA {"alpha", "the total weight of the base", POLYA_NUMBER, .range = WIDE, .fitted = true}
#define RATE                                                                                       \
    {"rate",        "how fast large jumps grow rare", POLYA_NUMBER,                                \
     .range = WIDE, .fallback = POLYA_DEFAULT(1),     .fitted = true}
#define SIGMA_HELP "the discount: a larger one puts more of the mass in small jumps"

static double number(const polya_model *model, const char *name)
{
    return polya_model_param(model, name).number;
}

static polya_status init_with(polya_model *model, polya_jumps jumps)
{
    POLYA_TRY(crm_start(model));
    return polya_intensity_add(model->state, jumps, polya_model_param(model, "base").object);
}

static polya_status init_tempered(polya_model *model, double sigma)
{
    return init_with(model,
                     polya_jumps_gengamma(number(model, "alpha"), sigma, number(model, "rate")));
}

static polya_status init_gamma(polya_model *model)
{
    return init_tempered(model, 0);
}

const polya_family crm_gamma = {
    CRM_FAMILY,
    .name = "crm.gamma",
    .doc = {.summary = "The gamma CRM, which normalises to the Dirichlet process.",
            .formula = "density(s) = alpha exp(-rate s) / s",
            .example = "print(crm.gamma{alpha = 3, rate = 2}:mean())"},
    .params = POLYA_PARAMS(ALPHA, RATE, CRM_BASE),
    .init = init_gamma,
};

static polya_status init_gengamma(polya_model *model)
{
    return init_tempered(model, number(model, "sigma"));
}

const polya_family crm_gengamma = {
    CRM_FAMILY,
    .name = "crm.gengamma",
    .doc = {.summary = "The generalised gamma CRM, which normalises to ngg.",
            .formula = "density(s) = alpha s^(-1 - sigma) exp(-rate s) / Gamma(1 - sigma)",
            .example = "print(crm.gengamma{alpha = 2, sigma = 0.25}:tail(0.1))"},
    .params = POLYA_PARAMS(
        ALPHA, {"sigma", SIGMA_HELP, POLYA_NUMBER, .range = {'[', 0, 1, ')'}, .fitted = true}, RATE,
        CRM_BASE),
    .init = init_gengamma,
};

static polya_status init_inverse_gaussian(polya_model *model)
{
    return init_tempered(model, 0.5);
}

const polya_family crm_inverse_gaussian = {
    CRM_FAMILY,
    .name = "crm.inverse_gaussian",
    .doc = {.summary = "The inverse Gaussian CRM: the generalised gamma with sigma = 1/2.",
            .formula = "density(s) = alpha s^(-3/2) exp(-rate s) / sqrt(pi)",
            .example = "print(crm.inverse_gaussian{alpha = 2}:laplace_exponent(3))"},
    .params = POLYA_PARAMS(ALPHA, RATE, CRM_BASE),
    .init = init_inverse_gaussian,
};

static polya_status init_stable(polya_model *model)
{
    const double sigma = number(model, "sigma");
    return init_with(model, polya_jumps_gengamma(sigma, sigma, 0));
}

const polya_family crm_stable = {
    CRM_FAMILY,
    .name = "crm.stable",
    .doc = {.summary = "The stable CRM, whose Laplace exponent is u^sigma.",
            .details =
                "Its mean is infinite, so it has no `scaled` version and no \"ad\" distance. "
                "It normalises to the Pitman-Yor process with alpha = 0.",
            .formula = "density(s) = sigma s^(-1 - sigma) / Gamma(1 - sigma)",
            .example = "print(crm.stable{sigma = 0.5}:laplace_exponent(4))"},
    .params = POLYA_PARAMS(
        {"sigma", SIGMA_HELP, POLYA_NUMBER, .range = {'[', 1e-9, 1, ')'}, .fitted = true},
        CRM_BASE),
    .init = init_stable,
};

static polya_status init_poisson(polya_model *model)
{
    return init_with(model, polya_jumps_point(number(model, "alpha"), 1));
}

const polya_family crm_poisson = {
    CRM_FAMILY,
    .name = "crm.poisson",
    .doc = {.summary = "The Poisson random measure: on average alpha atoms, each of weight 1.",
            .example = "print(crm.poisson{alpha = 5, base = law.uniform(0, 1)}:draw())"},
    .params = POLYA_PARAMS(ALPHA, CRM_BASE),
    .init = init_poisson,
};

enum { MASS, CONCENTRATION, SIGMA };

static polya_status init_beta(polya_model *model)
{
    const double concentration = model->params[CONCENTRATION].number;
    const double sigma = model->params[SIGMA].number;
    if (!(concentration + sigma > 0))
        return POLYA_FAIL(POLYA_INVALID, "concentration is %g, but must be above -sigma, %g",
                          concentration, 0 - sigma);
    return init_with(model, polya_jumps_beta(model->params[MASS].number, concentration, sigma));
}

static void narrow_beta(const polya_value *params, size_t index, polya_range *range)
{
    if (index == CONCENTRATION)
        range->low = 0 - params[SIGMA].number;
}

const polya_family crm_beta = {
    CRM_FAMILY,
    .name = "crm.beta",
    .doc = {.summary = "The three-parameter beta process, whose jumps are probabilities.",
            .formula = "density(s) = mass s^(-1 - sigma) (1 - s)^(c + sigma - 1) / "
                       "B(1 - sigma, c + sigma) for s < 1, with c the concentration",
            .example = "print(crm.beta{mass = 3, concentration = 1}:tail(0.5))"},
    .params = POLYA_PARAMS(
        {"mass", "the mean of the total mass", POLYA_NUMBER, .range = WIDE, .fitted = true},
        {"concentration", "above -sigma: a larger one makes the jumps smaller", POLYA_NUMBER,
         .range = {'(', -1, 1e12, ']'}, .fallback = POLYA_DEFAULT(1), .fitted = true},
        {"sigma", SIGMA_HELP, POLYA_NUMBER, .range = {'[', 0, 1, ')'}, .fallback = POLYA_DEFAULT(0),
         .fitted = true},
        CRM_BASE),
    .init = init_beta,
    .narrow = narrow_beta,
};
