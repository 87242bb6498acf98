/* Taking some of a tally's observations, without replacement. */
#include <math.h>

#include "core/tally/listing.h"
#include "polya/variates.h"
#include "polya/work.h"

static polya_status subsample_listed(const polya_tally *tally, double size, polya_rng *rng,
                                     polya_tally **subsample)
{
    POLYA_SCRATCH size_t *order = nullptr;
    POLYA_TRY(tally_order(tally, &order));
    POLYA_SCRATCH double *counts = polya_alloc_zeroed(tally->values.count, sizeof *counts);
    POLYA_NEED(counts);
    double others = tally->spectrum.n;
    for (size_t i = 0; i < tally->values.count && size > 0; i++) {
        const size_t index = order[i];
        POLYA_TRY(polya_poll((double)i, (double)tally->values.count));
        others -= tally->counts[index];
        counts[index] = polya_random_hypergeometric(rng, tally->counts[index], others, size);
        size -= counts[index];
    }
    return tally_rearranged(tally, order, counts, subsample);
}

/* The classes that are left when each observation is lost with one chance, independently. */
typedef struct thinning {
    polya_rng *rng;
    double chance;
    double *times, *labels, *odds;
    size_t count, times_capacity, labels_capacity, odds_capacity;
    double n;
} thinning;

static void thinning_free(thinning *thin)
{
    polya_free(thin->times);
    polya_free(thin->labels);
    polya_free(thin->odds);
}

static polya_status keep(thinning *thin, double times, double labels)
{
    if (times == 0 || labels == 0)
        return POLYA_OK;
    POLYA_TRY(polya_reserve(&thin->times, &thin->times_capacity, thin->count + 1, sizeof(double)));
    POLYA_TRY(
        polya_reserve(&thin->labels, &thin->labels_capacity, thin->count + 1, sizeof(double)));
    thin->times[thin->count] = times;
    thin->labels[thin->count++] = labels;
    thin->n += times * labels;
    return POLYA_OK;
}

/* Shares the labels among the losses from `least` to `most`, by a multinomial draw. */
static polya_status share_losses(thinning *thin, double times, double labels, double least,
                                 double most)
{
    const size_t count = (size_t)(most - least) + 1;
    POLYA_TRY(polya_reserve(&thin->odds, &thin->odds_capacity, count, sizeof *thin->odds));
    /* odds[i] is P(loss > least + i) / P(loss = least + i). */
    thin->odds[count - 1] = 0;
    for (size_t i = count - 1; i > 0; i--) {
        const double loss = least + (double)i;
        const double ratio = (times - loss + 1) * thin->chance / (loss * (1 - thin->chance));
        thin->odds[i - 1] = ratio * (1 + thin->odds[i]);
    }
    for (size_t i = 0; i < count && labels > 0; i++) {
        const double these = polya_random_binomial(thin->rng, labels, 1 / (1 + thin->odds[i]));
        POLYA_TRY(keep(thin, times - least - (double)i, these));
        labels -= these;
    }
    return POLYA_OK;
}

static polya_status thin_class(thinning *thin, double times, double labels)
{
    /* A loss outside this range has a chance below 1e-30, by Bernstein's inequality. */
    const double mean = times * thin->chance, reach = 12 * sqrt(mean * (1 - thin->chance)) + 48;
    const double least = fmax(0, floor(mean - reach)), most = fmin(times, ceil(mean + reach));
    if (4 * labels > most - least)
        return share_losses(thin, times, labels, least, most);
    for (size_t i = 0; i < (size_t)labels; i++)
        POLYA_TRY(keep(thin, times - polya_random_binomial(thin->rng, times, thin->chance), 1));
    return POLYA_OK;
}

/* Aims a little above `size`. */
static polya_status thin_toward(thinning *thin, const polya_spectrum *spectrum, double size)
{
    const double excess = spectrum->n - size;
    const double margin = excess < 4 ? 0 : sqrt(excess * size / spectrum->n);
    thin->chance = (excess - margin) / spectrum->n;
    thin->count = 0;
    thin->n = 0;
    for (size_t j = 0; j < spectrum->size; j++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(thin_class(thin, spectrum->times[j], spectrum->labels[j]));
    }
    return POLYA_OK;
}

/*
 * Independent thinning leaves a uniform subset of whatever size it leaves, so thinning again, and
 * discarding attempts that leave too few, is exact. Each success takes the excess to its root.
 */
static polya_status subsample_spectrum(const polya_tally *tally, double size, polya_rng *rng,
                                       polya_tally **subsample)
{
    [[gnu::cleanup(thinning_free)]] thinning thin = {rng};
    POLYA_OWNED polya_tally *left = polya_retain(tally);
    while (left->spectrum.n > size) {
        POLYA_TRY(thin_toward(&thin, &left->spectrum, size));
        if (thin.n < size || thin.n == left->spectrum.n)
            continue;
        polya_release(POLYA_STEAL(left));
        POLYA_TRY(polya_tally_of_spectrum(thin.times, thin.labels, thin.count, &left));
    }
    *subsample = POLYA_STEAL(left);
    return POLYA_OK;
}

polya_status polya_tally_subsample(const polya_tally *tally, double size, polya_rng *rng,
                                   polya_tally **subsample)
{
    if (size > tally->spectrum.n)
        return POLYA_FAIL(POLYA_INVALID, "size is %.0f, but the tally has only %.0f observations",
                          size, tally->spectrum.n);
    if (size == 0)
        return polya_tally_of_spectrum(nullptr, nullptr, 0, subsample);
    return (tally->listed ? subsample_listed : subsample_spectrum)(tally, size, rng, subsample);
}
