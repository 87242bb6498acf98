/* Joins runs of steps, by correcting the later one for what the earlier says of its first state. */
#include "span.h"

#include <string.h>

#include "../process.h"

/* The parts of a span's numbers. */
#define MEAN(span) ((span)->numbers)
#define SCORE(span) (MEAN(span) + size)
#define DEFICIT(span) (SCORE(span) + size)
#define INFORMATION(span) (DEFICIT(span) + size * size)
#define ERROR_MAP(span) (INFORMATION(span) + size * size)

void span_of_nothing(const kalman_system *system, double x, kalman_span *span)
{
    const size_t size = system->size;
    memset(span, 0, span_bytes(system));
    span->first = span->last = x;
    for (size_t i = 0; i < size; i++)
        ERROR_MAP(span)[i * (size + 1)] = 1;
}

void span_of_reading(const kalman_system *system, double x, double y, double noise,
                     kalman_span *span)
{
    const size_t size = system->size;
    const double *observed = system->observed, variance = system->variance + noise;
    state_vector cross;
    span_of_nothing(system, x, span);
    covariance_with_f(size, system, DEFICIT(span), cross);
    span->log_evidence = -(GP_LOG_TWO_PI + log(variance) + y / variance * y) / 2;
    for (size_t i = 0; i < size; i++) {
        const double gain = cross[i] / variance;
        MEAN(span)[i] = gain * y;
        SCORE(span)[i] = observed[i] * y / variance;
        for (size_t j = 0, cell = i * size; j < size; j++, cell++) {
            DEFICIT(span)[cell] = gain * cross[j];
            INFORMATION(span)[cell] = observed[i] * observed[j] / variance;
            ERROR_MAP(span)[cell] -= gain * observed[j];
        }
    }
}

/* The result may be either factor. */
KALMAN_INLINE void multiply(size_t size, const double *a, const double *b, double *result)
{
    state_matrix product;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            product[i * size + j] = strided_dot(size, a + i * size, 1, b + j, size);
    copy_numbers(size * size, product, result);
}

KALMAN_INLINE void add_numbers(size_t count, const double *a, const double *b, double *sum)
{
    for (size_t i = 0; i < count; i++)
        sum[i] = a[i] + b[i];
}

/* The law with which a span's first state is entered, and what that changes in the span. */
typedef struct entry {
    state_vector mean;    /* m */
    state_matrix deficit; /* D */
    state_matrix amplify; /* G = (I - D N)^-1 */
    state_vector shift;   /* u = G (m - D r) */
    state_vector score;   /* r - N u */
    double log_determinant;
} entry;

/*
 * Gaussian elimination with pivoting, on [matrix | I]; gives the log of the determinant's size. At
 * two or three rows, a call to LAPACK would cost more than the rest of a join.
 */
KALMAN_INLINE double invert(size_t size, const double *matrix, double *inverse)
{
    double rows[MAX_STATES][2 * MAX_STATES], determinant = 1;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < 2 * size; j++)
            rows[i][j] = j < size ? matrix[i * size + j] : j - size == i;
    for (size_t k = 0; k < size; k++) {
        size_t best = k;
        for (size_t i = k + 1; i < size; i++)
            best = fabs(rows[i][k]) > fabs(rows[best][k]) ? i : best;
        const double pivot = rows[best][k], reciprocal = 1 / pivot;
        determinant *= pivot;
        for (size_t j = k; j < 2 * size; j++) {
            const double scaled = rows[best][j] * reciprocal;
            rows[best][j] = rows[k][j];
            rows[k][j] = scaled;
        }
        for (size_t i = 0; i < size; i++)
            for (size_t j = k + 1; i != k && j < 2 * size; j++)
                rows[i][j] -= rows[i][k] * rows[k][j];
    }
    for (size_t i = 0; i < size; i++)
        copy_numbers(size, rows[i] + size, inverse + i * size);
    return log(fabs(determinant));
}

/* Fills in all but the mean and the deficit. */
KALMAN_INLINE void enter(size_t size, const kalman_span *span, entry *law)
{
    state_matrix damping;
    multiply(size, law->deficit, INFORMATION(span), damping);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++)
            damping[i * size + j] = (i == j) - damping[i * size + j];
        law->shift[i] = law->mean[i] - row_times(size, law->deficit, AS_IS, i, SCORE(span));
    }
    law->log_determinant = invert(size, damping, law->amplify);
    transform(size, law->amplify, AS_IS, law->shift, law->shift);
    for (size_t i = 0; i < size; i++)
        law->score[i] = SCORE(span)[i] - row_times(size, INFORMATION(span), AS_IS, i, law->shift);
}

/* Adds A X A', or A' X A, to `base`. X is symmetric but for rounding, and is overwritten. */
KALMAN_INLINE void add_sandwich(size_t size, const double *base, const double *matrix,
                                orientation way, double *middle, double *result)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            middle[i * size + j] = middle[j * size + i] =
                (middle[i * size + j] + middle[j * size + i]) / 2;
    sandwich(size, matrix, way, middle, middle);
    add_numbers(size * size, base, middle, result);
}

/* Each part of the result is written only after the last use of that part of the operands. */
KALMAN_INLINE void join(size_t size, const kalman_system *system, const kalman_span *before,
                        const kalman_span *after, kalman_span *joined)
{
    entry law;
    state_matrix reach, middle;
    state_vector change;
    kalman_transition(system, after->first - before->last, reach);
    transform(size, reach, AS_IS, MEAN(before), law.mean);
    sandwich(size, reach, AS_IS, DEFICIT(before), law.deficit);
    multiply(size, reach, ERROR_MAP(before), reach);
    enter(size, after, &law);
    joined->log_evidence = before->log_evidence + after->log_evidence +
                           (dot(size, SCORE(after), law.shift) + dot(size, law.score, law.mean) -
                            law.log_determinant) /
                               2;
    joined->first = before->first;
    joined->last = after->last;

    transform(size, ERROR_MAP(after), AS_IS, law.shift, change);
    add_numbers(size, MEAN(after), change, MEAN(joined));
    multiply(size, law.amplify, law.deficit, middle);
    add_sandwich(size, DEFICIT(after), ERROR_MAP(after), AS_IS, middle, DEFICIT(joined));

    transform(size, reach, TRANSPOSED, law.score, change);
    add_numbers(size, SCORE(before), change, SCORE(joined));
    multiply(size, INFORMATION(after), law.amplify, middle);
    add_sandwich(size, INFORMATION(before), reach, TRANSPOSED, middle, INFORMATION(joined));

    multiply(size, law.amplify, reach, reach);
    multiply(size, ERROR_MAP(after), reach, ERROR_MAP(joined));
}

void span_join(const kalman_system *system, const kalman_span *before, const kalman_span *after,
               kalman_span *joined)
{
    KALMAN_FOR_SIZE(system->size, join, system, before, after, joined);
}

void span_moments(const kalman_system *system, const kalman_span *before, const kalman_span *after,
                  double *mean, double *variance)
{
    const size_t size = system->size;
    entry law = {};
    state_vector cross = {}, explained = {};
    copy_numbers(size, MEAN(before), law.mean);
    copy_numbers(size * size, DEFICIT(before), law.deficit);
    enter(size, after, &law);
    covariance_with_f(size, system, law.deficit, cross);
    transform(size, law.amplify, AS_IS, cross, explained);
    transform(size, INFORMATION(after), AS_IS, explained, explained);
    *mean = observe_state(size, system, law.mean) + dot(size, cross, law.score);
    *variance = observe_state(size, system, cross) - dot(size, cross, explained);
}
