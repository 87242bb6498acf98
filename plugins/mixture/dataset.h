/* The observations of a mixture, in the order in which its engines visit them. */
#ifndef MIXTURE_DATASET_H
#define MIXTURE_DATASET_H

#include "polya/dictionary.h"
#include "recipe.h"

constexpr double MAX_OBSERVATIONS = 1e9;

typedef struct dataset {
    size_t count, width;
    double *rows;
    uint32_t *origins; /* each row's place in the order of arrival */
    uint32_t *groups;  /* nullptr unless the prior is grouped */
    polya_dictionary group_names;
    size_t row_capacity, origin_capacity, group_capacity;
} dataset;

static inline const double *row_of(const dataset *data, size_t i)
{
    return data->rows + i * data->width;
}

static inline size_t group_of(const dataset *data, size_t i)
{
    return data->groups ? data->groups[i] : 0;
}

/* Checks and appends the arguments of `observe`. On failure, truncate. */
polya_status dataset_append(dataset *data, const recipe *plan, const polya_value *given);
void dataset_truncate(dataset *data, size_t count, size_t groups);
/* Puts the rows from `first` on in random order. */
void dataset_shuffle(dataset *data, size_t first, polya_rng *rng);
polya_status dataset_copy(dataset *copy, const dataset *data);
void dataset_free(dataset *data);

#define OWNED_DATASET [[gnu::cleanup(dataset_free)]] dataset

/* In the order of arrival: some columns, as an array if there is one; and the groups. */
polya_status dataset_columns(const dataset *data, size_t first, size_t count, polya_value *columns);
polya_status dataset_groups(const dataset *data, polya_value *groups);

/* Fails unless the points have as many columns as the component has inputs. */
polya_status check_inputs(const kernel *of, const char *name, polya_points inputs);

#endif
