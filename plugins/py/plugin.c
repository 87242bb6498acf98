/* The Pitman-Yor process. */
#include "polya/plugin.h"
#include "polya/latent.h"
#include "polya/special.h"

enum { ALPHA, SIGMA };

static double alpha_of(const polya_model *model)
{
    return model->params[ALPHA].number;
}

static double sigma_of(const polya_model *model)
{
    return model->params[SIGMA].number;
}

/* Whether sigma is too small to divide by, and to matter. */
static bool is_dirichlet(const polya_model *model)
{
    return sigma_of(model) <= 1e-100 * alpha_of(model);
}

static polya_status check(const polya_model *model)
{
    if (alpha_of(model) <= -sigma_of(model))
        return POLYA_FAIL(POLYA_INVALID, "alpha is %g, but must be above -sigma, which is %g",
                          alpha_of(model), 0 - sigma_of(model));
    return POLYA_OK;
}

static void narrow(const polya_value *params, size_t index, polya_range *range)
{
    if (index == ALPHA)
        range->low = 0 - params[SIGMA].number;
}

/* Pitman's sampling formula. */
static polya_status log_probability(const polya_model *model, const polya_spectrum *blocks,
                                    double *result)
{
    const double alpha = alpha_of(model), sigma = sigma_of(model), later = blocks->k - 1;
    const double opening =
        is_dirichlet(model) ? later * log(alpha)
                            : later * log(sigma) + polya_log_rising((alpha + sigma) / sigma, later);
    *result = opening - polya_log_rising(alpha + 1, blocks->n - 1) +
              polya_gibbs_log_blocks(blocks, sigma);
    return POLYA_OK;
}

static double join_weight(const polya_model *model, const polya_urn *, double size)
{
    return size - sigma_of(model);
}

static double open_weight(const polya_model *model, const polya_urn *urn)
{
    return alpha_of(model) + urn->k * sigma_of(model);
}

/* The mean of alpha + k sigma grows by the factor 1 + sigma / (alpha + n) at each step. */
static double expected_new(const polya_model *model, const polya_urn *urn, double more)
{
    const double sigma = sigma_of(model);
    const double growth = polya_urn_growth(alpha_of(model) + urn->n, sigma, more);
    return open_weight(model, urn) * (is_dirichlet(model) ? growth : expm1(sigma * growth) / sigma);
}

static double discovery(const polya_model *model, const polya_urn *urn, double more)
{
    return (open_weight(model, urn) + sigma_of(model) * expected_new(model, urn, more)) /
           (alpha_of(model) + urn->n + more);
}

/* M is sigma times a gamma variable of shape alpha / sigma + k, and x is log(M / its mean). */
enum { MEAN, MEAN_EXCESS };

static double latent_log_density(double x, const void *context)
{
    const polya_latent_form *form = context;
    const double series = x * x / 2 * (1 + x / 3 * (1 + x / 4 * (1 + x / 5 * (1 + x / 6))));
    return -form->constants[MEAN] / form->sigma * (fabs(x) < 4e-3 ? series : expm1(x) - x);
}

static polya_mass latent_mass(const polya_latent_form *form, double x)
{
    const double mean = form->constants[MEAN], value = mean * exp(x);
    return (polya_mass){value, form->constants[MEAN_EXCESS] + mean * expm1(x), x, value};
}

static polya_status latent_form(const polya_model *model, double n, double k,
                                polya_latent_form *form)
{
    const double mean = open_weight(model, &(polya_urn){n, k});
    if (mean <= 0)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "with alpha = %g, py has no latent mass and no intensity of finite mean "
                          "until it has seen an observation; that needs alpha > 0",
                          alpha_of(model));
    form->alpha = alpha_of(model);
    form->sigma = sigma_of(model);
    form->log_density = is_dirichlet(model) ? nullptr : latent_log_density;
    form->mass = latent_mass;
    form->width = sqrt(form->sigma / mean);
    form->constants[MEAN] = mean;
    form->constants[MEAN_EXCESS] = k * form->sigma;
    return POLYA_OK;
}

static const polya_partition_rule rule = {
    .abi = POLYA_ABI(polya_partition_rule),
    .log_probability = log_probability,
    .join = join_weight,
    .open = open_weight,
    .discount = sigma_of,
    .check = check,
    .expected_new = expected_new,
    .discovery = discovery,
};

static const polya_latent_table latent = {POLYA_ABI(polya_latent_table), latent_form};

static const polya_family py = {
    .abi = POLYA_ABI(polya_family),
    .name = "py",
    .doc = {.summary = "The Pitman-Yor process, under which distinct values grow as n^sigma.",
            .details = "With sigma = 0 it is the Dirichlet process. The base law must be diffuse.",
            .formula = "P(new) = (alpha + k sigma) / (alpha + n);  "
                       "P(value i) = (n_i - sigma) / (alpha + n)",
            .example = "local seen = py{alpha = 2, sigma = 0.5}:update{'oak', 'ash', 'oak'}\n"
                       "print(seen:discovery(), seen:expected_new(100))"},
    .params =
        POLYA_PARAMS({"alpha", "the concentration, above -sigma", POLYA_NUMBER,
                      .range = POLYA_ABOVE(-1), .fitted = true},
                     {"sigma", "the discount: the weight that each value seen gives to new ones",
                      POLYA_NUMBER, .range = {'[', 0, 1, ')'}, .fitted = true},
                     POLYA_BASE_PARAM),
    .interfaces =
        POLYA_INTERFACES({&polya_partition_interface, &rule}, {&polya_latent_interface, &latent}),
    .narrow = narrow,
};

POLYA_PLUGIN(py, .summary = "The Pitman-Yor process.", .families = POLYA_FAMILIES(&py));
