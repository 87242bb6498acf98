/* What can be asked of an allocation. */
#include <string.h>

#include "allocation.h"

static polya_status first_indices(const allocation *self, size_t count, polya_value *result)
{
    OWNED_CELLS cells = {};
    for (size_t i = 0; i < count && i < self->n; i++)
        POLYA_TRY(cells_add_row(&cells, self, i, i));
    return allocation_build(&cells, count, self->names->items, self->k, result);
}

static polya_status restrict_to(void *self, const polya_value *args, polya_value *result)
{
    const allocation *whole = self;
    return first_indices(whole, (size_t)fmin(args[0].number, (double)whole->n), result);
}

static polya_status slice(void *self, const polya_value *args, polya_value *result)
{
    const size_t n = ((const allocation *)self)->n, first = (size_t)args[0].number - 1;
    const size_t last = polya_is_nil(args[1]) ? n : (size_t)args[1].number;
    if (last > n)
        return POLYA_FAIL(POLYA_INVALID, "last is %zu, but there are %zu indices", last, n);
    const size_t count = last > first ? last - first : 0;
    POLYA_SCRATCH size_t *indices = polya_alloc(count, sizeof *indices);
    POLYA_NEED(indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = first + i;
    return allocation_select(self, indices, count, result);
}

static polya_status consistent(void *self, const polya_value *args, polya_value *result)
{
    const allocation *a = self, *b = args[0].object;
    const allocation *shorter = a->n <= b->n ? a : b, *longer = a->n <= b->n ? b : a;
    POLYA_OWNED_VALUE cut = {};
    POLYA_TRY(first_indices(longer, shorter->n, &cut));
    *result = polya_flag(false);
    return allocation_equal(shorter, cut.object, &result->flag);
}

static polya_status check_permutation(const polya_array *p)
{
    POLYA_SCRATCH bool *taken = polya_alloc_zeroed(p->count, sizeof *taken);
    POLYA_NEED(taken);
    for (size_t i = 0; i < p->count; i++) {
        const size_t to = (size_t)p->values[i] - 1;
        if (to >= p->count || taken[to])
            return POLYA_FAIL(POLYA_INVALID, "p must hold each of 1 to %zu once, but p[%zu] is %zu",
                              p->count, i + 1, to + 1);
        taken[to] = true;
    }
    return POLYA_OK;
}

static polya_status permute(void *self, const polya_value *args, polya_value *result)
{
    const allocation *source = self;
    const polya_array *p = args[0].object;
    POLYA_TRY(check_permutation(p));
    OWNED_CELLS cells = {};
    for (size_t i = 0; i < source->n; i++)
        POLYA_TRY(cells_add_row(&cells, source, i, i < p->count ? (size_t)p->values[i] - 1 : i));
    return allocation_build(&cells, p->count > source->n ? p->count : source->n,
                            source->names->items, source->k, result);
}

static polya_status join(void *self, const polya_value *args, polya_value *result)
{
    const allocation *first = self, *second = args[0].object;
    POLYA_OWNED_DICTIONARY names = {};
    OWNED_CELLS cells = {};
    for (uint32_t t = 0, place; t < first->k; t++)
        POLYA_TRY(polya_dictionary_add(&names, first->names->items[t], &place));
    POLYA_TRY(allocation_append(first, 0, &names, &cells));
    POLYA_TRY(allocation_append(second, first->n, &names, &cells));
    return allocation_build(&cells, first->n + second->n, names.keys, names.count, result);
}

static polya_status ordered(void *self, const polya_value *, polya_value *result)
{
    const allocation *source = self;
    OWNED_LINES columns = {};
    OWNED_CELLS cells = {};
    POLYA_SCRATCH uint32_t *order = nullptr;
    POLYA_SCRATCH polya_value *names = polya_alloc(source->k, sizeof *names);
    POLYA_NEED(names);
    POLYA_TRY(allocation_order(source, &columns, &order));
    for (size_t t = 0; t < source->k; t++) {
        const line trait = line_of(&columns, order[t]);
        names[t] = source->names->items[order[t]];
        for (size_t j = 0; j < trait.length; j++)
            POLYA_TRY(cells_add(&cells, trait.items[j].place, t, trait.items[j].count));
        POLYA_TRY(polya_poll(0, 0));
    }
    return allocation_build(&cells, source->n, names, source->k, result);
}

static polya_status log_orderings(void *self, const polya_value *, polya_value *result)
{
    double log_copies, log_all = 0;
    POLYA_TRY(allocation_log_copies(self, &log_copies));
    for (size_t t = 2; t <= ((const allocation *)self)->k; t++)
        log_all += log((double)t);
    *result = polya_number(log_all - log_copies);
    return POLYA_OK;
}

static polya_status orderings(void *self, const polya_value *args, polya_value *result)
{
    POLYA_TRY(log_orderings(self, args, result));
    const double count = round(exp(result->number));
    if (isinf(count))
        return POLYA_FAIL(POLYA_LIMIT, "there are about 10^%.0f; use log_orderings",
                          result->number / M_LN10);
    *result = count < 1e13 ? polya_integer(count) : polya_number(count);
    return POLYA_OK;
}

static polya_status profile(void *self, const polya_value *, polya_value *result)
{
    const allocation *source = self;
    OWNED_CELLS cells = {};
    size_t largest = 0;
    for (size_t j = 0; j < allocation_memberships(source); j++) {
        const membership here = source->rows.items[j];
        largest = here.count > largest ? here.count : largest;
        POLYA_TRY(cells_add(&cells, here.count - 1, here.place, 1));
        POLYA_TRY(polya_poll_every(j, 0));
    }
    return allocation_build(&cells, largest, source->names->items, source->k, result);
}

static polya_status presence(void *self, const polya_value *, polya_value *result)
{
    POLYA_TRY(first_indices(self, ((const allocation *)self)->n, result));
    allocation *made = result->object;
    made->has_counts = false;
    for (size_t j = 0; j < allocation_memberships(made); j++)
        made->rows.items[j].count = 1;
    return POLYA_OK;
}

static polya_status sum_traits(const allocation *self, bool multiplicities, polya_value *result)
{
    polya_array *sums = polya_array_new(self->k);
    POLYA_TRY(polya_give(result, sums));
    memset(sums->values, 0, self->k * sizeof *sums->values);
    for (size_t j = 0; j < allocation_memberships(self); j++)
        sums->values[self->rows.items[j].place] += multiplicities ? self->rows.items[j].count : 1;
    return POLYA_OK;
}

static polya_status holders(void *self, const polya_value *, polya_value *result)
{
    return sum_traits(self, false, result);
}

static polya_status totals(void *self, const polya_value *, polya_value *result)
{
    return sum_traits(self, true, result);
}

static polya_status growth(void *self, const polya_value *, polya_value *result)
{
    const allocation *source = self;
    POLYA_SCRATCH bool *seen = polya_alloc_zeroed(source->k, sizeof *seen);
    POLYA_NEED(seen);
    polya_array *curve = polya_array_new(source->n);
    POLYA_TRY(polya_give(result, curve));
    for (size_t i = 0, k = 0; i < source->n; i++) {
        const line row = line_of(&source->rows, i);
        for (size_t j = 0; j < row.length; j++) {
            k += !seen[row.items[j].place];
            seen[row.items[j].place] = true;
        }
        curve->values[i] = (double)k;
    }
    return POLYA_OK;
}

static polya_status names(void *self, const polya_value *, polya_value *result)
{
    return names_to_labels(((const allocation *)self)->names, result);
}

static polya_status is_partition(void *self, const polya_value *, polya_value *result)
{
    *result = polya_flag(allocation_is_partition(self));
    return POLYA_OK;
}

static polya_status is_features(void *self, const polya_value *, polya_value *result)
{
    *result = polya_flag(!((const allocation *)self)->has_counts);
    return POLYA_OK;
}

static polya_status index_count(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)((const allocation *)self)->n);
    return POLYA_OK;
}

static polya_status trait_count(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)((const allocation *)self)->k);
    return POLYA_OK;
}

static polya_status memberships(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)allocation_memberships(self));
    return POLYA_OK;
}

#define SHOW(call) .example = "print(" EXAMPLE_ALLOCATION call ")"

const polya_function allocation_methods[] = {
    {"restrict",
     {"The allocation of the first m indices; traits left empty are dropped.",
      SHOW(":restrict(3)")},
     POLYA_PARAMS(
         {"m", "how many indices to keep, at most", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     "allocation",
     restrict_to},
    {"slice",
     {"The indices from `first` to `last`, numbered from 1 again; traits keep their names.",
      SHOW(":slice(3, 4)")},
     POLYA_PARAMS(
         {"first", "an index", POLYA_INTEGER, .range = POLYA_AT_LEAST(1)},
         {"last", "by default n", POLYA_INTEGER, .range = POLYA_AT_LEAST(0), .optional = true}),
     "allocation",
     slice},
    {"join",
     {"These indices followed by those of another allocation, with traits matched by name.",
      SHOW(":join(traits.from_labels{{2, 9}})")},
     POLYA_PARAMS(ALLOCATION_PARAM("other", "the later indices")),
     "allocation",
     join},
    {"is_consistent",
     {"Whether one of the two allocations is a restriction of the other.",
      SHOW(":is_consistent(traits.allocation({{1, 1}}, 2))")},
     POLYA_PARAMS(ALLOCATION_PARAM("other", "of more or of fewer indices")),
     "boolean",
     consistent},
    {"permute",
     {"The allocation with index i renamed p[i]; later indices stay.", SHOW(":permute{2, 3, 1}")},
     POLYA_PARAMS(
         {"p", "each of 1 to #p once", POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(1)}),
     "allocation",
     permute},
    {"ordered",
     {"The same allocation with its traits in lexicographic order.",
      "At the lowest index where two traits differ, the higher multiplicity comes first. The order "
      "shows in `matrix`, `names` and `totable`.",
      SHOW(":ordered():matrix()")},
     nullptr,
     "allocation",
     ordered},
    {"orderings",
     {"The number of distinct orders of the traits.",
      .formula = "kappa = k! / product over distinct traits of (its copies)!",
      SHOW(":orderings()")},
     nullptr,
     "number",
     orderings},
    {"log_orderings",
     {"The logarithm of the number of distinct orders of the traits.", SHOW(":log_orderings()")},
     nullptr,
     "number",
     log_orderings},
    {"profile",
     {"The multiplicity profile: each trait becomes the multiset of its multiplicities.",
      SHOW(":profile()")},
     nullptr,
     "allocation",
     profile},
    {"presence",
     {"The feature allocation that has 1 wherever this has 1 or more.", SHOW(":presence()")},
     nullptr,
     "allocation",
     presence},
    {"holders",
     {"For each trait, the number of indices that hold it.", SHOW(":holders()")},
     nullptr,
     "array",
     holders},
    {"totals",
     {"For each trait, the sum of its multiplicities: in a graph, its degree.", SHOW(":totals()")},
     nullptr,
     "array",
     totals},
    {"growth",
     {"For each i, the number of traits among the first i indices.", SHOW(":growth()")},
     nullptr,
     "array",
     growth},
    {"names", {"The names of the traits.", SHOW(":names()")}, nullptr, "labels", names},
    {"is_partition",
     {"Whether each index holds exactly one trait, once.", SHOW(":is_partition()")},
     nullptr,
     "boolean",
     is_partition},
    {"is_features",
     {"Whether no index holds a trait more than once.", SHOW(":is_features()")},
     nullptr,
     "boolean",
     is_features},
    {"n", {"The number of indices.", SHOW(".n")}, nullptr, "integer", index_count, POLYA_PROPERTY},
    {"k", {"The number of traits.", SHOW(".k")}, nullptr, "integer", trait_count, POLYA_PROPERTY},
    {"memberships",
     {"The number of pairs of an index and a trait that it holds.", SHOW(".memberships")},
     nullptr,
     "integer",
     memberships,
     POLYA_PROPERTY},
    {},
};
