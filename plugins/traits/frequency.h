/* Frequency models, free or constrained. A graph with given popularities is one. */
#ifndef TRAITS_FREQUENCY_H
#define TRAITS_FREQUENCY_H

#include "matching.h"
#include "record.h"

/* An object: the law in a model's record. */
typedef struct frequency_law {
    polya_object object;
    frequencies rates;        /* under a constraint, each row may have any scale */
    polya_dictionary allowed; /* hashes of the multisets; empty if there is no constraint */
    polya_table *outcomes;    /* for each, the matching of one index that has it */
    double *chances;          /* of each, given that one of them occurs */
    double log_acceptance;
} frequency_law;

/* Sets up the model's record with a law of no dust, whose `log_theta` are all minus infinity. */
polya_status frequency_init(polya_model *model, size_t regular, size_t width, frequency_law **law);
/* Call once the rates are set, with a list of lists of multiplicities. */
polya_status frequency_constrain(frequency_law *law, const polya_table *allowed);

/* The matchings of all that the model has seen, to be released even on failure. */
polya_status frequency_posterior(const polya_model *model, matching **sums);
polya_status frequency_log_evidence(const polya_model *model, polya_estimate *evidence);
polya_status frequency_sample(const polya_model *model, const polya_request *request,
                              polya_value *result);
polya_status frequency_predict(const polya_model *model, const polya_request *request,
                               polya_value *result);
polya_status frequency_draw(const polya_model *model, const polya_request *request,
                            polya_value *result);
/* Starts a draft with one matching, drawn from the posterior. */
polya_status frequency_match(const polya_model *model, polya_rng *rng, draft *sample);
traits_function frequency_expected_new;

#endif
