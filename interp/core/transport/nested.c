/* Transport between two lists of measures, whose ground cost is itself a transport distance. */
#include "core/transport/operand.h"
#include "polya/transport.h"
#include "polya/work.h"

constexpr double MOST_PAIRS = 1e8;

enum { PAIRS_PER_TASK = 8 };

typedef struct members {
    size_t rows, columns;
    operand *operands; /* the first list's, then the second's */
    ground_cost ground;
    double scale;
    double *costs;
    double *errors; /* the largest that each task met */
} members;

static void members_free(members *all)
{
    for (size_t i = 0; all->operands && i < all->rows + all->columns; i++)
        operand_free(&all->operands[i]);
    polya_free(all->operands);
    polya_free(all->costs);
    polya_free(all->errors);
}

static polya_status read_list(const polya_table *list, const char *which, operand *operands,
                              const operand *first, bool *sampled)
{
    for (size_t i = 0; i < list->count; i++) {
        polya_status status = operand_from(list->items[i], &operands[i]);
        if (status == POLYA_OK && operands[i].dimension != first->dimension)
            status = POLYA_FAIL(POLYA_INVALID, "it has %zu dimensions, but the first has %zu",
                                operands[i].dimension, first->dimension);
        if (status != POLYA_OK)
            return POLYA_FAIL(status, "item %zu of the %s list: %s", i + 1, which, polya_message());
        POLYA_TRY(operand_arrange(&operands[i]));
        POLYA_TRY(polya_poll(0, 0));
        *sampled |= operands[i].is_sampled;
    }
    return POLYA_OK;
}

static polya_status measure_pairs(void *context, size_t task)
{
    const members *all = context;
    const size_t first = task * PAIRS_PER_TASK, pairs = all->rows * all->columns;
    for (size_t i = first; i < first + PAIRS_PER_TASK && i < pairs; i++) {
        estimate distance;
        POLYA_TRY(transport_distance(&all->operands[i / all->columns],
                                     &all->operands[all->rows + i % all->columns], all->ground,
                                     all->scale, &distance));
        all->costs[i] = distance.value;
        all->errors[task] = greater(all->errors[task], distance.error);
    }
    return POLYA_OK;
}

static double largest(const double *values, size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = greater(most, values[i]);
    return most;
}

/* Whole weights, which sum to the number of pairs on each side, are free of rounding. */
static polya_status match_members(const members *all, estimate *distance)
{
    const size_t nodes = all->rows + all->columns, pairs = all->rows * all->columns;
    POLYA_SCRATCH double *weights = polya_alloc(nodes, sizeof *weights);
    POLYA_NEED(weights);
    for (size_t i = 0; i < nodes; i++)
        weights[i] = (double)(i < all->rows ? all->columns : all->rows);
    double cost;
    POLYA_TRY(
        polya_transport(weights, all->rows, weights + all->rows, all->columns, all->costs, &cost));
    *distance = (estimate){cost / (double)pairs,
                           (1e-14 + 2e-17 * (double)nodes) * largest(all->costs, pairs)};
    return POLYA_OK;
}

polya_status nested_distance(const polya_table *a, const polya_table *b, ground_cost ground,
                             double scale, estimate *distance, bool *sampled)
{
    if ((double)a->count * (double)b->count > MOST_PAIRS)
        return POLYA_FAIL(POLYA_LIMIT,
                          "lists of %zu and %zu measures are past the limit of %g pairs", a->count,
                          b->count, MOST_PAIRS);
    const size_t pairs = a->count * b->count, tasks = (pairs + PAIRS_PER_TASK - 1) / PAIRS_PER_TASK;
    [[gnu::cleanup(members_free)]]
    members all = {a->count,
                   b->count,
                   polya_alloc_zeroed(a->count + b->count, sizeof(operand)),
                   ground,
                   scale,
                   polya_alloc(pairs, sizeof(double)),
                   polya_alloc_zeroed(tasks, sizeof(double))};
    POLYA_NEED(all.operands && all.costs && all.errors);
    POLYA_TRY(read_list(a, "first", all.operands, all.operands, sampled));
    POLYA_TRY(read_list(b, "second", all.operands + a->count, all.operands, sampled));
    POLYA_TRY(polya_parallel_for(tasks, measure_pairs, &all));
    POLYA_TRY(match_members(&all, distance));
    distance->error += largest(all.errors, tasks);
    return POLYA_OK;
}
