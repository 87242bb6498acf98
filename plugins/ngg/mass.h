/* The latent mass M = alpha (1 + U)^sigma of the normalised generalised gamma process. */
#ifndef NGG_MASS_H
#define NGG_MASS_H

#include "polya/latent.h"

/* Fills a zeroed form, given n observations of k values. */
polya_status ngg_mass_form(double alpha, double sigma, double n, double k, polya_latent_form *form);

/* The Gibbs weight V(n, k), for n >= 1. */
polya_status ngg_log_weight(double alpha, double sigma, double n, double k, double *log_weight);

#endif
