/* Pieces of printed summaries. */
#ifndef POLYA_CORE_DESCRIBE_H
#define POLYA_CORE_DESCRIBE_H

#include "polya/param.h"

/* "{1, 2, 3, ..., 99, 100}", of any type whose sequence has items. */
void polya_describe_items(const void *object, FILE *out);
/* "{alpha = 1, sigma = 0.5}", without those that are nil. */
void polya_describe_fields(const polya_param *params, const polya_value *values, FILE *out);

#endif
