/*
 * Priors with a latent mass M. Given M, and with c = M + n - k sigma, the scaled posterior has
 * generalised gamma jumps of rate c on the diffuse part, gamma jumps of rate c on the values seen,
 * and the base (M P0 + sum of (n_i - sigma) at value i) / c.
 */
#ifndef POLYA_LATENT_H
#define POLYA_LATENT_H

#include "polya/log_concave.h"
#include "polya/partition.h"

/* One value of M. */
typedef struct polya_mass {
    double value;
    double excess; /* value - alpha, without cancellation */
    double x;      /* the log-concave variable behind it */
    double slope;  /* of value in x */
} polya_mass;

/* The law of M: alpha itself, or an increasing smooth map of a log-concave variable. */
typedef struct polya_latent_form polya_latent_form;
struct polya_latent_form {
    double alpha, sigma;
    polya_map *log_density; /* its context is this form; nullptr if M is alpha */
    polya_mass (*mass)(const polya_latent_form *form, double x);
    double mode, width, noise; /* as in polya_log_concave */
    double constants[10];      /* the family's own */
};

typedef struct polya_latent_table {
    polya_abi abi;
    /*
     * Fills a zeroed form for n observations of k values, reading only the model's parameters.
     * POLYA_UNDEFINED says that there is no such M.
     */
    polya_status (*form)(const polya_model *model, double n, double k, polya_latent_form *form);
} polya_latent_table;

/* For families that also have a partition rule. */
extern const polya_interface polya_latent_interface;

/* An object, to be released; the law that `latent_mass` returns when M is not constant. */
typedef struct polya_latent {
    polya_law law;
    polya_latent_form form;
    polya_tabulated *table; /* of x, for expectations; nullptr if M is constant */
    polya_model *prior;     /* with n and k, what is saved; nullptr unless from polya_latent_law */
    double n, k;
} polya_latent;

extern const polya_type polya_latent_type;

/* The form given what the model has seen. It costs far less than a table. */
polya_status polya_latent_form_of(const polya_model *model, polya_latent_form *form);
/* An exact draw. */
polya_mass polya_latent_draw(const polya_latent_form *form, polya_rng *rng);

polya_status polya_latent_new(const polya_latent_form *form, polya_latent **latent);
/* The two steps at once. */
polya_status polya_latent_of(const polya_model *model, polya_latent **latent);
polya_status polya_latent_law(const polya_model *model, polya_law **law);

double polya_latent_mean(const polya_latent *latent);
/* Quantiles 0 and 1 are finite: the ends of the range that matters. */
polya_mass polya_latent_quantile(const polya_latent *latent, double p);

#endif
