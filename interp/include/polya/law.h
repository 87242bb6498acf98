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
    /* Optional, and owned. On labels the atoms are 1, 2, ..., and these name the first of them. */
    polya_table *names;
} polya_measure;

extern const polya_type polya_measure_type;
/* Its atoms and weights are not yet set. */
polya_measure *polya_measure_new(size_t count, size_t dimension);
/* The sum of the weights. */
double polya_measure_mass(const polya_measure *measure);

typedef enum polya_law_function {
    POLYA_LAW_PDF,
    POLYA_LAW_LOG_PDF,
    POLYA_LAW_CDF,
    POLYA_LAW_SURVIVAL,
    POLYA_LAW_QUANTILE,
    POLYA_LAW_UPPER_QUANTILE
} polya_law_function;

/*
 * A law gives few primitives; the functions below fall back on them for the rest. Slots may be
 * called from any thread, and get only a finite x and a p strictly between 0 and 1.
 */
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
    /* nullptr if the law is diffuse. For atoms beside a density, use polya_law_mixture. */
    polya_status (*split)(const polya_law *law, polya_measure **atoms, polya_law **diffuse);
    /* For a type with `split` whose values do not all have atoms. */
    bool (*has_atoms)(const polya_law *law);
    /* P(X > x) and its inverse, with full relative accuracy in the upper tail. */
    double (*survival)(const polya_law *law, double x);
    double (*upper_quantile)(const polya_law *law, double q);
    /* Narrows *low and *high, which start out infinite. */
    void (*support)(const polya_law *law, double *low, double *high);
    /* Roughly the nanoseconds that a call of cdf, or in R^d of log_pdf, takes. Sizes the tasks. */
    double (*effort)(const polya_law *law);
    /* Does work that was put off until log_pdf or sample is needed, and that may fail. */
    polya_status (*prepare)(const polya_law *law);
    /*
     * A quicker way through many points, which may be infinite, used where `has_batch` says so. It
     * is asked for log densities in place of densities. `values` may be `points`.
     */
    bool (*has_batch)(const polya_law *law, polya_law_function function, size_t count);
    polya_status (*batch)(const polya_law *law, polya_law_function function, const double *points,
                          size_t count, double *values);
} polya_law_table;

extern const polya_interface polya_law_interface;

double polya_law_log_pdf(const polya_law *law, const double *point);
double polya_law_cdf(const polya_law *law, double x);
double polya_law_survival(const polya_law *law, double x);
/* The least x with cdf(x) >= p; at 0 and 1, the ends of the support. */
double polya_law_quantile(const polya_law *law, double p);
/* The least x with survival(x) <= q. */
double polya_law_upper_quantile(const polya_law *law, double q);
/* The smallest closed interval that holds a law on the line. */
void polya_law_support(const polya_law *law, double *low, double *high);
/* Never calls Lua and does not poll: ask for at most a million at a time. */
void polya_law_sample(const polya_law *law, polya_rng *rng, double *points, size_t count);
polya_status polya_law_mean(const polya_law *law, double *mean);
polya_status polya_law_sd(const polya_law *law, double *sd);
double polya_law_effort(const polya_law *law);
/* Call from the thread that runs Lua. After it, log_pdf and sample cannot fail and give NaN. */
polya_status polya_law_prepare(const polya_law *law);

/*
 * Whole arrays, of any size: these poll and use the pool, and results do not depend on the number
 * of threads. Many tails or quantiles of a costly law are interpolated, to 1e-13 relative.
 */
polya_status polya_law_evaluate(const polya_law *law, polya_law_function function,
                                const double *points, size_t count, double *values);
polya_status polya_law_sample_many(const polya_law *law, polya_rng *rng, double *points,
                                   size_t count);

bool polya_law_has_atoms(const polya_law *law);
/*
 * The law is `atoms` plus (1 - their mass) times `diffuse`; a part that it lacks is nullptr. Of
 * infinitely many atoms, those that weigh under 1e-17 together are left out.
 */
polya_status polya_law_split(const polya_law *law, polya_measure **atoms, polya_law **diffuse);

/* Constructors check their arguments and copy or retain them. Weights need not sum to 1. */
polya_status polya_law_normal(double mean, double sd, polya_law **law); /* an atom if sd is 0 */
polya_status polya_law_beta(double a, double b, polya_law **law);
polya_status polya_law_gamma(double shape, double rate, polya_law **law);
polya_status polya_law_student(double df, double location, double scale, polya_law **law);
polya_status polya_law_poisson(double mean, polya_law **law);
/* nullptr weights are equal. */
polya_status polya_law_empirical(polya_points points, const double *weights, polya_law **law);
polya_status polya_law_mixture(polya_law *const *laws, const double *weights, size_t count,
                               polya_law **law);
/* Mixtures of very many components, without an object for each. A nullptr `df` makes them normal.
 */
polya_status polya_law_bell_mixture(const double *df, const double *locations, const double *scales,
                                    const double *weights, size_t count, polya_law **law);
/* The covariance may be singular. */
polya_status polya_law_mvnormal(const double *mean, const double *covariance, size_t dimension,
                                polya_law **law);
/* Writes the variances, or at least the lower triangle by rows. It may poll, and call Lua. */
typedef polya_status polya_covariance_builder(const void *source, double *values);
/*
 * A normal law whose variances, and whose covariance, are built only when something needs them.
 * `source` is an object, which is retained. Negative directions are taken for rounding error.
 */
polya_status polya_law_mvnormal_deferred(const double *mean, size_t dimension,
                                         polya_covariance_builder *build_variances,
                                         polya_covariance_builder *build, const void *source,
                                         polya_law **law);
bool polya_law_is_mvnormal(const polya_law *law);
/* The whole matrix of a multivariate normal law, which lives as long as the law. */
polya_status polya_law_covariance(const polya_law *law, const double **covariance);
/* Whether the law is normal on the line, and if so its parameters. */
bool polya_law_is_normal(const polya_law *law, double *mean, double *sd);

#endif
