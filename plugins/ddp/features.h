/*
 * A smooth kernel on many sites has low rank: a score is then a few features times standard normal
 * coefficients. While the filter runs, a curve may hold the Cholesky factor of their precision in
 * place of knots, so that a row costs the square of the rank, however many sites there are.
 */
#ifndef DDP_FEATURES_H
#define DDP_FEATURES_H

#include "curve.h"

/* Taking away a sighting that is more precise than this would lose too many digits. */
constexpr double DDP_LEAST_FEATURE_NOISE = 1e-5;

/* Sets the copula's rank and features, which the caller frees, if that saves time. */
polya_status features_find(copula *atoms);

bell features_forecast(const curve *self, const copula *atoms, size_t site);
bell features_forecast_without(const curve *self, const copula *atoms, size_t site, bell sighting);
/* A curve whose count is 0 starts from the prior. */
polya_status features_add(curve *self, const copula *atoms, size_t site, bell sighting);
void features_remove(curve *self, const copula *atoms, size_t site, bell sighting);
/* Of the sightings, less a constant for each. */
double features_log_density(const curve *self);

#endif
