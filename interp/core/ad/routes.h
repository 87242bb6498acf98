/* The ways to AD. Each sets `atoms`, `jumps`, `error` and `kind`, and `lower` if asked. */
#ifndef POLYA_CORE_AD_ROUTES_H
#define POLYA_CORE_AD_ROUTES_H

#include "core/ad/coupling.h"
#include "core/ad/ground.h"
#include "polya/metric.h"

polya_status ad_between_gammas(ad_ground *ground, bool lower, polya_distance *distance);
polya_status ad_between_any(ad_ground *ground, bool lower, polya_distance *distance);
/* For intensities without fixed atoms whose jumps depend on the place. */
polya_status ad_between_inhomogeneous(const polya_intensity *first, const polya_intensity *second,
                                      double scale, polya_distance *distance);

static inline void ad_report(ad_terms terms, bool bound, polya_distance *distance)
{
    distance->atoms = terms.atoms;
    distance->jumps = terms.jumps;
    distance->error = terms.error;
    distance->kind = bound ? POLYA_UPPER_BOUND : POLYA_EXACT;
}

extern const polya_metric ad_metric;

#endif
