/* The Dirichlet process. */
#include "polya/plugin.h"
#include "polya/latent.h"
#include "polya/special.h"

static double alpha_of(const polya_model *model)
{
    return model->params[0].number;
}

/* Ewens's sampling formula. */
static polya_status log_probability(const polya_model *model, const polya_spectrum *blocks,
                                    double *result)
{
    const double alpha = alpha_of(model);
    *result = blocks->k * log(alpha) - polya_log_rising(alpha, blocks->n) +
              polya_gibbs_log_blocks(blocks, 0);
    return POLYA_OK;
}

static double join_weight(const polya_model *, const polya_urn *, double size)
{
    return size;
}

static double open_weight(const polya_model *model, const polya_urn *)
{
    return alpha_of(model);
}

static double discount(const polya_model *)
{
    return 0;
}

/* Observation i + 1 at an atom has the weight i + alpha mass, where a block alone gives it i. */
static double log_atom(const polya_model *model, double atom_mass, double size)
{
    return polya_log_rising(1 + alpha_of(model) * atom_mass, size - 1) - polya_log_gamma(size);
}

static double expected_new(const polya_model *model, const polya_urn *urn, double more)
{
    return alpha_of(model) * polya_urn_growth(alpha_of(model) + urn->n, 0, more);
}

static double discovery(const polya_model *model, const polya_urn *urn, double more)
{
    return alpha_of(model) / (alpha_of(model) + urn->n + more);
}

static polya_status latent_form(const polya_model *model, double, double, polya_latent_form *form)
{
    form->alpha = alpha_of(model);
    return POLYA_OK;
}

static const polya_partition_rule rule = {
    .abi = POLYA_ABI(polya_partition_rule),
    .log_probability = log_probability,
    .join = join_weight,
    .open = open_weight,
    .discount = discount,
    .log_atom = log_atom,
    .expected_new = expected_new,
    .discovery = discovery,
};

static const polya_latent_table latent = {POLYA_ABI(polya_latent_table), latent_form};

static const polya_family dp = {
    .abi = POLYA_ABI(polya_family),
    .name = "dp",
    .doc = {.summary = "The Dirichlet process, under which distinct values grow as alpha log n.",
            .details = "The base law may have atoms.",
            .formula = "P(new) = alpha / (alpha + n);  P(value i) = n_i / (alpha + n)",
            .example = "local seen = dp{alpha = 2}:update{'oak', 'ash', 'oak'}\n"
                       "print(seen:discovery(), seen:log_evidence())"},
    .params = POLYA_PARAMS({"alpha", "the concentration: the weight of a new value", POLYA_NUMBER,
                            .range = POLYA_ABOVE(0), .fitted = true},
                           POLYA_BASE_PARAM),
    .interfaces =
        POLYA_INTERFACES({&polya_partition_interface, &rule}, {&polya_latent_interface, &latent}),
};

POLYA_PLUGIN(dp, .summary = "The Dirichlet process.", .families = POLYA_FAMILIES(&dp));
