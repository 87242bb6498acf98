/*
 * Exchangeable partitions. A family that gives a rule, and has a parameter named "base", gets its
 * state, every common verb and species prediction from the host, and can be a mixture's prior.
 */
#ifndef POLYA_PARTITION_H
#define POLYA_PARTITION_H

#include "polya/law.h"
#include "polya/model.h"

/* Block sizes: labels[j] blocks have times[j] members each, with times ascending. */
typedef struct polya_spectrum {
    size_t size;
    const double *times, *labels;
    double n, k;
} polya_spectrum;

/* What one more member finds: n others in k blocks, and the rule's latent state. */
typedef struct polya_urn {
    double n, k;
    double latent;
} polya_urn;

/* Its functions read only the model's parameters, and may run on any thread. */
typedef struct polya_partition_rule {
    polya_abi abi;
    /* The log probability of one partition with these block sizes. */
    polya_status (*log_probability)(const polya_model *model, const polya_spectrum *blocks,
                                    double *log_probability);
    /* The weights, up to a common factor, of joining a block of this size and of opening one. */
    double (*join)(const polya_model *model, const polya_urn *urn, double size);
    double (*open)(const polya_model *model, const polya_urn *urn);
    /*
     * Optional. Draws the latent state given a partition. Under that state, `join` and `open` are
     * the weights for reseating one of that partition's members.
     */
    polya_status (*refresh)(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                            double *latent);
    /*
     * Optional, for Gibbs-type rules: the sigma for which a partition's probability is V(n, k)
     * times the product over blocks of (1 - sigma) (2 - sigma) ... (size - 1 - sigma).
     */
    double (*discount)(const polya_model *model);
} polya_partition_rule;

extern const polya_interface polya_partition_interface;

/*
 * The exact chances, with any latent state integrated out, that one more member opens a block, and
 * that it joins one given block of each size in the spectrum.
 */
polya_status polya_partition_predictive(const polya_model *model, const polya_spectrum *blocks,
                                        double *open, double *join);

/* The block sizes that a model has seen, valid until it changes. */
polya_status polya_partition_seen(const polya_model *model, polya_spectrum *blocks);

/* The model's base law, or NULL on labels. */
const polya_law *polya_partition_base(const polya_model *model);

#endif
