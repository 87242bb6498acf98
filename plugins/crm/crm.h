/* What the families of this plugin share. The state of every CRM is its intensity. */
#ifndef POLYA_CRM_H
#define POLYA_CRM_H

#include "polya/levy.h"
#include "polya/plugin.h"

extern const polya_family crm_gamma, crm_gengamma, crm_inverse_gaussian, crm_stable, crm_poisson,
    crm_beta, crm_custom, crm_sum, crm_multiple, crm_normalized, crm_normalized_gibbs;

extern const polya_implementation crm_interfaces[];
extern const polya_function crm_methods[];

/* Gives a new model an intensity with no parts. */
polya_status crm_start(polya_model *model);
polya_status crm_clone(polya_model *copy, const polya_model *model);
void crm_destroy(polya_model *model);

#define CRM_FAMILY                                                                                 \
    .abi = POLYA_ABI(polya_family), .interfaces = crm_interfaces, .methods = crm_methods,          \
    .clone = crm_clone, .destroy = crm_destroy

#define CRM_BASE                                                                                   \
    {"base", "the law of the atoms' places; without one they are labels",                          \
     .interface = &polya_law_interface, .optional = true}

/* The intensity of a CRM of this plugin, borrowed; any other value is an error. */
polya_status crm_intensity(polya_value value, const polya_intensity **intensity);

/* In brackets if it is a sum; `tightly`, as before a method call, if it is a multiple too. */
void crm_describe_operand(polya_value crm, bool tightly, FILE *out);

polya_status crm_multiply(polya_value crm, double factor, polya_value *result);
polya_status crm_normalize(polya_model *crm, polya_value *result);

/* Adds the parts of a density that depends on the place. `added` is false if it does not. */
polya_status crm_add_cells(polya_intensity *intensity, const polya_callback *density,
                           const polya_law *base, bool *added);

/* Calls the user's density at s, and at a place unless that is nil. */
polya_status crm_call_density(const polya_callback *density, double s, polya_value place,
                              double *value);

#endif
