/*
 * What is known of one atom's score as a function of the input: a Gaussian process that has seen
 * some sites. Rows at one site are pooled, so the cost depends only on the number of sites.
 */
#ifndef DDP_CURVE_H
#define DDP_CURVE_H

#include "copula.h"

typedef struct knot {
    uint32_t site;
    uint32_t exact, noisy; /* how many sightings of each kind */
    double value;          /* that the exact ones saw */
    double precision, sum; /* of the noisy ones, and their precision-weighted sum */
} knot;

/* Starts as {}. */
typedef struct curve {
    size_t count, capacity;
    knot *knots;
    double *factor;   /* Cholesky's, of the knots' covariance, in columns `capacity` apart */
    double *inverses; /* of its diagonal */
    double *whitened; /* its inverse times what the knots saw */
} curve;

/* The law of the score at a site that has these correlations with all sites. */
bell curve_forecast(const curve *self, size_t site, const double *correlations);
/* The same without one sighting that the curve holds there. A variance of 0 is an exact one. */
bell curve_forecast_without(const curve *self, size_t site, bell sighting);

polya_status curve_add(curve *self, const copula *atoms, size_t site, bell sighting);
void curve_remove(curve *self, const copula *atoms, size_t site, bell sighting);

/* For many sightings: `curve_note` each, and then `curve_refactor` once. */
polya_status curve_note(curve *self, size_t site, bell sighting);
polya_status curve_refactor(curve *self, const copula *atoms);

/* Draws the score at a site, and remembers it. */
polya_status curve_realise(curve *self, const copula *atoms, size_t site, polya_rng *rng,
                           double *score);

/*
 * Solves L v = b in place, in `count` rows, where b is 0 before `first`. Gives v's product with the
 * whitened sightings as the mean, and with itself as the variance.
 */
bell curve_solve(const curve *self, size_t first, size_t count, double *restrict v);
/* Of the knots' pooled sightings, less a constant for each knot. */
double curve_log_density(const curve *self);

polya_status curve_reserve(curve *empty, size_t capacity);
polya_status curve_copy(curve *copy, const curve *self);
void curve_free(curve *self);

#define OWNED_CURVE [[gnu::cleanup(curve_free)]] curve

/* The law that has this prior, once a noisy sighting of it is known. */
static inline bell bell_update(bell prior, bell sighting)
{
    const double gain = prior.variance / (prior.variance + sighting.variance);
    return (bell){prior.mean + gain * (sighting.mean - prior.mean), gain * sighting.variance};
}

#endif
