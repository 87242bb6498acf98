/* The inside of a tabulated density. */
#ifndef POLYA_CORE_TABULATED_H
#define POLYA_CORE_TABULATED_H

#include "core/density/chebyshev.h"
#include "polya/log_concave.h"

/* Densities here are relative to that at the mode. */
typedef struct density_panel {
    double low, high;
    double below; /* the integral up to `low` */
    double values[CHEBYSHEV_POINTS], series[CHEBYSHEV_POINTS], integral[CHEBYSHEV_POINTS + 1];
} density_panel;

struct polya_tabulated {
    polya_object object;
    size_t count, capacity;
    density_panel *panels; /* ascending, and without gaps */
    double log_peak, total;
};

static inline double panel_density(const density_panel *panel, double x)
{
    return chebyshev_value(panel->series, CHEBYSHEV_POINTS, x, panel->low, panel->high);
}

/* A step from the mode, and how far the log density falls over it. */
typedef struct density_fall {
    double step, drop;
} density_fall;

/* From a first guess at the step, finds one whose drop is from `least` to `most`. */
density_fall log_concave_fall(const polya_log_concave *density, double log_peak, double step,
                              double least, double most);

#endif
