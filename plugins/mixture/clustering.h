/* One state of either engine: a partition of the first observations, and its clusters. */
#ifndef MIXTURE_CLUSTERING_H
#define MIXTURE_CLUSTERING_H

#include "dataset.h"

/* What a partition rule said last, for one n and k; see rule.c. */
typedef struct rule_note {
    double n, k, open;
} rule_note;

/*
 * One table holds a column for each slot: its size, its members by group, the prior's fields, the
 * component's fields, and two numbers of scratch. The occupied slots come first, then the spares.
 */
typedef struct clustering {
    polya_seats seats; /* first, so that a partition rule can reach the rest; retains its prior */
    polya_clusters clusters;
    double *weights, *scores;
    const recipe *plan;
    uint32_t *labels;
    size_t label_capacity; /* 0 if the labels are another's */
    double log_weight;     /* as a particle */
    double log_prior;      /* the prior probability that this weight assumes */
    double discount;
    rule_note notes[2];
} clustering;

static inline size_t member_count(const clustering *state)
{
    return (size_t)(int64_t)state->seats.n;
}

/* The slots that an observation may choose from. */
static inline size_t option_count(const clustering *state)
{
    return state->seats.count + state->plan->spares;
}

/* Each leaves a clustering that may be freed, even on failure. */
polya_status clustering_start(clustering *state, const recipe *plan, size_t groups);
/* With room for this many labels; with none, it borrows the original's. */
polya_status clustering_copy(clustering *copy, const clustering *state, size_t labels);
void clustering_free(clustering *state);

#define OWNED_CLUSTERING [[gnu::cleanup(clustering_free)]] clustering

polya_status reserve_labels(clustering *state, size_t count);
/* Makes room for this many occupied clusters, and for this many groups. */
polya_status reserve_table(clustering *state, size_t clusters, size_t groups);
void set_prior(clustering *state, const polya_model *prior);

void copy_slot(clustering *to, size_t to_slot, const clustering *from, size_t from_slot);
void copy_fields(polya_clusters to, size_t to_slot, polya_clusters from, size_t from_slot,
                 size_t fields);
void clear_slot(clustering *state, size_t slot);

/* Draws a slot's parameters from their prior, for a component that is not conjugate. */
void draw_parameters(const recipe *plan, polya_clusters clusters, size_t slot, polya_rng *rng);
void draw_spares(clustering *state, polya_rng *rng);

/* Makes a spare slot into cluster number seats.count - 1, which has no members yet. */
polya_status open_cluster(clustering *state, size_t spare, polya_rng *rng);
/* Drops a cluster to which no label points; the last one takes its number. */
void drop_cluster(clustering *state, size_t k);
void relabel(uint32_t *labels, size_t count, size_t from, size_t to);

/* Counts a member in (sign 1) or out (sign -1). Call derive_cluster before the next score. */
static inline void count_member(clustering *state, size_t k, const double *row, size_t group,
                                double sign)
{
    const kernel *of = &state->plan->kernel;
    state->seats.sizes[k] += sign;
    if (state->seats.groups > 0)
        polya_field_of(state->seats.members, group)[k] += sign;
    if (state->plan->conjugate)
        of->does.tally(of->model, state->clusters, k, row, sign);
}

static inline void derive_cluster(clustering *state, size_t k)
{
    const kernel *of = &state->plan->kernel;
    of->does.derive(of->model, state->clusters, k);
}

/*
 * Counts every member afresh, in order. That sheds rounding errors, and gives the same bits as
 * reading the labels from a file does.
 */
void recount(clustering *state, const dataset *data);

/* Weighted clusterings of the same observations: the posterior as either engine knows it. */
typedef struct draws {
    polya_object object;
    size_t count;
    double *weights; /* sum to 1 */
    clustering items[];
} draws;

/* Of zeroed items with equal weights. */
draws *draws_new(size_t count);
/* Sets the weights from the items' log weights, and returns the log of their sum. */
double normalize_draws(draws *all);

/* The bytes that a clustering of this many observations takes, roughly. */
double clustering_bytes(const recipe *plan, size_t count, size_t groups);

#endif
