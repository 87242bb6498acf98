/* The de Finetti representation (Theorem 4.5): each index draws all its memberships at once. */
#ifndef TRAITS_PAINTBOX_H
#define TRAITS_PAINTBOX_H

#include "outlook.h"

/* The `trait` of a cell that is one dust trait. */
#define DUST_TRAIT POLYA_ABSENT

/* An object: the law in a model's record. The outcomes are the indices of its cells. */
typedef struct paintbox {
    polya_object object;
    polya_dictionary names; /* of the regular traits */
    cell_list cells;
    size_t count, *starts;
    double *cumulative;
    polya_dictionary keys; /* of the distinct outcomes; see paintbox_key */
    double *log_weights; /* for each key: of its probability, times the orders of its equal dust */
    bool has_dust;
} paintbox;

/* From the sum of membership_hash over an outcome's cells. */
static inline polya_value paintbox_key(uint64_t sum)
{
    return polya_number((double)(int64_t)(sum >> 11));
}

/* What to find while summing over the matchings of the traits seen with the regular ones. */
typedef struct paintbox_query {
    double log_probability;
    outlook *ahead;   /* optional, with its `chances` set: gets `seen` and `again` */
    uint32_t *owners; /* optional, with `rng`: one matching, drawn from the posterior */
    polya_rng *rng;
} paintbox_query;

polya_status paintbox_sum(const paintbox *box, const allocation *seen, paintbox_query *query);

#endif
