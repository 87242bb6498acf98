/* The mode of a log-concave density, its reach, and exact draws from it. */
#include <math.h>

#include "core/density/tabulated.h"
#include "polya/variates.h"

enum { MAX_STEPS = 2200 }; /* enough to double or halve across all doubles */

constexpr double GOLDEN_CUT = 0.3819660112501051;

density_fall log_concave_fall(const polya_log_concave *density, double log_peak, double step,
                              double least, double most)
{
    density_fall far = {INFINITY, INFINITY};
    double near = 0;
    for (int i = 0; i < MAX_STEPS && isfinite(step) && step != near && step != far.step; i++) {
        const double drop = log_peak - density->log_density(density->mode + step, density->context);
        if (drop >= least && drop <= most)
            return (density_fall){step, drop};
        if (drop < least)
            near = step;
        else
            far = (density_fall){step, drop};
        step = isinf(far.step) ? 2 * step : (near + far.step) / 2;
    }
    return far;
}

typedef struct probe {
    double x, height;
} probe;

static probe probe_at(const polya_log_concave *density, double x)
{
    const double height = density->log_density(x, density->context);
    return (probe){x, isnan(height) ? -INFINITY : height};
}

/* Walks uphill in growing steps until the middle of three points is the highest. */
static bool bracket_mode(const polya_log_concave *density, probe at[3])
{
    const double step = fmax(1, fabs(density->mode) / 1000); /* so that rounding hides no slope */
    for (int i = 0; i < 3; i++)
        at[i] = probe_at(density, density->mode + (i - 1) * step);
    if (at[0].height > at[2].height) {
        const probe higher = at[0];
        at[0] = at[2];
        at[2] = higher;
    }
    while (at[2].height > at[1].height && isfinite(at[2].x)) {
        at[0] = at[1];
        at[1] = at[2];
        at[2] = probe_at(density, at[1].x + (at[1].x - at[0].x) * (1 / GOLDEN_CUT - 1));
    }
    return isfinite(at[1].height) && isfinite(at[2].x);
}

/* Golden-section search, until the top is flat: GSL's minimisers refuse infinite values. */
static void close_in(const polya_log_concave *density, probe at[3])
{
    const double flat = 1e-10 + 4 * density->noise;
    while (at[1].height - fmin(at[0].height, at[2].height) > flat) {
        const int wide = fabs(at[2].x - at[1].x) > fabs(at[1].x - at[0].x) ? 2 : 0;
        const probe next = probe_at(density, at[1].x + GOLDEN_CUT * (at[wide].x - at[1].x));
        if (next.x == at[1].x || next.x == at[wide].x)
            return;
        if (next.height > at[1].height) {
            at[2 - wide] = at[1];
            at[1] = next;
        } else {
            at[wide] = next;
        }
    }
}

polya_status polya_log_concave_locate(polya_log_concave *density)
{
    probe at[3];
    if (!bracket_mode(density, at))
        return POLYA_FAIL(POLYA_NUMERICAL, "found no mode of a latent density, starting from %g",
                          density->mode);
    close_in(density, at);
    density->mode = at[1].x;
    const density_fall left = log_concave_fall(density, at[1].height, -1, 0.2, 1);
    const density_fall right = log_concave_fall(density, at[1].height, 1, 0.2, 1);
    density->width = (right.step - left.step) / 2;
    if (!isfinite(left.step) || !isfinite(right.step))
        return POLYA_FAIL(POLYA_NUMERICAL, "a latent density has no finite integral");
    return POLYA_OK;
}

static double tail_area(density_fall fall)
{
    return fabs(fall.step) * exp(-fall.drop) / fall.drop;
}

/* The envelope is flat between two points, and beyond each follows the chord from the mode. */
double polya_log_concave_draw(const polya_log_concave *density, polya_rng *rng)
{
    const double log_peak = density->log_density(density->mode, density->context);
    const density_fall left = log_concave_fall(density, log_peak, -1.4 * density->width, 0.4, 2.5);
    const density_fall right = log_concave_fall(density, log_peak, 1.4 * density->width, 0.4, 2.5);
    const double top = right.step - left.step, left_area = tail_area(left);
    const double area = top + left_area + tail_area(right);
    while (isfinite(area) && area > 0) {
        const double place = area * polya_random_uniform(rng);
        double step = left.step + place, drop = 0;
        if (place > top) {
            const density_fall side = place < top + left_area ? left : right;
            drop = side.drop + polya_random_exponential(rng);
            step = side.step * drop / side.drop;
        }
        const double height = density->log_density(density->mode + step, density->context);
        if (log_peak - height - drop < polya_random_exponential(rng))
            return density->mode + step;
    }
    return NAN;
}
