/* The posterior of one output at new inputs, from what the filter and smoother kept. */
#ifndef GP_KALMAN_QUERY_H
#define GP_KALMAN_QUERY_H

#include "series.h"

typedef struct kalman_posterior {
    kalman_series series;
    kalman_filter *filter; /* after the last step; needed only without `steps` */
    double *steps;         /* may be nullptr if no input lies before the last step's */
} kalman_posterior;

/* Either result may be nullptr. The means lie `stride` apart. */
polya_status kalman_moments(const kalman_posterior *posterior, polya_points at, double *mean,
                            size_t stride, double *variance);
polya_status kalman_covariance(const kalman_posterior *posterior, polya_points at,
                               double *covariance);

/* A joint draw of f, given the data of the series, which may be none. */
polya_status kalman_draw(const kalman_series *series, polya_points at, polya_rng *rng,
                         double *values, size_t stride);

#endif
