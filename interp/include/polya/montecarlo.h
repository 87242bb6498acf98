/* What sequential Monte Carlo and Markov chains need, whatever the model. */
#ifndef POLYA_MONTECARLO_H
#define POLYA_MONTECARLO_H

#include "polya/model.h"

/* Writes weights that sum to 1, and returns the log of their former sum. May work in place. */
double polya_normalize_logs(const double *log_weights, size_t count, double *weights);

/* (sum of w)^2 / sum of w^2: how many equally weighted particles these are worth. */
double polya_effective_particles(const double *weights, size_t count);

/*
 * Systematic resampling: `wanted` ascending indices, among which each particle appears its share
 * of the weight times `wanted`, rounded up or down.
 */
void polya_resample(polya_rng *rng, const double *weights, size_t count, size_t wanted,
                    size_t *ancestors);

/* A uniformly random order of 0 to count - 1. */
void polya_random_order(polya_rng *rng, size_t *order, size_t count);

/*
 * Pools two or more independent estimates of one evidence, given as logs. The value is the log of
 * their mean. Weigh each island's particles by its own evidence.
 */
polya_estimate polya_pool_islands(const double *log_evidences, size_t count);

/*
 * The Monte Carlo error of a predictive law is found by the jackknife: the draws, listed island
 * after island or chain after chain, are cut into this many batches, and each is left out in turn.
 */
enum { POLYA_BATCHES = 4 };

/* Zeroes the weights of a request's `omitted` batch, if any, and rescales the rest to sum to 1. */
polya_status polya_omit_batch(double *weights, size_t count, size_t omitted);

/*
 * Numbers the distinct hashes in order of arrival: item i is of kind kinds[i], and `distinct` is
 * the number of kinds. For working once on each set of identical particles.
 */
polya_status polya_group_identical(const uint64_t *hashes, size_t count, size_t *kinds,
                                   size_t *distinct);

/* Folds one more number into a hash; the order matters. Start from 0. */
uint64_t polya_hash_next(uint64_t hash, double number);

typedef struct polya_mixing {
    double mean, sd;
    double effective_size; /* of all chains together */
    double split_rhat;     /* near 1 if all halves of the chains agree */
} polya_mixing;

/*
 * Of one quantity, given chain after chain. The last two are NaN if the quantity never changed or
 * the chains are shorter than 4.
 */
polya_status polya_assess_mixing(const double *traces, size_t chains, size_t length,
                                 polya_mixing *mixing);

#endif
