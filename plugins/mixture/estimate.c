/*
 * A point partition, by greedy search from several starts. Up to terms that do not depend on the
 * estimate, both losses are the sum of f over its clusters' sizes, less twice the mean over draws
 * of the sum of f over the cells of their cross table; f is c log c for VI and c^2 for Binder's.
 */
#include "answers.h"
#include "polya/sort.h"
#include "polya/work.h"

/* Observations times clusters times draws, in one pass. */
constexpr double BUDGET = 1e6;
/* The same over all passes of a search. Late passes move few observations. */
constexpr double SEARCH_BUDGET = 4e8;
constexpr double NOTICEABLE = 1e-9;
enum { FEWEST_DRAWS = 50, STARTS = 4, FEWEST_PASSES = 3, MOST_PASSES = 20 };

typedef struct problem {
    size_t n, room; /* an estimate has at most `room` clusters */
    size_t passes;
    selection chosen;
    size_t cell_rows;
    uint32_t *rows; /* for each observation and draw, the row of its cluster in the cross tables */
    double *gains;  /* f(c + 1) - f(c) */
    uint32_t *labels; /* of each start */
    double losses[STARTS];
    const draws *all;
} problem;

static void problem_free(problem *given)
{
    selection_free(&given->chosen);
    polya_free(given->rows);
    polya_free(given->gains);
    polya_free(given->labels);
}

typedef struct search {
    const problem *given;
    uint32_t *labels, *sizes, *cells;
    uint32_t *members;
    double *cell_gains; /* the gain at each cell's count, so that costs need no look-ups */
    double *costs;
    size_t used; /* no cluster from here on has had a member */
    double loss;
} search;

static void search_free(search *at)
{
    polya_free(at->sizes);
    polya_free(at->cells);
    polya_free(at->cell_gains);
    polya_free(at->members);
    polya_free(at->costs);
}

/* What adding observation i would add to the loss, for each cluster from `first` to `end`. */
POLYA_VECTORIZED
static void find_costs(search *at, size_t i, size_t first, size_t end)
{
    const problem *given = at->given;
    for (size_t a = first; a < end; a++)
        at->costs[a] = given->gains[at->sizes[a]];
    for (size_t s = 0; s < given->chosen.count; s++) {
        const double *gains =
            at->cell_gains + given->rows[i * given->chosen.count + s] * given->room;
        const double weight = 2 * given->chosen.weights[s];
#pragma omp simd
        for (size_t a = first; a < end; a++)
            at->costs[a] -= weight * gains[a];
    }
}

static void tabulate(search *at, size_t i, size_t a, int change)
{
    const problem *given = at->given;
    at->sizes[a] += (uint32_t)change;
    for (size_t s = 0; s < given->chosen.count; s++) {
        const size_t cell = given->rows[i * given->chosen.count + s] * given->room + a;
        at->cells[cell] += (uint32_t)change;
        at->cell_gains[cell] = given->gains[at->cells[cell]];
    }
}

static void put(search *at, size_t i, size_t a)
{
    at->loss += at->costs[a];
    at->labels[i] = (uint32_t)a;
    at->used = a < at->used ? at->used : a + 1;
    tabulate(at, i, a, 1);
}

static void put_in(search *at, size_t i, size_t a)
{
    find_costs(at, i, a, a + 1);
    put(at, i, a);
}

static void take_out(search *at, size_t i)
{
    const size_t a = at->labels[i];
    tabulate(at, i, a, -1);
    find_costs(at, i, a, a + 1);
    at->loss -= at->costs[a];
}

static void put_in_best(search *at, size_t i)
{
    const size_t end = at->used + (at->used < at->given->room);
    size_t best = at->labels[i];
    find_costs(at, i, 0, end);
    for (size_t a = 0; a < end; a++)
        best = at->costs[a] < at->costs[best] - NOTICEABLE ? a : best;
    put(at, i, best);
}

/* Takes a whole cluster apart, which single moves cannot do, and keeps the result if it is better.
 */
static polya_status dissolve(search *at, size_t a)
{
    const double before = at->loss;
    size_t count = 0;
    for (size_t i = 0; i < at->given->n; i++)
        if (at->labels[i] == a)
            at->members[count++] = (uint32_t)i;
    for (size_t m = 0; m < count; m++)
        take_out(at, at->members[m]);
    for (size_t m = 0; m < count; m++) {
        POLYA_TRY(polya_poll(0, 0));
        put_in_best(at, at->members[m]);
    }
    const bool better = at->loss < before - NOTICEABLE;
    for (size_t m = 0; !better && m < count; m++) {
        if (at->labels[at->members[m]] != a) {
            take_out(at, at->members[m]);
            put_in(at, at->members[m], a);
        }
    }
    return POLYA_OK;
}

static polya_status improve(search *at)
{
    for (size_t i = 0; i < at->given->n; i++) {
        POLYA_TRY(polya_poll(0, 0));
        take_out(at, i);
        put_in_best(at, i);
    }
    for (size_t a = 0; a < at->used; a++)
        POLYA_TRY(at->sizes[a] > 1 ? dissolve(at, a) : POLYA_OK);
    return POLYA_OK;
}

/* The first start has one cluster, and the others are draws. */
static polya_status search_from(void *context, size_t start)
{
    problem *given = context;
    [[gnu::cleanup(search_free)]] search at = {given, given->labels + start * given->n};
    POLYA_NEED(at.sizes = polya_alloc_zeroed(given->room, sizeof *at.sizes));
    POLYA_NEED(at.cells = polya_alloc_zeroed(given->cell_rows, given->room * sizeof *at.cells));
    POLYA_NEED(at.cell_gains = polya_alloc_zeroed(given->cell_rows, given->room * sizeof(double)));
    POLYA_NEED(at.members = polya_alloc(given->n, sizeof *at.members));
    POLYA_NEED(at.costs = polya_alloc(given->room, sizeof *at.costs));
    const size_t draw = given->chosen.indices[start * given->chosen.count / STARTS];
    for (size_t i = 0; i < given->n; i++)
        put_in(&at, i, start > 0 ? given->all->items[draw].labels[i] : 0);
    double before = INFINITY;
    for (size_t pass = 0; pass < given->passes && before - at.loss > 1e-7 * fabs(at.loss); pass++) {
        before = at.loss;
        POLYA_TRY(improve(&at));
    }
    given->losses[start] = at.loss;
    return POLYA_OK;
}

static polya_status pose(const posterior *known, partition_loss loss, problem *given)
{
    size_t most = 0;
    for (size_t d = 0; d < known->draws->count; d++)
        most =
            known->draws->items[d].seats.count > most ? known->draws->items[d].seats.count : most;
    const size_t n = given->n = known->data.count;
    given->all = known->draws;
    given->room = 2 * most + 8 < n ? 2 * most + 8 : n;
    const double affordable = fmax(FEWEST_DRAWS, BUDGET / (double)(n * most));
    POLYA_TRY(select_draws(known, known->exact ? INFINITY : affordable, &given->chosen));
    const size_t used = given->chosen.count;
    given->passes =
        (size_t)fmin(MOST_PASSES, FEWEST_PASSES + SEARCH_BUDGET / (double)(n * most * used));
    POLYA_NEED(given->rows = polya_alloc(n, used * sizeof *given->rows));
    POLYA_NEED(given->gains = polya_alloc(n + 1, sizeof *given->gains));
    POLYA_NEED(given->labels = polya_alloc(n, STARTS * sizeof *given->labels));
    for (size_t s = 0; s < used; s++) {
        const clustering *draw = &known->draws->items[given->chosen.indices[s]];
        for (size_t i = 0; i < n; i++)
            given->rows[i * used + s] = (uint32_t)given->cell_rows + draw->labels[i];
        given->cell_rows += draw->seats.count;
    }
    for (size_t size = 0; size <= n; size++) {
        const double c = (double)size;
        given->gains[size] = loss == BINDER || size == 0 ? c : log1p(c) + c * log1p(1 / c);
    }
    return POLYA_OK;
}

/* Ties in size go by the first member, so the names do not depend on the search. */
static polya_status name_clusters(const dataset *data, const uint32_t *found, size_t room,
                                  double *labels)
{
    POLYA_SCRATCH double *keys = polya_alloc_zeroed(2 * room, sizeof *keys);
    POLYA_SCRATCH size_t *order = polya_alloc(room, sizeof *order);
    POLYA_NEED(keys && order);
    double *names = keys + room;
    for (size_t i = 0; i < data->count; i++)
        labels[data->origins[i]] = found[i];
    for (size_t i = 0; i < data->count; i++) {
        double *key = &keys[(size_t)labels[i]];
        *key += (*key == 0 ? (double)i / (double)data->count : 0) - 1;
    }
    POLYA_TRY(polya_argsort(keys, room, order, nullptr));
    for (size_t rank = 0; rank < room; rank++)
        names[order[rank]] = (double)rank + 1;
    for (size_t i = 0; i < data->count; i++)
        labels[i] = names[(size_t)labels[i]];
    return POLYA_OK;
}

polya_status estimate_partition(const posterior *known, partition_loss loss, double *labels)
{
    [[gnu::cleanup(problem_free)]] problem given = {};
    POLYA_TRY(pose(known, loss, &given));
    POLYA_TRY(polya_parallel_for(STARTS, search_from, &given));
    size_t best = 0;
    for (size_t start = 1; start < STARTS; start++)
        best = given.losses[start] < given.losses[best] ? start : best;
    return name_clusters(&known->data, given.labels + best * given.n, given.room, labels);
}
