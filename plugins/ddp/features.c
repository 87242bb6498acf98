/* Curves as Bayesian linear regressions on the features of a copula of low rank. */
#include "features.h"

#include <string.h>

#include "polya/linalg.h"
#include "polya/work.h"

/* Features pay when there are this many sites for each. */
enum { SITES_PER_FEATURE = 4, FEW_SITES = 40 };

polya_status features_find(copula *atoms)
{
    const size_t size = atoms->size;
    if (size < FEW_SITES || !polya_as(atoms->rule, &polya_model_type))
        return POLYA_OK;
    POLYA_SCRATCH double *factor = polya_duplicate(atoms->correlation, size * size, sizeof *factor);
    POLYA_SCRATCH size_t *order = polya_alloc(size, sizeof *order);
    POLYA_NEED(factor && order);
    for (size_t i = 0; i < size; i++)
        factor[i * size + i] -= DDP_JITTER;
    size_t rank;
    POLYA_TRY(polya_cholesky_pivoted(factor, size, order, &rank));
    while (rank > 1 && pow(factor[(rank - 1) * (size + 1)], 2) < DDP_JITTER)
        rank--;
    if (rank * SITES_PER_FEATURE > size)
        return POLYA_OK;
    POLYA_NEED(atoms->features = polya_alloc_zeroed(size * rank, sizeof(double)));
    for (size_t i = 0; i < size; i++)
        memcpy(atoms->features + order[i] * rank, factor + i * size,
               (i < rank ? i + 1 : rank) * sizeof(double));
    atoms->rank = rank;
    return POLYA_OK;
}

bell features_forecast(const curve *self, const copula *atoms, size_t site)
{
    double row[DDP_MAX_SITES / SITES_PER_FEATURE];
    memcpy(row, atoms->features + site * atoms->rank, atoms->rank * sizeof *row);
    return curve_solve(self, 0, atoms->rank, row);
}

bell features_forecast_without(const curve *self, const copula *atoms, size_t site, bell sighting)
{
    const bell negated = {sighting.mean, -sighting.variance};
    return bell_update(features_forecast(self, atoms, site), negated);
}

/* A rank-one update by plane rotations, or with a `sign` of -1 a downdate by hyperbolic ones. */
POLYA_VECTORIZED static void rotate(curve *self, const double *features, bell sighting, double sign)
{
    const size_t rank = self->count;
    const double weight = 1 / sqrt(sighting.variance);
    double spare[DDP_MAX_SITES / SITES_PER_FEATURE], seen = weight * sighting.mean;
    for (size_t i = 0; i < rank; i++)
        spare[i] = weight * features[i];
    for (size_t k = 0; k < rank; k++) {
        double *column = self->factor + k * self->capacity;
        const double inverse = 1 / sqrt(column[k] * column[k] + sign * spare[k] * spare[k]);
        const double cosine = column[k] * inverse, sine = spare[k] * inverse;
#pragma omp simd
        for (size_t i = k; i < rank; i++) {
            const double former = column[i];
            column[i] = cosine * former + sign * sine * spare[i];
            spare[i] = cosine * spare[i] - sine * former;
        }
        const double former = self->whitened[k];
        self->whitened[k] = cosine * former + sign * sine * seen;
        seen = cosine * seen - sine * former;
        self->inverses[k] = inverse;
    }
}

static polya_status start_from_prior(curve *self, size_t rank)
{
    curve_free(self);
    POLYA_TRY(curve_reserve(self, rank));
    memset(self->factor, 0, rank * rank * sizeof(double));
    for (self->count = 0; self->count < rank; self->count++) {
        self->factor[self->count * (rank + 1)] = self->inverses[self->count] = 1;
        self->whitened[self->count] = 0;
        self->knots[self->count] = (knot){};
    }
    return POLYA_OK;
}

polya_status features_add(curve *self, const copula *atoms, size_t site, bell sighting)
{
    if (self->count == 0)
        POLYA_TRY(start_from_prior(self, atoms->rank));
    rotate(self, atoms->features + site * atoms->rank, sighting, 1);
    return POLYA_OK;
}

void features_remove(curve *self, const copula *atoms, size_t site, bell sighting)
{
    rotate(self, atoms->features + site * atoms->rank, sighting, -1);
}

double features_log_density(const curve *self)
{
    double sum = 0;
    for (size_t k = 0; k < self->count; k++)
        sum += log(self->inverses[k]) + self->whitened[k] * self->whitened[k] / 2;
    return sum;
}
