/* The components that come with polya, and what they share. */
#ifndef COMPONENTS_H
#define COMPONENTS_H

#include "polya/component.h"
#include "polya/plugin.h"

extern const polya_family normal_component, mvnormal_component, regression_component,
    poisson_component, categorical_component, laplace_component, weibull_component;

enum { MAX_DIMENSION = 200 };

/* Field f of cluster k, where `clusters` is in scope. */
#define FIELD(f, k) (polya_field_of(clusters, (f))[k])

#define DATUM_RANGE POLYA_BETWEEN(-POLYA_MAX_DATUM, POLYA_MAX_DATUM)
#define SCALE_RANGE POLYA_BETWEEN(1 / POLYA_MAX_DATUM, POLYA_MAX_DATUM)
#define STRENGTH_RANGE POLYA_BETWEEN(1e-12, 1e8)
#define SHAPE_RANGE POLYA_BETWEEN(1e-3, 1e8)

/* The prior weight of the centre, in observations, that goes with the scale that `like` sets. */
constexpr double DEFAULT_KAPPA = 0.05;

#define LIKE_PARAM(containers)                                                                     \
    {"like", "data to which the parameters left out are scaled", .accepts = (containers),          \
     .range = DATUM_RANGE, .optional = true}

typedef struct spread {
    double mean;
    double variance; /* never 0: for constant data it is of the order of their square, or 1 */
} spread;

spread spread_of(polya_points points, size_t column);
/* The same without far outliers, whose variance would smooth away the shape of the rest. */
spread bulk_of(polya_points points, size_t column);

/* The variance that a weak prior expects of a cluster, as a share of the data's. */
double cluster_share(size_t dimension);

/* Fails if the data at this parameter are there but empty. */
polya_status check_like(const polya_model *model, size_t like);

/* Sets a parameter that was left out, taking over the value. */
void fill_param(polya_model *model, size_t index, polya_value value);

polya_status fill_gamma_param(polya_model *model, size_t index, double shape, double mean);

/* For parameters that are the priors of a cluster's own parameters, in the same order. */
polya_status check_law_param(const polya_model *model, size_t index, bool positive);
const polya_law *law_param(const polya_model *model, size_t index);

/* Drops the data, which must be the last parameter, and requires all the others. */
polya_status finish_like(polya_model *model, size_t like);

/* Remembers a costly function of a cluster's size. Starts as zeros; threads may share it. */
enum { MEMO_SIZE = 16384 };
typedef struct size_memo {
    _Atomic double values[MEMO_SIZE];
} size_memo;

static inline double recall(size_memo *memo, double (*f)(const polya_model *model, double size),
                            const polya_model *model, double size)
{
    if (!(size >= 0 && size < MEMO_SIZE))
        return f(model, size);
    _Atomic double *slot = &memo->values[(int)size];
    double value = atomic_load_explicit(slot, memory_order_relaxed);
    if (value == 0) {
        value = f(model, (int)size);
        atomic_store_explicit(slot, value, memory_order_relaxed);
    }
    return value;
}

void free_state(polya_model *model);

/* The support of counts and times. */
void from_zero(const polya_model *model, size_t coordinate, double *low, double *high);

#endif
