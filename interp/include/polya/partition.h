/*
 * Exchangeable partitions. A family that gives a rule, and has a parameter named "base", gets its
 * state, every common verb and species prediction from the host, and can be a mixture's prior.
 */
#ifndef POLYA_PARTITION_H
#define POLYA_PARTITION_H

#include "polya/law.h"
#include "polya/model.h"
#include "polya/tally.h"

/* What one more member finds: n others in k blocks, and the rule's latent state. */
typedef struct polya_urn {
    double n, k;
    double latent;
} polya_urn;

/* Room for simulated futures: opened[i * paths + p] is the new blocks of path p after steps[i]. */
typedef struct polya_futures {
    const double *steps; /* ascending */
    size_t count, paths;
    uint32_t *opened;
} polya_futures;

/*
 * Its functions read only the model's parameters, and may run on any thread. The host seats the
 * first member itself, so it never asks about an empty partition.
 */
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
     * times the product over blocks of (1 - sigma) (2 - sigma) ... (size - 1 - sigma). Long
     * forecasts ask such a rule about n and k that are not whole.
     */
    double (*discount)(const polya_model *model);

    /* Optional. Checks the parameters against each other. */
    polya_status (*check)(const polya_model *model);
    /*
     * Optional, if k does not sway the urn. Lets the base law have atoms: the log of the chance of
     * `size` observations at an atom, relative to that of one block of that size whose value was
     * drawn there.
     */
    double (*log_atom)(const polya_model *model, double atom_mass, double size);

    /* The rest are optional short cuts for what the host otherwise derives. */

    /*
     * With `refresh`. Moves the latent state of this partition on to one under which `join` and
     * `open` seat one more member. A Gibbs-type rule gets only the n and k of `blocks`.
     */
    polya_status (*advance)(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                            double *latent);
    /* Gibbs-type, with `refresh`: V(n + 1, k + 1) / V(n + 1, k). */
    polya_status (*mean_open)(const polya_model *model, double n, double k, double *weight);
    /* The mean number of blocks that `more` members open. */
    double (*expected_new)(const polya_model *model, const polya_urn *urn, double more);
    /* The chance that the member after those opens one. */
    double (*discovery)(const polya_model *model, const polya_urn *urn, double more);
    /* As polya_partition_seat. Unlike the others, it is also asked about an empty partition. */
    polya_status (*seat)(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                         size_t count, double *seats);
    /* What `expected_new` and `discovery` give, where that takes integrals or the block sizes. */
    polya_status (*expect)(const polya_model *model, const polya_spectrum *blocks, double more,
                           double *opened, double *discovery);

    /* Short cuts for a rule that is not of Gibbs type, where every block's size matters. */

    /* As polya_partition_predictive, up to a common factor. */
    polya_status (*mean_weights)(const polya_model *model, const polya_spectrum *blocks,
                                 double *open, double *join);
    /* With `expect`. Fills in the futures from fixed random streams. */
    polya_status (*simulate)(const polya_model *model, const polya_spectrum *blocks,
                             const polya_futures *futures);
} polya_partition_rule;

extern const polya_interface polya_partition_interface;

#define POLYA_BASE_PARAM                                                                           \
    {"base", "the law of the distinct values; without one, observations are labels",               \
     .interface = &polya_law_interface, .optional = true}

/*
 * The exact chances, with any latent state integrated out, that one more member opens a block, and
 * that it joins one given block of each size in the spectrum.
 */
polya_status polya_partition_predictive(const polya_model *model, const polya_spectrum *blocks,
                                        double *open, double *join);

/*
 * Draws the blocks of the next members. Those in `blocks` are numbered from 0 by ascending size,
 * and new ones from k as they open.
 */
polya_status polya_partition_seat(const polya_model *model, const polya_spectrum *blocks,
                                  polya_rng *rng, size_t count, double *seats);

/* All that a model has seen, borrowed. With a base law the tally is listed, and has no strings. */
const polya_tally *polya_partition_tally(const polya_model *model);

/* Whether two models saw the same observations, in any order. Takes constant time. */
bool polya_partition_same_data(const polya_model *a, const polya_model *b);

/* The log of the product over blocks of (1 - sigma) (2 - sigma) ... (size - 1 - sigma). */
double polya_gibbs_log_blocks(const polya_spectrum *blocks, double sigma);

/*
 * The sum of log(1 + sigma / (a + i)) / sigma for i from 0 to count - 1, without cancellation and
 * in constant time. An urn whose weights are linear in n and k grows by such a factor.
 */
double polya_urn_growth(double a, double sigma, double count);

/* The model's base law, or nullptr on labels. */
const polya_law *polya_partition_base(const polya_model *model);

#endif
