/* A positive definite matrix for each cluster, kept as L D L' so that an update takes O(d^2). */
#ifndef FACTOR_H
#define FACTOR_H

#include "student.h"

#define ALWAYS_INLINE [[gnu::always_inline]] static inline
#define UNROLLED _Pragma("GCC unroll 4")

/* Calls f(size, ...) with a constant for a small size, so that its loops unroll into registers. */
#define IN_DIMENSION(size, f, ...)                                                                 \
    ((size) == 2   ? f(2, __VA_ARGS__)                                                             \
     : (size) == 3 ? f(3, __VA_ARGS__)                                                             \
     : (size) == 4 ? f(4, __VA_ARGS__)                                                             \
                   : f((size), __VA_ARGS__))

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
ALWAYS_INLINE void solve_lanes(polya_clusters factor, polya_clusters inverses, size_t first,
                               size_t size, size_t count, double (*restrict v)[POLYA_LANES],
                               double *restrict sums)
{
    UNROLLED for (size_t i = 0; i < size; i++)
    {
        double solved[POLYA_LANES];
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++)
            solved[lane] = v[i][lane];
        UNROLLED for (size_t j = 0; j < i; j++)
        {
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

/* Takes one coordinate of some rows, less `shift`. The last row fills any lanes that are left. */
ALWAYS_INLINE void load_column(const double *values, size_t width, size_t taken, double shift,
                               double *restrict column)
{
    typedef double lanes
        [[gnu::vector_size(POLYA_LANES * sizeof(double)), gnu::aligned(sizeof(double))]];
    const size_t last = (taken - 1) * width;
    *(lanes *)column = (lanes){values[0], values[taken > 1 ? width : last],
                               values[taken > 2 ? 2 * width : last], values[last]} -
                       shift;
}

/*
 * Solves L w = v in place for several rows and the one cluster k, and gives the normal limit of
 * Student's score at the sum of w^2 / D over the coordinates from `from` on.
 */
ALWAYS_INLINE void score_rows(polya_clusters factor, polya_clusters inverses,
                              polya_clusters student, size_t k, size_t from, size_t size,
                              double (*restrict v)[POLYA_LANES], size_t taken, double *logs)
{
    const double slope = polya_field_of(student, POWER)[k] * polya_field_of(student, SHARPNESS)[k];
    double sums[POLYA_LANES] = {};
    UNROLLED for (size_t j = 0; j < size; j++)
    {
        const double weight = j < from ? 0 : slope * polya_field_of(inverses, j)[k];
#pragma omp simd
        for (size_t r = 0; r < POLYA_LANES; r++)
            sums[r] += weight * v[j][r] * v[j][r];
        UNROLLED for (size_t i = j + 1; i < size; i++)
        {
            const double lower = polya_field_of(factor, entry(i, j))[k];
#pragma omp simd
            for (size_t r = 0; r < POLYA_LANES; r++)
                v[i][r] -= lower * v[j][r];
        }
    }
    const double height = polya_field_of(student, HEIGHT)[k];
    if (taken == POLYA_LANES) {
#pragma omp simd
        for (size_t r = 0; r < POLYA_LANES; r++)
            logs[r] = height - sums[r];
    }
    for (size_t r = 0; taken < POLYA_LANES && r < taken; r++)
        logs[r] = height - sums[r];
}

#endif
