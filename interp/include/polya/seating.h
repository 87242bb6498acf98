/*
 * Priors on the clusters of grouped data, as a mixture uses them. Functions may run on any thread.
 *
 * A prior has two descriptions of its hidden state. Newcomers are seated under the first, which is
 * the one at rest. Members are reseated under the second, between `begin` and `end`.
 */
#ifndef POLYA_SEATING_H
#define POLYA_SEATING_H

#include "polya/component.h"

/* What a prior sees of one clustering. The engine keeps the counts; empty slots hold zeros. */
typedef struct polya_seats {
    const polya_model *prior;
    size_t count;  /* of clusters, so slot `count` is the one to open next */
    size_t groups; /* some may have no members */
    double n;
    double *sizes;
    polya_clusters members; /* a field for each group */
    polya_clusters own;     /* the prior's fields */
    double latent;          /* the prior's, and saved with the clustering */
} polya_seats;

/* Two clusters and their union, in the first slots of a table of their own. */
enum { POLYA_FIRST_PART, POLYA_SECOND_PART, POLYA_BOTH_PARTS };

/* Weights go to slots 0 to `count`, up to a common factor. Later slots may be overwritten. */
typedef struct polya_seating {
    polya_abi abi;
    size_t fields;
    size_t saved; /* how many of the first fields describe the state at rest; they are positive */

    /* The weights for one more member of a group. */
    void (*weigh_newcomer)(polya_seats *seats, size_t group, double *weights);
    /* Optional. The newcomer joins cluster k, and is about to be counted. */
    void (*welcome)(polya_seats *seats, size_t group, size_t k, polya_rng *rng);

    polya_status (*begin)(polya_seats *seats, polya_rng *rng);
    /* The weights for a member of `own`. If it is alone there, staying counts as opening. */
    void (*weigh_member)(polya_seats *seats, size_t group, size_t own, double *weights);
    /* Optional. A member is about to open slot `count`, or has left cluster k empty. */
    void (*open)(polya_seats *seats, polya_rng *rng);
    void (*close)(polya_seats *seats, size_t k);
    /*
     * The log odds of two parts against their union, for a Metropolis-Hastings move. To split, it
     * gets a generator and draws the parts' fields; to merge, it gets nullptr and sets the union's.
     */
    double (*log_split_odds)(const polya_seats *seats, polya_seats *parts, polya_rng *rng);
    /* Optional. */
    void (*end)(polya_seats *seats, polya_rng *rng);

    /* Of the state at rest, under other parameters; terms free of them may be left out. */
    polya_status (*log_probability)(const polya_seats *seats, const polya_model *prior,
                                    double *log_probability);
    /*
     * After `begin`. Draws a group's random weights: of its clusters, then of the first `unseen`
     * others in size-biased order, then of all the rest. `common` repeats for every group.
     */
    void (*draw_weights)(const polya_seats *seats, size_t group, size_t unseen, polya_rng *common,
                         polya_rng *rng, double *weights);
} polya_seating;

extern const polya_interface polya_seating_interface;

#endif
