/* Single jumps, from a law in proportion to a finite sum of jump measures. */
#ifndef POLYA_CORE_LEVY_SAMPLER_H
#define POLYA_CORE_LEVY_SAMPLER_H

#include "polya/levy.h"

/* An object, which borrows the parts' tables. */
typedef struct levy_sampler levy_sampler;

/* For the parts' jumps times s^power e^(-u s). */
polya_status levy_sampler_new(const polya_levy_part *parts, size_t count, double power, double u,
                              levy_sampler **sampler);
/* The logarithm of their total mass. */
double levy_sampler_log_mass(const levy_sampler *sampler);
/* The logarithm of one jump. */
double levy_sample(const levy_sampler *sampler, polya_rng *rng);

#endif
