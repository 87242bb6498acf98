/* The law of the next label: chances for those seen, and a diffuse part for all new ones. */
#ifndef POLYA_CORE_PREDICT_H
#define POLYA_CORE_PREDICT_H

#include "polya/tally.h"

typedef struct label_law {
    polya_object object;
    polya_tally *seen;
    double open;       /* the chance of a new label */
    polya_array *join; /* that of one label in each class of the spectrum */
} label_law;

extern const polya_type label_law_type;

/* The chance of one label that was seen this often; 0 if never. */
double label_law_chance(const label_law *law, double times);
/* Independent draws, so no new label comes twice. */
polya_status label_law_sample(const label_law *law, polya_rng *rng, size_t count,
                              polya_value *labels);
/* Half the sum of the absolute differences, and a bound on its rounding error. */
polya_status label_law_variation(const label_law *a, const label_law *b, double *value,
                                 double *error);

#endif
