/* A Gaussian copula on a finite set of inputs: the correlations of their normal scores. */
#ifndef DDP_COPULA_H
#define DDP_COPULA_H

#include "polya/kernel.h"

enum { DDP_MAX_SITES = 3000 };
/* The choices of `atoms` and `weights`, in their declared order, and any other value. */
typedef enum copula_kind { SHARED, INDEPENDENT, CORRELATED } copula_kind;

/* The share of a score's variance that belongs to its site alone, so that factors exist. */
constexpr double DDP_JITTER = 1e-10;

/* A site is what has a score of its own: an input, or all of them if the copula is shared. */
typedef struct copula {
    polya_value rule; /* the parameter, borrowed */
    copula_kind kind;
    size_t size;
    double *correlation; /* size by size */
    double *factor;      /* its Cholesky factor */
    double *scales;      /* a kernel's sd at each site */
    size_t rank;         /* 0 unless curves use features: see features.h */
    double *features;    /* a row for each site */
} copula;

/* A normal law. */
typedef struct bell {
    double mean, variance;
} bell;

static inline size_t copula_site(const copula *self, size_t input)
{
    return self->kind == SHARED ? 0 : input;
}

static inline const double *copula_row(const copula *self, size_t site)
{
    return self->correlation + site * self->size;
}

copula_kind copula_kind_of(polya_value rule);
/* Labels are points of dimension 0. `name` is the parameter's, for messages. */
polya_status copula_build(copula *self, polya_value rule, const char *name, polya_points inputs);
void copula_free(copula *self);

/* The correlations of every site with an input that is none of `inputs`. */
polya_status copula_reach(const copula *self, polya_points inputs, polya_points other, double *row);
/* Turns such a row into the coefficients of a regression on the sites; gives the variance left. */
polya_status copula_regress(const copula *self, double *row, double *variance);
/* Draws the scores from site `known` on, given those before. */
void copula_draw(const copula *self, size_t known, polya_rng *rng, double *scores);

#endif
