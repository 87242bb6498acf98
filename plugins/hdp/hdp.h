/* The hierarchical Dirichlet process: G ~ DP(gamma), and for each group G_j ~ DP(alpha G). */
#ifndef HDP_H
#define HDP_H

#include "polya/dictionary.h"
#include "polya/plugin.h"
#include "polya/seating.h"

static inline double alpha_of(const polya_model *model)
{
    return model->params[0].number;
}

static inline double gamma_of(const polya_model *model)
{
    return model->params[1].number;
}

static inline polya_value item_of(const polya_labels *list, size_t i)
{
    return list->levels->items[list->codes[i]];
}

extern const polya_seating franchise_seating;

/* How often one label was seen in one group. */
typedef struct cell {
    uint32_t group, label;
    double count;
} cell;

/* The state of a model on labels. Starts as {}. */
typedef struct crosstab {
    polya_dictionary groups, labels;
    polya_dictionary places; /* numbers the cells */
    cell *cells;
    size_t capacity;
} crosstab;

/* Atomic. nullptr counts are all 1. */
polya_status crosstab_add(crosstab *seen, const polya_labels *groups, const polya_labels *labels,
                          const double *counts);
polya_status crosstab_copy(crosstab *copy, const crosstab *seen);
void crosstab_free(crosstab *seen);

/*
 * In the Chinese restaurant franchise, a cell's members sit at a hidden number of tables. Each of
 * these sums over those numbers.
 */
polya_status franchise_log_evidence(const polya_model *model, double *log_evidence);
/* The posterior mean of each label's weight in G, and then of all new labels together. */
polya_status franchise_mean_weights(const polya_model *model, double *weights);
polya_status franchise_draw_tables(const polya_model *model, polya_rng *rng, double *tables);

polya_status predict_labels(const polya_model *model, const polya_request *request,
                            polya_value *law);
polya_status sample_labels(const polya_model *model, const polya_request *request,
                           polya_value *next);
polya_status draw_labels(const polya_model *model, const polya_request *request,
                         polya_value *drawn);

/* The law of a group's next label. Takes over the chances, the last of which is for a new label. */
polya_status chances_new(const polya_dictionary *labels, polya_array *chances, polya_value *law);
extern const polya_type chances_type;
extern const polya_metric chances_metric;

#define HDP_EXAMPLE                                                                                \
    "local m = hdp{alpha = 2, gamma = 1}:update({1, 1, 1, 2, 2}, {\"a\", \"b\", \"a\", \"a\", "    \
    "\"c\"})\n"

#endif
