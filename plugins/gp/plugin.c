/* Registers the Gaussian process and its metrics. */
#include "family.h"

POLYA_PLUGIN(gp, .summary = "Gaussian process regression, in batches or from a stream.",
             .families = POLYA_FAMILIES(&gp_family),
             .metrics = POLYA_METRICS(&gp_w2, &gp_kl, &gp_hellinger),
             .functions = gp_private_functions);
