/* Building allocations, and cutting and joining them. */
#include "allocation.h"

#include <stdlib.h>
#include <string.h>

void lines_free(sparse_lines *lines)
{
    polya_free(lines->starts);
    polya_free(lines->items);
}

void cells_free(cell_list *cells)
{
    polya_free(cells->items);
}

polya_status cells_add_row(cell_list *cells, const allocation *source, size_t from, size_t to)
{
    const line row = line_of(&source->rows, from);
    for (size_t j = 0; j < row.length; j++)
        POLYA_TRY(cells_add(cells, to, row.items[j].place, row.items[j].count));
    return polya_poll(0, 0);
}

/* A counting sort. Each row's cursor runs one slot ahead, and so ends as the next row's start. */
static polya_status sort_into_rows(const cell_list *cells, size_t n, sparse_lines *rows)
{
    POLYA_NEED(rows->starts = polya_alloc_zeroed(n + 2, sizeof *rows->starts));
    POLYA_NEED(rows->items = polya_alloc(cells->count, sizeof *rows->items));
    size_t *starts = rows->starts;
    for (size_t j = 0; j < cells->count; j++) {
        starts[(size_t)cells->items[j].index + 2]++;
        POLYA_TRY(polya_poll_every(j, 0));
    }
    for (size_t i = 2; i < n + 2; i++)
        starts[i] += starts[i - 1];
    for (size_t j = 0; j < cells->count; j++) {
        const cell here = cells->items[j];
        rows->items[starts[here.index + 1]++] = (membership){here.trait, here.count};
        POLYA_TRY(polya_poll_every(j, 0));
    }
    return POLYA_OK;
}

static polya_status add_repeat(membership *first, membership repeat, size_t index)
{
    if ((double)first->count + repeat.count > MOST_MULTIPLICITY)
        return POLYA_FAIL(POLYA_LIMIT, "index %zu holds a trait more than %g times", index + 1,
                          MOST_MULTIPLICITY);
    first->count += repeat.count;
    return POLYA_OK;
}

/* Leaves in `latest`, for each trait, 1 + the position of its last membership, or 0. */
static polya_status merge_repeats(allocation *made, size_t *latest)
{
    sparse_lines *rows = &made->rows;
    size_t kept = 0, next = 0;
    bool has_counts = false;
    for (size_t i = 0; i < made->n; i++) {
        const size_t start = kept, end = rows->starts[i + 1];
        for (; next < end; next++) {
            const membership here = rows->items[next];
            if (latest[here.place] > start) {
                POLYA_TRY(add_repeat(&rows->items[latest[here.place] - 1], here, i));
            } else {
                has_counts |= here.count > 1;
                rows->items[kept++] = here;
                latest[here.place] = kept;
            }
        }
        rows->starts[i + 1] = kept;
        if (i % ROWS_PER_POLL == 0)
            POLYA_TRY(polya_poll(0, 0));
    }
    made->has_counts = has_counts || kept < next;
    return POLYA_OK;
}

/* Overwrites `used` with the new number of each trait. */
static polya_status keep_used(allocation *made, const polya_value *names, size_t k, size_t *used)
{
    for (size_t t = 0; t < k; t++)
        made->k += used[t] > 0;
    POLYA_NEED(made->names = polya_table_new(made->k));
    POLYA_NEED(made->name_hashes = polya_alloc(made->k, sizeof *made->name_hashes));
    for (size_t t = 0, kept = 0; t < k; t++) {
        if (!used[t])
            continue;
        made->names->items[kept] =
            names ? polya_value_retain(names[t]) : polya_integer((double)t + 1);
        made->name_hashes[kept] = polya_hash(made->names->items[kept]);
        used[t] = kept++;
    }
    for (size_t j = 0; made->k < k && j < allocation_memberships(made); j++)
        made->rows.items[j].place = (uint32_t)used[made->rows.items[j].place];
    return POLYA_OK;
}

polya_status allocation_build(const cell_list *cells, size_t n, const polya_value *names, size_t k,
                              polya_value *result)
{
    if ((double)n > POLYA_MAX_LENGTH || (double)k > POLYA_MAX_LENGTH)
        return POLYA_FAIL(POLYA_LIMIT, "an allocation has at most %g indices and as many traits",
                          POLYA_MAX_LENGTH);
    allocation *made = polya_object_new(&allocation_type, sizeof *made);
    POLYA_TRY(polya_give(result, made));
    made->n = n;
    POLYA_TRY(sort_into_rows(cells, n, &made->rows));
    POLYA_SCRATCH size_t *latest = polya_alloc_zeroed(k, sizeof *latest);
    POLYA_NEED(latest);
    POLYA_TRY(merge_repeats(made, latest));
    return keep_used(made, names, k, latest);
}

static int by_trait(const void *a, const void *b)
{
    const uint32_t first = ((const cell *)a)->trait, second = ((const cell *)b)->trait;
    return (first > second) - (first < second);
}

/* Renumbers the traits of a few cells, so that the cost does not grow with those left out. */
static polya_status build_from_few(cell_list *cells, size_t n, const polya_value *all_names,
                                   polya_value *result)
{
    POLYA_SCRATCH cell *distinct = polya_duplicate(cells->items, cells->count, sizeof *distinct);
    POLYA_SCRATCH polya_value *names = polya_alloc(cells->count, sizeof *names);
    POLYA_NEED(distinct && names);
    qsort(distinct, cells->count, sizeof *distinct, by_trait);
    size_t k = 0;
    for (size_t j = 0; j < cells->count; j++)
        if (k == 0 || distinct[k - 1].trait != distinct[j].trait) {
            names[k] = all_names[distinct[j].trait];
            distinct[k++] = distinct[j];
        }
    for (size_t j = 0; j < cells->count; j++) {
        const cell *found = bsearch(&cells->items[j], distinct, k, sizeof *distinct, by_trait);
        cells->items[j].trait = (uint32_t)(found - distinct);
    }
    return allocation_build(cells, n, names, k, result);
}

polya_status allocation_select(const void *object, const size_t *indices, size_t count,
                               polya_value *result)
{
    const allocation *self = object;
    OWNED_CELLS cells = {};
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(cells_add_row(&cells, self, indices[i], i));
    if (cells.count > 0 && 64 * cells.count < self->k)
        return build_from_few(&cells, count, self->names->items, result);
    return allocation_build(&cells, count, self->names->items, cells.count ? self->k : 0, result);
}

static polya_status append_cells(const allocation *batch, size_t offset, polya_dictionary *names,
                                 cell_list *cells)
{
    const size_t first = cells->count;
    for (size_t i = 0; i < batch->n; i++)
        POLYA_TRY(cells_add_row(cells, batch, i, offset + i));
    for (size_t j = first; j < cells->count; j++) {
        uint32_t *trait = &cells->items[j].trait;
        POLYA_TRY(polya_dictionary_add(names, batch->names->items[*trait], trait));
        POLYA_TRY(polya_poll_every(j, 0));
    }
    return POLYA_OK;
}

polya_status allocation_append(const allocation *batch, size_t offset, polya_dictionary *names,
                               cell_list *cells)
{
    if ((double)(offset + batch->n) > POLYA_MAX_LENGTH)
        return POLYA_FAIL(POLYA_LIMIT, "an allocation has at most %g indices", POLYA_MAX_LENGTH);
    const size_t name_count = names->count, cell_count = cells->count;
    const polya_status status = append_cells(batch, offset, names, cells);
    if (status != POLYA_OK) {
        polya_dictionary_truncate(names, name_count);
        cells->count = cell_count;
    }
    return status;
}

polya_status names_from_labels(const polya_labels *labels, polya_dictionary *names)
{
    for (size_t t = 0; t < labels->count; t++) {
        const polya_value name = labels->levels->items[labels->codes[t]];
        uint32_t found;
        POLYA_TRY(polya_dictionary_add(names, name, &found));
        if (found != t)
            return POLYA_FAIL(POLYA_INVALID, "traits %u and %zu are both named %s", found + 1,
                              t + 1, polya_show(name).text);
    }
    return POLYA_OK;
}

polya_status names_to_labels(const polya_table *names, polya_value *result)
{
    POLYA_NEED(names);
    polya_labels *labels = polya_labels_new(names->count, names);
    POLYA_TRY(polya_give(result, labels));
    for (size_t t = 0; t < names->count; t++)
        labels->codes[t] = (uint32_t)t;
    return POLYA_OK;
}

bool allocation_is_partition(const allocation *self)
{
    for (size_t i = 0; i <= self->n; i++)
        if (self->rows.starts[i] != i)
            return false;
    return !self->has_counts;
}
