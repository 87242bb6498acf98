/* How many new values a partition model expects in further observations. */
#ifndef POLYA_SPECIES_H
#define POLYA_SPECIES_H

#include "polya/partition.h"

/* Up to this many more observations, a Gibbs-type rule's forecasts are exact. */
constexpr int POLYA_EXACT_FORECAST = 20000;

typedef struct polya_forecast {
    double mean;       /* of the number of new values */
    double discovery;  /* the chance that the observation after these is new */
    polya_law *law;    /* of the number of new values, if asked for */
    double mean_error; /* its standard error if the mean was simulated, and else 0 */
} polya_forecast;

/*
 * Forecasts for each of the ascending numbers in `more`, from the rule alone and none of its closed
 * forms. `forecasts` start zeroed, and the caller releases their laws, even after a failure.
 */
polya_status polya_species_forecast(const polya_model *model, const double *more, size_t count,
                                    bool laws, polya_forecast *forecasts);

/* These use the rule's closed forms, if it has them. */
polya_status polya_species_expected(const polya_model *model, double more, double *mean);
polya_status polya_species_estimate_new(const polya_model *model, double more,
                                        polya_estimate *mean);
polya_status polya_species_discovery(const polya_model *model, double more, double *chance);

/* The mean number of distinct values among `size` of those seen, taken at random. */
double polya_species_rarefied(const polya_spectrum *seen, double size);

#endif
