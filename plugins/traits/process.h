/*
 * Priors that learn. Each jump of a CRM is a trait, and each index holds it independently, by a law
 * that the jump sets. A scheme is one such pair of a CRM and a law; all else is shared.
 */
#ifndef TRAITS_PROCESS_H
#define TRAITS_PROCESS_H

#include "polya/levy.h"
#include "summary.h"
#include "traits.h"

typedef struct trait_scheme trait_scheme;

typedef struct process {
    const trait_scheme *scheme;
    double mass, sigma;
    double concentration; /* of a beta process; the rate of a gamma one */
    double r;             /* 1, but for the negative binomial */
} process;

/*
 * `total` is the sum of a trait's counts among n indices. A trait's `strength` y is its jump on
 * the scale where an index lacks it with chance exp(-r y).
 */
struct trait_scheme {
    /* The log of the integral, over the CRM's intensity, of the chance of one trait's counts. */
    double (*log_weight)(const process *prior, double total, double n);
    /* What one count adds to that, apart from the total. nullptr for a scheme of presences. */
    double (*log_coefficient)(const process *prior, double count);
    double (*expected_new)(const process *prior, double n, double more);
    /* That the next index holds a known trait. */
    double (*chance)(const process *prior, double total, double n);
    /* The posterior of a trait's jump; for a total of 0, the intensity of the unseen ones. */
    polya_jumps (*jumps)(const process *prior, double total, double n);
    polya_status (*draw_known)(const process *prior, double total, double n, polya_rng *rng,
                               double *strength);
    /* The strength of a trait that index n + 1 is the first to hold. */
    double (*draw_new)(const process *prior, double n, polya_rng *rng);
    /* A count given that it is not 0. nullptr for a scheme of presences. */
    double (*draw_count)(const process *prior, double strength, polya_rng *rng);
    bool refuses_counts; /* where other schemes of presences take any count for 1 */
};

/* A model's state. */
typedef struct learner {
    process prior;
    summary *seen;
    digest *spectrum; /* nullptr until it is needed */
} learner;

extern const polya_interface trait_prior_interface;
extern const polya_implementation learner_interfaces[];
extern const polya_function learner_methods[];
extern const polya_param learner_data[];

polya_status learner_init(polya_model *model, process prior);
polya_status learner_clone(polya_model *copy, const polya_model *model);
void learner_destroy(polya_model *model);
void learner_describe(const polya_model *model, FILE *out);
polya_status learner_observe(polya_model *model, const polya_value *data);
polya_status learner_log_evidence(const polya_model *model, polya_estimate *evidence);
const char *learner_footing(const polya_model *model);
polya_status learner_carry(polya_model *prior, const polya_model *posterior);
polya_status learner_check_fit(const polya_model *posterior);
polya_status learner_write(const polya_model *model, polya_value *fields);
polya_status learner_read(polya_model *model, const polya_value *fields, uint32_t version);
polya_status learner_predict(const polya_model *model, const polya_request *request,
                             polya_value *result);
polya_status learner_sample(const polya_model *model, const polya_request *request,
                            polya_value *result);
/* Borrowed, and valid until the model learns again. */
polya_status learner_digest(const polya_model *model, const digest **spectrum);

#define LEARNER_FAMILY                                                                             \
    .abi = POLYA_ABI(polya_family), .interfaces = learner_interfaces, .clone = learner_clone,      \
    .destroy = learner_destroy, .describe = learner_describe, .data = learner_data,                \
    .observe = learner_observe, .log_evidence = learner_log_evidence, .footing = learner_footing,  \
    .carry = learner_carry, .check_fit = learner_check_fit, .state = summary_state,                \
    .state_version = 1, .write = learner_write, .read = learner_read, .predict = learner_predict,  \
    .sample = learner_sample

/* A Poisson variable given that it is not 0. */
double draw_positive_poisson(polya_rng *rng, double mean);

#endif
