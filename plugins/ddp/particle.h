/*
 * One hypothesis: which atom each row came from, and whatever cannot be integrated out. Under
 * Pólya's urn the clusters have no order. Otherwise cluster k owns stick k, and may be empty.
 */
#ifndef DDP_PARTICLE_H
#define DDP_PARTICLE_H

#include "curve.h"
#include "design.h"

#define UNSEATED UINT32_MAX

typedef struct cluster {
    size_t size;
    curve *curves; /* one for each output */
    /* A stick's score at each site of the weights; then, at each input, log V and log(1 - V). */
    double *stick, *log_stop, *log_pass;
} cluster;

/* Starts as {}. The last cluster is never empty. */
typedef struct particle {
    size_t count, capacity, outputs;
    cluster *clusters;
    size_t seated;
    uint32_t *labels; /* each row's cluster */
    double *scores;   /* each row's atom's, where its reading is not linear */
} particle;

/* The ways to seat one row. Starts as {}, and is reused. */
typedef struct offers {
    size_t count, capacity;
    struct offer {
        size_t cluster; /* past the last for a new one */
        double score;
    } *items;
    double *weights;         /* in proportion to their probabilities */
    double total, log_total; /* their sum, and the log of the row's predictive density */
} offers;

/* particle.c */
/* The copy lives on `to`, which extends `from`; `rng` carries the sticks to the new inputs. */
polya_status particle_copy(particle *copy, const design *to, const particle *self,
                           const design *from, polya_rng *rng);
void particle_free(particle *self);
/* Appends an empty cluster, whose stick is not yet set. */
polya_status particle_grow(particle *self, const design *on);
void particle_trim(particle *self);
/* Works out the sizes and curves afresh from the labels and scores. */
polya_status particle_rebuild(particle *self, const design *on);
/* Enters a row at this input in a cluster, and changes `index` to that of a new one. */
polya_status particle_enter(particle *self, const design *on, size_t input, polya_rng *rng,
                            size_t *index);
polya_status particle_seat(particle *self, const design *on, size_t row, struct offer chosen,
                           polya_rng *rng);
void particle_unseat(particle *self, const design *on, size_t row);

/* offers.c */
/* The clusters, with their log probabilities at this input given all rows but one in `own`. */
polya_status offer_clusters(const particle *self, const design *on, size_t input, size_t own,
                            offers *list);
/* The posterior of a row's cluster given the other rows, whether or not it is seated. */
polya_status offer_seats(const particle *self, const design *on, size_t row, polya_rng *rng,
                         offers *list);
/* Turns the weights from logarithms into proportions. */
void offers_weigh(offers *list);
struct offer offers_choose(const offers *list, polya_rng *rng);
void offers_free(offers *list);

/* sticks.c */
/* log(1 - V) for a stick with this score: V is then Beta(1, alpha). */
double stick_log_pass(double score, double alpha);
/* Brings log_stop and log_pass in line with the scores. */
void stick_refresh(cluster *self, const design *on);
/* Appends an empty cluster with a stick from the prior. */
polya_status particle_add_stick(particle *self, const design *on, polya_rng *rng);
polya_status move_sticks(particle *self, const design *on, polya_rng *rng);

/* crossover.c */
polya_status move_regions(particle *self, const design *on, polya_rng *rng);

/* scores.c */
/* An unbiased estimate of a row's likelihood under this law of its score; draws a NaN `score`. */
double weigh_score(const design *on, size_t row, bell law, polya_rng *rng, double *score);
polya_status move_scores(particle *self, const design *on, polya_rng *rng);

#define OWNED_PARTICLE [[gnu::cleanup(particle_free)]] particle
#define OWNED_OFFERS [[gnu::cleanup(offers_free)]] offers

#endif
