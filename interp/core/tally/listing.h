/* Keeping a tally's list of values. */
#ifndef POLYA_CORE_LISTING_H
#define POLYA_CORE_LISTING_H

#include "polya/param.h"
#include "polya/tally.h"

/* As polya_tally_add, with a count for each item unless `counts` is nullptr. */
polya_status tally_add_counted(polya_tally **tally, polya_value data, const double *counts,
                               polya_tally_vet *vet, void *context);

/* The indices of the listed values in ascending order, to be freed. */
polya_status tally_order(const polya_tally *tally, size_t **order);

/* The same by ascending count, borrowed until the tally changes; nullptr if memory is short. */
const uint32_t *tally_ranked(const polya_tally *tally);

/* The tally in which value order[i] comes i-th, with counts[order[i]]; zeros are left out. */
polya_status tally_rearranged(const polya_tally *tally, const size_t *order, const double *counts,
                              polya_tally **result);

/* The saved form, which partition models share. Both take TALLY_STATE_FIELDS values. */
enum { TALLY_STATE_FIELDS = 3 };
extern const polya_param tally_state[];
polya_status tally_write(const void *object, polya_value *fields);
polya_status tally_read(const polya_value *fields, uint32_t version, polya_value *result);

#endif
