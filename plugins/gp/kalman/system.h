/*
 * A sum of Matérn kernels as a linear stochastic system (Hartikainen and Särkkä, 2010). The state
 * holds each term's value and derivatives, in units of its rate; f is the sum of the values, H' x.
 */
#ifndef GP_KALMAN_SYSTEM_H
#define GP_KALMAN_SYSTEM_H

#include "polya/kernel.h"

enum { MAX_STATES = 12, MAX_TERMS = POLYA_MAX_MARKOV_TERMS };

/* Square matrices lie row after row, without gaps. */
typedef double state_vector[MAX_STATES];
typedef double state_matrix[MAX_STATES * MAX_STATES];

typedef struct kalman_system {
    size_t size, term_count;
    double variance; /* of f */
    /* Over a longer gap a term forgets everything. As a constant, gcc would apply it after exp. */
    double longest_gap;
    double rate[MAX_TERMS];
    size_t term[MAX_STATES]; /* that each state belongs to */
    state_vector observed;   /* H */
    /* Each term drifts by rate (N - I), and N^3 = 0. */
    state_matrix nilpotent, half_square, stationary;
} kalman_system;

/* A gap between two inputs, as each term sees it. */
typedef struct kalman_gap {
    const double *length; /* in units of 1 / rate */
    const double *decay;  /* e^-length */
    size_t stride;        /* from one term to the next */
} kalman_gap;

/* False if the kernel has no such form, or too large a one. */
bool kalman_system_of(const polya_model *kernel, kalman_system *system);

/* The matrix A that carries the mean of the state over this distance. */
void kalman_transition(const kalman_system *system, double distance, double *transition);

/*
 * What follows is inlined into loops over the data, once for each small size of the state, so that
 * the matrices stay in registers.
 */
#define KALMAN_INLINE [[gnu::always_inline]] static inline

// clang-format off
#define KALMAN_FOR_SIZE(size, function, ...)                                                       \
    ((size) <= 1   ? function(1, __VA_ARGS__)                                                      \
     : (size) == 2 ? function(2, __VA_ARGS__)                                                      \
     : (size) == 3 ? function(3, __VA_ARGS__)                                                      \
     : (size) == 4 ? function(4, __VA_ARGS__)                                                      \
     : (size) == 5 ? function(5, __VA_ARGS__)                                                      \
                   : function(size, __VA_ARGS__))
// clang-format on

/* Capped, since underflow and subnormal products are slow. */
KALMAN_INLINE double gap_length(double rate, double distance, double longest)
{
    return rate * distance < longest ? rate * distance : longest;
}

KALMAN_INLINE void fill_transition(size_t size, const kalman_system *system, kalman_gap gap,
                                   double *transition)
{
    for (size_t i = 0; i < size; i++) {
        const double length = gap.length[system->term[i] * gap.stride];
        const double decay = gap.decay[system->term[i] * gap.stride];
        for (size_t j = 0, cell = i * size; j < size; j++, cell++) {
            const double slope = system->nilpotent[cell] + length * system->half_square[cell];
            transition[cell] = decay * (i == j ? 1 + length * slope : length * slope);
        }
    }
}

KALMAN_INLINE void copy_numbers(size_t count, const double *from, double *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

KALMAN_INLINE double strided_dot(size_t size, const double *a, size_t a_step, const double *b,
                                 size_t b_step)
{
    double sum = a[0] * b[0];
    for (size_t i = 1; i < size; i++)
        sum += a[i * a_step] * b[i * b_step];
    return sum;
}

KALMAN_INLINE double dot(size_t size, const double *a, const double *b)
{
    return strided_dot(size, a, 1, b, 1);
}

/* H' v. The usual case skips the products, which lie on the filter's critical path. */
KALMAN_INLINE double observe_state(size_t size, const kalman_system *system, const double *vector)
{
    return system->term_count == 1 ? vector[0] : dot(size, system->observed, vector);
}

typedef enum orientation { AS_IS, TRANSPOSED } orientation;

/* Row i of A, or of A', times a vector. */
KALMAN_INLINE double row_times(size_t size, const double *matrix, orientation way, size_t i,
                               const double *vector)
{
    return way == AS_IS ? dot(size, matrix + i * size, vector)
                        : strided_dot(size, matrix + i, size, vector, 1);
}

/* A v, or A' v. The result may be the vector. */
KALMAN_INLINE void transform(size_t size, const double *matrix, orientation way,
                             const double *vector, double *result)
{
    state_vector product;
    for (size_t i = 0; i < size; i++)
        product[i] = row_times(size, matrix, way, i, vector);
    copy_numbers(size, product, result);
}

/* A X A', or A' X A, for a symmetric X. The result may be X. */
KALMAN_INLINE void sandwich(size_t size, const double *matrix, orientation way,
                            const double *symmetric, double *result)
{
    state_matrix half;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            half[i * size + j] = row_times(size, matrix, way, i, symmetric + j * size);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            result[i * size + j] = result[j * size + i] =
                row_times(size, matrix, way, j, half + i * size);
}

/*
 * The law of the state is kept as its mean, and the amount by which its covariance falls short of
 * the stationary one. Both just shrink by A over a gap. This gives the covariance times H.
 */
KALMAN_INLINE void covariance_with_f(size_t size, const kalman_system *system,
                                     const double *deficit, double *result)
{
    for (size_t i = 0; i < size; i++)
        result[i] = observe_state(size, system, system->stationary + i * size) -
                    observe_state(size, system, deficit + i * size);
}

#endif
