/*
 * The integrand is costly, and has many small kinks in unknown places. So every value is kept: each
 * gap between two normal scores gets the polynomial through its nearest values, and the gap whose
 * polynomial is least settled is halved.
 */
#include "core/ad/coupling.h"

#include <string.h>

#include "polya/special.h"
#include "polya/work.h"

/* Makes the estimate exceed the true error on thousands of random pairs of posteriors. */
constexpr double CAUTION = 7.0;
/* Gaps this doubtful are halved together, to share them among threads. */
constexpr double SHARE_OF_WORST = 0.5;

enum { STENCIL = 6, BATCH = 16, MAX_KNOTS = 2000 };

static const double first_scores[] = {-7, -5.6, -4.2, -3, -2, -1, 0, 1, 2, 3, 4.2, 5.6, 7};

typedef struct knot {
    double score;
    ad_terms at;
    /* From here to the next knot: the normal law's moments about here, the integral, its doubt. */
    double moments[STENCIL];
    ad_terms integral;
    double doubt;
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
    *terms = (ad_terms){};
    POLYA_TRY(polya_poll(0, 0));
    return job->integrand(x, job->context, terms);
}

static void weigh_gap(knot *left)
{
    const double half = (left[1].score - left->score) / 2;
    const polya_rule *rule = polya_gauss_legendre(half > 0.1 ? 7 : 4);
    memset(left->moments, 0, sizeof left->moments);
    for (size_t j = 0; j < rule->count; j++) {
        const double step = half * (1 + rule->nodes[j]), z = left->score + step;
        double term = half * rule->weights[j] * exp(-z * z / 2 - POLYA_LOG_ROOT_TWO_PI);
        for (size_t i = 0; i < STENCIL; i++, term *= step)
            left->moments[i] += term;
    }
}

/* The knots nearest to a gap, from it outwards, with scores counted from its left end. */
typedef struct stencil {
    double scores[STENCIL], atoms[STENCIL], jumps[STENCIL];
} stencil;

static stencil stencil_at(const quadrature *work, size_t gap)
{
    stencil near;
    for (size_t i = 0, low = gap + 1, high = gap; i < STENCIL; i++) {
        const bool leftward = low > 0 && (i % 2 == 0 || high + 1 == work->count);
        const knot *next = &work->knots[leftward ? --low : ++high];
        near.scores[i] = next->score - work->knots[gap].score;
        near.atoms[i] = next->at.atoms;
        near.jumps[i] = next->at.jumps;
    }
    return near;
}

/* Integrates Newton's form of the polynomial; its last two terms measure the doubt. */
static void settle(quadrature *work, size_t gap)
{
    knot *left = &work->knots[gap];
    stencil near = stencil_at(work, gap);
    double moments[STENCIL], doubt = 0;
    memcpy(moments, left->moments, sizeof moments);
    ad_terms sum = {near.atoms[0] * moments[0], near.jumps[0] * moments[0],
                    moments[0] * (left->at.error + left[1].at.error) / 2};
#pragma GCC unroll 8
    for (size_t order = 1; order < STENCIL; order++) {
#pragma GCC unroll 8
        for (size_t i = STENCIL - 1; i >= order; i--) {
            const double per_step = 1 / (near.scores[i] - near.scores[i - order]);
            near.atoms[i] = (near.atoms[i] - near.atoms[i - 1]) * per_step;
            near.jumps[i] = (near.jumps[i] - near.jumps[i - 1]) * per_step;
            moments[i] -= near.scores[order - 1] * moments[i - 1];
        }
        sum.atoms += near.atoms[order] * moments[order];
        sum.jumps += near.jumps[order] * moments[order];
        if (order + 2 >= STENCIL)
            doubt += fabs(moments[order]) * (fabs(near.atoms[order]) + fabs(near.jumps[order]));
    }
    left->integral = sum;
    left->doubt = doubt;
}

/* New knots, in ascending order, each with the gap that it halves. */
typedef struct batch {
    const ad_integral *job;
    size_t count, gaps[BATCH];
    knot knots[BATCH];
} batch;

static polya_status evaluate_knot(void *context, size_t index)
{
    batch *next = context;
    return evaluate(next->job, next->knots[index].score, &next->knots[index].at);
}

static polya_status evaluate_batch(quadrature *work, batch *next)
{
    POLYA_TRY(
        polya_reserve(&work->knots, &work->capacity, work->count + next->count, sizeof(knot)));
    if (work->job->parallel)
        return polya_parallel_for(next->count, evaluate_knot, next);
    for (size_t i = 0; i < next->count; i++)
        POLYA_TRY(evaluate_knot(next, i));
    return POLYA_OK;
}

static polya_status start(quadrature *work)
{
    batch first = {work->job, POLYA_COUNT(first_scores)};
    for (size_t i = 0; i < first.count; i++)
        first.knots[i].score = first_scores[i];
    POLYA_TRY(evaluate_batch(work, &first));
    memcpy(work->knots, first.knots, first.count * sizeof(knot));
    work->count = first.count;
    for (size_t i = 0; i + 1 < work->count; i++) {
        weigh_gap(&work->knots[i]);
        settle(work, i);
    }
    return POLYA_OK;
}

static void insert(quadrature *work, size_t gap, const knot *middle)
{
    knot *left = &work->knots[gap];
    memmove(left + 2, left + 1, (work->count++ - gap - 1) * sizeof(knot));
    left[1] = *middle;
    weigh_gap(left);
    weigh_gap(left + 1);
    const size_t reach = STENCIL / 2;
    const size_t first = gap > STENCIL ? gap + 1 - reach : 0;
    const size_t end = gap + STENCIL + 2 < work->count ? gap + 1 + reach : work->count - 1;
    for (size_t i = first; i < end; i++)
        settle(work, i);
}

static polya_status halve_doubtful(quadrature *work, double least_doubt)
{
    batch next;
    next.job = work->job;
    next.count = 0;
    for (size_t i = 0; i + 1 < work->count && next.count < BATCH; i++) {
        if (work->knots[i].doubt >= least_doubt) {
            next.knots[next.count] = (knot){(work->knots[i].score + work->knots[i + 1].score) / 2};
            next.gaps[next.count++] = i;
        }
    }
    POLYA_TRY(evaluate_batch(work, &next));
    for (size_t i = next.count; i-- > 0;)
        insert(work, next.gaps[i], &next.knots[i]);
    return POLYA_OK;
}

typedef struct survey {
    ad_terms sum;
    double error, worst; /* the largest doubt */
} survey;

/* The errors of different kinks have no common sign, so they add like independent ones. */
static survey add_up(const quadrature *work)
{
    survey all = {{}};
    double squares = 0;
    for (size_t i = 0; i + 1 < work->count; i++) {
        const knot *gap = &work->knots[i];
        all.sum.atoms += gap->integral.atoms;
        all.sum.jumps += gap->integral.jumps;
        all.sum.error += gap->integral.error;
        squares += gap->doubt * gap->doubt;
        all.worst = gap->doubt > all.worst ? gap->doubt : all.worst;
    }
    all.error = CAUTION * sqrt(squares);
    return all;
}

/* Nothing is gained by going far below the integrand's own error. */
static bool is_done(const quadrature *work, const survey *all)
{
    const double size = all->sum.atoms + all->sum.jumps + work->job->others;
    return !(all->error > fmax(work->job->tolerance * size, all->sum.error / 2)) ||
           work->count >= MAX_KNOTS;
}

static void free_quadrature(quadrature *work)
{
    polya_free(work->knots);
}

static polya_status integrate_scores(const ad_integral *job, ad_terms *terms)
{
    [[gnu::cleanup(free_quadrature)]] quadrature work = {job};
    POLYA_TRY(start(&work));
    survey all = add_up(&work);
    for (; !is_done(&work, &all); all = add_up(&work))
        POLYA_TRY(halve_doubtful(&work, all.worst * (job->parallel ? SHARE_OF_WORST : 1)));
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
