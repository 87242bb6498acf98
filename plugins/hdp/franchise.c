/*
 * Sums over the hidden numbers of tables. With m_jk tables for the n_jk members of a cell, m_k for
 * a label and m in all, the probability of the data is the sum of
 *
 *     gamma^K / (gamma)_m  prod_k Γ(m_k)  prod_jk s(n_jk, m_jk) alpha^m_jk  /  prod_j (alpha)_n_j,
 *
 * which is a product of polynomials, taken pairwise up a tree. Degrees count the tables beyond each
 * cell's first. Given the rest, a cell's are like a sum of Bernoulli variables, so Chernoff's bound
 * says which degrees are too unlikely to matter.
 */
#include <stdlib.h>

#include "hdp.h"
#include "polya/montecarlo.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "series.h"

/* A window leaves out under exp(-45). */
constexpr double DEVIATIONS = 9.5;
constexpr double MARGIN = 30.0;
constexpr double MOST_WORK = 1e11;
enum { TIGHTENINGS = 6 };

/* Bounds on the mean number of extra tables in some cells. */
typedef struct interval {
    double low, high;
} interval;

static interval window_of(interval mean)
{
    return (interval){fmax(0, mean.low - DEVIATIONS * sqrt(mean.low)),
                      mean.high + DEVIATIONS * sqrt(mean.high) + MARGIN};
}

typedef struct node {
    series terms;
    interval mean;
} node;

typedef struct label_facts {
    double cells, spare; /* its tables number from `cells` to `cells + spare` */
    interval weight, mean;
} label_facts;

/* Leaf k of the tree is node label_count + k, and node i is the product of nodes 2i and 2i + 1. */
typedef struct franchise {
    const polya_model *model;
    const crosstab *seen;
    size_t label_count;
    label_facts *labels;
    cell *crowded; /* the cells with more than one member, by ascending count */
    size_t crowded_count;
    interval extra; /* the window of all extra tables */
    node *tree;
    series outside; /* the factor that depends on m, over the root's degrees */
} franchise;

static void franchise_free(franchise *sum)
{
    for (size_t i = 0; sum->tree && i < 2 * sum->label_count; i++)
        series_free(&sum->tree[i].terms);
    series_free(&sum->outside);
    polya_free(sum->tree);
    polya_free(sum->labels);
    polya_free(sum->crowded);
}

#define OWNED_FRANCHISE [[gnu::cleanup(franchise_free)]] franchise

static int by_count(const void *a, const void *b)
{
    const cell *x = a, *y = b;
    return x->count != y->count ? (x->count > y->count) - (x->count < y->count)
                                : (x->label > y->label) - (x->label < y->label);
}

static polya_status take_stock(franchise *sum)
{
    const size_t cells = sum->seen->places.count;
    POLYA_NEED(sum->labels = polya_alloc_zeroed(sum->label_count, sizeof *sum->labels));
    POLYA_NEED(sum->tree = polya_alloc_zeroed(2 * sum->label_count, sizeof *sum->tree));
    POLYA_NEED(sum->crowded = polya_alloc(cells, sizeof *sum->crowded));
    for (const cell *each = sum->seen->cells; each < sum->seen->cells + cells; each++) {
        label_facts *label = &sum->labels[each->label];
        label->cells++;
        label->mean.high = label->spare += each->count - 1;
        if (each->count > 1)
            sum->crowded[sum->crowded_count++] = *each;
    }
    qsort(sum->crowded, sum->crowded_count, sizeof *sum->crowded, by_count);
    return POLYA_OK;
}

/* The sum of t / (t + i) for i from 1 to n - 1 lies between two integrals. */
static interval extra_tables(const franchise *sum, const cell *crowded)
{
    const interval weight = sum->labels[crowded->label].weight;
    const double low = alpha_of(sum->model) * weight.low, high = alpha_of(sum->model) * weight.high;
    return (interval){low * log1p((crowded->count - 1) / (low + 1)),
                      high * log1p((crowded->count - 1) / (high + 0.5))};
}

/* One more table for label k has the odds m_k / (gamma + m), which the windows so far bound. */
static interval tighten(franchise *sum)
{
    interval total = {};
    for (size_t k = 0; k < sum->label_count; k++)
        total =
            (interval){total.low + sum->labels[k].mean.low, total.high + sum->labels[k].mean.high};
    const double base = gamma_of(sum->model) + (double)sum->seen->places.count;
    for (label_facts *label = sum->labels; label < sum->labels + sum->label_count; label++) {
        const interval own = window_of(label->mean);
        const interval rest = window_of((interval){fmax(0, total.low - label->mean.low),
                                                   fmax(0, total.high - label->mean.high)});
        const double most = fmin(own.high, label->spare);
        label->weight = (interval){(label->cells + own.low) / (base + own.low + rest.high),
                                   (label->cells + most) / (base + most + rest.low)};
        label->mean = (interval){};
    }
    for (const cell *each = sum->crowded; each < sum->crowded + sum->crowded_count; each++) {
        const interval extra = extra_tables(sum, each);
        sum->labels[each->label].mean.low += extra.low;
        sum->labels[each->label].mean.high += extra.high;
    }
    return total;
}

static polya_status combine(const node *a, const node *b, node *product)
{
    product->mean = (interval){a->mean.low + b->mean.low, a->mean.high + b->mean.high};
    const interval window = window_of(product->mean);
    return series_multiply(&a->terms, &b->terms, window.low, window.high, &product->terms);
}

static size_t degrees_of(const franchise *sum, const cell *crowded)
{
    return (size_t)fmin(crowded->count, window_of(extra_tables(sum, crowded)).high + 1);
}

/* Leaves out the factor alpha for the cell's first table. */
static polya_status multiply_in(franchise *sum, const cell *crowded, const stirling *row)
{
    const size_t count = degrees_of(sum, crowded);
    POLYA_SCRATCH double *logs = polya_alloc(count, sizeof *logs);
    POLYA_NEED(logs);
    logs[0] = polya_log_gamma(crowded->count);
    for (size_t e = 1; e < count; e++)
        logs[e] = logs[e - 1] + log(alpha_of(sum->model) * row->ratios[e - 1]);
    node *leaf = &sum->tree[sum->label_count + crowded->label], before = *leaf;
    *leaf = (node){};
    const polya_status status =
        combine(&before, &(node){{0, count, logs}, extra_tables(sum, crowded)}, leaf);
    series_free(&before.terms);
    return status;
}

static polya_status check_work(const franchise *sum, size_t widest)
{
    const interval window = sum->extra;
    const double largest = sum->crowded_count ? sum->crowded[sum->crowded_count - 1].count : 0;
    if (pow(window.high - window.low, 2) + largest * (double)widest > MOST_WORK)
        return POLYA_FAIL(POLYA_LIMIT,
                          "at alpha = %g these data may sit at %.0f to %.0f extra "
                          "tables, too many to sum over",
                          alpha_of(sum->model), window.low, window.high);
    return POLYA_OK;
}

static polya_status grow_leaves(franchise *sum)
{
    interval total = {};
    size_t widest = 1;
    for (size_t round = 0; round < TIGHTENINGS; round++)
        total = tighten(sum);
    sum->extra = window_of(total);
    for (size_t c = 0; c < sum->crowded_count; c++)
        widest = (size_t)fmax((double)widest, (double)degrees_of(sum, &sum->crowded[c]));
    POLYA_TRY(check_work(sum, widest));
    node *leaves = sum->tree + sum->label_count;
    for (size_t k = 0; k < sum->label_count; k++) {
        leaves[k].terms = (series){0, 1, polya_alloc_zeroed(1, sizeof(double))};
        POLYA_NEED(leaves[k].terms.logs);
    }
    [[gnu::cleanup(stirling_free)]] stirling row = {};
    POLYA_TRY(stirling_start(&row, widest));
    for (const cell *each = sum->crowded; each < sum->crowded + sum->crowded_count; each++) {
        POLYA_TRY(stirling_advance(&row, each->count));
        POLYA_TRY(multiply_in(sum, each, &row));
    }
    for (size_t k = 0; k < sum->label_count; k++)
        for (size_t e = 0; e < leaves[k].terms.count; e++)
            leaves[k].terms.logs[e] +=
                polya_log_gamma(sum->labels[k].cells + (double)(leaves[k].terms.first + e));
    return POLYA_OK;
}

/* The model has seen data. With `more` = 1, the factor outside is that of one more table. */
static polya_status build(const polya_model *model, double more, franchise *sum)
{
    const crosstab *seen = model->state;
    *sum = (franchise){.model = model, .seen = seen, .label_count = seen->labels.count};
    POLYA_TRY(take_stock(sum));
    POLYA_TRY(grow_leaves(sum));
    const double base = gamma_of(model) + (double)seen->places.count;
    for (size_t i = 2 * sum->label_count; i-- > 1;) {
        if (i < sum->label_count)
            POLYA_TRY(combine(&sum->tree[2 * i], &sum->tree[2 * i + 1], &sum->tree[i]));
        series_trim(&sum->tree[i].terms, 1 / (base + more + sum->extra.high),
                    1 / (base + sum->extra.low));
    }
    const series *root = &sum->tree[1].terms;
    sum->outside = (series){root->first, root->count, polya_alloc(root->count, sizeof(double))};
    POLYA_NEED(sum->outside.logs);
    for (size_t e = 0; e < root->count; e++)
        sum->outside.logs[e] = -polya_log_rising(
            gamma_of(model), (double)(seen->places.count + root->first + e) + more);
    return POLYA_OK;
}

/* Turns the factor outside a node into the chances of its degrees, and gives the log of their sum.
 */
static double to_chances(const series *terms, series *outside)
{
    for (size_t e = 0; e < terms->count; e++)
        outside->logs[e] += terms->logs[e];
    return polya_normalize_logs(outside->logs, terms->count, outside->logs);
}

polya_status franchise_log_evidence(const polya_model *model, double *log_evidence)
{
    const crosstab *seen = model->state;
    POLYA_SCRATCH double *sizes = polya_alloc_zeroed(seen->groups.count, sizeof *sizes);
    OWNED_FRANCHISE sum = {};
    POLYA_NEED(sizes);
    POLYA_TRY(build(model, 0, &sum));
    *log_evidence = to_chances(&sum.tree[1].terms, &sum.outside) +
                    (double)seen->labels.count * log(gamma_of(model)) +
                    (double)seen->places.count * log(alpha_of(model));
    for (size_t c = 0; c < seen->places.count; c++)
        sizes[seen->cells[c].group] += seen->cells[c].count;
    for (size_t j = 0; j < seen->groups.count; j++)
        *log_evidence -= polya_log_rising(alpha_of(model), sizes[j]);
    return POLYA_OK;
}

static polya_status mean_tables(const franchise *sum, size_t i, series *outside, double *tables)
{
    const series *terms = &sum->tree[i].terms;
    if (i >= sum->label_count) {
        const size_t k = i - sum->label_count;
        to_chances(terms, outside);
        tables[k] = sum->labels[k].cells + (double)terms->first;
        for (size_t e = 0; e < terms->count; e++)
            tables[k] += (double)e * outside->logs[e];
        return POLYA_OK;
    }
    for (size_t child = 2 * i; child <= 2 * i + 1; child++) {
        OWNED_SERIES passed = {};
        POLYA_TRY(series_pass_down(outside, &sum->tree[child ^ 1].terms, &sum->tree[child].terms,
                                   &passed));
        POLYA_TRY(mean_tables(sum, child, &passed, tables));
    }
    return POLYA_OK;
}

/* E m_k / (gamma + m) is in proportion to the mean of m_k once 1 / (gamma + m) is in the law. */
polya_status franchise_mean_weights(const polya_model *model, double *weights)
{
    const size_t count = ((const crosstab *)model->state)->labels.count;
    OWNED_FRANCHISE sum = {};
    if (count > 0) {
        POLYA_TRY(build(model, 1, &sum));
        POLYA_TRY(mean_tables(&sum, 1, &sum.outside, weights));
    }
    double total = weights[count] = gamma_of(model);
    for (size_t k = 0; k < count; k++)
        total += weights[k];
    for (size_t k = 0; k <= count; k++)
        weights[k] /= total;
    return POLYA_OK;
}

static size_t draw_degree(const series *terms, series *outside, polya_rng *rng)
{
    to_chances(terms, outside);
    return terms->first + polya_random_choice(rng, outside->logs, terms->count, 1);
}

static polya_status share_out(const franchise *sum, size_t i, size_t degree, polya_rng *rng,
                              double *tables)
{
    if (i >= sum->label_count) {
        tables[i - sum->label_count] = sum->labels[i - sum->label_count].cells + (double)degree;
        return POLYA_OK;
    }
    const series *left = &sum->tree[2 * i].terms;
    OWNED_SERIES passed = {};
    POLYA_TRY(series_pass_down(&(series){degree, 1, (double[]){0}}, &sum->tree[2 * i + 1].terms,
                               left, &passed));
    const size_t share = draw_degree(left, &passed, rng);
    POLYA_TRY(share_out(sum, 2 * i, share, rng, tables));
    return share_out(sum, 2 * i + 1, degree - share, rng, tables);
}

polya_status franchise_draw_tables(const polya_model *model, polya_rng *rng, double *tables)
{
    if (model->n == 0)
        return POLYA_OK;
    OWNED_FRANCHISE sum = {};
    POLYA_TRY(build(model, 0, &sum));
    return share_out(&sum, 1, draw_degree(&sum.tree[1].terms, &sum.outside, rng), rng, tables);
}
