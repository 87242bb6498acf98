/* Tabulates a jump density once, as Chebyshev series for its curve with straight ends. */
#include <float.h>

#include <gsl/gsl_interp.h>

#include "core/levy/curve.h"
#include "core/levy/series.h"
#include "polya/work.h"

/* Sizes from e^-64 to e^64 are looked at, but no nearer to a bound than e^-20 of it. */
constexpr double FARTHEST = 64.0;
constexpr double NEAREST_TO_BOUND = 20.0;
/* A density below this has begun to lose digits to underflow, and counts as 0. */
constexpr double VANISHED = 1e-280;
constexpr double TOLERANCE = 2e-11;
/* Noise in the logarithm of a density that has begun to lose its digits. */
constexpr double CANCELLING = 1e-8;

enum { MAX_PANELS = 4000 };

struct polya_jump_table {
    polya_object object;
    size_t count, edge_capacity, series_capacity;
    double *edges;       /* count + 1 */
    levy_series *series; /* the first term is -infinity where the density is 0 */
    double slopes[2];
};

static void destroy(void *object)
{
    polya_jump_table *table = object;
    polya_free(table->edges);
    polya_free(table->series);
}

static const polya_type table_type = {
    .abi = POLYA_ABI(polya_type), .name = "jump_table", .destroy = destroy};

double levy_table_at(const polya_jump_table *table, double t)
{
    const double *edges = table->edges;
    const size_t low = gsl_interp_bsearch(edges, t, 0, table->count), high = low + 1;
    const double inside = fmin(fmax(t, edges[low]), edges[high]);
    const double x = 2 * (inside - edges[low]) / (edges[high] - edges[low]) - 1;
    return levy_series_at(&table->series[low], x) + table->slopes[t > inside] * (t - inside);
}

double levy_table_slope(const polya_jump_table *table, bool right)
{
    return table ? table->slopes[right] : 0;
}

const double *levy_table_knots(const polya_jump_table *table, size_t *count)
{
    *count = table ? table->count + 1 : 0;
    return table ? table->edges : nullptr;
}

typedef struct survey {
    polya_jump_density *density;
    void *context;
    polya_jumps jumps;
    polya_jump_table *table;
} survey;

static polya_status probe(const survey *work, double s, double *density)
{
    POLYA_TRY(work->density(work->context, s, density));
    if (!(*density >= 0))
        return POLYA_FAIL(POLYA_INVALID,
                          "the density at s = %g is %s, but must be at least 0 for every s > 0; "
                          "return 0 where there are no jumps",
                          s, isnan(*density) ? "not a number" : "negative");
    if (*density < VANISHED)
        *density = 0;
    return POLYA_OK;
}

/* The largest size on a grid that has a positive density, or 0; a long run of zeros ends it. */
static polya_status last_positive(const survey *work, double step, double *last)
{
    *last = 0;
    for (int i = 0; i * step < 2 * FARTHEST; i++) {
        const double s = exp((i + 0.377) * step - FARTHEST);
        if (*last > 0 && s > 1e3 * *last)
            break;
        double density;
        POLYA_TRY(probe(work, s, &density));
        if (density > 0)
            *last = s;
    }
    return POLYA_OK;
}

static polya_status find_support(survey *work)
{
    double step = 0.25, inside;
    POLYA_TRY(last_positive(work, step, &inside));
    if (inside == 0)
        POLYA_TRY(last_positive(work, step = 0.01, &inside));
    if (inside == 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "the density is 0 at every size that was tried");
    double outside = inside * exp(step);
    if (log(outside) > FARTHEST)
        return POLYA_OK;
    while (nextafter(inside, outside) < outside) {
        const double middle = (inside + outside) / 2;
        double density;
        POLYA_TRY(probe(work, middle, &density));
        *(density > 0 ? &inside : &outside) = middle;
    }
    work->jumps.support = POLYA_JUMPS_BOUNDED;
    work->jumps.scale = outside;
    return POLYA_OK;
}

static polya_status measure_curve(const survey *work, double t, double *height)
{
    const double scale = work->jumps.scale, s = scale * levy_place_at(work->jumps.support, t).y;
    double density;
    POLYA_TRY(probe(work, s, &density));
    if (isinf(density))
        return POLYA_FAIL(POLYA_INVALID, "the density at s = %g is infinite", s);
    /* Near a bound s is rounded coarsely; this factor, from the same s, cancels most of that. */
    const double rest = work->jumps.support == POLYA_JUMPS_BOUNDED ? (scale - s) / scale : 1;
    *height = log(density) + log(s * rest);
    return POLYA_OK;
}

typedef struct panel {
    double left, right;
    levy_series series;
    double error; /* infinite if the density is 0 on only a part of it */
} panel;

static polya_status fit(const survey *work, double left, double right, panel *fitted)
{
    /* The nodes, and then just inside each end, where a step could hide from them. */
    double heights[LEVY_SERIES_TERMS + 2];
    const double ends[] = {-1 + 1e-9, 1 - 1e-9};
    size_t zeros = 0;
    for (size_t i = 0; i < POLYA_COUNT(heights); i++) {
        const double x = i < LEVY_SERIES_TERMS ? levy_series_node(i) : ends[i - LEVY_SERIES_TERMS];
        POLYA_TRY(measure_curve(work, left + (right - left) * (1 + x) / 2, &heights[i]));
        zeros += isinf(heights[i]) != 0;
    }
    *fitted = (panel){left, right, {{-INFINITY}}, zeros < POLYA_COUNT(heights) ? INFINITY : 0};
    if (zeros > 0)
        return POLYA_OK;
    fitted->series = levy_series_through(heights);
    fitted->error = levy_series_error(&fitted->series);
    for (size_t i = 0; i < 2; i++)
        fitted->error = fmax(fitted->error, fabs(levy_series_at(&fitted->series, ends[i]) -
                                                 heights[LEVY_SERIES_TERMS + i]));
    return POLYA_OK;
}

static polya_status keep(polya_jump_table *table, const panel *fitted)
{
    if (table->count == MAX_PANELS)
        return POLYA_FAIL(POLYA_LIMIT, "the density is too rough to tabulate in %d pieces",
                          MAX_PANELS);
    POLYA_TRY(polya_reserve(&table->edges, &table->edge_capacity, table->count + 2,
                            sizeof *table->edges));
    POLYA_TRY(polya_reserve(&table->series, &table->series_capacity, table->count + 1,
                            sizeof *table->series));
    table->edges[table->count] = fitted->left;
    table->series[table->count++] = fitted->series;
    table->edges[table->count] = fitted->right;
    return polya_poll(0, 0);
}

static bool is_accurate(const survey *work, const panel *fitted)
{
    const bool bounded = work->jumps.support == POLYA_JUMPS_BOUNDED;
    const double rounding = bounded ? 20 * DBL_EPSILON * exp(fitted->right) : 0;
    return fitted->error <= TOLERANCE + rounding || fitted->right - fitted->left < 1e-10;
}

static polya_status refine(const survey *work, const panel *whole)
{
    if (is_accurate(work, whole))
        return keep(work->table, whole);
    const double middle = (whole->left + whole->right) / 2;
    panel first, second;
    POLYA_TRY(fit(work, whole->left, middle, &first));
    POLYA_TRY(fit(work, middle, whole->right, &second));
    /* A small error that halving leaves on both sides is the density's own rounding. */
    if (whole->error < 1e-2 && fmin(first.error, second.error) > whole->error / 8 &&
        whole->right - whole->left <= 0.25)
        return keep(work->table, whole);
    POLYA_TRY(refine(work, &first));
    return refine(work, &second);
}

/* Rounded, so that the slopes which decide whether an integral exists come out exactly. */
static double end_slope(const polya_jump_table *table, double t, double inward, double resolution)
{
    const double slope = (levy_table_at(table, t + inward) - levy_table_at(table, t)) / inward;
    return isfinite(slope) ? round(slope * resolution) / resolution : 0;
}

/* Fourth differences over so short a step are rounding alone. NaN where the density is 0. */
static polya_status measure_noise(const survey *work, double t, double *noise)
{
    static const double weights[] = {1, -4, 6, -4, 1};
    *noise = 0;
    for (size_t i = 0; i < POLYA_COUNT(weights); i++) {
        double height;
        POLYA_TRY(measure_curve(work, t + 0.377 + 1e-5 * (double)i, &height));
        *noise += weights[i] * height;
    }
    *noise = fabs(*noise);
    return POLYA_OK;
}

/* A formula such as 1 / (e^s - 1) cancels for small s, so its table must start before it does. */
static polya_status find_start(const survey *work, double *start, bool *cancels)
{
    const int lowest = -(int)FARTHEST - (int)fmax(0, 8 * ceil(log(work->jumps.scale) / 8) - 8);
    double noise = NAN;
    int t = -8;
    for (*cancels = false; t > lowest && !*cancels; t -= 2) {
        const bool was_clean = noise <= CANCELLING;
        POLYA_TRY(measure_noise(work, t, &noise));
        *cancels = was_clean && noise > CANCELLING && isfinite(noise);
    }
    *start = *cancels ? t + 2 : lowest;
    return POLYA_OK;
}

static polya_status cover(const survey *work)
{
    const double last = work->jumps.support == POLYA_JUMPS_BOUNDED ? NEAREST_TO_BOUND : FARTHEST;
    double first;
    bool cancels;
    POLYA_TRY(find_start(work, &first, &cancels));
    double left = first;
    while (left < last) {
        const double right =
            left < -16 ? fmin(left + 8, -16) : fmin(left + (left < 16 ? 2 : 8), last);
        panel whole;
        POLYA_TRY(fit(work, left, right, &whole));
        POLYA_TRY(refine(work, &whole));
        left = right;
    }
    work->table->slopes[0] = end_slope(work->table, first, 2, cancels ? 1e4 : 1e10);
    work->table->slopes[1] = end_slope(work->table, last, -2, 1e10);
    return POLYA_OK;
}

polya_status polya_jumps_tabulate(polya_jump_density *density, void *context, polya_jumps *jumps)
{
    POLYA_OWNED polya_jump_table *table = polya_object_new(&table_type, sizeof *table);
    POLYA_NEED(table);
    survey work = {density, context, {.scale = 1, .table = table}, table};
    POLYA_TRY(find_support(&work));
    POLYA_TRY(cover(&work));
    if (table->slopes[0] <= -1)
        return POLYA_FAIL(POLYA_INVALID,
                          "the density grows like s^%g near 0, so its small jumps have an infinite "
                          "sum; it must grow more slowly than s^-2",
                          table->slopes[0] - 1);
    if (!isfinite(polya_jumps_laplace_exponent(&work.jumps, 1)))
        return POLYA_FAIL(POLYA_INVALID, "the density has infinitely many large jumps; it must "
                                         "have a finite integral away from s = 0");
    *jumps = work.jumps;
    jumps->table = POLYA_STEAL(table);
    return POLYA_OK;
}
