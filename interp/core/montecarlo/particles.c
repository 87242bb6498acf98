/* Weighted particles: normalising, resampling, pooling and grouping them. */
#include <float.h>
#include <string.h>

#include "polya/montecarlo.h"
#include "polya/special.h"

double polya_normalize_logs(const double *log_weights, size_t count, double *weights)
{
    double largest = -INFINITY, total = 0;
    for (size_t i = 0; i < count; i++)
        largest = log_weights[i] > largest ? log_weights[i] : largest;
    for (size_t i = 0; i < count; i++) {
        weights[i] = exp(log_weights[i] - largest);
        total += weights[i];
    }
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return isinf(largest) ? largest : largest + log(total);
}

double polya_effective_particles(const double *weights, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
        squares += weights[i] * weights[i];
    }
    return sum * sum / squares;
}

void polya_resample(polya_rng *rng, const double *weights, size_t count, size_t wanted,
                    size_t *ancestors)
{
    double total = 0;
    size_t last = 0; /* rounding must not carry the choice on to a particle of no weight */
    for (size_t i = 0; i < count; i++) {
        total += weights[i];
        last = weights[i] > 0 ? i : last;
    }
    const double step = total / (double)wanted, offset = polya_random_uniform(rng);
    double reached = weights[0];
    for (size_t j = 0, i = 0; j < wanted; j++) {
        while (i < last && reached < ((double)j + offset) * step)
            reached += weights[++i];
        ancestors[j] = i;
    }
}

void polya_random_order(polya_rng *rng, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t j = polya_random_below(rng, i + 1);
        order[i] = j < i ? order[j] : i;
        order[j] = i;
    }
}

/*
 * The delta method's error cannot exceed 1, however far the islands disagree, so the standard
 * error of the mean log is reported when that is larger.
 */
polya_status polya_omit_batch(double *weights, size_t count, size_t omitted)
{
    if (omitted == 0)
        return POLYA_OK;
    if (count < 2)
        return POLYA_FAIL(POLYA_UNDEFINED, "one draw is too few to find a Monte Carlo error");
    double total = 0;
    for (size_t d = 0; d < count; d++) {
        /* The floor is for the rest of the islands when one has all the weight. */
        weights[d] = d * POLYA_BATCHES / count + 1 == omitted ? 0 : fmax(weights[d], DBL_MIN);
        total += weights[d];
    }
    for (size_t d = 0; d < count; d++)
        weights[d] /= total;
    return POLYA_OK;
}

polya_estimate polya_pool_islands(const double *log_evidences, size_t count)
{
    const double islands = (double)count;
    const double pooled = polya_log_sum_exp(log_evidences, count) - log(islands);
    double mean_log = 0, of_ratios = 0, of_logs = 0;
    for (size_t i = 0; i < count; i++)
        mean_log += (log_evidences[i] - pooled) / islands;
    for (size_t i = 0; i < count; i++) {
        const double gap = log_evidences[i] - pooled;
        of_ratios += expm1(gap) * expm1(gap);
        of_logs += (gap - mean_log) * (gap - mean_log);
    }
    return (polya_estimate){pooled, sqrt(fmax(of_ratios, of_logs) / (islands * (islands - 1)))};
}

polya_status polya_group_identical(const uint64_t *hashes, size_t count, size_t *kinds,
                                   size_t *distinct)
{
    size_t slot_count = 16;
    while (slot_count < 2 * count)
        slot_count *= 2;
    POLYA_SCRATCH size_t *slots = polya_alloc_zeroed(slot_count, sizeof *slots); /* item + 1 */
    POLYA_NEED(slots);
    *distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t slot = polya_hash_mix(hashes[i]) & (slot_count - 1);
        while (slots[slot] && hashes[slots[slot] - 1] != hashes[i])
            slot = (slot + 1) & (slot_count - 1);
        kinds[i] = slots[slot] ? kinds[slots[slot] - 1] : (*distinct)++;
        slots[slot] = i + 1;
    }
    return POLYA_OK;
}

uint64_t polya_hash_next(uint64_t hash, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return polya_hash_mix(polya_hash_mix(hash + 0x9e3779b97f4a7c15U) ^ bits);
}
