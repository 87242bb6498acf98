/*
 * Total variation, Hellinger and Kullback-Leibler. Each is a sum over the atoms plus an integral
 * over the densities, of a term that is never negative, so that nothing cancels.
 */
#include <float.h>

#include "core/transport/densities.h"
#include "polya/work.h"

enum { DRAWS = 1 << 18, BATCH = 1 << 12 };

double divergence_term(divergence kind, double log_p, double log_q)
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

double weight_term(divergence kind, double p, double q)
{
    return kind == TOTAL_VARIATION ? fabs(p - q) / 2 : divergence_term(kind, log(p), log(q));
}

/* Of infinitely many atoms the lightest are not listed, yet a ratio may hang on them. */
static double log_weight(const operand *it, const double *point, double listed)
{
    const bool may_be_unlisted = listed == 0 && it->law && !it->diffuse && it->dimension == 1;
    return may_be_unlisted ? polya_law_log_pdf(it->law, point) : log(listed);
}

static polya_status sum_atoms(const operand *a, const operand *b, divergence kind, double *sum)
{
    OWNED_CLOUD_PAIR pair = {};
    POLYA_TRY(cloud_pair_match(a->atoms, b->atoms, &pair));
    long double total = 0;
    for (size_t i = 0; i < pair.count; i++) {
        const double p = pair.weights[0][i], q = pair.weights[1][i], *point = pair.points[i];
        total += kind == TOTAL_VARIATION
                     ? weight_term(kind, p, q)
                     : divergence_term(kind, log_weight(a, point, p), log_weight(b, point, q));
        POLYA_TRY(polya_poll(0, 0));
    }
    *sum = (double)total;
    return POLYA_OK;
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
        const double share = divergence_term(pair->kind, log_p - log_sum, log_q - log_sum);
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
        return sum_densities_on_line(&pair, sum);
    *sampled = true;
    POLYA_TRY(add_draws(&pair, a, sum));
    return add_draws(&pair, b, sum);
}

polya_status measure_divergence(const operand *a, const operand *b, divergence kind,
                                estimate *distance, bool *sampled)
{
    double atoms;
    estimate sum = {};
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
