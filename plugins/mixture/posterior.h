/* What a mixture or a chain knows, and the engines that find it. */
#ifndef MIXTURE_POSTERIOR_H
#define MIXTURE_POSTERIOR_H

#include "clustering.h"

enum { ISLANDS = 8 };

/* The quantities that a chain traces; its hyperparameters follow. */
enum { TRACE_CLUSTERS, TRACE_LARGEST, TRACE_LOG_LIKELIHOOD, FIXED_TRACES };

typedef struct chain_settings {
    size_t chains, burn;
    size_t keep; /* the most draws that each chain keeps */
} chain_settings;

/* The state of a model. Its objects are shared between clones, and replaced, not changed. */
typedef struct posterior {
    recipe *plan;
    dataset data;
    draws *draws;
    uint64_t key; /* the seed of all its random numbers, below 2^52 */

    /* Of a mixture. Its draws are every partition, or the particles, island after island. */
    bool exact;
    polya_estimate evidence;
    double fresh_count, fresh_error; /* when the particles last started from nothing */

    /* Of a chain. Its draws run through the chains for one kept iteration after another. */
    chain_settings settings;
    draws *current;
    polya_matrix *traces; /* a row for each quantity and chain, in that order */
} posterior;

/* Keeps the streams of different uses of one key apart. */
enum { FOR_ORDER, FOR_PARTICLES, FOR_CHAINS, FOR_SELECTION, FOR_PRIOR_ATOMS, FOR_ANSWERS };
polya_rng posterior_stream(const posterior *known, unsigned use, size_t stage, size_t task);
uint64_t draw_key(void);

/* Whether all partitions of the data are few enough to list. */
bool can_enumerate(const recipe *plan, size_t count);
/* Replaces the draws and the evidence, unless it fails. */
polya_status enumerate(posterior *known);

/* Takes in the arguments of `observe`, atomically. No particles means the default number. */
polya_status learn(posterior *known, const polya_value *given, size_t particles);
/* The same for all of another posterior's data, and with its random numbers. */
polya_status relearn(posterior *known, const posterior *other, size_t particles);
/* Sets the weights and the evidence from the particles' log weights. */
polya_status weigh_particles(draws *particles, polya_estimate *evidence);

/* Starts the chains if there are none, and extends them. */
polya_status run_chains(posterior *known, size_t iterations);
/* Fails for the value that a chain's `prior` verb makes, which has not run. */
polya_status require_run(const posterior *known);
/* A chain keeps the iterations that are multiples of this. */
size_t thinning(size_t iterations, size_t keep);

extern const polya_param mixture_state[], chain_state[];
polya_status write_mixture(const polya_model *model, polya_value *fields);
polya_status read_mixture(polya_model *model, const polya_value *fields, uint32_t version);
polya_status write_chain(const polya_model *model, polya_value *fields);
polya_status read_chain(polya_model *model, const polya_value *fields, uint32_t version);

constexpr double MAX_PARTICLES = 1e6;
constexpr int MAX_CHAINS = 1024;
constexpr double MAX_ITERATIONS = 1e8;

#endif
