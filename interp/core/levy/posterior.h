/*
 * The posterior of a normalised CRM (James, Lijoi and Prünster, 2009). Given the latent U, which is
 * kept as x = log U, the jumps are tilted by e^(-U s), and a value seen m times has a jump whose
 * density is s^m times the tilted one.
 */
#ifndef POLYA_CORE_LEVY_POSTERIOR_H
#define POLYA_CORE_LEVY_POSTERIOR_H

#include "polya/levy.h"
#include "polya/log_concave.h"

/* The tilted jumps, all multiplied by a factor that depends only on x. Before any data x is -inf.
 */
polya_jumps levy_given(polya_jumps jumps, double x);
/* What stands for U in those jumps. */
double levy_tilt_at(double x);

/* The Laplace exponent at U. */
double levy_exponent(const polya_intensity *intensity, double x);
/* U times the mean jump of a value seen m times; for m = 0, of all the values not seen. */
double levy_hazard(const polya_intensity *intensity, double m, double x);

typedef struct levy_posterior {
    const polya_intensity *intensity;
    const polya_spectrum *blocks; /* not empty */
} levy_posterior;

/* The law of x. Its integral is the probability of the partition, but for gamma functions. */
polya_status levy_tabulate_latent(const levy_posterior *posterior, polya_tabulated **table);
polya_status levy_draw_latent(const levy_posterior *posterior, polya_rng *rng, double *x);

/* The next observations, as for polya_partition_seat. Here the blocks may be empty. */
polya_status levy_seat(const levy_posterior *posterior, polya_rng *rng, size_t count,
                       double *seats);

#endif
