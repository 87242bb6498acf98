/* Registers the components. */
#include "components.h"

POLYA_PLUGIN(components, .summary = "The kinds of cluster that a mixture can have.",
             .families = POLYA_FAMILIES(&normal_component, &mvnormal_component,
                                        &regression_component, &poisson_component,
                                        &categorical_component, &laplace_component,
                                        &weibull_component));
