/* What the plugin registers. */
#ifndef TRAITS_TRAITS_H
#define TRAITS_TRAITS_H

#include "allocation.h"

extern const polya_family traits_ibp, traits_negative_binomial, traits_poisson;
extern const polya_family traits_frequency, traits_paintbox, traits_graph;
extern const polya_type prediction_type;
extern const polya_metric hamming_metric, information_metric, binder_metric;
extern const polya_metric prediction_metric, chances_metric;
extern const polya_function allocation_exports[];

typedef polya_status traits_function(void *self, const polya_value *args, polya_value *result);

traits_function allocation_from_traits, allocation_from_matrix, allocation_from_labels,
    allocation_from_clusters, allocation_from_edges, allocation_from_columns;
traits_function allocation_cells, allocation_picture, rarefied_traits, latent_features;

/* Checks item `index` of a nested list, which an error then calls `list`[index + 1]. */
polya_status check_item(polya_param param, const char *list, size_t index, polya_value given,
                        polya_value *checked);

/* Fails if the table has more than items 1, 2, ... */
polya_status require_list(const char *name, const polya_table *table);

enum { LATENT_PRIOR, NOISE_SD, FEATURE_SD, ITERATIONS, BURN, CHAINS };

#define MORE_INDICES                                                                               \
    POLYA_PARAMS({"m", "how many more indices", POLYA_INTEGER, .range = POLYA_BETWEEN(0, 1e15)})

/* Both are probabilities of the unordered allocation. */
#define FOOTING_PRESENCES "the probability of which indices hold which traits"
#define FOOTING_COUNTS "the probability of how often each index holds each trait"

#endif
