/*
 * Lévy intensities. A family that describes its intensity gets `draw`, and the "ad" distance to
 * every other family that has one, from the host.
 */
#ifndef POLYA_LEVY_H
#define POLYA_LEVY_H

#include "polya/calculus.h"
#include "polya/partition.h"

/* An object: a density of any form, tabulated. */
typedef struct polya_jump_table polya_jump_table;

typedef enum polya_jump_support {
    POLYA_JUMPS_UNBOUNDED,
    POLYA_JUMPS_BOUNDED, /* below `scale` */
    POLYA_JUMPS_POINT    /* all equal to `scale` */
} polya_jump_support;

/*
 * A measure on the sizes s = scale y of jumps, closed under scaling and under Bayes' rule. Its
 * density in y is
 *
 *     exp(log_weight) y^(shape - 1) exp(-rate y) (1 - exp(-hit_rate y))^hits table(y),
 *
 * times (1 - y)^(end_shape - 1) if it is bounded. Start from one of the constructors.
 */
typedef struct polya_jumps {
    polya_jump_support support;
    double log_weight, scale;
    double shape, end_shape, rate;
    double hits, hit_rate;
    const polya_jump_table *table; /* borrowed; nullptr stands for 1 */
} polya_jumps;

/* alpha s^(-1-sigma) e^(-rate s) / Γ(1 - sigma), for sigma < 1. A rate of 0 is the stable. */
polya_jumps polya_jumps_gengamma(double alpha, double sigma, double rate);
/* The three-parameter beta process, whose mean is `mass`: s^(-1-sigma) (1-s)^(c+sigma-1). */
polya_jumps polya_jumps_beta(double mass, double concentration, double sigma);
/* A Poisson number of jumps of this size, `count` on average. */
polya_jumps polya_jumps_point(double count, double size);

typedef polya_status polya_jump_density(void *context, double s, double *density);
/* Calls `density` here and never again. The caller owns `jumps->table`, and must release it. */
polya_status polya_jumps_tabulate(polya_jump_density *density, void *context, polya_jumps *jumps);

/* Times s^power e^(-u s): what Poisson counts that sum to `power` over a time u do to it. */
polya_jumps polya_jumps_tilt(polya_jumps jumps, double power, double u);
/* Times s^successes (1 - s)^failures, for jumps bounded by 1. */
polya_jumps polya_jumps_thin(polya_jumps jumps, double successes, double failures);
/* Times (1 - e^(-u s))^hits, for jumps that have no such factor yet. */
polya_jumps polya_jumps_hit(polya_jumps jumps, double hits, double u);
/* With every jump multiplied by `factor`. */
polya_jumps polya_jumps_stretch(polya_jumps jumps, double factor);

/* Whether the density is a power times an exponential, for which all below have closed forms. */
bool polya_jumps_are_gamma(const polya_jumps *jumps);

/* Each is infinite where its integral diverges. None allocates, and all are thread-safe. */
double polya_jumps_density(const polya_jumps *jumps, double s);
/* The mass above s. */
double polya_jumps_tail(const polya_jumps *jumps, double s);
/* The integral of 1 - e^(-u s), for jumps without hits. */
double polya_jumps_laplace_exponent(const polya_jumps *jumps, double u);
/* The logarithm of the integral of s^m e^(-u s). */
double polya_jumps_log_cumulant(const polya_jumps *jumps, double m, double u);

/* Jumps at places drawn from `base`, between two of its quantiles. */
typedef struct polya_levy_part {
    polya_jumps jumps;
    const polya_law *base; /* nullptr on labels */
    double from, to;       /* 0 and 1 for all of it */
} polya_levy_part;

/* A label that is sure to have a jump, whose law is in proportion to `jumps`. */
typedef struct polya_fixed_atom {
    polya_value name; /* a number or a text; two models' atoms are matched by it */
    polya_jumps jumps;
} polya_fixed_atom;

/* The sum of independent parts and fixed atoms. It retains their bases, names and tables. */
typedef struct polya_intensity {
    polya_object object;
    uint64_t serial; /* never used twice, so caches can hold it */
    size_t part_count, part_capacity;
    polya_levy_part *parts;
    size_t fixed_count, fixed_capacity;
    polya_fixed_atom *fixed;
} polya_intensity;

/* An empty one, to be released; or nullptr. */
polya_intensity *polya_intensity_new(void);
/* Adds jumps over the whole of `base`. */
polya_status polya_intensity_add(polya_intensity *intensity, polya_jumps jumps,
                                 const polya_law *base);
polya_status polya_intensity_add_part(polya_intensity *intensity, polya_levy_part part);
/* Names must be distinct. */
polya_status polya_intensity_fix(polya_intensity *intensity, polya_value name, polya_jumps jumps);

/* Whether the jumps have the same law everywhere, so that the first part's base is the base. */
bool polya_intensity_is_homogeneous(const polya_intensity *intensity);
/* Whether it has one part, and that is a generalised gamma or stable CRM. */
bool polya_intensity_is_gamma(const polya_intensity *intensity);
/* Whether it has infinitely many jumps, so that its total is never 0. */
bool polya_intensity_is_infinitely_active(const polya_intensity *intensity);

/* As for polya_jumps, summed over the parts; fixed atoms are left out. */
double polya_intensity_tail(const polya_intensity *intensity, double s);
double polya_intensity_laplace_exponent(const polya_intensity *intensity, double u);
double polya_intensity_log_cumulant(const polya_intensity *intensity, double m, double u);

typedef struct polya_levy_table {
    polya_abi abi;
    /* A new reference to the intensity of the model's random measure, given all it has seen. */
    polya_status (*intensity)(const polya_model *model, polya_intensity **intensity);
    /*
     * For a partition model that samples from mu / mu(X). `intensity` is then that of the prior
     * mu, homogeneous and without fixed atoms, and the host conditions it on the data.
     */
    bool normalized;
} polya_levy_table;

extern const polya_interface polya_levy_interface;

/* The rule of every family whose table is `normalized`, from its Laplace exponent and cumulants. */
extern const polya_partition_rule polya_normalized_rule;
/* The same where polya_intensity_is_gamma, so that partitions are of Gibbs type. */
extern const polya_partition_rule polya_normalized_gibbs_rule;

/* A partition rule's `expect`, for the normalised CRM with this intensity. */
polya_status polya_normalized_expect(const polya_intensity *intensity, const polya_spectrum *blocks,
                                     double more, double *opened, double *discovery);

/* The intensity of a model with that interface, to be released even on failure. */
polya_status polya_intensity_of(const polya_model *model, polya_intensity **intensity);

/*
 * The `draw` of a family with that interface or with a latent mass: a measure. On labels its atoms
 * are 1, 2, ..., starting with the fixed atoms or the labels seen, in their order.
 */
polya_status polya_draw_random_measure(const polya_model *model, const polya_request *request,
                                       polya_value *realisation);

#endif
