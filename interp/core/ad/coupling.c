/*
 * The integrand is costly, and has many small kinks in unknown places. So every value is kept: each
 * gap between two normal scores gets the polynomial through its nearest values, and the gap whose
 * polynomial is least settled is halved.
 */
#include "core/ad/coupling.h"

#include <stdlib.h>
#include <string.h>

#include "polya/special.h"
#include "polya/work.h"

enum { STENCIL = 6, GAUSS_NODES = 5, MAX_KNOTS = 2000 };

static const double first_scores[] = {-7, -5.6, -4.2, -3, -2, -1, 0, 1, 2, 3, 4.2, 5.6, 7};

typedef struct knot {
    double score;
    ad_terms at;
    ad_terms integral; /* from here to the next knot */
    double doubt;      /* about that integral */
} knot;

typedef struct quadrature {
    const ad_integral *job;
    size_t count, capacity;
    knot *knots;
} quadrature;

void ad_couple(const ad_opinion *const *opinions, double score, double *x)
{
    const double p = polya_normal_cdf(score);
    for (size_t side = 0; side < 2; side++) {
        const ad_opinion *opinion = opinions[side];
        x[side] = opinion->latent ? polya_tabulated_quantile(opinion->latent, p) : opinion->only_x;
    }
}

static polya_status evaluate(const ad_integral *job, double score, ad_terms *terms)
{
    double x[2];
    ad_couple(job->opinions, score, x);
    *terms = (ad_terms){0};
    POLYA_TRY(polya_poll(0, 0));
    return job->integrand(x, job->context, terms);
}

/* The knots nearest to a gap, from it outwards, and the integrals of their Newton polynomials. */
typedef struct stencil {
    const knot *knots[STENCIL];
    double moments[STENCIL];
} stencil;

static stencil stencil_at(const quadrature *work, size_t gap)
{
    stencil near = {{&work->knots[gap], &work->knots[gap + 1]}};
    for (size_t i = 2, low = gap, high = gap + 1; i < STENCIL; i++) {
        const bool leftward = low > 0 && (i % 2 == 0 || high + 1 == work->count);
        near.knots[i] = &work->knots[leftward ? --low : ++high];
    }
    const double left = near.knots[0]->score, half = (near.knots[1]->score - left) / 2;
    const polya_rule *rule = polya_gauss_legendre(half > 0.1 ? GAUSS_NODES + 2 : GAUSS_NODES - 1);
    for (size_t j = 0; j < rule->count; j++) {
        const double z = left + half * (1 + rule->nodes[j]);
        double product = half * rule->weights[j] * exp(-z * z / 2 - POLYA_LOG_ROOT_TWO_PI);
        for (size_t i = 0; i < STENCIL; i++) {
            near.moments[i] += product;
            product *= z - near.knots[i]->score;
        }
    }
    return near;
}

/* Turns the values into divided differences. The last two terms of the sum go to `doubt`. */
static double integrate(const stencil *near, double *values, double *doubt)
{
    double sum = values[0] * near->moments[0];
    for (size_t order = 1; order < STENCIL; order++) {
        for (size_t i = STENCIL - 1; i >= order; i--)
            values[i] = (values[i] - values[i - 1]) /
                        (near->knots[i]->score - near->knots[i - order]->score);
        const double term = values[order] * near->moments[order];
        sum += term;
        *doubt += order + 2 >= STENCIL ? fabs(term) : 0;
    }
    return sum;
}

static void settle(quadrature *work, size_t gap)
{
    const stencil near = stencil_at(work, gap);
    double atoms[STENCIL], jumps[STENCIL];
    for (size_t i = 0; i < STENCIL; i++) {
        atoms[i] = near.knots[i]->at.atoms;
        jumps[i] = near.knots[i]->at.jumps;
    }
    knot *left = &work->knots[gap];
    left->doubt = 0;
    left->integral.atoms = integrate(&near, atoms, &left->doubt);
    left->integral.jumps = integrate(&near, jumps, &left->doubt);
    left->integral.error = near.moments[0] * (left->at.error + left[1].at.error) / 2;
}

static polya_status insert(quadrature *work, size_t index, double score)
{
    knot added = {score};
    POLYA_TRY(evaluate(work->job, score, &added.at));
    POLYA_TRY(polya_reserve(&work->knots, &work->capacity, work->count + 1, sizeof added));
    memmove(work->knots + index + 1, work->knots + index, (work->count++ - index) * sizeof added);
    work->knots[index] = added;
    return POLYA_OK;
}

static polya_status halve(quadrature *work, size_t gap)
{
    POLYA_TRY(insert(work, gap + 1, (work->knots[gap].score + work->knots[gap + 1].score) / 2));
    const size_t reach = STENCIL / 2;
    const size_t first = gap > STENCIL ? gap + 1 - reach : 0;
    const size_t end = gap + STENCIL + 2 < work->count ? gap + 1 + reach : work->count - 1;
    for (size_t i = first; i < end; i++)
        settle(work, i);
    return POLYA_OK;
}

typedef struct survey {
    ad_terms sum;
    double error;
    size_t worst;
} survey;

/* The errors of different kinks have no common sign, so they add like independent ones. */
static survey add_up(const quadrature *work)
{
    survey all = {{0}};
    double squares = 0;
    for (size_t i = 0; i + 1 < work->count; i++) {
        const knot *gap = &work->knots[i];
        all.sum.atoms += gap->integral.atoms;
        all.sum.jumps += gap->integral.jumps;
        all.sum.error += gap->integral.error;
        squares += gap->doubt * gap->doubt;
        all.worst = gap->doubt > work->knots[all.worst].doubt ? i : all.worst;
    }
    all.error = (getenv("F") ? atof(getenv("F")) : 3) * sqrt(squares);
    return all;
}

/* Nothing is gained by going far below the integrand's own error. */
static bool is_done(const quadrature *work, const survey *all)
{
    const double size = all->sum.atoms + all->sum.jumps + work->job->others;
    return !(all->error > fmax((getenv("T") ? atof(getenv("T")) : 1) * work->job->tolerance * size, all->sum.error / 2)) ||
           work->count == MAX_KNOTS;
}

static void free_quadrature(quadrature *work)
{
    polya_free(work->knots);
}

static polya_status integrate_scores(const ad_integral *job, ad_terms *terms)
{
    __attribute__((cleanup(free_quadrature))) quadrature work = {job};
    for (size_t i = 0; i < POLYA_COUNT(first_scores); i++)
        POLYA_TRY(insert(&work, i, first_scores[i]));
    for (size_t i = 0; i + 1 < work.count; i++)
        settle(&work, i);
    survey all = add_up(&work);
    for (; !is_done(&work, &all); all = add_up(&work))
        POLYA_TRY(halve(&work, all.worst));
    if (getenv("N")) printf("%zu ", work.count);
    *terms = (ad_terms){fmax(all.sum.atoms, 0), fmax(all.sum.jumps, 0), all.sum.error + all.error};
    return POLYA_OK;
}

polya_status ad_expect(const ad_integral *job, ad_terms *sum)
{
    ad_terms terms;
    const bool random = job->opinions[0]->latent || job->opinions[1]->latent;
    POLYA_TRY(random ? integrate_scores(job, &terms) : evaluate(job, 0, &terms));
    sum->atoms += terms.atoms;
    sum->jumps += terms.jumps;
    sum->error += terms.error;
    return POLYA_OK;
}
