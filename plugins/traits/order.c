/* An allocation trait by trait: the lexicographic order, and what follows from it. */
#include <stdlib.h>

#include "allocation.h"

polya_status allocation_columns(const allocation *self, sparse_lines *columns)
{
    const size_t count = allocation_memberships(self);
    POLYA_NEED(columns->starts = polya_alloc_zeroed(self->k + 2, sizeof *columns->starts));
    POLYA_NEED(columns->items = polya_alloc(count, sizeof *columns->items));
    size_t *starts = columns->starts;
    for (size_t j = 0; j < count; j++)
        starts[(size_t)self->rows.items[j].place + 2]++;
    for (size_t t = 2; t < self->k + 2; t++)
        starts[t] += starts[t - 1];
    for (size_t i = 0; i < self->n; i++) {
        const line row = line_of(&self->rows, i);
        for (size_t j = 0; j < row.length; j++)
            columns->items[starts[row.items[j].place + 1]++] =
                (membership){(uint32_t)i, row.items[j].count};
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

/* Definition 3.4: at the lowest index where they differ, the higher multiplicity comes first. */
static int compare_traits(line a, line b)
{
    for (size_t j = 0; j < a.length && j < b.length; j++) {
        if (a.items[j].place != b.items[j].place)
            return a.items[j].place < b.items[j].place ? -1 : 1;
        if (a.items[j].count != b.items[j].count)
            return a.items[j].count > b.items[j].count ? -1 : 1;
    }
    return (a.length < b.length) - (a.length > b.length);
}

static int by_column(const void *a, const void *b, void *columns)
{
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const int order = compare_traits(line_of(columns, first), line_of(columns, second));
    return order ? order : (first > second) - (first < second);
}

polya_status allocation_order(const allocation *self, sparse_lines *columns, uint32_t **order)
{
    POLYA_TRY(allocation_columns(self, columns));
    POLYA_NEED(*order = polya_alloc(self->k, sizeof **order));
    for (size_t t = 0; t < self->k; t++)
        (*order)[t] = (uint32_t)t;
    qsort_r(*order, self->k, sizeof **order, by_column, columns);
    return POLYA_OK;
}

polya_status allocation_equal(const allocation *a, const allocation *b, bool *equal)
{
    *equal = false;
    if (a->n != b->n || a->k != b->k || allocation_memberships(a) != allocation_memberships(b))
        return POLYA_OK;
    OWNED_LINES of_a = {};
    OWNED_LINES of_b = {};
    POLYA_SCRATCH uint32_t *a_order = nullptr;
    POLYA_SCRATCH uint32_t *b_order = nullptr;
    POLYA_TRY(allocation_order(a, &of_a, &a_order));
    POLYA_TRY(allocation_order(b, &of_b, &b_order));
    *equal = true;
    for (size_t t = 0; t < a->k && *equal; t++)
        *equal = compare_traits(line_of(&of_a, a_order[t]), line_of(&of_b, b_order[t])) == 0;
    return POLYA_OK;
}

polya_status allocation_log_copies(const allocation *self, double *log_copies)
{
    OWNED_LINES columns = {};
    POLYA_SCRATCH uint32_t *order = nullptr;
    POLYA_TRY(allocation_order(self, &columns, &order));
    double run = 1;
    *log_copies = 0;
    for (size_t t = 1; t < self->k; t++) {
        const line previous = line_of(&columns, order[t - 1]);
        run = compare_traits(previous, line_of(&columns, order[t])) == 0 ? run + 1 : 1;
        *log_copies += log(run);
    }
    return POLYA_OK;
}
