/* Independent edges between vertices of given weights, in constant time each. */
#include <gsl/gsl_randist.h>

#include "graph.h"

static double next_uniform(void *rng)
{
    return polya_random_uniform(rng);
}

/* GSL's alias table asks only for uniform numbers, which come from our own generator. */
static const gsl_rng_type own_generator = {.name = "polya", .get_double = next_uniform};

/*
 * The heaviest vertex stands apart from the table. Then at most half of the proposals are loops,
 * however much of the weight it has.
 */
typedef struct vertex_table {
    size_t heaviest;
    gsl_ran_discrete_t *others;
    double shares[3]; /* of the proposals with 0, 1 and 2 ends at the heaviest */
} vertex_table;

static void free_table(vertex_table *table)
{
    if (table->others)
        gsl_ran_discrete_free(table->others);
}

static size_t find_largest(const double *values, size_t count)
{
    size_t largest = 0;
    for (size_t k = 1; k < count; k++)
        largest = values[k] > values[largest] ? k : largest;
    return largest;
}

static polya_status build_table(vertex_table *table, const polya_array *weights, bool loops)
{
    const size_t count = weights->count;
    POLYA_SCRATCH double *others = polya_duplicate(weights->values, count, sizeof *others);
    POLYA_NEED(others);
    table->heaviest = find_largest(others, count);
    others[table->heaviest] = 0;
    const double second = others[find_largest(others, count)];
    double rest = 0;
    for (size_t k = 0; k < count && second > 0; k++)
        rest += others[k] /= second;
    rest *= second / weights->values[table->heaviest];
    table->shares[0] = loops ? rest * rest : rest;
    table->shares[1] = loops ? 2 * rest : 2;
    table->shares[2] = loops;
    if (second > 0 && !(table->others = gsl_ran_discrete_preproc(count, others)))
        return POLYA_FAIL(POLYA_LIMIT, "there is no memory for a table of %zu vertices", count);
    return POLYA_OK;
}

polya_status draw_edges(const polya_array *weights, bool loops, size_t count, polya_rng *rng,
                        cell_list *cells)
{
    [[gnu::cleanup(free_table)]] vertex_table table = {};
    POLYA_TRY(build_table(&table, weights, loops));
    POLYA_TRY(polya_reserve(&cells->items, &cells->capacity, 2 * count, sizeof(cell)));
    const gsl_rng source = {&own_generator, rng};
    const double some = table.shares[0] + table.shares[1], total = some + table.shares[2];
    for (size_t edge = 0; edge < count;) {
        const double u = polya_random_uniform(rng) * total;
        const size_t from =
            u < table.shares[0] ? gsl_ran_discrete(&source, table.others) : table.heaviest;
        const size_t to = u < some ? gsl_ran_discrete(&source, table.others) : table.heaviest;
        if (from != to || loops)
            POLYA_TRY(add_edge(cells, edge++, from, to));
        POLYA_TRY(polya_poll_every(edge, count));
    }
    return POLYA_OK;
}
