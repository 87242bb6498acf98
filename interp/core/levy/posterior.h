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
/* The logarithm of U^m tau_m(U) / Γ(m), for m >= 1. */
double levy_log_cumulant(const polya_intensity *intensity, double m, double x);
/* Its sum over the blocks. NaN if it was interrupted. */
double levy_log_cumulants(const polya_intensity *intensity, const polya_spectrum *blocks, double x);
/* Roughly the x by which k values have arrived. */
double levy_time_of(const polya_intensity *intensity, double k);
/* U times the mean jump of a value seen m times; for m = 0, of all the values not seen. */
double levy_hazard(const polya_intensity *intensity, double m, double x);

enum { LEVY_MOST_AHEAD = 24 };

typedef struct levy_posterior {
    const polya_intensity *intensity;
    const polya_spectrum *blocks; /* not empty */
    /*
     * U is the arrival time of observation n. If `last` is above 0, it is that of observation
     * n + j, for a j from `first` to `last` whose chance is in proportion to 1 / (n + j).
     */
    size_t first, last;
} levy_posterior;

polya_status levy_log_probability(const levy_posterior *posterior, double *log_probability);
/* The law of x. */
polya_status levy_tabulate_latent(const levy_posterior *posterior, polya_tabulated **table);
polya_status levy_draw_latent(const levy_posterior *posterior, polya_rng *rng, double *x);

/* The next observations, as for polya_partition_seat. Here the blocks may be empty. */
polya_status levy_seat(const levy_posterior *posterior, polya_rng *rng, size_t count,
                       double *seats);

/* As the slot of a partition rule. */
polya_status levy_simulate(const levy_posterior *posterior, const polya_futures *futures);

#endif
