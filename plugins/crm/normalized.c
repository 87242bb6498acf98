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

const polya_family crm_normalized = {
    .abi = POLYA_ABI(polya_family),
    .name = "crm.normalized",
    .hidden = true,
    .doc = {.summary = "A CRM divided by its total mass, as a prior for observations.",
            .details = "It has all the common verbs, computed from the Laplace exponent and the "
                       "cumulants. `fit` chooses the CRM's parameters.",
            .example = "local prior = crm.beta{mass = 3, concentration = 2}:normalized()\n"
                       "print(prior:update(tally.counts{4, 2, 1}):log_evidence())"},
    .params = POLYA_PARAMS({"crm", "a CRM", .interface = &polya_levy_interface, .fitted = true},
                           POLYA_BASE_PARAM),
    .interfaces = POLYA_INTERFACES({&polya_levy_interface, &levy},
                                   {&polya_partition_interface, &polya_normalized_rule}),
    .title = title,
};

polya_status crm_normalize(polya_model *crm, polya_value *result)
{
    const polya_intensity *intensity = crm->state;
    const polya_value params[] = {polya_wrap(crm), polya_wrap(intensity->parts[0].base)};
    polya_model *model;
    POLYA_TRY(polya_model_new(&crm_normalized, params, &model));
    return polya_give(result, model);
}
