/* The law of a count that is a mixture of parts, each known by its mean and variance. */
#include <math.h>

#include "core/species/count_law.h"
#include "core/species/outlook.h"
#include "polya/special.h"
#include "polya/work.h"

/* The lowest counts stand alone; past them, a run is a share of its distance from them. */
constexpr double LONE_COUNTS = 2000;
constexpr double RUN_GROWTH = 0.004;
/* Above this variance a count is as good as continuous. */
constexpr double SMOOTH_VARIANCE = 2500;
constexpr double NEGLIGIBLE = 1e-13;

typedef struct histogram {
    size_t runs, capacity;
    double *edges, *chances;
} histogram;

static void histogram_free(histogram *counts)
{
    polya_free(counts->edges);
    polya_free(counts->chances);
}

static double lowest(const count_part *part)
{
    return fmax(0, floor(part->mean - 8 * sqrt(part->variance) - 8));
}

/* The last term allows for the long tail of a count whose variance is many times its mean. */
static double highest(const count_part *part)
{
    return ceil(part->mean + 8 * sqrt(part->variance) + 8 +
                20 * part->variance / fmax(part->mean, 1e-300));
}

static polya_status lay_out(histogram *counts, const count_part *parts, size_t count, double most)
{
    double low = most, high = 0;
    for (const count_part *part = parts; part < parts + count; part++) {
        if (part->chance > NEGLIGIBLE) {
            low = fmin(low, part->least + lowest(part));
            high = fmin(most, fmax(high, part->least + highest(part)));
        }
    }
    for (double edge = low;; counts->runs++) {
        POLYA_TRY(polya_reserve(&counts->edges, &counts->capacity, counts->runs + 1, sizeof edge));
        counts->edges[counts->runs] = edge;
        if (edge > high)
            break;
        edge = fmin(high + 1, edge + 1 + floor(RUN_GROWTH * fmax(0, edge - low - LONE_COUNTS)));
    }
    POLYA_NEED(counts->chances = polya_alloc_zeroed(counts->runs, sizeof *counts->chances));
    return POLYA_OK;
}

static size_t run_of(const histogram *counts, double value)
{
    const size_t next =
        polya_spectrum_find(&(polya_spectrum){counts->runs, counts->edges}, value + 1);
    return next - (next > 0);
}

/* P(x + 1) / P(x) in the binomial, Poisson or negative binomial law with the part's moments. */
static double katz_ratio(const count_part *part, double x)
{
    const double inverse_dispersion =
        part->mean / fmax(part->variance, 1e-15 * part->mean + 1e-300);
    return part->mean > 0 ? fmax(0, x + inverse_dispersion * (part->mean - x)) / (x + 1) : 0;
}

/* Adds a multiple of the part's chances, outward from its mean; returns their sum before that. */
static double add_katz(histogram *counts, const count_part *part, double factor)
{
    const double middle = floor(part->mean), low = lowest(part), high = highest(part);
    double total = 0, chance = 1;
    for (size_t i = 0; middle + (double)i <= high && chance > 1e-20 * total; i++) {
        counts->chances[run_of(counts, part->least + middle + (double)i)] += factor * chance;
        total += chance;
        chance *= katz_ratio(part, middle + (double)i);
    }
    chance = 1;
    for (size_t i = 1; middle - (double)i >= low && chance > 1e-20 * total; i++) {
        total += chance /= katz_ratio(part, middle - (double)i);
        counts->chances[run_of(counts, part->least + middle - (double)i)] += factor * chance;
    }
    return total;
}

static void add_gamma(histogram *counts, const count_part *part)
{
    const double rate = part->mean / part->variance, shape = part->mean * rate;
    const size_t last = run_of(counts, part->least + highest(part));
    double below = 0;
    for (size_t run = run_of(counts, part->least + lowest(part)); run <= last; run++) {
        const double edge = fmax(0, counts->edges[run + 1] - 0.5 - part->least);
        const double upto = run == last ? 1 : fmax(below, polya_gamma_p(shape, rate * edge));
        counts->chances[run] += part->chance * (upto - below);
        below = upto;
    }
}

/* Joins the parts that lie within a fraction of the first one's spread; returns how many. */
static size_t merge_near(const count_part *parts, size_t count, count_part *merged)
{
    double chance = 0, offset = 0, square = 0;
    size_t i = 0;
    for (; i < count; i++) {
        const double gap = (parts[i].least - parts->least) + (parts[i].mean - parts->mean);
        if (gap * gap > parts->variance / 4)
            break;
        chance += parts[i].chance;
        offset += parts[i].chance * gap;
        square += parts[i].chance * (parts[i].variance + gap * gap);
    }
    offset /= chance;
    *merged =
        (count_part){chance, parts->least, parts->mean + offset, square / chance - offset * offset};
    return i;
}

polya_status mix_count_parts(const count_part *parts, size_t count, double most, polya_law **law)
{
    [[gnu::cleanup(histogram_free)]] histogram counts = {};
    POLYA_TRY(lay_out(&counts, parts, count, most));
    for (size_t i = 0; i < count;) {
        count_part part;
        POLYA_TRY(polya_poll(0, 0));
        i += merge_near(parts + i, count - i, &part);
        if (part.chance > NEGLIGIBLE && part.variance > SMOOTH_VARIANCE)
            add_gamma(&counts, &part);
        else if (part.chance > NEGLIGIBLE)
            add_katz(&counts, &part, part.chance / add_katz(&counts, &part, 0));
    }
    return count_law_new(counts.edges, counts.chances, counts.runs, 0, COUNT_APPROXIMATE, law);
}
