/* Turns the levels that are best for a staircase into a g that is best for F itself. */
#ifndef POLYA_TRANSPORT_POLISH_H
#define POLYA_TRANSPORT_POLISH_H

#include "core/transport/cells.h"

/* On a cell, g is F held between these. */
typedef struct band {
    double floor, ceiling;
} band;

/*
 * Only a guess, though mostly a very good one: no bound rests on it. Areas that are `negligible`
 * are left as they are.
 */
polya_status polish_levels(const cell_list *list, const double *levels, double scale,
                           double negligible, band *bands);

#endif
