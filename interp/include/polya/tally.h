/* Observations kept as counts: labels, numbers, or points in R^d. */
#ifndef POLYA_TALLY_H
#define POLYA_TALLY_H

#include "polya/dictionary.h"
#include "polya/random.h"

/* The most observations in a tally, so that every count is exact. */
constexpr double POLYA_MAX_COUNT = 1e15;

/* Block sizes: labels[j] blocks have times[j] members each, with times ascending. */
typedef struct polya_spectrum {
    size_t size;
    const double *times, *labels;
    double n, k;
} polya_spectrum;

/*
 * A listed tally has each distinct value with its count. An unlisted one has only the spectrum,
 * and its labels are the numbers 1 to k by ascending count.
 */
typedef struct polya_tally {
    polya_object object;
    polya_spectrum spectrum; /* always up to date */
    bool listed;
    size_t dimension;        /* 1 unless the values are points in R^d */
    polya_dictionary values; /* a point's key is a text of its coordinates' bytes */
    double *counts;          /* one for each of `values` */
    size_t texts;            /* how many of the values are strings */
    size_t count_capacity, times_capacity, labels_capacity;
    _Atomic(uint32_t *) ranked; /* the core's cache of the values in order of count */
} polya_tally;

extern const polya_type polya_tally_type;

/* Listed and empty. */
polya_tally *polya_tally_new(void);
/*
 * Of an array, a matrix or labels, with its values in ascending order, numbers before strings.
 * `counts` is nullptr, or has a whole number for each item; values may repeat.
 */
polya_status polya_tally_of(polya_value data, const double *counts, polya_tally **tally);
/* Unlisted. The whole numbers in `times` may repeat and come in any order. */
polya_status polya_tally_of_spectrum(const double *times, const double *labels, size_t size,
                                     polya_tally **tally);

/* May refuse the listed values from index `first` on, which are new. Their counts are not set. */
typedef polya_status polya_tally_vet(const polya_tally *tally, size_t first, void *context);

/*
 * Adds an array, a matrix, labels or a tally, atomically, in time proportional to its size. A
 * shared tally is first replaced by a copy. `vet` may be nullptr.
 */
polya_status polya_tally_add(polya_tally **tally, polya_value data, polya_tally_vet *vet,
                             void *context);

/* How often a number, a string or another tally's key was seen. */
double polya_tally_count(const polya_tally *tally, polya_value key);
/* The coordinates of a listed value that is not a string. */
const double *polya_tally_point(const polya_tally *tally, size_t index);
/* The distinct values in the order of `counts`: an array, a matrix, or labels if any is a string.
 */
polya_status polya_tally_values(const polya_tally *tally, polya_value *values);
polya_status polya_tally_counts(const polya_tally *tally, polya_array **counts);

/* `size` of the observations, without replacement; listed only if the tally is. */
polya_status polya_tally_subsample(const polya_tally *tally, double size, polya_rng *rng,
                                   polya_tally **subsample);

/* `labels` values were seen `first` times in one tally and `second` in another; either may be 0. */
typedef struct polya_joint_class {
    double first, second, labels;
} polya_joint_class;

/* Free the classes with polya_free. Takes time proportional to the listed values, if any. */
polya_status polya_tally_joint(const polya_tally *first, const polya_tally *second,
                               polya_joint_class **classes, size_t *count);

/* The index of the first class that was seen at least this often; `size` if there is none. */
size_t polya_spectrum_find(const polya_spectrum *spectrum, double times);

#endif
