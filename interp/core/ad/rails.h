/*
 * Transport between two opinions under min(d, 2), plus a toll whenever diffuse mass is coupled
 * with a fixed atom. The toll may be negative.
 */
#ifndef POLYA_CORE_AD_RAILS_H
#define POLYA_CORE_AD_RAILS_H

#include "core/ad/ground.h"

/* An object: the line as a grid, built when it is first needed. */
typedef struct ad_rails ad_rails;

/* The ground's weights are the difference of the two probability measures. */
typedef struct ad_journey {
    double diffuse[2], diffuse_gap; /* each one's share, and their difference */
    double second_total;            /* the second's atoms weigh their shapes over this */
    double toll;
    double untolled; /* the least cost without it */
} ad_journey;

/* What the toll adds to the least cost; in R^d, or for thousands of atoms, an upper bound for that.
 */
polya_status ad_toll_cost(const ad_ground *ground, const ad_journey *journey, ad_rails **rails,
                          double *cost, double *error);

#endif
