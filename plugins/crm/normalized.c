/* The prior that samples from mu / mu(X), for any homogeneous CRM mu. */
#include "crm.h"

enum { CRM };

static void title(const polya_model *model, FILE *out)
{
    crm_describe_operand(model->params[CRM], true, out);
    fputs(":normalized()", out);
}

static polya_status prior_intensity(const polya_model *model, polya_intensity **intensity)
{
    const polya_intensity *held;
    POLYA_TRY(crm_intensity(model->params[CRM], &held));
    *intensity = polya_retain(held);
    return POLYA_OK;
}

static const polya_levy_table levy = {POLYA_ABI(polya_levy_table), prior_intensity, true};

static const polya_param params[] = {
    {"crm", "a CRM", .interface = &polya_levy_interface, .fitted = true}, POLYA_BASE_PARAM, {}};

#define NORMALIZED_FAMILY(rule)                                                                    \
    .abi = POLYA_ABI(polya_family), .hidden = true, .params = params, .title = title,              \
    .interfaces =                                                                                  \
        POLYA_INTERFACES({&polya_levy_interface, &levy}, {&polya_partition_interface, (rule)})

const polya_family crm_normalized = {
    NORMALIZED_FAMILY(&polya_normalized_rule),
    .name = "crm.normalized",
    .doc = {.summary = "A CRM divided by its total mass, as a prior for observations.",
            .details = "It has all the common verbs, computed from the Laplace exponent and the "
                       "cumulants. `fit` chooses the CRM's parameters.",
            .example = "local prior = crm.beta{mass = 3, concentration = 2}:normalized()\n"
                       "print(prior:update(tally.counts{4, 2, 1}):log_evidence())"},
};

const polya_family crm_normalized_gibbs = {
    NORMALIZED_FAMILY(&polya_normalized_gibbs_rule),
    .name = "crm.normalized_gibbs",
    .unfitted = POLYA_CHOICES("rate"),
    .doc = {.summary = "A normalised gamma, generalised gamma, inverse Gaussian or stable CRM.",
            .details =
                "Its partitions are of Gibbs type, so its forecasts of new values are exact.",
            .example = "print(crm.inverse_gaussian{alpha = 2}:normalized():expected_new(100))"},
};

polya_status crm_normalize(polya_model *crm, polya_value *result)
{
    const polya_intensity *intensity = crm->state;
    const bool gibbs = polya_intensity_is_gamma(intensity);
    const polya_value values[] = {polya_wrap(crm), polya_wrap(intensity->parts[0].base)};
    polya_model *model;
    POLYA_TRY(polya_model_new(gibbs ? &crm_normalized_gibbs : &crm_normalized, values, &model));
    return polya_give(result, model);
}
