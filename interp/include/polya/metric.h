/* Named distances. Several metrics may share a name, each for the values that it applies to. */
#ifndef POLYA_METRIC_H
#define POLYA_METRIC_H

#include "polya/model.h"

typedef enum polya_distance_kind {
    POLYA_EXACT,
    POLYA_UPPER_BOUND,
    POLYA_MONTE_CARLO
} polya_distance_kind;

typedef struct polya_distance {
    const char *metric; /* set by the host */
    double value;
    double error; /* an estimate of the numerical error, which must not understate it */
    polya_distance_kind kind;
    double atoms, jumps, lower; /* NaN, as they start, where the metric has no such part */
} polya_distance;

typedef struct polya_distance_options {
    const char *metric; /* nullptr for the default */
    double scale;       /* the unit of the ground distance */
    polya_value at;     /* inputs for supervised models, unchecked; or nil */
    const char *inner;  /* the metric between the members of two lists, or nullptr */
    bool detail;        /* whether parts that cost extra, such as `lower`, are wanted */
} polya_distance_options;

/* What a metric claims, beyond being 0 between equal values. */
enum { POLYA_SYMMETRIC = 1 << 0, POLYA_TRIANGLE = 1 << 1 };

/* The default between two values is the applicable metric of highest rank. */
enum { POLYA_ON_REQUEST, POLYA_FALLBACK, POLYA_PREFERRED };

typedef struct polya_metric {
    polya_abi abi;
    const char *name;
    const char *between; /* "laws and measures" */
    polya_doc doc;
    int rank;
    unsigned axioms;
    bool (*applies)(polya_value a, polya_value b);
    /* POLYA_UNDEFINED says that it does not exist for this pair; `merging` then skips a size. */
    polya_status (*measure)(polya_value a, polya_value b, const polya_distance_options *options,
                            polya_distance *distance);
} polya_metric;

polya_status polya_measure_distance(polya_value a, polya_value b,
                                    const polya_distance_options *options,
                                    polya_distance *distance);

/* nullptr if there is none. */
const char *polya_default_metric(polya_value a, polya_value b);

/* Where to compare two supervised models: `at`, checked, or if that is nil the inputs seen. */
polya_status polya_distance_inputs(const polya_model *a, const polya_model *b, polya_value at,
                                   polya_value *inputs);

#endif
