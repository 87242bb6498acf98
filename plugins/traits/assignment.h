/* The best matching of two lists of traits. */
#ifndef TRAITS_ASSIGNMENT_H
#define TRAITS_ASSIGNMENT_H

#include "allocation.h"

/*
 * The greatest sum of gains over pairs that share no row or column. The line of each row lists the
 * columns that it may take, each with its gain as the `count`.
 */
polya_status best_assignment(const sparse_lines *gains, size_t rows, size_t columns, double *total);

#endif
