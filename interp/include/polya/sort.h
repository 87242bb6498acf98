/* Sorting doubles in linear time: ascending, stable, NaN last. Large inputs use the pool. */
#ifndef POLYA_SORT_H
#define POLYA_SORT_H

#include <stddef.h>

#include "polya/status.h"

/*
 * Writes the values in order to `sorted`, and each one's weight beside it. The weights may be
 * nullptr. Inputs and outputs must not overlap. This is the quickest form: the others copy and call
 * it.
 */
polya_status polya_sort_into(const double *values, const double *weights, size_t count,
                             double *sorted, double *sorted_weights);

/* In place. */
polya_status polya_sort(double *values, size_t count);
polya_status polya_sort_weighted(double *values, double *weights, size_t count);

/* values[order[0]] <= values[order[1]] <= ...; `sorted` gets those values, unless it is nullptr. */
polya_status polya_argsort(const double *values, size_t count, size_t *order, double *sorted);

#endif
