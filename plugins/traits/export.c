/* Allocations as matrices, lists, labels and pictures. */
#include <string.h>

#include "polya/sort.h"
#include "polya/special.h"
#include "traits.h"

/* Sums the counts over a grid of so many rows and columns. */
static polya_status sum_on_grid(const allocation *self, size_t rows, size_t columns,
                                polya_value *result)
{
    polya_matrix *grid = polya_matrix_new(rows, columns);
    POLYA_TRY(polya_give(result, grid));
    memset(grid->values, 0, rows * columns * sizeof *grid->values);
    for (size_t i = 0; i < self->n; i++) {
        const line row = line_of(&self->rows, i);
        double *sums = grid->values + i * rows / self->n * columns;
        for (size_t j = 0; j < row.length; j++)
            sums[row.items[j].place * columns / self->k] += row.items[j].count;
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

static polya_status to_matrix(void *self, const polya_value *, polya_value *result)
{
    const allocation *source = self;
    return sum_on_grid(source, source->n, source->k, result);
}

/* How many of `count` things sum_on_grid puts in one of its blocks; at least 1. */
static double block_size(size_t block, size_t blocks, size_t count)
{
    const size_t first = (block * count + blocks - 1) / blocks,
                 end = ((block + 1) * count + blocks - 1) / blocks;
    return end > first ? (double)(end - first) : 1;
}

polya_status allocation_picture(void *, const polya_value *args, polya_value *result)
{
    const allocation *source = args[0].object;
    const size_t rows = (size_t)args[1].number, columns = (size_t)args[2].number;
    POLYA_TRY(sum_on_grid(source, rows, columns, result));
    polya_matrix *grid = result->object;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            grid->values[i * columns + j] /=
                block_size(i, rows, source->n) * block_size(j, columns, source->k);
    return POLYA_OK;
}

/* The line as a multiset: of its places' names, or without them of the places counted from 1. */
static polya_status to_multiset(line source, const polya_value *names, polya_value *result)
{
    size_t length = 0;
    for (size_t j = 0; j < source.length; j++)
        length += source.items[j].count;
    polya_table *list = polya_table_new(length);
    POLYA_TRY(polya_give(result, list));
    polya_value *next = list->items;
    for (size_t j = 0; j < source.length; j++) {
        const uint32_t place = source.items[j].place;
        for (uint32_t copy = 0; copy < source.items[j].count; copy++)
            *next++ = names ? polya_value_retain(names[place]) : polya_integer((double)place + 1);
    }
    return polya_poll(0, 0);
}

static polya_status to_multisets(const sparse_lines *lines, size_t count, const polya_value *names,
                                 polya_value *result)
{
    polya_table *lists = polya_table_new(count);
    POLYA_TRY(polya_give(result, lists));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(to_multiset(line_of(lines, i), names, &lists->items[i]));
    return POLYA_OK;
}

static polya_status to_table(void *self, const polya_value *, polya_value *result)
{
    OWNED_LINES columns = {};
    POLYA_TRY(allocation_columns(self, &columns));
    return to_multisets(&columns, ((const allocation *)self)->k, nullptr, result);
}

static polya_status to_labels(void *self, const polya_value *args, polya_value *result)
{
    const allocation *source = self;
    const polya_labels *phi = args[0].object;
    if (!phi)
        return to_multisets(&source->rows, source->n, source->names->items, result);
    if (phi->count < source->k)
        return POLYA_FAIL(POLYA_INVALID, "phi has %zu labels for %zu traits", phi->count,
                          source->k);
    POLYA_OWNED_DICTIONARY distinct = {};
    OWNED_LINES columns = {};
    POLYA_SCRATCH uint32_t *order = nullptr;
    POLYA_SCRATCH polya_value *names = polya_alloc(source->k, sizeof *names);
    POLYA_NEED(names);
    POLYA_TRY(names_from_labels(phi, &distinct));
    POLYA_TRY(allocation_order(source, &columns, &order));
    for (size_t t = 0; t < source->k; t++)
        names[order[t]] = distinct.keys[t];
    return to_multisets(&source->rows, source->n, names, result);
}

/* Each index's first or last trait. Every index must hold `size` of them, which is 1 or 2. */
static polya_status end_of_each(const allocation *self, size_t size, bool last, polya_value *result)
{
    polya_labels *ends = polya_labels_new(self->n, self->names);
    POLYA_TRY(polya_give(result, ends));
    for (size_t i = 0; i < self->n; i++) {
        const line row = line_of(&self->rows, i);
        size_t total = 0;
        for (size_t j = 0; j < row.length; j++)
            total += row.items[j].count;
        if (total != size)
            return POLYA_FAIL(POLYA_INVALID, "each index must hold %s, but index %zu holds %zu",
                              size == 1 ? "one trait" : "two traits", i + 1, total);
        ends->codes[i] = row.items[last ? row.length - 1 : 0].place;
    }
    return POLYA_OK;
}

static polya_status to_clusters(void *self, const polya_value *, polya_value *result)
{
    return end_of_each(self, 1, false, result);
}

static polya_status to_edges(void *self, const polya_value *, polya_value *result)
{
    polya_table *ends = polya_table_new(2);
    POLYA_TRY(polya_give(result, ends));
    POLYA_TRY(end_of_each(self, 2, false, &ends->items[0]));
    return end_of_each(self, 2, true, &ends->items[1]);
}

polya_status allocation_cells(void *, const polya_value *args, polya_value *result)
{
    if (args[1].flag)
        return to_edges(args[0].object, args, result);
    polya_table *fields = polya_table_new(polya_param_count(allocation_type.state));
    POLYA_TRY(polya_give(result, fields));
    fields->layout = allocation_type.state;
    return allocation_type.write(args[0].object, fields->items);
}

/* A trait is missed by m of n indices with chance C(n - holders, m) / C(n, m). */
static double rarefied(const double *sorted_holders, size_t k, double n, double m)
{
    double sum = 0, found = 0;
    for (size_t t = 0; t < k; t++) {
        const double holders = sorted_holders[t], spare = n - m - holders;
        if (t == 0 || holders != sorted_holders[t - 1])
            found = spare < 0 ? 1
                              : -expm1(polya_log_rising(spare + 1, holders) -
                                       polya_log_rising(n - holders + 1, holders));
        sum += found;
    }
    return sum;
}

polya_status rarefied_traits(void *, const polya_value *args, polya_value *result)
{
    const polya_array *holders = args[0].object, *sizes = args[2].object;
    POLYA_SCRATCH double *sorted = polya_duplicate(holders->values, holders->count, sizeof *sorted);
    POLYA_NEED(sorted);
    POLYA_TRY(polya_sort(sorted, holders->count));
    polya_array *curve = polya_array_new(sizes->count);
    POLYA_TRY(polya_give(result, curve));
    for (size_t i = 0; i < sizes->count; i++) {
        curve->values[i] = rarefied(sorted, holders->count, args[1].number, sizes->values[i]);
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

const polya_function allocation_exports[] = {
    {"matrix",
     {"The counts, with a row for each index and a column for each trait.",
      .example = "print(" EXAMPLE_ALLOCATION ":matrix())"},
     nullptr,
     "matrix",
     to_matrix},
    {"totable",
     {"The traits as lists of indices, as traits.allocation takes them.",
      .example = "print(table.unpack(" EXAMPLE_ALLOCATION ":totable()[1]))"},
     nullptr,
     "table",
     to_table},
    {"labels",
     {"The label multiset sequence: for each index, the list of its traits' labels.",
      "traits.from_labels is its inverse.",
      .example = "print(table.unpack(" EXAMPLE_ALLOCATION ":labels{0.5, 0.4, 0.8}[4]))"},
     POLYA_PARAMS({"phi", "labels for the traits in lexicographic order; by default their names",
                   POLYA_LABELS, .optional = true}),
     "table",
     to_labels},
    {"clusters",
     {"For a partition, the name of each index's trait.",
      .example = "print(traits.allocation{{1, 3}, {2}}:clusters())"},
     nullptr,
     "labels",
     to_clusters},
    {},
};
