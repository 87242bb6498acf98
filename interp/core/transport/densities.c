/* Integrates a divergence between two densities on the line, over the panels of their CDFs. */
#include "core/transport/densities.h"

#include <float.h>

#include "core/transport/cells.h"
#include "core/transport/quadrature.h"
#include "polya/work.h"

constexpr double NEGLIGIBLE = 1e-17;
constexpr double FARTHEST = 1e150;
constexpr int LARGEST_LOG = 700; /* of a ratio of densities */

static double term_at(double x, void *context)
{
    densities *pair = context;
    const double log_p = log_density(pair->a, &x), log_q = log_density(pair->b, &x);
    if (log_p == INFINITY || log_q == INFINITY) /* a pole, which has no width */
        return 0;
    const double value = divergence_term(pair->kind, log_p, log_q);
    pair->is_infinite |= isinf(value);
    return isinf(value) ? 0 : value;
}

static double add_piece(densities *pair, double low, double high, estimate *sum)
{
    const estimate piece = integrate_down_to(term_at, pair, low, high,
                                             1e-13 * sum->value + 1e-15 * sqrt(sum->value) + 1e-30);
    sum->value += piece.value;
    sum->error += piece.error;
    return piece.value;
}

/* Past the table, KL may still grow, or even diverge: as from a Cauchy law to a normal one. */
static void add_tail(densities *pair, double edge, double step, estimate *sum)
{
    double piece = INFINITY;
    for (; fabs(edge) < FARTHEST && piece > NEGLIGIBLE * sum->value; edge += step, step *= 2)
        piece = add_piece(pair, lesser(edge, edge + step), greater(edge, edge + step), sum);
    pair->is_infinite |=
        pair->kind == KULLBACK_LEIBLER && isfinite(piece) && piece > 1e-6 * sum->value;
    sum->error += isfinite(piece) ? 100 * piece : 0;
}

static bool is_an_end(const double ends[4], double x)
{
    return x == ends[0] || x == ends[1] || x == ends[2] || x == ends[3];
}

/* A density may have a pole at an end of its support, and quadrature needs room to extrapolate. */
static bool crowds_an_end(const double ends[4], double x)
{
    for (int i = 0; i < 4; i++)
        if (fabs(x - ends[i]) < 1e-6 * fabs(ends[i]))
            return !is_an_end(ends, x);
    return false;
}

static double density_at(double x, void *side)
{
    const double density = exp(log_density(side, &x));
    return isinf(density) ? 0 : density;
}

static double mass_between(const operand *side, double low, double high)
{
    return side->diffuse_mass *
           fabs(polya_law_cdf(side->diffuse, high) - polya_law_cdf(side->diffuse, low));
}

/* Next to a pole, quadrature may miss mass without knowing it. The CDF tells how much. */
static double missed_mass(const operand *side, double low, double high)
{
    const bool has_room = high - low > 1e-290;
    const double found =
        has_room ? integrate_down_to(density_at, (void *)side, low, high, 1e-17).value : 0;
    return fabs(mass_between(side, low, high) - found);
}

static void add_end_piece(densities *pair, double low, double high, estimate *sum)
{
    estimate with = *sum;
    add_piece(pair, low, high, &with);
    with.error += LARGEST_LOG * (missed_mass(pair->a, low, high) + missed_mass(pair->b, low, high));
    /* The masses alone bound the affinity, and closely if only one side has the pole. */
    const double p = mass_between(pair->a, low, high), q = mass_between(pair->b, low, high);
    const estimate by_masses = {sum->value + weight_term(HELLINGER, p, q),
                                sum->error + sqrt(p * q)};
    *sum = pair->kind == HELLINGER && by_masses.error < with.error ? by_masses : with;
}

static polya_status check_resolved(estimate sum)
{
    if (sum.error <= 1e-3 * sum.value + 1e-8)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_NUMERICAL,
                      "the densities change between numbers too close to tell apart; try \"bl\"");
}

static polya_status integrate_line(densities *pair, const cdf_table *table, estimate *sum)
{
    double ends[4];
    polya_law_support(pair->a->diffuse, &ends[0], &ends[1]);
    polya_law_support(pair->b->diffuse, &ends[2], &ends[3]);
    const double first = table->panels[0].low, last = table->panels[table->count - 1].high;
    double low = first;
    for (size_t i = 0; i < table->count; i++) {
        const double high = table->panels[i].high;
        if (high < last && crowds_an_end(ends, high))
            continue;
        if (is_an_end(ends, low) || is_an_end(ends, high))
            add_end_piece(pair, low, high, sum);
        else
            add_piece(pair, low, high, sum);
        low = high;
        POLYA_TRY(polya_poll((double)i, (double)table->count));
    }
    if (first > lesser(ends[0], ends[2]))
        add_tail(pair, first, first - last, sum);
    if (last < greater(ends[1], ends[3]))
        add_tail(pair, last, last - first, sum);
    pair->is_infinite |= pair->kind == KULLBACK_LEIBLER && (ends[0] < ends[2] || ends[1] > ends[3]);
    if (pair->is_infinite)
        *sum = (estimate){INFINITY, 0};
    return check_resolved(*sum);
}

/* The table tells where the densities cross, and the laws themselves the masses in between. */
static polya_status sum_variation(const densities *pair, const line_measure *difference,
                                  estimate *sum)
{
    OWNED_CELL_LIST list = {};
    POLYA_TRY(cell_list_cut(difference, &list));
    for (const cell *c = list.cells; c < list.cells + list.count; c++) {
        const double p = mass_between(pair->a, c->low, c->high),
                     q = mass_between(pair->b, c->low, c->high);
        const panel *span = &difference->table->panels[c->curve - list.curves];
        sum->value += fabs(p - q) / 2;
        sum->error += lesser(2 * span->error, lesser(p, q)) + 4 * DBL_EPSILON;
        POLYA_TRY(polya_poll(0, 0));
    }
    sum->error += difference->table->left_out;
    return check_resolved(*sum);
}

polya_status sum_densities_on_line(densities *pair, estimate *sum)
{
    OWNED_CDF_TABLE table = {};
    double weights[2];
    /* These count all mass, however near: to them, every length is wide. */
    POLYA_TRY(tabulate_difference(pair->a, pair->b, 0, &table, weights));
    if (pair->kind != TOTAL_VARIATION)
        return integrate_line(pair, &table, sum);
    return sum_variation(pair, &(line_measure){.table = &table, .law_weights = weights}, sum);
}
