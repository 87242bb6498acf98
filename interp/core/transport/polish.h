/* Moves the levels that are best for a staircase to those that are best for F itself. */
#ifndef POLYA_TRANSPORT_POLISH_H
#define POLYA_TRANSPORT_POLISH_H

#include "core/transport/cells.h"

/* Only a guess, though mostly a very good one: no bound rests on it. Areas that are
 * `negligible` are left as they are. */
void polish_levels(const cell_list *list, double scale, double negligible, double *levels);

#endif
