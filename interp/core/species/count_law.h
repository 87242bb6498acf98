/* The law of a count, from its chances on runs of consecutive values. */
#ifndef POLYA_CORE_COUNT_LAW_H
#define POLYA_CORE_COUNT_LAW_H

#include "polya/law.h"

typedef enum count_method { COUNT_EXACT, COUNT_APPROXIMATE, COUNT_SIMULATED } count_method;

extern const polya_type count_law_type;

/*
 * Run i has the counts from edges[i] up to edges[i + 1] - 1, which share chances[i] equally.
 * nullptr edges are 0, 1, 2 and so on. Every count is then raised by `shift`.
 */
polya_status count_law_new(const double *edges, const double *chances, size_t runs, double shift,
                           count_method method, polya_law **law);

/* The method's name. */
const char *count_law_method(const polya_law *law);

#endif
