/* Registers mixtures, their chains, and the functions behind init.lua. */
#include "families.h"

static polya_status construct(void *, const polya_value *args, polya_value *result)
{
    const polya_value *params = polya_options(args[0]);
    POLYA_OWNED recipe *plan = nullptr;
    polya_model *model;
    POLYA_TRY(recipe_new(params[PRIOR].object, params[COMPONENT_PARAM].object, &plan));
    POLYA_TRY(polya_model_new(&mixture_families[kind_of(plan)], params, &model));
    return polya_give(result, model);
}

static const polya_function functions[] = {
    {"mixture",
     {"A mixture model: any prior on partitions, with any kind of cluster.",
      "`update` is exact for up to 9 observations of a conjugate component, and otherwise runs "
      "sequential Monte Carlo, which also gives the evidence and its standard error. `mcmc` runs "
      "Markov chains. With a regression component the verbs take x, y; with a prior for grouped "
      "data, groups, y. `fit` chooses the prior's parameters.",
      .example = EXAMPLE_MIXTURE "print(m:update(x))\nprint(m:mcmc(x):partition())"},
     POLYA_PARAMS({"fields", "the prior and the component", .fields = mixture_params}),
     "model",
     construct},
    {"core.mixture_bands",
     {"The rows of the mean, lower and upper density."},
     POLYA_PARAMS({"model", .interface = &clustered_interface},
                  {"at", .accepts = POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE},
                  {"level", .accepts = POLYA_NUMBER, .range = {'(', 0, 1, ')'}},
                  {"given", .accepts = POLYA_ANY, .optional = true}),
     "matrix",
     bands_of},
    {"core.mixture_data",
     {"The observations in their order of arrival, and what kind they are."},
     POLYA_PARAMS({"model", .interface = &clustered_interface}),
     "table",
     data_of},
    {"core.chain_quantities",
     {"The name of each quantity that a chain traces, with its trace or its diagnostics."},
     POLYA_PARAMS({"chain", .interface = &chain_interface}, {"assess", .accepts = POLYA_FLAG}),
     "table",
     list_quantities},
    {},
};

POLYA_PLUGIN(mixture, .summary = "Mixture models on any prior, by particles or Markov chains.",
             .families = POLYA_FAMILIES(&mixture_families[PLAIN], &mixture_families[SUPERVISED],
                                        &mixture_families[GROUPED], &chain_families[PLAIN],
                                        &chain_families[SUPERVISED], &chain_families[GROUPED],
                                        &reweighted_family),
             .types = POLYA_TYPES(&blend_type), .functions = functions,
             .extensions = POLYA_EXTENSIONS({nullptr, &clustered_interface, clustered_methods},
                                            {nullptr, &chain_interface, chain_methods}));
