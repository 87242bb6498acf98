/*
 * The components of a mixture: how the members of one cluster are distributed. A component is a
 * family without `observe` that has this interface. Its functions may run on any thread.
 */
#ifndef POLYA_COMPONENT_H
#define POLYA_COMPONENT_H

#include "polya/law.h"
#include "polya/model.h"

enum { POLYA_LANES = 4 };

#define POLYA_NO_CLUSTER SIZE_MAX

/*
 * Clusters side by side, each described by the same few numbers, its fields. The engine owns the
 * memory, and copies and reorders clusters as it likes. Every slot up to `stride`, a multiple of
 * POLYA_LANES, holds a valid cluster, so loops need no scalar tail.
 */
typedef struct polya_clusters {
    double *fields;
    size_t stride;
} polya_clusters;

/* One field of all clusters. */
static inline double *polya_field_of(polya_clusters clusters, size_t field)
{
    return clusters.fields + field * clusters.stride;
}

static inline size_t polya_whole_lanes(size_t count)
{
    return (count + POLYA_LANES - 1) / POLYA_LANES * POLYA_LANES;
}

/* An observation is a row of `inputs` numbers, then the outcome, then its mark if it has one. */
typedef struct polya_component_layout {
    size_t inputs;    /* a component with inputs makes the mixture take x, y */
    size_t dimension; /* of the outcome */
    bool marked;      /* the data may have one more column, which is 1 if left out */
    bool discrete;    /* outcomes are whole numbers, and scores their log probabilities */
    size_t fields;    /* of a cluster */
    size_t defining;  /* the first fields, from which `derive` finds the rest; files hold them */
} polya_component_layout;

/*
 * A conjugate component gives `clear`, `tally` and `log_marginal`. Its defining fields are
 * sufficient statistics, and a cluster stands for the predictive law given its members.
 *
 * Any other gives `prior`. Its defining fields are its parameters, and a cluster stands for the
 * likelihood at them; the engine draws and updates them.
 */
typedef struct polya_component {
    polya_abi abi;
    polya_component_layout (*layout)(const polya_model *model);
    /* Optional. Why a finite row cannot be an observation, as "must be positive"; or nullptr. */
    const char *(*refuse)(const polya_model *model, const double *row);
    /* Brings the other fields of cluster k up to date with its defining ones. */
    void (*derive)(const polya_model *model, polya_clusters clusters, size_t k);
    /* The log density of a row under each of `count` clusters, a multiple of POLYA_LANES. */
    void (*score)(const polya_model *model, polya_clusters clusters, size_t count,
                  const double *row, double *scores);
    /* Draws the outcome of a row whose inputs are set. */
    void (*sample)(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row);

    /* Sets the defining fields to those of a cluster with no members. */
    void (*clear)(const polya_model *model, polya_clusters clusters, size_t k);
    /* Updates them for a member that comes (sign 1) or goes (sign -1). */
    void (*tally)(const polya_model *model, polya_clusters clusters, size_t k, const double *row,
                  double sign);
    /* The log density of all its members together. The cluster has been through `derive`. */
    double (*log_marginal)(const polya_model *model, polya_clusters clusters, size_t k);
    /*
     * Optional, for `draw`, bands and WAIC. Draws the cluster's parameters, and sets its defining
     * fields to those that POLYA_CERTAINTY members with these parameters would give.
     */
    void (*realise)(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng);
    /* Optional, for speed. As `score`, but as if the row had left `own`, which has other members.
     */
    void (*score_member)(const polya_model *model, polya_clusters clusters, size_t count,
                         const double *row, size_t own, double *scores);

    /*
     * Optional, with `realise`, for chains that mix far faster on large data. The log densities of
     * `count` consecutive rows, given the parameters that were drawn for cluster k. For a cluster
     * without drawn parameters, any finite approximation to `score` will do.
     */
    void (*scan)(const polya_model *model, polya_clusters clusters, size_t k, const double *rows,
                 size_t count, double *logs);

    /* The law of a defining field: on the line, without atoms, and independent of the others. */
    const polya_law *(*prior)(const polya_model *model, size_t field);

    /* On the line, one of the next two is needed. */
    double (*cdf)(const polya_model *model, polya_clusters clusters, size_t k, const double *row);
    /* The mixture of the first `count` clusters at these inputs, if the core has such a law. */
    polya_status (*law)(const polya_model *model, polya_clusters clusters, const double *weights,
                        size_t count, const double *inputs, polya_law **law);
    /* Optional. Of one coordinate of the outcome; either may be infinite or NaN. */
    void (*moments)(const polya_model *model, polya_clusters clusters, size_t k, size_t coordinate,
                    double *mean, double *variance);
    /* Narrows the range of one coordinate, which starts out infinite. Needed if it is discrete. */
    void (*support)(const polya_model *model, size_t coordinate, double *low, double *high);
} polya_component;

constexpr double POLYA_CERTAINTY = 1e8;

/* No number in a row is larger, so squares and their ratios stay finite. */
constexpr double POLYA_MAX_DATUM = 1e100;

extern const polya_interface polya_component_interface;

#endif
