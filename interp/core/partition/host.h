/* What the files that derive a partition model's verbs share. */
#ifndef POLYA_CORE_PARTITION_HOST_H
#define POLYA_CORE_PARTITION_HOST_H

#include "polya/partition.h"

static inline const polya_partition_rule *rule_of(const polya_model *model)
{
    return polya_ask(model, &polya_partition_interface);
}

/* Every partition starts so. */
extern const polya_spectrum first_member;

/* For a Gibbs-type rule: the weight of opening a block, when joining one weighs size - sigma. */
polya_status gibbs_open_weight(const polya_model *model, double n, double k, double *weight);
polya_status gibbs_open_chance(const polya_model *model, double n, double k, double *chance);

/* Of the listed values from `first` on; refuses one that the base cannot give. */
polya_status base_log_density(const polya_law *base, const polya_tally *seen, size_t first,
                              double *sum);
/* What to add to that where the base has atoms. */
polya_status base_atom_evidence(const polya_model *model, double *log_factor);

/* The places of a law's atoms, and the mass of the rest of it. */
polya_status base_atoms(const polya_law *base, polya_tally **places, double *diffuse_mass);

polya_status partition_predict(const polya_model *model, const polya_request *request,
                               polya_value *law);
polya_status partition_sample(const polya_model *model, const polya_request *request,
                              polya_value *observations);
polya_status partition_draw(const polya_model *model, const polya_request *request,
                            polya_value *realisation);

/* Sets the family's functions to `calibrate`, if it has a fitted number to solve for. */
polya_status derive_calibrate(polya_family *family);

#endif
