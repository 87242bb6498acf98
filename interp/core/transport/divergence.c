/*
 * Total variation, Hellinger and Kullback-Leibler. Each is a sum over the atoms plus an integral
 * over the densities, of a term that is never negative, so that nothing cancels.
 */
#include <float.h>

#include "core/transport/operand.h"
#include "core/transport/quadrature.h"
#include "polya/work.h"

enum { DRAWS = 1 << 18, BATCH = 1 << 12 };

#define NEGLIGIBLE 1e-17
#define FARTHEST 1e150
#define LARGEST_LOG 700 /* of a ratio of densities */

/* From the logs of two weights or densities, p and q. Hellinger's is that of its square. */
static double term(divergence kind, double log_p, double log_q)
{
    if (log_p == log_q)
        return 0;
    const double log_ratio = log_q - log_p, larger = exp(greater(log_p, log_q));
    if (kind == TOTAL_VARIATION)
        return -larger * expm1(-fabs(log_ratio)) / 2;
    if (kind == HELLINGER)
        return larger * pow(expm1(-fabs(log_ratio) / 2), 2) / 2;
    /* p log(p / q) - p + q */
    if (isinf(log_ratio))
        return log_ratio < 0 ? INFINITY : larger;
    return log_ratio > 1 ? larger - exp(log_p) * (1 + log_ratio)
                         : exp(log_p) * (expm1(log_ratio) - log_ratio);
}

static double weight_term(divergence kind, double p, double q)
{
    return kind == TOTAL_VARIATION ? fabs(p - q) / 2 : term(kind, log(p), log(q));
}

/* Of infinitely many atoms the lightest are not listed, yet a ratio may hang on them. */
static double log_weight(const operand *it, const double *point, double listed)
{
    const bool may_be_unlisted = listed == 0 && it->law && !it->diffuse && it->dimension == 1;
    return may_be_unlisted ? polya_law_log_pdf(it->law, point) : log(listed);
}

static polya_status sum_atoms(const operand *a, const operand *b, divergence kind, double *sum)
{
    OWNED_CLOUD_PAIR pair = {0};
    POLYA_TRY(cloud_pair_match(a->atoms, b->atoms, &pair));
    long double total = 0;
    for (size_t i = 0; i < pair.count; i++) {
        const double p = pair.weights[0][i], q = pair.weights[1][i], *point = pair.points[i];
        total += kind == TOTAL_VARIATION
                     ? weight_term(kind, p, q)
                     : term(kind, log_weight(a, point, p), log_weight(b, point, q));
        POLYA_TRY(polya_poll(0, 0));
    }
    *sum = (double)total;
    return POLYA_OK;
}

typedef struct densities {
    const operand *a, *b;
    divergence kind;
    bool is_infinite;
} densities;

static double log_density(const operand *it, const double *point)
{
    return log(it->diffuse_mass) + polya_law_log_pdf(it->diffuse, point);
}

static double term_at(double x, void *context)
{
    densities *pair = context;
    const double log_p = log_density(pair->a, &x), log_q = log_density(pair->b, &x);
    if (log_p == INFINITY || log_q == INFINITY) /* a pole, which has no width */
        return 0;
    const double value = term(pair->kind, log_p, log_q);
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

/* Next to a pole, quadrature may miss mass without knowing it. The CDF tells how much. */
static double missed_mass(const operand *side, double low, double high)
{
    const double mass = polya_law_cdf(side->diffuse, high) - polya_law_cdf(side->diffuse, low);
    const bool has_room = high - low > 1e-290;
    const double found =
        has_room ? integrate_down_to(density_at, (void *)side, low, high, 1e-17).value : 0;
    return fabs(side->diffuse_mass * mass - found);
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
        add_piece(pair, low, high, sum);
        if (is_an_end(ends, low) || is_an_end(ends, high))
            sum->error +=
                LARGEST_LOG * (missed_mass(pair->a, low, high) + missed_mass(pair->b, low, high));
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

static polya_status sum_on_line(densities *pair, estimate *sum)
{
    OWNED_CDF_TABLE table = {0};
    double weights[2];
    /* These count all mass, however near: to them, every length is wide. */
    POLYA_TRY(tabulate_difference(pair->a, pair->b, 0, &table, weights));
    if (pair->kind != TOTAL_VARIATION)
        return integrate_line(pair, &table, sum);
    POLYA_TRY(line_variation(&(line_measure){.table = &table, .law_weights = weights}, sum));
    *sum = (estimate){sum->value / 2, sum->error / 2};
    return check_resolved(*sum);
}

/* One side's share of the integral: the mean, over its draws, of the term divided by p + q. */
static polya_status add_draws(const densities *pair, const operand *side, estimate *sum)
{
    const size_t dimension = side->dimension;
    POLYA_SCRATCH double *points = polya_alloc(BATCH, dimension * sizeof *points);
    POLYA_NEED(points);
    polya_rng rng = polya_rng_stream(0, 0);
    double total = 0, squares = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        if (i % BATCH == 0)
            polya_law_sample(side->diffuse, &rng, points, BATCH);
        const double *point = points + i % BATCH * dimension;
        const double log_p = log_density(pair->a, point), log_q = log_density(pair->b, point);
        const double log_sum = greater(log_p, log_q) + log1p(exp(-fabs(log_p - log_q)));
        const double share = term(pair->kind, log_p - log_sum, log_q - log_sum);
        total += share;
        squares += share * share;
        POLYA_TRY(polya_poll((double)i, DRAWS));
    }
    if (isnan(total))
        return POLYA_FAIL(POLYA_UNDEFINED, "%s has no density",
                          polya_show(polya_wrap(side->diffuse)).text);
    const double mean = total / DRAWS, variance = greater(squares / DRAWS - mean * mean, 0);
    sum->value += side->diffuse_mass * mean;
    sum->error += side->diffuse_mass * (4 * sqrt(variance / DRAWS) + 4.0 / DRAWS);
    return POLYA_OK;
}

static polya_status sum_densities(densities pair, estimate *sum, bool *sampled)
{
    const operand *a = pair.a, *b = pair.b;
    if (a->diffuse_mass == 0 || b->diffuse_mass == 0 || same_diffuse_law(a, b)) {
        sum->value = weight_term(pair.kind, a->diffuse_mass, b->diffuse_mass);
        return POLYA_OK;
    }
    if (a->dimension == 1)
        return sum_on_line(&pair, sum);
    *sampled = true;
    POLYA_TRY(add_draws(&pair, a, sum));
    return add_draws(&pair, b, sum);
}

polya_status measure_divergence(const operand *a, const operand *b, divergence kind,
                                estimate *distance, bool *sampled)
{
    double atoms;
    estimate sum = {0};
    POLYA_TRY(sum_atoms(a, b, kind, &atoms));
    if (isfinite(atoms))
        POLYA_TRY(sum_densities((densities){a, b, kind}, &sum, sampled));
    sum.value += atoms;
    /* The logs are rounded, and a term changes by that times its own square root or less. */
    const double mass = a->mass + b->mass,
                 reach = kind == TOTAL_VARIATION ? mass : sqrt(mass * sum.value);
    sum.error += 256 * DBL_EPSILON * (sum.value + reach + DBL_EPSILON * mass);
    sum.error = isinf(sum.value) ? 0 : sum.error;
    *distance = kind == HELLINGER ? estimate_root(sum) : sum;
    return POLYA_OK;
}
