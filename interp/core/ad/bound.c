/*
 * AD between homogeneous intensities of any form (Remark 2). Fixed atoms then add the W1 between
 * the two laws of each jump, which makes the sum an upper bound for W_BL.
 */
#include <stdlib.h>
#include <string.h>

#include "core/ad/routes.h"
#include "core/ad/w_star.h"
#include "core/levy/curve.h"
#include "core/levy/posterior.h"
#include "polya/special.h"
#include "polya/work.h"

/* An opinion given its x. A normalised one is scaled to a mean of 1, its atoms included. */
typedef struct conditional {
    const ad_opinion *opinion;
    size_t count;
    polya_jumps *ordinary, *scratch; /* `count` of each */
    double mean;                     /* of the ordinary jumps */
} conditional;

typedef struct comparison {
    ad_ground *ground;
    conditional sides[2];
    const size_t *order; /* of the sites by their keys, so that equal jumps are compared once */
} comparison;

static double log_cumulant(const polya_jumps *terms, size_t count, double m)
{
    double sum = -INFINITY;
    for (size_t i = 0; i < count; i++)
        sum = levy_log_add(sum, polya_jumps_log_cumulant(&terms[i], m, 0));
    return sum;
}

static double normalized_total(const conditional *side)
{
    const polya_spectrum *blocks = &side->opinion->seen->spectrum;
    double total = exp(log_cumulant(side->ordinary, side->count, 1));
    for (size_t j = 0; j < blocks->size && !polya_interrupted(); j++)
        total += blocks->labels[j] *
                 exp(log_cumulant(side->ordinary, side->count, blocks->times[j] + 1) -
                     log_cumulant(side->ordinary, side->count, blocks->times[j]));
    return total;
}

static void condition(conditional *side, double x)
{
    const ad_opinion *opinion = side->opinion;
    if (opinion->mass)
        side->ordinary[0] =
            polya_jumps_gengamma(ad_gamma_given(opinion, x).mass, opinion->sigma, 1);
    for (size_t i = 0; i < side->count && !opinion->mass; i++)
        side->ordinary[i] = levy_given(opinion->intensity->parts[i].jumps, x);
    const double total = opinion->seen ? normalized_total(side) : 1;
    for (size_t i = 0; i < side->count; i++)
        side->ordinary[i] = polya_jumps_stretch(side->ordinary[i], 1 / total);
    side->mean = exp(log_cumulant(side->ordinary, side->count, 1));
}

/* Leaves the law of a fixed atom's jump in `scratch`, and returns how many terms it has. */
static size_t fixed_law(const conditional *side, double key)
{
    if (key == 0)
        return 0;
    const size_t count = side->opinion->seen ? side->count : 1;
    for (size_t i = 0; i < count; i++)
        side->scratch[i] = side->opinion->seen
                               ? polya_jumps_tilt(side->ordinary[i], key, 0)
                               : side->opinion->intensity->fixed[(size_t)key - 1].jumps;
    const double log_mass = log_cumulant(side->scratch, count, 0);
    for (size_t i = 0; i < count; i++)
        side->scratch[i].log_weight -= log_mass;
    return count;
}

static polya_status w_star(const polya_jumps *a, size_t a_count, const polya_jumps *b,
                           size_t b_count, double *distance)
{
    POLYA_OWNED ad_tail *first = nullptr;
    POLYA_OWNED ad_tail *second = nullptr;
    POLYA_TRY(ad_tail_new(a, a_count, &first));
    POLYA_TRY(ad_tail_new(b, b_count, &second));
    return ad_w_star(first, second, distance);
}

/* How far rounding in a density with such exponents can move an integral, relative to it. */
static double noise_of(const polya_jumps *terms, size_t count)
{
    return count == 0 ? 0 : 1e-10 + 1e-15 * (fabs(terms->log_weight) + fabs(terms->shape));
}

static int compare_keys(const void *first, const void *second, void *sites)
{
    const double *a = ((const ad_site *)sites)[*(const size_t *)first].keys;
    const double *b = ((const ad_site *)sites)[*(const size_t *)second].keys;
    const size_t side = a[0] == b[0];
    return (a[side] > b[side]) - (a[side] < b[side]);
}

static size_t *order_by_keys(const ad_ground *ground)
{
    size_t *order = polya_alloc(ground->count, sizeof *order);
    for (size_t i = 0; order && i < ground->count; i++)
        order[i] = i;
    if (order)
        qsort_r(order, ground->count, sizeof *order, compare_keys, ground->sites);
    return order;
}

/* Puts the differences of the mean jumps on the ground, and adds to `terms` unless nullptr. */
static polya_status compare_fixed(comparison *work, ad_terms *terms)
{
    ad_ground *ground = work->ground;
    const conditional *a = &work->sides[0], *b = &work->sides[1];
    double distance = 0, error = 0, gap = 0;
    for (const size_t *next = work->order; next < work->order + ground->count; next++) {
        const ad_site *site = &ground->sites[*next];
        if (next == work->order || compare_keys(next - 1, next, ground->sites) != 0) {
            const size_t first = fixed_law(a, site->keys[0]), second = fixed_law(b, site->keys[1]);
            const double a_mean = exp(log_cumulant(a->scratch, first, 1));
            const double b_mean = exp(log_cumulant(b->scratch, second, 1));
            gap = a_mean - b_mean;
            error = a_mean * noise_of(a->scratch, first) + b_mean * noise_of(b->scratch, second);
            if (terms)
                POLYA_TRY(w_star(a->scratch, first, b->scratch, second, &distance));
            POLYA_TRY(polya_poll(0, 0));
        }
        ground->weights[*next] = gap;
        if (terms) {
            terms->jumps += site->copies * distance;
            terms->error += site->copies * error;
        }
    }
    ad_ground_weigh_bases(ground, a->mean, b->mean, a->mean - b->mean);
    return POLYA_OK;
}

static void condition_both(comparison *work, const double *x)
{
    condition(&work->sides[0], x[0]);
    condition(&work->sides[1], x[1]);
}

static polya_status between_bases(ad_ground *ground, double *distance, double *error)
{
    *distance = *error = 0;
    if (ground->same_base)
        return POLYA_OK;
    memset(ground->weights, 0, ground->count * sizeof *ground->weights);
    ad_ground_weigh_bases(ground, 1, 1, 0);
    return ad_ground_norm(ground, distance, error);
}

static polya_status terms_at(const double *x, void *context, ad_terms *terms)
{
    comparison *work = context;
    const conditional *a = &work->sides[0], *b = &work->sides[1];
    condition_both(work, x);
    const double mean = (a->mean + b->mean) / 2;
    double error;
    POLYA_TRY(between_bases(work->ground, &terms->atoms, &error));
    POLYA_TRY(w_star(a->ordinary, a->count, b->ordinary, b->count, &terms->jumps));
    terms->atoms *= mean;
    terms->error = mean * (error + 1e-9);
    if (work->ground->count == 0)
        return POLYA_OK;
    POLYA_TRY(compare_fixed(work, terms));
    /* The bound has no terms of its own: `atoms` is the part that the means account for. */
    const double bound = terms->atoms + terms->jumps;
    POLYA_TRY(ad_ground_norm(work->ground, &terms->atoms, &error));
    terms->atoms = fmin(terms->atoms, bound);
    terms->jumps = bound - terms->atoms;
    return POLYA_OK;
}

/* Adds the difference of the conditional means, times `share`, to `sums`: atoms, then bases. */
static polya_status add_means(comparison *work, double score, double share, double *sums)
{
    const size_t count = work->ground->count;
    double x[2];
    ad_couple(work->ground->opinions, score, x);
    condition_both(work, x);
    POLYA_TRY(compare_fixed(work, nullptr));
    for (size_t i = 0; i < count; i++)
        sums[i] += share * work->ground->weights[i];
    for (size_t side = 0; side < 2; side++)
        sums[count + side] += share * work->sides[side].mean;
    return POLYA_OK;
}

/* The means are smooth in the normal score of x, where the trapezoid rule is all but exact. */
static polya_status measure_lower(comparison *work, double *lower)
{
    ad_ground *ground = work->ground;
    const bool random = ground->opinions[0]->latent || ground->opinions[1]->latent;
    POLYA_SCRATCH double *sums = polya_alloc_zeroed(ground->count + 2, sizeof *sums);
    POLYA_NEED(sums);
    if (!random)
        POLYA_TRY(add_means(work, 0, 1, sums));
    for (int i = -12; i <= 12 && random; i++) {
        const double score = i / 2.0, density = exp(-score * score / 2 - POLYA_LOG_ROOT_TWO_PI);
        POLYA_TRY(add_means(work, score, density / 2, sums));
    }
    const double *bases = sums + ground->count;
    memcpy(ground->weights, sums, ground->count * sizeof *sums);
    ad_ground_weigh_bases(ground, bases[0], bases[1], bases[0] - bases[1]);
    double error;
    return ad_ground_norm(ground, lower, &error);
}

static size_t term_count(const ad_opinion *opinion)
{
    return opinion->mass ? 1 : opinion->intensity->part_count;
}

polya_status ad_between_any(ad_ground *ground, bool lower, polya_distance *distance)
{
    const ad_opinion *first = ground->opinions[0], *second = ground->opinions[1];
    const size_t a = term_count(first), b = term_count(second);
    POLYA_SCRATCH polya_jumps *terms = polya_alloc(2 * (a + b), sizeof *terms);
    POLYA_SCRATCH size_t *order = order_by_keys(ground);
    POLYA_NEED(terms && order);
    comparison work = {
        ground,
        {{first, a, terms, terms + a}, {second, b, terms + 2 * a, terms + 2 * a + b}},
        order};
    const bool bound = ground->count > 0 || (first->latent && second->latent);
    ad_terms sum = {};
    POLYA_TRY(
        ad_expect(&(ad_integral){ground->opinions, terms_at, &work, bound ? 1e-3 : 1e-7}, &sum));
    ad_report(sum, bound, distance);
    return lower ? measure_lower(&work, &distance->lower) : POLYA_OK;
}
