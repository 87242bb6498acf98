/* All that a prior on a CRM needs to know of the allocation that it has seen. */
#ifndef TRAITS_SUMMARY_H
#define TRAITS_SUMMARY_H

#include "allocation.h"
#include "polya/tally.h"

typedef struct trait_tally {
    double holders, total;
    uint64_t signature; /* the sum of scaled_hash, so equal for copies of one trait */
} trait_tally;

/* An object, which models share until one of them learns. */
typedef struct summary {
    polya_object object;
    polya_dictionary names; /* in order of appearance */
    trait_tally *traits;
    size_t trait_capacity;
    polya_dictionary multiplicities; /* those above 1 */
    double *occurrences;             /* of each */
    size_t occurrence_capacity;
} summary;

summary *summary_new(void);
/* Atomic, in time proportional to the batch unless `*seen` is shared and must first be copied. */
polya_status summary_add(summary **seen, const allocation *batch, double offset, bool presences);

extern const polya_param summary_state[];
polya_status summary_write(const summary *seen, polya_value *fields);
polya_status summary_read(summary *empty, const polya_value *fields, double n, bool presences);

/* An object: the distinct totals, ascending, so that evidence costs far less than the traits. */
typedef struct digest {
    polya_object object;
    size_t count;
    const double *totals, *traits; /* they belong to the tally */
    polya_tally *tally;
    double memberships;
    double log_copies; /* as allocation_log_copies */
} digest;

polya_status digest_new(const summary *seen, digest **made);
/* The position of a total that occurs. */
size_t digest_find(const digest *spectrum, double total);

#endif
