/*
 * Under a frequency model, the sum over all ways to tell which regular trait each observed trait
 * is, or that it is dust. That is a permanent. Traits with one multiplicity profile are of one
 * kind, and a dynamic programme runs over the regular traits and how many of each kind are matched.
 */
#ifndef TRAITS_MATCHING_H
#define TRAITS_MATCHING_H

#include "allocation.h"

typedef struct frequencies {
    size_t regular, width; /* multiplicities run from 0 to width - 1 */
    double *log_theta;     /* a row for each regular trait */
    double *dust;          /* by multiplicity */
} frequencies;

/* Each kind at least doubles the states, so this is never the limit that binds. */
enum { MOST_KINDS = 32 };

typedef struct trait_kind {
    size_t copies, radix, stride; /* a state holds the number matched as one digit */
    size_t example;               /* one of its traits */
    uint32_t dust_count;          /* its multiplicity, if one index alone holds it */
    double log_dust;
} trait_kind;

/* An object. */
typedef struct matching {
    polya_object object;
    double log_probability; /* of the allocation; if minus infinity, the rest may be unset */
    size_t regular, observed, kind_count, states;
    size_t *kind_of;
    trait_kind *kinds;
    double *log_absent; /* that no index holds regular trait k */
    double *log_match;  /* that it is one given trait of each kind */
    double *table;      /* the log sum over regular traits from k on, for each state */
    double *skipped;    /* the sum of the finite log_absent before k */
    size_t *next_sure;  /* the first regular trait from k on that cannot be absent */
    uint32_t *guide;    /* optional, as are the reaches: see matching_add_guide */
    double *reaches;
} matching;

polya_status matching_new(const frequencies *model, const allocation *seen, matching **made);

static inline double matching_entry(const matching *sums, size_t k, size_t state)
{
    return sums->table[k * sums->states + state];
}

/*
 * The weights of what regular trait k may be: a trait of each kind and, last, nothing. They are
 * scaled by exp(-*shift), and their sum is returned.
 */
double matching_choices(const matching *sums, size_t k, size_t state, double *weights,
                        double *shift);

/* Prepares for many walks: where it can, it makes a step take constant time. */
polya_status matching_add_guide(matching *sums);

/* A random matching, drawn one match at a time. Starts as {}. */
typedef struct matching_walk {
    size_t next, state;
    size_t regular, kind; /* the latest match */
} matching_walk;

/* False when no match is left. Takes time logarithmic in the regular traits. */
bool matching_step(const matching *sums, matching_walk *walk, polya_rng *rng);
/* How many traits of a kind are not matched in a state; at the end of a walk, they are dust. */
size_t matching_left(const matching *sums, size_t state, size_t kind);
/* Sets the owner of each regular trait that a random matching uses. */
polya_status matching_draw(const matching *sums, polya_rng *rng, uint32_t *owners);
/*
 * Adds `weight` times the chance that each regular trait is matched. If there are `values`, one for
 * each regular trait, it adds to `by_kind` the mean of their sum over those matched with each kind.
 */
polya_status matching_add_chances(const matching *sums, double weight, double *chances,
                                  const double *values, double *by_kind);

#endif
