/* One container from another. */
#ifndef POLYA_CORE_CONVERT_H
#define POLYA_CORE_CONVERT_H

#include "polya/param.h"

/*
 * Turns a list into the first container that the parameter accepts and that can hold it. Fails with
 * POLYA_UNDEFINED if the value is no list, or POLYA_INVALID and the first misfit if none can.
 */
polya_status polya_convert_list(const polya_param *param, polya_value value, polya_value *result);

#endif
