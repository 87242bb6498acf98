/* The period at which data on the line repeat most strongly. */
#ifndef GP_PERIOD_H
#define GP_PERIOD_H

#include "data.h"

/* Of the first output, about its linear trend. It is 0 if the data are too few to say. */
polya_status gp_strongest_period(const gp_data *data, double *period);

#endif
