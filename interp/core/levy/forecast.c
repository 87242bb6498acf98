/*
 * The mean number of new values under any normalised CRM. New values arrive at the rate psi'(u), so
 * with U_N the arrival time of observation N and g(log u) = u psi'(u),
 *
 *     P(observation N + 1 is new) = E g(log U_N) / N,
 *     E (new values from N to M) = E psi(U_M) - E psi(U_N).
 *
 * U_N is a Gamma(N) variable over the total mass, so log U_M has the cumulants of log U_N plus
 * differences of polygamma functions. These describe a shift with a negative variance: no law, but
 * its moments can be summed against a Taylor series, which falls off in powers of 1 / N.
 */
#include <gsl/gsl_poly.h>
#include <gsl/gsl_sf_psi.h>

#include "core/levy/posterior.h"
#include "core/levy/series.h"
#include "polya/work.h"

enum { TERMS = LEVY_SERIES_TERMS, NODES_PER_UNIT = 8 };

typedef struct shifted {
    const polya_intensity *intensity;
    const polya_tabulated *latent;
    double shift;
} shifted;

static double rate_at(double x, const void *context)
{
    const shifted *time = context;
    return levy_hazard(time->intensity, 0, x + time->shift);
}

/* E g(log U + shift). */
static double mean_rate(double shift, void *context)
{
    shifted *time = context;
    time->shift = shift;
    return polya_interrupted() ? 0 : polya_tabulated_mean(time->latent, rate_at, time);
}

/* The central moments of the shift from log U_n to log U_(n + more), in units of `radius`. */
static void shift_moments(double n, double more, double radius, double moments[TERMS + 1])
{
    double cumulants[TERMS + 1] = {};
    moments[0] = 1;
    moments[1] = 0;
    for (int j = 2; j <= TERMS; j++) {
        cumulants[j] = (gsl_sf_psi_n(j - 1, n + more) - gsl_sf_psi_n(j - 1, n)) / pow(radius, j);
        moments[j] = 0;
        double choices = 1;
        for (int r = 1; r <= j; choices *= (double)(j - r) / r, r++)
            moments[j] += choices * cumulants[r] * moments[j - r];
    }
}

/* Of the polynomial through mean_rate near `centre`, in units of `radius`. */
static void taylor_series(shifted *time, double centre, double radius, double series[TERMS])
{
    double nodes[TERMS], values[TERMS], differences[TERMS], scratch[TERMS];
    for (size_t i = 0; i < TERMS; i++) {
        nodes[i] = levy_series_node(i);
        values[i] = mean_rate(centre + radius * nodes[i], time);
    }
    gsl_poly_dd_init(differences, nodes, values, TERMS);
    gsl_poly_dd_taylor(series, 0, differences, nodes, TERMS, scratch);
}

/* From observation n, whose arrival time is tabulated. Adds to `opened`. */
static polya_status extend(shifted *time, double n, double more, double *opened, double *discovery)
{
    const double centre = polya_urn_growth(n, 0, more), radius = 4 / sqrt(n);
    const int panels = (int)ceil(centre);
    for (int i = 0; i < panels; i++)
        *opened += polya_rule_apply(polya_gauss_legendre(NODES_PER_UNIT), mean_rate, time,
                                    centre * i / panels, centre * (i + 1) / panels, nullptr);
    double moments[TERMS + 1], series[TERMS];
    shift_moments(n, more, radius, moments);
    taylor_series(time, centre, radius, series);
    *discovery = 0;
    for (int j = 0; j < TERMS; j++) {
        *discovery += series[j] * moments[j] / (n + more);
        *opened += series[j] * moments[j + 1] * radius / (j + 1);
    }
    return polya_poll(0, 0);
}

/* The series needs a large N, so the first few arrival times are tabulated themselves. */
polya_status polya_normalized_expect(const polya_intensity *intensity, const polya_spectrum *blocks,
                                     double more, double *opened, double *discovery)
{
    const double n = blocks->n, ahead = fmin(more, fmax(0, LEVY_MOST_AHEAD - n));
    POLYA_OWNED polya_tabulated *early = nullptr;
    POLYA_OWNED polya_tabulated *latent = nullptr;
    *opened = 0;
    if (ahead > 0) {
        POLYA_TRY(levy_tabulate_latent(&(levy_posterior){intensity, blocks, 0, (size_t)ahead - 1},
                                       &early));
        *opened = polya_urn_growth(n, 0, ahead) * mean_rate(0, &(shifted){intensity, early});
    }
    POLYA_TRY(levy_tabulate_latent(
        &(levy_posterior){intensity, blocks, (size_t)ahead, (size_t)ahead}, &latent));
    shifted time = {intensity, latent};
    if (more > ahead)
        return extend(&time, n + ahead, more - ahead, opened, discovery);
    *discovery = mean_rate(0, &time) / (n + more);
    return polya_poll(0, 0);
}
