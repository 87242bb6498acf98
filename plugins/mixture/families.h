/* The families through which Lua sees mixtures and their chains. */
#ifndef MIXTURE_FAMILIES_H
#define MIXTURE_FAMILIES_H

#include "answers.h"
#include "polya/plugin.h"

enum { PRIOR, COMPONENT_PARAM, PARTICLES };

/* A family has one kind of data, so there is a hidden one for each. */
enum { PLAIN, SUPERVISED, GROUPED, KINDS };

extern const polya_family mixture_families[KINDS], chain_families[KINDS], reweighted_family;
extern const polya_param mixture_params[];

/* Only names, to which methods attach: of mixtures and chains alike, of the first, of the second.
 */
extern const polya_interface clustered_interface, mixture_interface, chain_interface;

extern const polya_function clustered_methods[], chain_methods[];

static inline const posterior *posterior_of(const void *model)
{
    return ((const polya_model *)model)->state;
}

static inline size_t kind_of(const recipe *plan)
{
    return !plan->rule ? GROUPED : plan->kernel.layout.inputs > 0 ? SUPERVISED : PLAIN;
}

/* Fails unless the model's draws are those of a posterior, or of a prior without hyperpriors. */
polya_status require_draws(const polya_model *model);

polya_status predict_mixture(const polya_model *model, const polya_request *request,
                             polya_value *law);
polya_status sample_mixture(const polya_model *model, const polya_request *request,
                            polya_value *next);
polya_status draw_mixture(const polya_model *model, const polya_request *request, polya_value *law);
polya_status inputs_of_mixture(const polya_model *model, polya_value *inputs);
/* A group's number; that of a group not seen yet for any other name. */
size_t group_number(const posterior *known, polya_value name);

/* The methods `mcmc` and `fit`. */
polya_status start_chains(void *self, const polya_value *args, polya_value *result);
polya_status fit_mixture(void *self, const polya_value *args, polya_value *result);
extern const polya_param chain_options[];

void describe_chain(const polya_model *model, FILE *out);

/* The private functions of init.lua. */
polya_status bands_of(void *self, const polya_value *args, polya_value *result);
polya_status data_of(void *self, const polya_value *args, polya_value *result);
polya_status list_quantities(void *self, const polya_value *args, polya_value *result);

#define EXAMPLE_MIXTURE                                                                            \
    "local x = {-2.1, -1.9, -2.3, 1.8, 2.2, 2}\n"                                                  \
    "local m = mixture{prior = dp{alpha = 1}, component = mixture.normal{like = x}}\n"

#endif
