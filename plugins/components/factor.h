/* A positive definite matrix for each cluster, kept as L D L' so that an update takes O(d^2). */
#ifndef FACTOR_H
#define FACTOR_H

#include "student.h"

/* The fields run along the rows of the unit triangle L, with D in place of its diagonal. */
static inline size_t entry(size_t row, size_t column)
{
    return row * (row + 1) / 2 + column;
}

static inline size_t factor_fields(size_t size)
{
    return entry(size, 0);
}

/* What a component built on such a factor knows of its prior. */
typedef struct factored_prior {
    size_t size;
    double log_determinant;
    size_memo memo;
    double factor[];
} factored_prior;

/* Factors a parameter, which is a number, a diagonal or a matrix, into the first `size` rows. */
polya_status factor_param(const polya_model *model, size_t index, size_t size,
                          factored_prior *prior);

factored_prior *new_factored_prior(size_t size);

void reset_factor(const factored_prior *prior, polya_clusters factor, size_t k);

/* Adds weight v v', destroying v. No pivot falls below the prior's, whatever the rounding. */
void update_factor(const factored_prior *prior, polya_clusters factor, size_t k, double weight,
                   double *v);

/* Writes the reciprocals of the first `count` pivots, and returns the log of their product. */
double invert_pivots(polya_clusters factor, size_t count, size_t k, polya_clusters inverses);

/*
 * Solves L w = v in place for the POLYA_LANES clusters from `first`, and sums w^2 / D over the
 * first `count` coordinates.
 */
__attribute__((always_inline)) static inline void
solve_lanes(polya_clusters factor, polya_clusters inverses, size_t first, size_t size, size_t count,
            double (*restrict v)[POLYA_LANES], double *restrict sums)
{
    for (size_t i = 0; i < size; i++) {
        double solved[POLYA_LANES];
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++)
            solved[lane] = v[i][lane];
        for (size_t j = 0; j < i; j++) {
            const double *lower = polya_field_of(factor, entry(i, j)) + first;
#pragma omp simd
            for (size_t lane = 0; lane < POLYA_LANES; lane++)
                solved[lane] -= lower[lane] * v[j][lane];
        }
        const double *inverse = polya_field_of(inverses, i) + first, counted = i < count;
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            v[i][lane] = solved[lane];
            sums[lane] += counted * solved[lane] * solved[lane] * inverse[lane];
        }
    }
}

#endif
