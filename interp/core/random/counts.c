/* Draws of counts, exact and in constant time however large the parameters. */
#include <math.h>

#include "polya/special.h"
#include "polya/variates.h"

/* Below this mean a search from 0 is quickest, and the hats below do not hold. */
constexpr double REJECTION_FROM = 10.0;

/* log of (from + step)! / from!, which stays accurate where the factorials' own logs do not. */
static double log_factorial_ratio(double from, double step)
{
    return polya_log_rising(from + 1, step);
}

/* Inversion, for a law with P(k) = P(k - 1) (scale / k - shift). */
static double search_from_zero(polya_rng *rng, double at_zero, double scale, double shift)
{
    for (;;) {
        double left = polya_random_uniform(rng), chance = at_zero;
        for (int k = 0; chance > 1e-18; k++) {
            if (left <= chance)
                return k;
            left -= chance;
            chance *= scale / (k + 1) - shift;
        }
    }
}

/* The hat of Hörmann's (1993) transformed rejection, in his notation. */
typedef struct hat {
    double a, b, centre, scale, squeeze;
} hat;

typedef struct proposal {
    double count;
    bool accepted;
    double height; /* to hold against the probability of the count, unless it is accepted */
} proposal;

static inline proposal propose(polya_rng *rng, const hat *over)
{
    const double u = polya_random_uniform(rng) - 0.5, v = polya_random_uniform(rng);
    const double margin = 0.5 - fabs(u), whole = floor(over->centre);
    const double offset = (2 * over->a / margin + over->b) * u + (over->centre - whole);
    if (margin >= 0.07 && v <= over->squeeze)
        return (proposal){.count = whole + floor(offset), .accepted = true};
    return (proposal){.count = whole + floor(offset),
                      .height = v * over->scale / (over->a / (margin * margin) + over->b)};
}

double polya_random_poisson(polya_rng *rng, double mean)
{
    if (!(mean > 0 && mean < INFINITY))
        return mean >= 0 ? mean : NAN;
    if (mean < REJECTION_FROM)
        return search_from_zero(rng, exp(-mean), mean, 0);
    const double b = 0.931 + 2.53 * sqrt(mean);
    const hat over = {.a = -0.059 + 0.02483 * b,
                      .b = b,
                      .centre = mean + 0.43,
                      .scale = 1.1239 + 1.1328 / (b - 3.4),
                      .squeeze = 0.9277 - 3.6224 / (b - 2)};
    for (;;) {
        const proposal next = propose(rng, &over);
        if (next.accepted ||
            (next.count >= 0 && log(next.height) <= polya_log_poisson(next.count, mean)))
            return next.count;
    }
}

static double binomial_by_rejection(polya_rng *rng, double trials, double chance)
{
    const double sd = sqrt(trials * chance * (1 - chance)), b = 1.15 + 2.53 * sd;
    const hat over = {.a = -0.0873 + 0.0248 * b + 0.01 * chance,
                      .b = b,
                      .centre = trials * chance + 0.5,
                      .scale = (2.83 + 5.1 / b) * sd,
                      .squeeze = 0.92 - 4.2 / b};
    const double mode = floor((trials + 1) * chance);
    for (;;) {
        const proposal next = propose(rng, &over);
        if (next.count < 0 || next.count > trials)
            continue;
        const double step = next.count - mode;
        if (next.accepted || log(next.height) <= step * log(chance / (1 - chance)) -
                                                     log_factorial_ratio(mode, step) -
                                                     log_factorial_ratio(trials - mode, -step))
            return next.count;
    }
}

double polya_random_binomial(polya_rng *rng, double trials, double chance)
{
    if (!(trials >= 0 && trials < INFINITY) || isnan(chance))
        return NAN;
    if (trials == 0 || chance <= 0)
        return 0;
    if (chance > 0.5)
        return trials - polya_random_binomial(rng, trials, 1 - chance);
    if (trials * chance >= REJECTION_FROM)
        return binomial_by_rejection(rng, trials, chance);
    const double odds = chance / (1 - chance);
    return search_from_zero(rng, exp(trials * log1p(-chance)), (trials + 1) * odds, odds);
}

/* Stadlober's (1990) ratio of uniforms, for drawn <= marked <= others. */
static double hypergeometric_by_ratio(polya_rng *rng, double marked, double others, double drawn)
{
    const double total = marked + others, mean = drawn * (marked / total);
    const double variance = mean * (others / total) * (total - drawn) / (total - 1);
    const double width = sqrt(8 / M_E * (variance + 0.5)) + 3 - sqrt(12 / M_E);
    const double mode = floor((drawn + 1) * (marked + 1) / (total + 2));
    for (;;) {
        const double u = polya_random_uniform(rng), v = polya_random_uniform(rng);
        const double step = floor(mean - mode + 0.5 + width * (v - 0.5) / u);
        if (mode + step < 0 || mode + step > drawn)
            continue;
        const double log_fall = log_factorial_ratio(mode, step) +
                                log_factorial_ratio(marked - mode, -step) +
                                log_factorial_ratio(drawn - mode, -step) +
                                log_factorial_ratio(others - drawn + mode, step);
        if (2 * log(u) <= -log_fall)
            return mode + step;
    }
}

double polya_random_hypergeometric(polya_rng *rng, double marked, double others, double drawn)
{
    const double total = marked + others;
    if (!(marked >= 0 && others >= 0 && drawn >= 0 && drawn <= total && total < INFINITY))
        return NAN;
    if (marked > others)
        return drawn - polya_random_hypergeometric(rng, others, marked, drawn);
    if (drawn > total - drawn)
        return marked - polya_random_hypergeometric(rng, marked, others, total - drawn);
    /* The law is symmetric in the marked and the drawn. */
    const double few = fmin(marked, drawn), many = fmax(marked, drawn);
    if (few > 40)
        return hypergeometric_by_ratio(rng, many, total - many, few);
    double found = 0;
    for (int i = 0; i < few; i++)
        found += polya_random_uniform(rng) * (total - i) < many - found;
    return found;
}

size_t polya_random_choice(polya_rng *rng, const double *weights, size_t count, double total)
{
    double left = polya_random_uniform(rng) * total;
    for (size_t i = 0; i < count; i++) {
        left -= weights[i];
        if (left < 0)
            return i;
    }
    /* Rounding has left a little over: it goes to the last index that can be chosen. */
    while (count > 1 && !(weights[count - 1] > 0))
        count--;
    return count - 1;
}
