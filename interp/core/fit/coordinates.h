/* A model's fitted numbers, laid out in one vector. */
#ifndef POLYA_CORE_COORDINATES_H
#define POLYA_CORE_COORDINATES_H

#include "polya/model.h"

typedef struct polya_coordinate {
    const polya_model *owner; /* the model, or one nested in it */
    size_t param;
    bool fixed; /* its name is among those fixed, or that of a parameter around it is */
} polya_coordinate;

/* Fills in one for each number of polya_model_coordinates. `fixed` is nullptr or a table of names.
 */
polya_status polya_locate_coordinates(const polya_model *model, const polya_table *fixed,
                                      polya_coordinate *coordinates);

#endif
