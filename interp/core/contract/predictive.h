#ifndef POLYA_CORE_PREDICTIVE_H
#define POLYA_CORE_PREDICTIVE_H

#include "polya/metric.h"

extern const polya_metric polya_predictive_metric;

#endif
