/* The box that `fit` searches: one axis for each free number, scaled so that a step of 1 is large.
 */
#ifndef POLYA_CORE_SPACE_H
#define POLYA_CORE_SPACE_H

#include "core/fit/coordinates.h"

enum { POLYA_MAX_AXES = 200 };

/* A number is origin + exp(position), or origin + unit * position if the unit is not 0. */
typedef struct polya_axis {
    size_t coordinate;
    double origin, unit;
    bool narrowed; /* its origin and range move with the other parameters */
} polya_axis;

typedef struct polya_space {
    size_t coordinate_count, axis_count;
    polya_coordinate coordinates[POLYA_MAX_AXES];
    double values[POLYA_MAX_AXES]; /* of the coordinates, at the start */
    polya_axis axes[POLYA_MAX_AXES];
    double start[POLYA_MAX_AXES], low[POLYA_MAX_AXES], high[POLYA_MAX_AXES];
} polya_space;

/* Around a model that has seen the data, and that must outlive the space. */
polya_status polya_space_around(const polya_model *model, const polya_table *fixed,
                                polya_space *space);
/* The coordinates at a position. */
void polya_space_values(const polya_space *space, const double *position, double *values);
/* Turns a gradient by the coordinates into one by the position. */
void polya_space_pull_back(const polya_space *space, const double *position,
                           const double *by_values, double *by_position);
/* Its parameter's name, with the index if that is a list. */
void polya_space_describe_axis(const polya_space *space, size_t axis, FILE *out);

#endif
