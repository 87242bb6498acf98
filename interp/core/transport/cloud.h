/* Weighted points in R^d, and exact transport between them. */
#ifndef POLYA_TRANSPORT_CLOUD_H
#define POLYA_TRANSPORT_CLOUD_H

#include "core/transport/estimate.h"
#include "polya/data.h"

typedef struct cloud {
    polya_points points;
    const double *weights; /* nullptr if each weighs `each` */
    double each;
} cloud;

static inline double cloud_weight(const cloud *atoms, size_t i)
{
    return atoms->weights ? atoms->weights[i] : atoms->each;
}

/* The distinct points of two clouds, with the weight that each cloud gives them. */
typedef struct cloud_pair {
    size_t count, dimension;
    const double **points;
    double *weights[2];
} cloud_pair;

/* It borrows the points. */
polya_status cloud_pair_match(cloud a, cloud b, cloud_pair *pair);
void cloud_pair_free(cloud_pair *pair);

#define OWNED_CLOUD_PAIR [[gnu::cleanup(cloud_pair_free)]] cloud_pair

typedef enum ground_cost { CAPPED_DISTANCE, DISTANCE, SQUARED_DISTANCE } ground_cost;

/* BL, W1 or W2, in units of `scale`. For BL the masses may differ and weights may be negative. */
polya_status cloud_transport(cloud a, cloud b, ground_cost ground, double scale,
                             estimate *distance);

#endif
