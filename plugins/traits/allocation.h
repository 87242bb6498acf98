/* Trait allocations (Campbell, Cai and Broderick, 2018), stored sparsely, one index after another.
 */
#ifndef TRAITS_ALLOCATION_H
#define TRAITS_ALLOCATION_H

#include "polya/dictionary.h"
#include "polya/plugin.h"

constexpr double MOST_MULTIPLICITY = 4e9;

enum { ROWS_PER_POLL = 256 };

/* In a row, `place` is a trait; in a column, an index. Both count from 0. */
typedef struct membership {
    uint32_t place, count;
} membership;

/* Line i is items[starts[i]] up to items[starts[i + 1]]. */
typedef struct sparse_lines {
    size_t *starts;
    membership *items;
} sparse_lines;

typedef struct line {
    const membership *items;
    size_t length;
} line;

static inline line line_of(const sparse_lines *lines, size_t i)
{
    return (line){lines->items + lines->starts[i], lines->starts[i + 1] - lines->starts[i]};
}

void lines_free(sparse_lines *lines);
#define OWNED_LINES [[gnu::cleanup(lines_free)]] sparse_lines

/* No trait is empty, none is twice in a row, and names are distinct. */
typedef struct allocation {
    polya_object object;
    size_t n, k;
    sparse_lines rows;
    bool has_counts; /* above 1 */
    polya_table *names;
    uint64_t *name_hashes;
} allocation;

extern const polya_type allocation_type;
extern const polya_function allocation_methods[];

static inline size_t allocation_memberships(const allocation *self)
{
    return self->rows.starts[self->n];
}

typedef struct cell {
    uint32_t index, trait, count;
} cell;

/* Memberships in any order, from which every allocation is built. Starts as {}. */
typedef struct cell_list {
    cell *items;
    size_t count, capacity;
} cell_list;

void cells_free(cell_list *cells);
#define OWNED_CELLS [[gnu::cleanup(cells_free)]] cell_list

/* A count of 0 adds nothing. */
static inline polya_status cells_add(cell_list *cells, size_t index, size_t trait, double count)
{
    if (!(count <= MOST_MULTIPLICITY))
        return POLYA_FAIL(POLYA_LIMIT, "index %zu holds a trait %g times, but the limit is %g",
                          index + 1, count, MOST_MULTIPLICITY);
    if (cells->count == cells->capacity)
        POLYA_TRY(polya_reserve(&cells->items, &cells->capacity, cells->count + 1, sizeof(cell)));
    cells->items[cells->count] = (cell){(uint32_t)index, (uint32_t)trait, (uint32_t)count};
    cells->count += count > 0;
    return POLYA_OK;
}

/* Adds row `from` of an allocation as index `to`. */
polya_status cells_add_row(cell_list *cells, const allocation *source, size_t from, size_t to);

/* Sums repeated cells and drops empty traits. Without `names`, the k traits are named 1 to k. */
polya_status allocation_build(const cell_list *cells, size_t n, const polya_value *names, size_t k,
                              polya_value *result);
polya_status allocation_select(const void *object, const size_t *indices, size_t count,
                               polya_value *result);
/* Appends the memberships after `offset` indices, matching traits by name; or changes nothing. */
polya_status allocation_append(const allocation *batch, size_t offset, polya_dictionary *names,
                               cell_list *cells);

/* Fails unless the labels are distinct. */
polya_status names_from_labels(const polya_labels *labels, polya_dictionary *names);
polya_status names_to_labels(const polya_table *names, polya_value *result);

bool allocation_is_partition(const allocation *self);

/* The indices of each trait, ascending. */
polya_status allocation_columns(const allocation *self, sparse_lines *columns);
/* The columns, and the k traits in lexicographic order; the caller frees both. */
polya_status allocation_order(const allocation *self, sparse_lines *columns, uint32_t **order);
/* As multisets of traits, so whatever their names. */
polya_status allocation_equal(const allocation *a, const allocation *b, bool *equal);
/* The log of the product, over distinct traits, of the factorial of the number of copies. */
polya_status allocation_log_copies(const allocation *self, double *log_copies);

/* Summed over a line, it identifies the line. */
static inline uint64_t membership_hash(uint64_t place, uint32_t count)
{
    return polya_hash_mix(polya_hash_mix(place) + count);
}

/* The same for lines whose places are distinct, from a hash of the place that is at hand. */
static inline uint64_t scaled_hash(uint64_t place_hash, uint32_t count)
{
    return place_hash * (2 * (uint64_t)count + 1);
}

#define ALLOCATION_PARAM(name, help) {name, help, .type = &allocation_type}
#define EXAMPLE_ALLOCATION "traits.allocation({{1, 1, 4}, {3, 4}, {3}}, 4)"
#define EXAMPLE_FEATURES "traits.allocation({{1, 2, 4}, {1}, {2, 3}, {2, 3}}, 4)"

#endif
