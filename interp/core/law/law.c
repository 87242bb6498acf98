/* The verbs of every law, with the fallbacks for those that a law leaves out. */
#include <math.h>

#include "core/law/laws.h"

const polya_interface polya_law_interface = {.name = "law"};

const polya_law_table *polya_law_table_of(const polya_law *law)
{
    const polya_implementation *first = law->object.type->interfaces;
    if (first && first->interface == &polya_law_interface)
        return first->table;
    return polya_ask(law, &polya_law_interface);
}

double polya_law_log_pdf(const polya_law *law, const double *point)
{
    for (size_t j = 0; j < law->dimension; j++)
        if (!isfinite(point[j]))
            return isnan(point[j]) ? NAN : -INFINITY;
    return polya_law_table_of(law)->log_pdf(law, point);
}

/* Sums of rounded terms may stray past 1. */
static double as_probability(double p)
{
    return p > 1 ? 1 : p < 0 ? 0 : p;
}

double polya_law_cdf(const polya_law *law, double x)
{
    const polya_law_table *table = polya_law_table_of(law);
    if (law->dimension != 1 || !table->cdf || isnan(x))
        return NAN;
    return isinf(x) ? x > 0 : as_probability(table->cdf(law, x));
}

double polya_law_survival(const polya_law *law, double x)
{
    const polya_law_table *table = polya_law_table_of(law);
    if (law->dimension != 1 || !isfinite(x))
        return 1 - polya_law_cdf(law, x);
    return table->survival ? as_probability(table->survival(law, x))
                           : polya_law_survival_by_quadrature(law, x);
}

void polya_law_support(const polya_law *law, double *low, double *high)
{
    const polya_law_table *table = polya_law_table_of(law);
    *low = -INFINITY;
    *high = INFINITY;
    if (table->support && law->dimension == 1)
        table->support(law, low, high);
}

void polya_support_from_zero(const polya_law *, double *low, double *high)
{
    *low = 0;
    *high = INFINITY;
}

static double support_end(const polya_law *law, bool upper)
{
    double low, high;
    polya_law_support(law, &low, &high);
    return upper ? high : low;
}

double polya_law_quantile(const polya_law *law, double p)
{
    const polya_law_table *table = polya_law_table_of(law);
    if (law->dimension != 1 || !(p >= 0 && p <= 1))
        return NAN;
    if (p == 0 || p == 1)
        return support_end(law, p == 1);
    return table->quantile ? table->quantile(law, p) : polya_law_invert(law, p, false, 0);
}

double polya_law_upper_quantile(const polya_law *law, double q)
{
    const polya_law_table *table = polya_law_table_of(law);
    if (law->dimension != 1 || !(q > 0 && q < 1))
        return q < 0 ? NAN : polya_law_quantile(law, 1 - q);
    if (table->upper_quantile)
        return table->upper_quantile(law, q);
    const double guess = table->quantile ? table->quantile(law, fmin(1 - q, 1 - 1e-12)) : 0;
    return table->quantile && q > 1e-3 ? guess : polya_law_invert(law, q, true, guess);
}

void polya_law_sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const polya_law_table *table = polya_law_table_of(law);
    if (table->sample) {
        table->sample(law, rng, points, count);
        return;
    }
    for (size_t i = 0; i < count * law->dimension; i++)
        points[i] = polya_law_quantile(law, polya_random_uniform(rng));
}

static polya_status check_moment(const polya_law *law, const double *moment, const char *name)
{
    for (size_t j = 0; j < law->dimension; j++)
        if (!isfinite(moment[j]))
            return POLYA_FAIL(POLYA_LIMIT, "the %s of %s is too large for a number to hold", name,
                              polya_show(polya_wrap(law)).text);
    return POLYA_OK;
}

polya_status polya_law_mean(const polya_law *law, double *mean)
{
    const polya_law_table *table = polya_law_table_of(law);
    POLYA_TRY(table->mean ? table->mean(law, mean)
                          : polya_law_moments_by_quadrature(law, mean, nullptr));
    return check_moment(law, mean, "mean");
}

polya_status polya_law_sd(const polya_law *law, double *sd)
{
    const polya_law_table *table = polya_law_table_of(law);
    double mean;
    POLYA_TRY(table->sd ? table->sd(law, sd) : polya_law_moments_by_quadrature(law, &mean, sd));
    return check_moment(law, sd, "sd");
}

double polya_law_effort(const polya_law *law)
{
    const polya_law_table *table = polya_law_table_of(law);
    return table->effort ? table->effort(law) : 2000;
}

polya_status polya_law_prepare(const polya_law *law)
{
    const polya_law_table *table = polya_law_table_of(law);
    return table->prepare ? table->prepare(law) : POLYA_OK;
}

bool polya_law_has_atoms(const polya_law *law)
{
    const polya_law_table *table = polya_law_table_of(law);
    return table->split && (!table->has_atoms || table->has_atoms(law));
}

polya_status polya_law_split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    *atoms = nullptr;
    *diffuse = nullptr;
    if (polya_law_has_atoms(law))
        return polya_law_table_of(law)->split(law, atoms, diffuse);
    *diffuse = polya_retain(law);
    return POLYA_OK;
}
