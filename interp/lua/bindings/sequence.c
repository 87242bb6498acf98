/* Counting, cutting and reordering data of any type, for the studies. */
#include "core/value/sorted.h"
#include "lua/builtin.h"

/* Any data, with a table as the array, matrix or labels that it stands for. */
static polya_status as_sequence(polya_value given, polya_value *data)
{
    static const polya_param list = {"data", .accepts = POLYA_ARRAY | POLYA_MATRIX | POLYA_LABELS |
                                                        POLYA_OR_ONE | POLYA_UNCHECKED};
    if (!polya_sequence_of(given))
        return polya_check(&list, given, data);
    *data = polya_value_retain(given);
    return POLYA_OK;
}

static double size_of(polya_value data)
{
    const polya_sequence *sequence = polya_sequence_of(data);
    if (!sequence->summarize)
        return (double)sequence->count(data.object);
    double n;
    uint64_t fingerprint;
    sequence->summarize(data.object, &n, &fingerprint);
    return n;
}

static polya_status pack(void *, const polya_value *args, polya_value *result)
{
    return as_sequence(args[0], result);
}

static polya_status count(void *, const polya_value *args, polya_value *result)
{
    POLYA_OWNED_VALUE data = {};
    POLYA_TRY(as_sequence(args[0], &data));
    *result = polya_integer(size_of(data));
    return POLYA_OK;
}

static polya_status select_items(void *, const polya_value *args, polya_value *result)
{
    POLYA_OWNED_VALUE data = {};
    POLYA_TRY(as_sequence(args[0], &data));
    const double size = size_of(data);
    const polya_array *wanted = args[1].object;
    POLYA_SCRATCH size_t *indices = polya_alloc(wanted->count, sizeof *indices);
    POLYA_NEED(indices);
    for (size_t i = 0; i < wanted->count; i++) {
        POLYA_TRY(polya_poll_every(i, wanted->count));
        if (wanted->values[i] > size)
            return POLYA_FAIL(POLYA_INVALID, "there is no item %.0f of %.0f", wanted->values[i],
                              size);
        indices[i] = (size_t)wanted->values[i] - 1;
    }
    return polya_select(data, indices, wanted->count, result);
}

static polya_status slice(void *, const polya_value *args, polya_value *result)
{
    POLYA_OWNED_VALUE data = {};
    POLYA_TRY(as_sequence(args[0], &data));
    const double first = args[1].number, last = args[2].number;
    if (last > size_of(data))
        return POLYA_FAIL(POLYA_INVALID, "there is no item %.0f of %.0f", last, size_of(data));
    const size_t length = last < first ? 0 : (size_t)(last - first) + 1;
    POLYA_SCRATCH size_t *indices = polya_alloc(length, sizeof *indices);
    POLYA_NEED(indices);
    for (size_t i = 0; i < length; i++) {
        POLYA_TRY(polya_poll_every(i, length));
        indices[i] = (size_t)first - 1 + i;
    }
    return polya_select(data, indices, length, result);
}

/* Fisher and Yates's shuffle, inside out. */
static polya_status permutation(void *, const polya_value *args, polya_value *result)
{
    polya_array *order = polya_array_new((size_t)args[0].number);
    POLYA_TRY(polya_give(result, order));
    polya_rng *rng = polya_rng_default();
    for (size_t i = 0; i < order->count; i++) {
        POLYA_TRY(polya_poll_every(i, order->count));
        const size_t j = polya_random_below(rng, i + 1);
        order->values[i] = j < i ? order->values[j] : 0;
        order->values[j] = (double)i + 1;
    }
    return POLYA_OK;
}

static polya_status is_sorted(void *, const polya_value *args, polya_value *result)
{
    *result = polya_flag(false);
    return polya_looks_sorted(args[0], &result->flag);
}

static const polya_function functions[] = {
    {"core.is_sorted",
     {"Whether the data have been sorted or grouped."},
     POLYA_PARAMS({"data", .accepts = POLYA_ANY}),
     "boolean",
     is_sorted},
    {"core.pack",
     {"The data as a packed value, so that they are converted only once."},
     POLYA_PARAMS({"data", .accepts = POLYA_ANY}),
     "any",
     pack},
    {"core.count",
     {"The number of observations."},
     POLYA_PARAMS({"data", .accepts = POLYA_ANY}),
     "integer",
     count},
    {"core.select",
     {"The observations at these indices."},
     POLYA_PARAMS({"data", .accepts = POLYA_ANY},
                  {"indices", .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(1)}),
     "any",
     select_items},
    {"core.slice",
     {"The observations from `first` to `last`."},
     POLYA_PARAMS({"data", .accepts = POLYA_ANY},
                  {"first", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(1)},
                  {"last", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     "any",
     slice},
    {"core.permutation",
     {"1 to n in random order."},
     POLYA_PARAMS({"n", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(0, POLYA_MAX_LENGTH)}),
     "array",
     permutation},
    {},
};

POLYA_BUILTIN(sequence, .summary = "Lists of observations.",
              .types = POLYA_TYPES(&polya_array_type, &polya_matrix_type, &polya_labels_type),
              .functions = functions);
