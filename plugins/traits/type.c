/* An allocation as a value: how it prints, compares, is saved, and serves as data. */
#include "allocation.h"

enum { MOST_PRINTED = 60, RUN = 1024 };

static void destroy(void *object)
{
    allocation *self = object;
    lines_free(&self->rows);
    polya_release(self->names);
    polya_free(self->name_hashes);
}

static bool is_short(const allocation *self)
{
    size_t length = 0;
    for (size_t j = 0; j < allocation_memberships(self) && length <= MOST_PRINTED; j++)
        length += self->rows.items[j].count;
    return length <= MOST_PRINTED;
}

static void print_trait(line trait, FILE *out)
{
    char before = '{';
    for (size_t j = 0; j < trait.length; j++)
        for (uint32_t copy = 0; copy < trait.items[j].count; copy++, before = ',')
            fprintf(out, "%c%u", before, trait.items[j].place + 1);
    fputc('}', out);
}

static void describe(const void *object, FILE *out)
{
    const allocation *self = object;
    OWNED_LINES columns = {};
    POLYA_SCRATCH uint32_t *order = nullptr;
    if (!is_short(self) || allocation_order(self, &columns, &order) != POLYA_OK) {
        fprintf(out, "allocation, n = %zu, k = %zu, memberships = %zu", self->n, self->k,
                allocation_memberships(self));
        return;
    }
    fputc('{', out);
    for (size_t t = 0; t < self->k; t++) {
        fputs(t > 0 ? "," : "", out);
        print_trait(line_of(&columns, order[t]), out);
    }
    fputc('}', out);
}

static bool equal(const void *a, const void *b)
{
    bool same;
    return allocation_equal(a, b, &same) == POLYA_OK && same;
}

enum { N, NAMES, INDICES, TRAITS, COUNTS };

static const polya_param state[] = {
    [N] = {"n", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(0, POLYA_MAX_LENGTH)},
    [NAMES] = {"names", .accepts = POLYA_LABELS},
    [INDICES] = {"indices", .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(1)},
    [TRAITS] = {"traits", .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(1)},
    [COUNTS] = {"counts", .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(1)},
    {},
};

static polya_status write_allocation(const void *object, polya_value *fields)
{
    const allocation *self = object;
    fields[N] = polya_integer((double)self->n);
    POLYA_TRY(names_to_labels(self->names, &fields[NAMES]));
    for (size_t field = INDICES; field <= COUNTS; field++)
        POLYA_TRY(polya_give(&fields[field], polya_array_new(allocation_memberships(self))));
    polya_array *indices = fields[INDICES].object, *traits = fields[TRAITS].object;
    polya_array *counts = fields[COUNTS].object;
    for (size_t i = 0; i < self->n; i++)
        for (size_t j = self->rows.starts[i]; j < self->rows.starts[i + 1]; j++) {
            indices->values[j] = (double)i + 1;
            traits->values[j] = (double)self->rows.items[j].place + 1;
            counts->values[j] = self->rows.items[j].count;
        }
    return POLYA_OK;
}

static polya_status read_allocation(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_array *indices = fields[INDICES].object, *traits = fields[TRAITS].object;
    const polya_array *counts = fields[COUNTS].object;
    POLYA_OWNED_DICTIONARY names = {};
    OWNED_CELLS cells = {};
    POLYA_TRY(names_from_labels(fields[NAMES].object, &names));
    if (traits->count != indices->count || counts->count != indices->count)
        return POLYA_FAIL(POLYA_INVALID, "an allocation's lists differ in length");
    for (size_t j = 0; j < indices->count; j++) {
        if (indices->values[j] > fields[N].number || traits->values[j] > (double)names.count)
            return POLYA_FAIL(POLYA_INVALID, "membership %zu lies outside its allocation", j + 1);
        POLYA_TRY(cells_add(&cells, (size_t)indices->values[j] - 1, (size_t)traits->values[j] - 1,
                            counts->values[j]));
    }
    return allocation_build(&cells, (size_t)fields[N].number, names.keys, names.count, result);
}

static size_t count_indices(const void *object)
{
    return ((const allocation *)object)->n;
}

static polya_status one_index(const void *object, size_t index, polya_value *result)
{
    return allocation_select(object, &index, 1, result);
}

static uint64_t hash_index(const void *object, size_t index)
{
    const allocation *self = object;
    const line row = line_of(&self->rows, index);
    uint64_t sum = 0;
    for (size_t j = 0; j < row.length; j++)
        sum += scaled_hash(self->name_hashes[row.items[j].place], row.items[j].count);
    return polya_hash_mix(sum);
}

/* Each row is a difference of running sums, since a loop over a short row mispredicts its end. */
static void summarize(const void *object, double *n, uint64_t *fingerprint)
{
    const allocation *self = object;
    const size_t memberships = allocation_memberships(self), *ends = self->rows.starts + 1;
    uint64_t sums[RUN + 1], sum = 0, before = 0, total = 0;
    for (size_t first = 0, i = 0; i < self->n; first += RUN) {
        const size_t length = memberships - first < RUN ? memberships - first : RUN;
        const membership *items = self->rows.items + first;
        sums[0] = sum;
#pragma GCC unroll 4
        for (size_t j = 0; j < length; j++)
            sums[j + 1] = sum += scaled_hash(self->name_hashes[items[j].place], items[j].count);
        for (; i < self->n && ends[i] <= first + length; i++) {
            total += polya_hash_mix(sums[ends[i] - first] - before);
            before = sums[ends[i] - first];
        }
    }
    *n = (double)self->n;
    *fingerprint = total;
}

static const polya_sequence sequence = {count_indices, one_index, allocation_select, hash_index,
                                        .summarize = summarize};

const polya_type allocation_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "allocation",
    .doc = {"Which of n indices hold which traits, and how many times.",
            "As data it is a list of its indices: #a is n, and a[i] is index i alone. Traits keep "
            "their names when it is cut, and models match them by name. `==` and printing ignore "
            "the names and the order of the traits.",
            .example = "local a = " EXAMPLE_ALLOCATION "\nprint(a, #a, a[4])"},
    .destroy = destroy,
    .describe = describe,
    .state = state,
    .state_version = 1,
    .write = write_allocation,
    .read = read_allocation,
    .sequence = &sequence,
    .methods = allocation_methods,
    .equal = equal,
};
