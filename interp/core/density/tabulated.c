/* A log-concave density as Chebyshev series on panels: its integral, CDF and quantiles. */
#include "core/density/tabulated.h"

#include <float.h>
#include <math.h>

#include "polya/work.h"

enum { MAX_PANELS = 2000, MAX_NEWTON_STEPS = 200 };

/* The table ends where the log density has fallen this far. */
constexpr double LEAST_DROP = 40;
constexpr double MOST_DROP = 60;
/* The widest panel among lesser modes. */
constexpr double MODE_SPACING = 1;
constexpr double TOLERANCE = 1e-12;

static void destroy(void *object)
{
    polya_free(((polya_tabulated *)object)->panels);
}

static const polya_type tabulated_type = {
    .abi = POLYA_ABI(polya_type), .name = "tabulated density", .destroy = destroy};

/* Whether the series holds the density as closely as rounding allows. */
static bool fit_panel(density_panel *panel, const polya_log_concave *density, double log_peak)
{
    for (size_t i = 0; i < CHEBYSHEV_POINTS; i++) {
        const double x = chebyshev_point(i, panel->low, panel->high);
        const double height = density->log_density(x, density->context) - log_peak;
        panel->values[i] = height > -700 ? exp(height) : 0;
    }
    const double slope =
        fabs(panel->values[CHEBYSHEV_DEGREE] - panel->values[0]) / (panel->high - panel->low);
    const double rounding = fmax(fabs(panel->low), fabs(panel->high)) * slope + fabs(log_peak);
    return chebyshev_fit(panel->values, panel->series) <=
           TOLERANCE + 4 * density->noise + 8 * DBL_EPSILON * rounding;
}

static double integral_to(const density_panel *panel, double x)
{
    return chebyshev_value(panel->integral, CHEBYSHEV_POINTS + 1, x, panel->low, panel->high) *
           (panel->high - panel->low) / 2;
}

static polya_status cover(polya_tabulated *table, const polya_log_concave *density, double low,
                          double high)
{
    if (table->count == MAX_PANELS)
        return POLYA_FAIL(POLYA_NUMERICAL, "a latent density is too rough to integrate near %g",
                          low);
    POLYA_TRY(polya_poll(0, 0));
    POLYA_TRY(
        polya_reserve(&table->panels, &table->capacity, table->count + 1, sizeof *table->panels));
    density_panel *panel = &table->panels[table->count];
    panel->low = low;
    panel->high = high;
    const double middle = (low + high) / 2;
    const bool may_hide_mode = high - low > MODE_SPACING && low < density->mode + density->spread &&
                               high > density->mode - density->spread && density->spread > 0;
    if ((may_hide_mode || !fit_panel(panel, density, table->log_peak)) && low < middle &&
        middle < high) {
        POLYA_TRY(cover(table, density, low, middle));
        return cover(table, density, middle, high);
    }
    chebyshev_integrate(panel->series, panel->integral);
    panel->below = table->total;
    table->total += integral_to(panel, high);
    table->count++;
    return POLYA_OK;
}

/* The step from the mode to where the table ends, on the side of `sign`. */
static double find_end(const polya_log_concave *density, double log_peak, double sign)
{
    polya_log_concave outer = *density;
    outer.mode += sign * density->spread;
    if (log_peak - density->log_density(outer.mode, density->context) >= LEAST_DROP)
        return sign * density->spread;
    return sign * density->spread +
           log_concave_fall(&outer, log_peak, sign * 10 * density->width, LEAST_DROP, MOST_DROP)
               .step;
}

polya_status polya_tabulate(const polya_log_concave *density, polya_tabulated **table)
{
    const double log_peak = density->log_density(density->mode, density->context);
    const double left = find_end(density, log_peak, -1), right = find_end(density, log_peak, 1);
    if (!isfinite(log_peak + left + right))
        return POLYA_FAIL(POLYA_NUMERICAL, "a latent density has no finite integral");
    POLYA_OWNED polya_tabulated *made = polya_object_new(&tabulated_type, sizeof *made);
    POLYA_NEED(made);
    made->log_peak = log_peak;
    const double edges[] = {left, 0.4 * left, 0, 0.4 * right, right};
    for (size_t i = 1; i < POLYA_COUNT(edges); i++)
        POLYA_TRY(cover(made, density, density->mode + edges[i - 1], density->mode + edges[i]));
    *table = POLYA_STEAL(made);
    return POLYA_OK;
}

double polya_tabulated_log_integral(const polya_tabulated *table)
{
    return table->log_peak + log(table->total);
}

double polya_tabulated_cdf(const polya_tabulated *table, double x)
{
    if (x <= table->panels[0].low)
        return 0;
    for (const density_panel *panel = table->panels; panel < table->panels + table->count; panel++)
        if (x < panel->high)
            return fmin(1, fmax(0, (panel->below + integral_to(panel, x)) / table->total));
    return 1;
}

/* Newton's method, kept within a shrinking bracket. */
static double invert_integral(const density_panel *panel, double wanted, double tolerance)
{
    double low = panel->low, high = panel->high, x = (low + high) / 2;
    for (int step = 0; step < MAX_NEWTON_STEPS && low < x && x < high; step++) {
        const double excess = integral_to(panel, x) - wanted;
        if (fabs(excess) <= tolerance)
            break;
        *(excess > 0 ? &high : &low) = x;
        x -= excess / panel_density(panel, x);
        if (!(low < x && x < high))
            x = (low + high) / 2;
    }
    return x;
}

double polya_tabulated_quantile(const polya_tabulated *table, double p)
{
    const density_panel *panel = table->panels + table->count - 1;
    if (p <= 0 || p >= 1)
        return p <= 0 ? table->panels[0].low : panel->high;
    const double wanted = p * table->total;
    while (panel > table->panels && panel->below > wanted)
        panel--;
    return invert_integral(panel, wanted - panel->below, 4 * DBL_EPSILON * wanted);
}

double polya_tabulated_mean(const polya_tabulated *table, polya_map *f, const void *context)
{
    double sum = 0;
    for (const density_panel *panel = table->panels; panel < table->panels + table->count; panel++)
        for (size_t i = 0; i < CHEBYSHEV_POINTS; i++)
            sum += chebyshev_weight(i, panel->low, panel->high) * panel->values[i] *
                   f(chebyshev_point(i, panel->low, panel->high), context);
    return sum / table->total;
}
