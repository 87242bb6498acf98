#ifndef POLYA_CORE_SORTED_H
#define POLYA_CORE_SORTED_H

#include "polya/data.h"

/* Whether an array or labels are in order, or have all equal values together, beyond chance. */
polya_status polya_looks_sorted(polya_value data, bool *sorted);

#endif
