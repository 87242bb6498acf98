/* Which traits the next index holds. */
#ifndef TRAITS_PREDICTION_H
#define TRAITS_PREDICTION_H

#include "traits.h"

typedef struct prediction {
    polya_object object;
    polya_dictionary names; /* of the known traits */
    polya_array *chances;
    double expected_new;
    bool independent; /* the traits are, and so the number of new ones is Poisson */
} prediction;

/* Its chances are not yet set. `result` owns it, even on failure. */
polya_status prediction_new(const polya_dictionary *names, polya_value *result);

#endif
