/* What the draws of either engine tell. Results are in the order in which the data arrived. */
#ifndef MIXTURE_ANSWERS_H
#define MIXTURE_ANSWERS_H

#include "blend.h"
#include "posterior.h"

/* Some of the draws, for an answer that would cost too much on all. Their weights sum to 1. */
typedef struct selection {
    size_t count;
    size_t *indices;
    double *weights;
} selection;

/* All the draws if they are at most `most`, or else that many resampled. */
polya_status select_draws(const posterior *known, double most, selection *chosen);
/* Exactly this many, with equal weights. */
polya_status resample_draws(const posterior *known, size_t count, selection *chosen);
void selection_free(selection *chosen);

#define OWNED_SELECTION [[gnu::cleanup(selection_free)]] selection

/* Groups are numbered as in the data; the next number is a group not seen yet. `omitted` is as in a
 * polya_request. */
polya_status predictive_blend(const posterior *known, size_t group, size_t omitted, blend **mix);

/* One draw of the random density from a clustering, for each of `count` groups. */
polya_status realise_blends(const clustering *state, const size_t *groups, size_t count,
                            polya_rng *rng, blend **mixes);

/* Draws the next observations jointly. `groups` may be nullptr, and `inputs` empty. */
polya_status sample_outcomes(const posterior *known, size_t count, const size_t *groups,
                             polya_points inputs, polya_rng *rng, double *outcomes);

typedef struct bands {
    double *mean, *lower, *upper;
} bands;

/* Pointwise credible bands for the density of the outcome at `points`. */
polya_status density_bands(const posterior *known, size_t group, const double *inputs,
                           polya_points points, double level, bands result);

/* The log of each observation's density given all the others. */
polya_status log_ordinates(const posterior *known, double *logs);
/* The log pointwise predictive density, and the effective number of parameters. */
polya_status information_terms(const posterior *known, double *fit, double *penalty);

/* For the observations that arrived in these places. */
polya_status coclustering(const posterior *known, const size_t *places, size_t count,
                          double *chances);

typedef enum partition_loss { VARIATION_OF_INFORMATION, BINDER } partition_loss;

/* Labels from 1, by decreasing size of cluster. */
polya_status estimate_partition(const posterior *known, partition_loss loss, double *labels);

#endif
