/*
 * The bounded Lipschitz norm of atoms on the line. If F is their cumulative weight, it is the least
 * value of the integral of |F - g| plus the variation of g, over all g that start at 0 and end at
 * the total weight: F - g is the mass in transit, and g makes or destroys mass at a price of 1.
 */
#ifndef POLYA_TRANSPORT_STAIRCASE_H
#define POLYA_TRANSPORT_STAIRCASE_H

#include <stddef.h>

#include "polya/status.h"

/* F: 0, then `count` steps, then `total`. */
typedef struct staircase {
    size_t count;
    double *heights, *widths;
    double total;
} staircase;

/* Also writes the best g on each step to `levels`. */
polya_status staircase_norm(const staircase *stairs, double *levels, double *norm);

#endif
