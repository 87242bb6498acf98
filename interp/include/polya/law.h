/* Probability laws and discrete measures, on the line and in R^d. */
#ifndef POLYA_LAW_H
#define POLYA_LAW_H

#include "polya/data.h"
#include "polya/random.h"

/* The first member of every object that has polya_law_interface. */
typedef struct polya_law {
    polya_object object;
    size_t dimension;
} polya_law;

/* Atoms and their weights, of any total mass. */
typedef struct polya_measure {
    polya_object object;
    size_t count, dimension;
    double *atoms; /* one row each */
    double *weights;
    double left_out; /* for a truncated draw, the expected mass that its atoms do not resolve */
} polya_measure;

extern const polya_type polya_measure_type;
/* Its atoms and weights are not yet set. */
polya_measure *polya_measure_new(size_t count, size_t dimension);

/* A law gives few primitives; the functions below fall back on them for the rest. */
typedef struct polya_law_table {
    polya_abi abi;
    /* Of the density; of the probability, at an atom. */
    double (*log_pdf)(const polya_law *law, const double *point);
    /* On the line. */
    double (*cdf)(const polya_law *law, double x);
    /* Optional from here on. */
    double (*quantile)(const polya_law *law, double p);
    void (*sample)(const polya_law *law, polya_rng *rng, double *points, size_t count);
    /* One number for each dimension. */
    polya_status (*mean)(const polya_law *law, double *mean);
    polya_status (*sd)(const polya_law *law, double *sd);
    /* NULL if the law is diffuse. */
    polya_status (*split)(const polya_law *law, polya_measure **atoms, polya_law **diffuse);
} polya_law_table;

extern const polya_interface polya_law_interface;

double polya_law_log_pdf(const polya_law *law, const double *point);
double polya_law_cdf(const polya_law *law, double x);
double polya_law_quantile(const polya_law *law, double p);
/* Never calls Lua and does not poll: ask for at most a million at a time. */
void polya_law_sample(const polya_law *law, polya_rng *rng, double *points, size_t count);
polya_status polya_law_mean(const polya_law *law, double *mean);
polya_status polya_law_sd(const polya_law *law, double *sd);

bool polya_law_has_atoms(const polya_law *law);
/*
 * The law is `atoms` plus (1 - their mass) times `diffuse`; a part that it lacks is NULL. Of
 * infinitely many atoms, those that weigh under 1e-17 together are left out.
 */
polya_status polya_law_split(const polya_law *law, polya_measure **atoms, polya_law **diffuse);

/* Constructors check their arguments and copy or retain them. Weights need not sum to 1. */
polya_status polya_law_normal(double mean, double sd, polya_law **law);
polya_status polya_law_gamma(double shape, double rate, polya_law **law);
polya_status polya_law_student(double df, double location, double scale, polya_law **law);
polya_status polya_law_poisson(double mean, polya_law **law);
/* NULL weights are equal. */
polya_status polya_law_empirical(polya_points points, const double *weights, polya_law **law);
polya_status polya_law_mixture(polya_law *const *laws, const double *weights, size_t count,
                               polya_law **law);
/* The covariance may be singular. */
polya_status polya_law_mvnormal(const double *mean, const double *covariance, size_t dimension,
                                polya_law **law);
/* Whether the law is normal on the line, and if so its parameters. */
bool polya_law_is_normal(const polya_law *law, double *mean, double *sd);

#endif
