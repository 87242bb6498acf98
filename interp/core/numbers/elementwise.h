/* Arithmetic on each number of a list, with Lua's meaning of each operator. */
#ifndef POLYA_CORE_NUMBERS_ELEMENTWISE_H
#define POLYA_CORE_NUMBERS_ELEMENTWISE_H

#include <stddef.h>

#include "polya/status.h"

typedef enum operation {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_POWER,
    OPERATION_EVEN_POWER, /* these two keep negative numbers on the vector path */
    OPERATION_ODD_POWER,
    OPERATION_MODULO,
    OPERATION_FLOOR_DIVIDE,
    OPERATION_NEGATE, /* from here on they ignore the second operand */
    OPERATION_ABS,
    OPERATION_SQRT,
    OPERATION_EXP,
    OPERATION_LOG
} operation;

/* One shorter than the result repeats: a number, or a row against a matrix. */
typedef struct operand {
    const double *values;
    size_t count;
} operand;

polya_status numbers_apply(operation op, operand a, operand b, double *result, size_t count);

#endif
