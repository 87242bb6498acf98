/* The Dirichlet process at one input, and what a response says there about its atom's score. */
#ifndef DDP_MARGIN_H
#define DDP_MARGIN_H

#include "copula.h"
#include "polya/law.h"

/* The family's parameters. */
enum { ALPHA, BASE, ATOMS, WEIGHTS, NOISE_SD, PARTICLES };

enum { DDP_MAX_OUTPUTS = 12 };
constexpr double DDP_LARGEST = 1e100;
#define DDP_ALPHAS POLYA_BETWEEN(1e-8, 1e8)
/* Where the weights vary, particles hold their sticks: about alpha log n of them. */
constexpr int DDP_MAX_STICK_ALPHA = 100;

/* The principal axes of a normal base, one a row. Along each, the scores are independent. */
typedef struct basis {
    size_t outputs; /* 0 until the first margin sets it */
    double axes[DDP_MAX_OUTPUTS * DDP_MAX_OUTPUTS];
} basis;

typedef struct margin {
    double alpha;
    polya_law *base; /* owned */
    bool is_normal;
    double mean[DDP_MAX_OUTPUTS], sd[DDP_MAX_OUTPUTS]; /* of a normal base, along the axes */
} margin;

typedef enum reading_kind {
    LINEAR,   /* the score plus normal noise, perhaps none: it can be integrated out */
    INTERVAL, /* an atom of the base, without noise: the score lies in (low, high] */
    BLURRED   /* noise on top of a base that is not normal */
} reading_kind;

typedef struct reading {
    reading_kind kind;
    double log_jacobian; /* from the density of a linear reading's scores to that of y */
    double low, high;
} reading;

/* Whether all inputs have the same weights, so that the partition follows Pólya's urn. */
bool has_urn(const polya_value *params);

/* Calls the parameters that are functions with `input`. */
polya_status margin_at(const polya_value *params, polya_value input, basis *axes, margin *found);

/* The atom that has these scores. */
void margin_atom(const margin *self, const basis *axes, const double *scores, double *atom);
/* The same for any law on the line, and its inverse. */
double value_of_score(const polya_law *base, double score);
double score_of_value(const polya_law *base, double value);
/* The scores in (low, high] give this value; false if the base has no atom there. */
bool scores_of_atom(const polya_law *base, double value, double *low, double *high);

/*
 * `likelihoods` gets, for each output, the likelihood of the score as a bell: exact for a linear
 * reading, and else a guide for proposals. False if y is impossible.
 */
bool margin_read(const margin *self, const basis *axes, const double *y, double noise_sd,
                 reading *found, bell *likelihoods);

static inline double log_bell(bell law, double x)
{
    return -0.5 * ((x - law.mean) * (x - law.mean) / law.variance + log(2 * M_PI * law.variance));
}

#endif
