/* Schuster's periodogram, which needs no even spacing. */
#include "period.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>

#include "polya/work.h"

/* It reads only the first rows, tries 2 to n / 2 cycles over their range, and refines each cycle.
 */
enum { MOST_ROWS = 2000, FEWEST_CYCLES = 2, STEPS_PER_CYCLE = 8 };

/* Each residual as a complex number, and the turn that takes it to the next frequency. */
typedef struct phasors {
    double real[MOST_ROWS], imaginary[MOST_ROWS];
    double cosine[MOST_ROWS], sine[MOST_ROWS];
} phasors;

static void start_phasors(const gp_data *data, size_t count, double span, phasors *rows)
{
    const double *x = data->x.values;
    double intercept, slope, unused;
    for (size_t i = 0; i < count; i++)
        rows->real[i] = gp_residual(data, polya_number(0), i, 0);
    gsl_fit_linear(x, 1, rows->real, 1, count, &intercept, &slope, &unused, &unused, &unused,
                   &unused);
    for (size_t i = 0; i < count; i++) {
        const double angle = 2 * M_PI * (x[i] - x[0]) / span / STEPS_PER_CYCLE;
        rows->real[i] -= intercept + slope * x[i];
        rows->imaginary[i] = 0;
        rows->cosine[i] = cos(angle);
        rows->sine[i] = sin(angle);
    }
}

static double next_amplitude(phasors *rows, size_t count)
{
    double real = 0, imaginary = 0;
#pragma omp simd reduction(+ : real, imaginary)
    for (size_t i = 0; i < count; i++) {
        const double a = rows->real[i], b = rows->imaginary[i];
        real += rows->real[i] = a * rows->cosine[i] - b * rows->sine[i];
        imaginary += rows->imaginary[i] = a * rows->sine[i] + b * rows->cosine[i];
    }
    return hypot(real, imaginary);
}

polya_status gp_strongest_period(const gp_data *data, double *period)
{
    const size_t count = data->count < MOST_ROWS ? data->count : MOST_ROWS;
    const double span =
        gsl_stats_max(data->x.values, 1, count) - gsl_stats_min(data->x.values, 1, count);
    *period = 0;
    if (span < 1e-100)
        return POLYA_OK;
    POLYA_SCRATCH phasors *rows = polya_alloc(1, sizeof *rows);
    POLYA_NEED(rows);
    start_phasors(data, count, span, rows);
    double strongest = 0;
    for (size_t step = 1; step <= count / 2 * STEPS_PER_CYCLE; step++) {
        const double amplitude = next_amplitude(rows, count),
                     cycles = (double)step / STEPS_PER_CYCLE;
        if (cycles >= FEWEST_CYCLES && amplitude > strongest) {
            strongest = amplitude;
            *period = span / cycles;
        }
    }
    return polya_poll(0, 0);
}
