/* Tabulates CDFs by halving panels until a polynomial fits on each. */
#include "core/transport/cdf_table.h"

#include <float.h>
#include <math.h>

#include "core/law/laws.h"
#include "polya/sort.h"
#include "polya/work.h"

constexpr double TOLERANCE =
    1e-11; /* for an estimate of the error that is itself some 100 times too high */
constexpr double NEGLIGIBLE_MASS = 1e-16;
constexpr double FARTHEST = 1e300;
constexpr double NARROWEST = 1e-300;
constexpr int MOST_PANELS = 1000000;

typedef struct tabulation {
    const polya_law *const *laws;
    bool reflected;
    int power;     /* of the moment that a tail's table must get right; 0 for a whole one */
    double spread; /* of the narrowest law */
    double *edges;
    size_t edge_count, edge_capacity;
    cdf_table *table;
} tabulation;

static double cdf_at(const tabulation *job, size_t law, double x)
{
    return job->reflected ? polya_law_survival(job->laws[law], -x)
                          : polya_law_cdf(job->laws[law], x);
}

static double quantile_at(const tabulation *job, size_t law, double p)
{
    return job->reflected ? -polya_law_upper_quantile(job->laws[law], p)
                          : polya_law_quantile(job->laws[law], p);
}

static polya_status add_edge(tabulation *job, double x)
{
    if (isnan(x))
        return POLYA_FAIL(POLYA_NUMERICAL, "a law's quantile is not a number");
    POLYA_TRY(polya_reserve(&job->edges, &job->edge_capacity, job->edge_count + 1, sizeof x));
    job->edges[job->edge_count++] = clamp(x, -FARTHEST, FARTHEST);
    return POLYA_OK;
}

/* Overflows only if the result does. */
static double times_power(double factor, double x, int power)
{
    for (; power > 0 && factor > 0; power--)
        factor *= x;
    return factor;
}

/* The moment beyond an edge, if the tail goes on as the power law that the last two edges show. */
static double moment_beyond(double moment, double previous, int power)
{
    if (power == 0 || moment == 0)
        return moment;
    return moment < previous ? moment * (1 + power / log2(previous / moment)) : INFINITY;
}

/* Adds edges at doubling distances from the median, until the law ends or too little is left. */
static polya_status add_tail_edges(tabulation *job, size_t law, double median, double first_step)
{
    const bool upper = first_step > 0;
    const double end = clamp(quantile_at(job, law, upper), -FARTHEST, FARTHEST);
    double step = first_step, previous = INFINITY, peak = 1;
    for (;;) {
        const double x = upper ? lesser(median + step, end) : greater(median + step, end);
        POLYA_TRY(add_edge(job, x));
        const double mass = upper ? polya_law_survival(job->laws[law], x) : cdf_at(job, law, x);
        const double moment = times_power(mass, step / first_step, job->power);
        peak = greater(peak, moment);
        if (x == end || mass < NARROWEST || moment <= NEGLIGIBLE_MASS * peak) {
            const double rest = moment_beyond(moment, previous, job->power);
            job->table->left_out += times_power(rest, fabs(first_step), job->power);
            return POLYA_OK;
        }
        previous = moment;
        step *= 2;
    }
}

/* The width of the middle 80%, or of more if that much is crowded against one point. */
static double bulk_width(const tabulation *job, size_t law)
{
    double width = 0;
    for (int decades = 1; decades < 16 && width < 1e-100; decades += 2) {
        const double tail = pow(10, -decades);
        width = quantile_at(job, law, 1 - tail) - quantile_at(job, law, tail);
    }
    return width;
}

static polya_status add_law_edges(tabulation *job, size_t law)
{
    const double median = clamp(quantile_at(job, law, 0.5), -FARTHEST, FARTHEST);
    const double step =
        clamp(bulk_width(job, law) / 2, fabs(median) * DBL_EPSILON + NARROWEST, FARTHEST);
    job->spread = lesser(job->spread, step);
    POLYA_TRY(add_edge(job, median));
    POLYA_TRY(add_tail_edges(job, law, median, -step));
    /* One step past the median leaves a panel even if half the mass is crowded against an end. */
    POLYA_TRY(add_edge(job, median + step));
    return job->power ? POLYA_OK : add_tail_edges(job, law, median, step);
}

/* Whether halving the panel would gain nothing, as where a density is singular or jumps. */
static bool is_resolved(const tabulation *job, const panel *span, const double values[TERMS],
                        double error)
{
    const double radius = panel_radius(span), rise = values[DEGREE] - values[0];
    const double resolution = DBL_EPSILON * greater(fabs(span->low), fabs(span->high)) + NARROWEST;
    const double reach = fabs(span->low - job->edges[job->edge_count - 1]);
    const double moment = job->power == 2 ? 1 + reach / job->spread : 1;
    return error <= TOLERANCE * (job->power ? values[DEGREE] : 1) ||
           error * moment * radius <= 1e-3 * TOLERANCE * job->spread ||
           error * radius <= 8 * rise * resolution || radius <= 4 * resolution;
}

/* Where a polynomial would swing about, a straight line is as near, and is monotone. */
static double fit_cdf(const double values[TERMS], polynomial *cdf)
{
    const double error = polynomial_through(values, cdf), rise = fabs(values[DEGREE] - values[0]);
    if (!(error > rise / 20))
        return error;
    *cdf = (polynomial){{(values[DEGREE] + values[0]) / 2, (values[DEGREE] - values[0]) / 2}};
    return rise;
}

/* The cdf of -X is the survival function of X. */
static polya_status evaluate(const tabulation *job, size_t law, polya_law_function function,
                             const panel *span, const double *nodes, size_t count, double *values)
{
    double points[TERMS];
    for (size_t j = 0; j < count; j++)
        points[j] = (job->reflected ? -1 : 1) * panel_point(span, nodes[j]);
    if (function == POLYA_LAW_CDF && job->reflected)
        function = POLYA_LAW_SURVIVAL;
    return polya_law_evaluate(job->laws[law], function, points, count, values);
}

/* The cdf at the nodes from that at the ends. `missed` is the mass that the density did not show.
 */
static polya_status integrate_density(const tabulation *job, size_t law, const panel *span,
                                      double values[TERMS], double *missed)
{
    double ends[2];
    POLYA_TRY(evaluate(job, law, POLYA_LAW_CDF, span, (const double[]){-1, 1}, 2, ends));
    POLYA_TRY(evaluate(job, law, POLYA_LAW_PDF, span, polynomial_nodes, TERMS, values));
    polynomial density;
    polynomial_through(values, &density);
    const double radius = panel_radius(span);
    const double rest = (ends[1] - ends[0]) / 2 - radius * polynomial_mean(&density, -1, 1);
    for (int j = 0; j < TERMS; j++) {
        const double u = polynomial_nodes[j];
        values[j] = ends[0] + (u + 1) * (radius * polynomial_mean(&density, -1, u) + rest);
    }
    *missed = lesser(2 * fabs(rest), fabs(ends[1] - ends[0]));
    return POLYA_OK;
}

/* Fits every law on the panel after the table's last, without yet counting it. */
static polya_status fit_panel(const tabulation *job, panel span, bool *resolved)
{
    cdf_table *table = job->table;
    const size_t laws = table->law_count, count = table->count + 1;
    POLYA_TRY(polya_reserve(&table->panels, &table->panel_capacity, count, sizeof(panel)));
    POLYA_TRY(polya_reserve(&table->cdfs, &table->cdf_capacity, count * laws, sizeof(polynomial)));
    *resolved = true;
    for (size_t law = 0; law < laws && *resolved; law++) {
        double values[TERMS], missed = 0;
        POLYA_TRY(polya_law_has_cheap_density(job->laws[law])
                      ? integrate_density(job, law, &span, values, &missed)
                      : evaluate(job, law, POLYA_LAW_CDF, &span, polynomial_nodes, TERMS, values));
        const double error = fit_cdf(values, &table->cdfs[table->count * laws + law]) + missed;
        if (isnan(error))
            return POLYA_FAIL(POLYA_NUMERICAL, "a law's cdf is not a number near %g", span.low);
        span.error = greater(span.error, error + DBL_EPSILON * values[DEGREE]);
        *resolved = is_resolved(job, &span, values, error);
    }
    table->panels[table->count] = span;
    return POLYA_OK;
}

static polya_status cover(const tabulation *job, double low, double high)
{
    if (job->table->count >= MOST_PANELS)
        return POLYA_FAIL(POLYA_LIMIT, "a law's cdf is too rough for %d panels", MOST_PANELS);
    POLYA_TRY(polya_poll(0, 0));
    bool resolved;
    POLYA_TRY(fit_panel(job, (panel){low, high, 0}, &resolved));
    if (resolved) {
        job->table->count++;
        return POLYA_OK;
    }
    POLYA_TRY(cover(job, low, low / 2 + high / 2));
    return cover(job, low / 2 + high / 2, high);
}

static polya_status tabulate(tabulation *job, double level)
{
    for (size_t law = 0; law < job->table->law_count; law++)
        POLYA_TRY(add_law_edges(job, law));
    if (level > 0.5)
        POLYA_TRY(add_edge(job, quantile_at(job, 0, lesser(level, 1 - NEGLIGIBLE_MASS))));
    POLYA_TRY(polya_sort(job->edges, job->edge_count));
    for (size_t i = 1; i < job->edge_count; i++)
        if (job->edges[i] - job->edges[i - 1] >= NARROWEST)
            POLYA_TRY(cover(job, job->edges[i - 1], job->edges[i]));
        else /* the gap joins the next panel */
            job->edges[i] = job->edges[i - 1];
    return POLYA_OK;
}

static polya_status tabulate_and_tidy(tabulation job, double level)
{
    const polya_status status = tabulate(&job, level);
    polya_free(job.edges);
    return status;
}

polya_status cdf_table_whole(polya_law *const *laws, size_t count, double scale, cdf_table *table)
{
    *table = (cdf_table){.law_count = count};
    const tabulation job = {
        .laws = (const polya_law *const *)laws, .spread = scale, .table = table};
    return count ? tabulate_and_tidy(job, 0) : POLYA_OK;
}

polya_status cdf_table_tail(const polya_law *law, bool reflected, double level, int power,
                            cdf_table *table)
{
    *table = (cdf_table){.law_count = 1};
    const tabulation job = {&law, reflected, power, .spread = FARTHEST, .table = table};
    return tabulate_and_tidy(job, level);
}

void cdf_table_free(cdf_table *table)
{
    polya_free(table->panels);
    polya_free(table->cdfs);
}
