/* What the samplers of all trait models share. */
#ifndef TRAITS_SAMPLE_H
#define TRAITS_SAMPLE_H

#include "allocation.h"
#include "polya/variates.h"

/*
 * The first index from `from` on to hold a trait that each lacks with chance exp(-hazard). Skipping
 * makes the cost that of the memberships, not of the indices times the traits.
 */
static inline double next_holder(polya_rng *rng, double from, double hazard)
{
    const double gap = polya_random_exponential(rng) / hazard;
    return gap < POLYA_MAX_LENGTH ? from + (double)(int64_t)gap : INFINITY;
}

/* The first whole number after `*last`, in steps of `step`, that names no trait yet. */
static inline polya_value fresh_name(const polya_dictionary *taken, double *last, double step)
{
    do
        *last += step;
    while (polya_dictionary_find(taken, polya_integer(*last)) != POLYA_ABSENT);
    return polya_integer(*last);
}

/* Refuses at once a sample that is expected not to fit. */
static inline polya_status check_sample_size(double n, double memberships, double traits)
{
    const double per_membership = sizeof(cell) + sizeof(membership);
    return polya_check_memory(8 * n + per_membership * memberships + 96 * traits, "this sample");
}

#endif
