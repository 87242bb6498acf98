/* Registers the completely random measures. */
#include "crm.h"

POLYA_PLUGIN(crm, .summary = "Completely random measures, and the priors that normalise them.",
             .families = POLYA_FAMILIES(&crm_gamma, &crm_gengamma, &crm_inverse_gaussian,
                                        &crm_stable, &crm_poisson, &crm_beta, &crm_custom, &crm_sum,
                                        &crm_multiple, &crm_normalized, &crm_normalized_gibbs));
