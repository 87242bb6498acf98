/* The diffuse parts' share of total variation, Hellinger and Kullback-Leibler. */
#ifndef POLYA_TRANSPORT_DENSITIES_H
#define POLYA_TRANSPORT_DENSITIES_H

#include "core/transport/operand.h"

/* From the logs of two weights or densities, p and q. Hellinger's is that of its square. */
double divergence_term(divergence kind, double log_p, double log_q);
double weight_term(divergence kind, double p, double q);

typedef struct densities {
    const operand *a, *b;
    divergence kind;
    bool is_infinite;
} densities;

static inline double log_density(const operand *it, const double *point)
{
    return log(it->diffuse_mass) + polya_law_log_pdf(it->diffuse, point);
}

/* Adds to `sum`. The two laws differ. */
polya_status sum_densities_on_line(densities *pair, estimate *sum);

#endif
