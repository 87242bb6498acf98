/*
 * Births and deaths of whole clusters, with the labels summed out. Gibbs sweeps change a cluster's
 * size by a random walk, so one of m members lives for about m sweeps; this move needs one step.
 *
 * Under a Gibbs-type rule, give each cluster its parameters, one of its members as an anchor, and a
 * weight s with density h(s) s^(size - 1), where h(s) = Γ(-sigma, s) / Γ(1 - sigma). Integrating
 * these out gives back the posterior of the partition. Given them, the labels of all but the
 * anchors are independent, and sum to the product over observations of F(x) = sum of s f(x) over
 * clusters.
 */
#include "moves.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/vecmath.h"

enum { BLOCK = 256, WIDTH = 2 * POLYA_LANES };

/* A death that would leave less of some F than this is lost in rounding, and is refused. */
constexpr double LEAST_SHARE = 1e-12;
constexpr double LEAST_WEIGHT = 1e-100;

/* The data rarely suit a random cluster of more than this many times the root of n members. */
constexpr double REACH = 2.0;

/* The clusters are in the task's `parts`, with s as their weights; its `members` are the anchors.
 */
typedef struct population {
    clustering *state, *atoms;
    sampler *task;
    size_t n, count;
    double *offsets;     /* each observation's densities are relative to exp of this */
    double *totals;      /* F; infinite at an anchor */
    double *column;      /* s f of the cluster on trial */
    double log_range;    /* a birth has log(1 + s) below this */
    double log_constant; /* log Γ(2 - sigma), from h and from the density of a birth's s */
} population;

static size_t block_size(const population *all, size_t first)
{
    return all->n - first < BLOCK ? all->n - first : BLOCK;
}

static void scan(const population *all, size_t k, size_t first, size_t count, double *logs)
{
    const kernel *of = &all->atoms->plan->kernel;
    of->does.scan(of->model, all->atoms->clusters, k, row_of(all->task->data, first), count, logs);
}

POLYA_VECTORIZED
static void to_terms(double *logs, const double *offsets, size_t count, double weight)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double low = offsets[i] + POLYA_LOG_TINY / 2, high = offsets[i] - POLYA_LOG_TINY / 2;
        const double raised = logs[i] > low ? logs[i] : low;
        logs[i] = weight * exp((raised < high ? raised : high) - offsets[i]);
    }
}

static void find_terms(const population *all, size_t k, size_t first, size_t count, double *terms)
{
    scan(all, k, first, count, terms);
    to_terms(terms, all->offsets + first, count, all->atoms->weights[k]);
}

POLYA_VECTORIZED
static void add_terms(double *totals, const double *terms, size_t count, double sign)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        totals[i] += sign * terms[i];
}

POLYA_VECTORIZED
static void raise_to(double *tops, const double *logs, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        tops[i] = logs[i] > tops[i] ? logs[i] : tops[i];
}

POLYA_VECTORIZED
static void pass_cluster(const double *terms, size_t count, double *targets, double *passed)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        targets[i] -= terms[i];
        passed[i] += targets[i] > 0 ? 1 : 0;
    }
}

/* Of one block, given each cluster's terms for it. */
static void draw_labels(population *all, size_t first, size_t count, const double *terms)
{
    double targets[BLOCK], passed[BLOCK];
    for (size_t i = 0; i < count; i++) {
        targets[i] = polya_random_uniform(&all->task->rng) * all->totals[first + i];
        passed[i] = 0;
    }
    for (size_t k = 0; k + 1 < all->count; k++)
        pass_cluster(terms + k * BLOCK, count, targets, passed);
    for (size_t i = 0; i < count; i++)
        all->state->labels[first + i] = (uint32_t)(int32_t)passed[i];
}

/* Finds F, and draws all labels afresh. Births and deaths then keep them in their law. */
static polya_status find_totals(population *all)
{
    POLYA_SCRATCH double *logs = polya_alloc(all->count, BLOCK * sizeof *logs);
    POLYA_NEED(logs);
    for (size_t first = 0; first < all->n; first += BLOCK) {
        const size_t count = block_size(all, first);
        POLYA_TRY(polya_poll(0, 0));
        for (size_t i = first; i < first + count; i++) {
            all->offsets[i] = -INFINITY;
            all->totals[i] = 0;
        }
        for (size_t k = 0; k < all->count; k++) {
            scan(all, k, first, count, logs + k * BLOCK);
            raise_to(all->offsets + first, logs + k * BLOCK, count);
        }
        for (size_t k = 0; k < all->count; k++) {
            to_terms(logs + k * BLOCK, all->offsets + first, count, all->atoms->weights[k]);
            add_terms(all->totals + first, logs + k * BLOCK, count, 1);
        }
        draw_labels(all, first, count, logs);
    }
    for (size_t k = 0; k < all->count; k++) {
        all->totals[all->task->members[k]] = INFINITY;
        all->state->labels[all->task->members[k]] = (uint32_t)k;
    }
    return POLYA_OK;
}

static void realise(population *all, size_t k)
{
    const kernel *of = &all->atoms->plan->kernel;
    of->does.realise(of->model, all->atoms->clusters, k, &all->task->rng);
    derive_cluster(all->atoms, k);
}

static void populate(population *all)
{
    const clustering *state = all->state;
    polya_rng *rng = &all->task->rng;
    double *waits = all->atoms->scores;
    for (size_t k = 0; k < all->count; k++) {
        const double size = state->seats.sizes[k];
        copy_slot(all->atoms, k, state, k);
        realise(all, k);
        all->atoms->weights[k] = exp(polya_random_log_gamma(rng, size - state->discount) -
                                     polya_random_exponential(rng) / size);
        waits[k] = (double)polya_random_below(rng, (uint64_t)size);
    }
    for (size_t i = 0; i < all->n; i++)
        if (waits[state->labels[i]]-- == 0)
            all->task->members[state->labels[i]] = (uint32_t)i;
}

/* The log of the product of 1 + sign terms / totals. Its factors are all on one side of 1. */
POLYA_VECTORIZED
static double log_change(const double *terms, const double *totals, size_t count, double sign)
{
    double products[WIDTH] = {1, 1, 1, 1, 1, 1, 1, 1}, least[WIDTH] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (size_t first = 0; first < count; first += WIDTH) {
#pragma omp simd
        for (size_t lane = 0; lane < WIDTH; lane++) {
            const double factor = 1 + sign * terms[first + lane] / totals[first + lane];
            products[lane] *= factor;
            least[lane] = factor < least[lane] ? factor : least[lane];
        }
    }
    double product = 1, sum = 0;
    for (size_t lane = 0; lane < WIDTH; lane++)
        product *= least[lane] < LEAST_SHARE ? NAN : products[lane];
    if (isnan(product) || isnormal(product))
        return isnan(product) ? -INFINITY : log(product);
    for (size_t i = 0; i < count; i++)
        sum += log1p(sign * terms[i] / totals[i]);
    return sum;
}

/* The second stage of acceptance: whether adding (sign 1) or removing cluster k suits the data. */
static bool suits_data(population *all, size_t k, double sign)
{
    double margin = polya_random_exponential(&all->task->rng) - sign * all->atoms->weights[k];
    for (size_t first = 0; first < all->n && (sign > 0 || margin > 0); first += BLOCK) {
        const size_t count = block_size(all, first);
        find_terms(all, k, first, count, all->column + first);
        margin += log_change(all->column + first, all->totals + first, count, sign);
    }
    if (margin > 0)
        add_terms(all->totals, all->column, all->n, sign);
    return margin > 0;
}

/*
 * The first stage, for a birth among `others` clusters whose F at the anchor is `total`: all the
 * odds but the change in the other F, for which it takes exp(s).
 */
static double log_birth_odds(population *all, size_t others, size_t anchor, double total, double s)
{
    clustering *state = all->state;
    const kernel *of = &state->plan->kernel;
    const double sigma = state->discount, n = (double)all->n;
    const size_t blank = state->seats.count, lane = blank % POLYA_LANES;
    double scores[POLYA_LANES];
    of->does.score(of->model,
                   (polya_clusters){state->clusters.fields + blank - lane, state->clusters.stride},
                   POLYA_LANES, row_of(all->task->data, anchor), scores);
    const double prior = gibbs_open(state, n - 1, others) * polya_gamma_tail_scaled(-sigma, s);
    const double proposals = n / (double)(others + 1) * all->log_range * (1 + s);
    return scores[lane] - all->offsets[anchor] + log(prior * proposals / total) +
           sigma * log(log1p(s) / (s * all->log_range)) - all->log_constant;
}

static void bear(population *all, size_t anchor)
{
    const uint32_t k = (uint32_t)all->count++;
    uint32_t *labels = all->state->labels;
    polya_rng rng = all->task->rng;
    for (size_t i = 0; i < all->n; i++)
        if (polya_random_uniform(&rng) * all->totals[i] < all->column[i])
            labels[i] = k;
    all->task->rng = rng;
    labels[anchor] = k;
    all->task->members[k] = (uint32_t)anchor;
}

static void try_birth(population *all)
{
    polya_rng *rng = &all->task->rng;
    const size_t anchor = polya_random_below(rng, all->n), k = all->count;
    const double total = all->totals[anchor];
    const double s =
        expm1(all->log_range * pow(polya_random_uniform(rng), 1 / (1 - all->state->discount)));
    if (isinf(total) || s < LEAST_WEIGHT ||
        !(-polya_random_exponential(rng) < log_birth_odds(all, k, anchor, total, s)))
        return;
    clear_slot(all->atoms, k);
    count_member(all->atoms, k, row_of(all->task->data, anchor), 0, 1);
    realise(all, k);
    all->atoms->weights[k] = s;
    all->totals[anchor] = INFINITY;
    if (suits_data(all, k, 1))
        bear(all, anchor);
    else
        all->totals[anchor] = total;
}

static double term_at(const population *all, size_t k, size_t i)
{
    double log_density;
    scan(all, k, i, 1, &log_density);
    return all->atoms->weights[k] * exp(fmax(log_density - all->offsets[i], POLYA_LOG_TINY / 2));
}

static double total_without(const population *all, size_t left_out, size_t i)
{
    double total = 0;
    for (size_t k = 0; k < all->count; k++)
        total += k == left_out ? 0 : term_at(all, k, i);
    return total;
}

/* Reseats the members of a cluster that is no longer in F; the last cluster takes its number. */
static void bury(population *all, size_t dead)
{
    uint32_t *labels = all->state->labels;
    for (size_t i = 0; i < all->n; i++) {
        if (labels[i] != dead)
            continue;
        double target = polya_random_uniform(&all->task->rng) * all->totals[i];
        for (size_t k = 0; k < all->count && (target > 0 || labels[i] == dead); k++) {
            if (k != dead) {
                labels[i] = (uint32_t)k;
                target -= term_at(all, k, i);
            }
        }
    }
    const size_t last = --all->count;
    copy_slot(all->atoms, dead, all->atoms, last);
    all->atoms->weights[dead] = all->atoms->weights[last];
    all->task->members[dead] = all->task->members[last];
    relabel(labels, all->n, last, dead);
}

static void try_death(population *all)
{
    polya_rng *rng = &all->task->rng;
    const size_t k = polya_random_below(rng, all->count), last = all->count - 1;
    const size_t anchor = all->task->members[k];
    const double s = all->atoms->weights[k];
    if (last == 0 || s < LEAST_WEIGHT || log1p(s) > all->log_range)
        return;
    const double total = total_without(all, k, anchor);
    if (!(log_birth_odds(all, last, anchor, total, s) < polya_random_exponential(rng)) ||
        !suits_data(all, k, -1))
        return;
    all->totals[anchor] = total;
    bury(all, k);
}

static polya_status settle(population *all)
{
    clustering *state = all->state;
    POLYA_TRY(reserve_table(state, all->count, 0));
    for (size_t k = all->count; k < state->seats.count; k++)
        clear_slot(state, k);
    state->seats.count = all->count;
    recount(state, all->task->data);
    return POLYA_OK;
}

bool allows_births(const clustering *state)
{
    const polya_component *does = &state->plan->kernel.does;
    return state->discount >= 0 && state->discount < 1 && state->plan->conjugate && does->realise &&
           does->scan;
}

polya_status births_and_deaths(clustering *state, sampler *task, size_t tries)
{
    const size_t n = member_count(state), padded = n + WIDTH;
    POLYA_TRY(polya_reserve(&task->members, &task->member_capacity, n, sizeof *task->members));
    POLYA_TRY(
        polya_reserve(&task->numbers, &task->number_capacity, 3 * padded, sizeof *task->numbers));
    POLYA_TRY(reserve_table(&task->parts, state->seats.count + tries, 0));
    population all = {state,
                      &task->parts,
                      task,
                      n,
                      state->seats.count,
                      task->numbers,
                      task->numbers + padded,
                      task->numbers + 2 * padded,
                      log1p(REACH * sqrt((double)n)),
                      polya_log_gamma(2 - state->discount)};
    for (size_t i = n; i < padded; i++) {
        all.totals[i] = INFINITY;
        all.column[i] = 0;
    }
    populate(&all);
    POLYA_TRY(find_totals(&all));
    for (size_t attempt = 0; attempt < tries; attempt++) {
        POLYA_TRY(polya_poll(0, 0));
        (polya_random_below(&task->rng, 2) ? try_birth : try_death)(&all);
    }
    return settle(&all);
}
