/* The singular value decomposition A = U S V', without the cost of forming U or V. */
#ifndef POLYA_CORE_LINALG_SINGULAR_H
#define POLYA_CORE_LINALG_SINGULAR_H

#include <stddef.h>

#include "polya/status.h"

/*
 * A is stored column after column, has at least as many rows as columns, and is destroyed. Gives a
 * value for each column, descending. `vector`, unless nullptr, is multiplied by U'.
 */
polya_status singular_values(double *matrix, size_t rows, size_t columns, double *values,
                             double *vector);

#endif
