/* The BL norm of a signed measure on the line that has atoms and a diffuse part. */
#ifndef POLYA_TRANSPORT_LINE_H
#define POLYA_TRANSPORT_LINE_H

#include "core/transport/cdf_table.h"

/* In ascending order; positions may repeat. */
typedef struct line_atoms {
    size_t count;
    const double *positions;
    const double *weights; /* nullptr if each weighs `each` */
    double each;
} line_atoms;

static inline double atom_weight(const line_atoms *atoms, size_t i)
{
    return atoms->weights ? atoms->weights[i] : atoms->each;
}

/* `plus`, less `minus`, plus a signed multiple of each of the table's laws. */
typedef struct line_measure {
    line_atoms plus, minus;
    const cdf_table *table;
    const double *law_weights;
} line_measure;

/* With a diffuse part, it stops when its bounds agree to the relative `tolerance`. */
polya_status line_bl(const line_measure *measure, double scale, double tolerance, estimate *norm);

#endif
