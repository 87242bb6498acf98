/* Where one more member goes, with any latent state integrated out. */
#include <math.h>
#include <string.h>

#include "core/partition/host.h"
#include "polya/special.h"
#include "polya/work.h"

double polya_gibbs_log_blocks(const polya_spectrum *blocks, double sigma)
{
    double sum = 0;
    for (size_t j = 0; j < blocks->size; j++)
        sum += blocks->labels[j] * polya_log_rising(1 - sigma, blocks->times[j] - 1);
    return sum;
}

static double log1p_over(double x, double sigma)
{
    return fabs(sigma * x) < 1e-17 ? x : log1p(sigma * x) / sigma;
}

/*
 * With y = x + (sigma - 1) / 2, log(Γ(x + sigma) / Γ(x)) / sigma is
 * log y + (1 - sigma^2) / (24 y^2) + O(y^-4) (Fields, 1966).
 */
double polya_urn_growth(double a, double sigma, double count)
{
    enum { SERIES_FROM = 1000 };
    double sum = 0;
    for (; a < SERIES_FROM && count > 0; a++, count--)
        sum += log1p_over(1 / a, sigma);
    if (count == 0)
        return sum;
    const double y = a + (sigma - 1) / 2, last = y + count;
    return sum + log1p(count / y) -
           (1 - sigma * sigma) / 24 * (count / y / last) * (1 / y + 1 / last);
}

/* With one more member in a block of class `grown`, or in a new block if there is no such class. */
static polya_status log_probability_after(const polya_model *model, const polya_spectrum *blocks,
                                          size_t grown, double *log_probability)
{
    const size_t size = blocks->size;
    POLYA_SCRATCH double *times = polya_alloc(2 * (size + 1), sizeof *times);
    POLYA_NEED(times);
    double *labels = times + size + 1;
    memcpy(times, blocks->times, size * sizeof *times);
    memcpy(labels, blocks->labels, size * sizeof *labels);
    times[size] = grown < size ? times[grown] + 1 : 1;
    labels[size] = 1;
    if (grown < size)
        labels[grown] -= 1;
    POLYA_OWNED polya_tally *after = nullptr;
    POLYA_TRY(polya_tally_of_spectrum(times, labels, size + 1, &after));
    return rule_of(model)->log_probability(model, &after->spectrum, log_probability);
}

/* Any two partitions that differ by where one member sits will do: one block, and singletons. */
static polya_status open_weight_by_ratio(const polya_model *model, double n, double k,
                                         double *weight)
{
    const polya_partition_rule *rule = rule_of(model);
    const double size = n - k + 1;
    const polya_spectrum opened = {2, (double[]){1, size}, (double[]){k, 1}, n + 1, k + 1};
    const polya_spectrum joined = {2, (double[]){1, size + 1}, (double[]){k - 1, 1}, n + 1, k};
    double log_opened, log_joined;
    POLYA_TRY(rule->log_probability(model, &opened, &log_opened));
    POLYA_TRY(rule->log_probability(model, &joined, &log_joined));
    *weight = isinf(log_opened) ? 0 : (size - rule->discount(model)) * exp(log_opened - log_joined);
    return POLYA_OK;
}

polya_status gibbs_open_weight(const polya_model *model, double n, double k, double *weight)
{
    const polya_partition_rule *rule = rule_of(model);
    if (rule->mean_open)
        return rule->mean_open(model, n, k, weight);
    if (rule->refresh)
        return open_weight_by_ratio(model, n, k, weight);
    const polya_urn urn = {n, k};
    *weight = fmax(0, rule->open(model, &urn)) *
              ((1 - rule->discount(model)) / rule->join(model, &urn, 1));
    return POLYA_OK;
}

polya_status gibbs_open_chance(const polya_model *model, double n, double k, double *chance)
{
    double weight;
    POLYA_TRY(gibbs_open_weight(model, n, k, &weight));
    *chance = weight / (weight + n - k * rule_of(model)->discount(model));
    return POLYA_OK;
}

static polya_status weights_by_ratio(const polya_model *model, const polya_spectrum *blocks,
                                     double *open, double *join)
{
    double before, after;
    POLYA_TRY(rule_of(model)->log_probability(model, blocks, &before));
    for (size_t j = 0; j <= blocks->size; j++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(log_probability_after(model, blocks, j, &after));
        *(j < blocks->size ? &join[j] : open) = exp(after - before);
    }
    return POLYA_OK;
}

static polya_status weights(const polya_model *model, const polya_spectrum *blocks, double *open,
                            double *join)
{
    const polya_partition_rule *rule = rule_of(model);
    if (rule->discount) {
        const double sigma = rule->discount(model);
        for (size_t j = 0; j < blocks->size; j++)
            join[j] = blocks->times[j] - sigma;
        return gibbs_open_weight(model, blocks->n, blocks->k, open);
    }
    if (rule->mean_weights)
        return rule->mean_weights(model, blocks, open, join);
    if (rule->refresh)
        return weights_by_ratio(model, blocks, open, join);
    const polya_urn urn = {blocks->n, blocks->k};
    for (size_t j = 0; j < blocks->size; j++)
        join[j] = rule->join(model, &urn, blocks->times[j]);
    *open = fmax(0, rule->open(model, &urn));
    return POLYA_OK;
}

polya_status polya_partition_predictive(const polya_model *model, const polya_spectrum *blocks,
                                        double *open, double *join)
{
    *open = 1;
    if (blocks->n == 0)
        return POLYA_OK;
    POLYA_TRY(weights(model, blocks, open, join));
    double total = *open;
    for (size_t j = 0; j < blocks->size; j++)
        total += blocks->labels[j] * join[j];
    if (!(total > 0 && isfinite(total)))
        return POLYA_FAIL(POLYA_UNDEFINED, "the data are impossible under this prior");
    *open /= total;
    for (size_t j = 0; j < blocks->size; j++)
        join[j] /= total;
    return POLYA_OK;
}
