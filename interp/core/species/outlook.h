/* The three ways of forecasting new values. */
#ifndef POLYA_CORE_OUTLOOK_H
#define POLYA_CORE_OUTLOOK_H

#include "core/partition/host.h"
#include "polya/species.h"

/* A prior's first observation is sure to be new, so forecasts start after it and add it back. */
typedef struct outlook {
    const polya_model *model;
    const polya_spectrum *blocks; /* never empty */
    double first;                 /* 1 for a prior, else 0 */
    bool laws;
} outlook;

/* Each takes ascending steps from `blocks`, at least one. */
polya_status forecast_exactly(const outlook *from, const double *steps, size_t count,
                              polya_forecast *forecasts);
/* Past `start` steps, where `law` is the exact law. */
polya_status forecast_by_moments(const outlook *from, double start, const polya_law *law,
                                 const double *steps, size_t count, polya_forecast *forecasts);
/* Means are exact if the rule has `expect`. */
polya_status forecast_by_simulation(const outlook *from, const double *steps, size_t count,
                                    polya_forecast *forecasts);

/* Under a base with atoms: the law of the number of new values, from that of the new blocks. */
polya_status simulate_new_values(const polya_model *model, const polya_law *blocks,
                                 polya_law **law);

/* One start's count of new values: `least`, and then a further number with these moments. */
typedef struct count_part {
    double chance, least, mean, variance;
} count_part;

/* The approximate law of a mixture of parts, in ascending order, that never exceeds `most`. */
polya_status mix_count_parts(const count_part *parts, size_t count, double most, polya_law **law);

#endif
