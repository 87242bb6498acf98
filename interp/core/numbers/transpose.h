/* Turns rows into columns. */
#ifndef POLYA_CORE_NUMBERS_TRANSPOSE_H
#define POLYA_CORE_NUMBERS_TRANSPOSE_H

#include "polya/data.h"

/* Writes `count` columns of the points, from `first` on, one after another. */
polya_status numbers_copy_columns(polya_points points, size_t first, size_t count, double *columns);

#endif
