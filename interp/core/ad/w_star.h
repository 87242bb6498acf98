/* W*, the integral of the absolute difference between two tails (Definition 3). */
#ifndef POLYA_CORE_AD_W_STAR_H
#define POLYA_CORE_AD_W_STAR_H

#include "polya/levy.h"

/* Generalised gamma jumps, but for their rate: only the ratio of two rates matters. */
typedef struct ad_gamma {
    double sigma, mean;
} ad_gamma;

/* Where the tails last crossed, from which the next search starts. Starts as {}. */
typedef struct ad_crossings {
    double at[2];
} ad_crossings;

/* `log_ratio` is that of the first rate to the second. Right to about 1e-9 relative. */
double ad_gamma_w_star(ad_gamma first, ad_gamma second, double log_ratio, ad_crossings *crossings);

/* An object: the tail of a sum of jump measures, each of finite mean. */
typedef struct ad_tail ad_tail;

polya_status ad_tail_new(const polya_jumps *terms, size_t count, ad_tail **tail);
/* The tail at s; `integral` gets its integral from there on. */
double ad_tail_at(const ad_tail *tail, double s, double *integral);
/* Sizes between which the tail is smooth and outside which it is negligible, in no order. */
const double *ad_tail_knots(const ad_tail *tail, size_t *count);

/* Between laws, it is W1. */
polya_status ad_w_star(const ad_tail *first, const ad_tail *second, double *distance);

#endif
