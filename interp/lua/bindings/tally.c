/* Tallies in Lua. */
#include "polya/tally.h"
#include "lua/builtin.h"

#define COUNTS POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_BETWEEN(0, POLYA_MAX_COUNT)

static polya_status check_lengths(const char *first_name, polya_value first,
                                  const char *second_name, const polya_array *second)
{
    const polya_object *object = first.object;
    const size_t count = object->type->sequence->count(object);
    if (count != second->count)
        return POLYA_FAIL(POLYA_INVALID, "%s has %zu items and %s has %zu, but they must match",
                          first_name, count, second_name, second->count);
    return POLYA_OK;
}

static polya_status call_tally(void *, const polya_value *args, polya_value *result)
{
    const polya_array *counts = args[1].object;
    if (counts && polya_as(args[0], &polya_tally_type))
        return POLYA_FAIL(POLYA_INVALID, "values is a tally, which has its counts already");
    if (counts)
        POLYA_TRY(check_lengths("values", args[0], "counts", counts));
    polya_tally *tally;
    POLYA_TRY(polya_tally_of(args[0], counts ? counts->values : nullptr, &tally));
    return polya_give(result, tally);
}

static polya_status call_from_counts(void *self, const polya_value *args, polya_value *result)
{
    const polya_array *abundances = args[0].object;
    POLYA_OWNED polya_array *labels = polya_array_new(abundances->count);
    POLYA_NEED(labels);
    for (size_t i = 0; i < labels->count; i++)
        labels->values[i] = (double)(i + 1);
    return call_tally(self, (polya_value[]){polya_wrap(labels), args[0]}, result);
}

static polya_status give_spectrum(const double *times, const double *labels, size_t size,
                                  polya_value *result)
{
    polya_tally *tally;
    POLYA_TRY(polya_tally_of_spectrum(times, labels, size, &tally));
    return polya_give(result, tally);
}

static polya_status check_class(polya_field entry)
{
    const polya_range range = POLYA_BETWEEN(1, POLYA_MAX_COUNT);
    const double times = entry.key.number, labels = entry.value.number;
    if (!polya_is_number(entry.key) || !polya_range_holds(range, times) || times != floor(times))
        return POLYA_FAIL(POLYA_INVALID,
                          "the spectrum has the key %s, but a key is how often labels were seen, "
                          "a whole number from 1",
                          polya_show(entry.key).text);
    if (!polya_is_number(entry.value) || labels != floor(labels) ||
        (labels != 0 && !polya_range_holds(range, labels)))
        return POLYA_FAIL(POLYA_INVALID,
                          "the spectrum has %s at [%.0f], but that is a number of labels, a whole "
                          "number from 0 to %g",
                          polya_show(entry.value).text, times, range.high);
    return POLYA_OK;
}

/* Entry `index` of an array, or of a table's items followed by its fields. */
static polya_field entry_of(polya_value keyed, size_t index)
{
    const polya_array *array = polya_as(keyed, &polya_array_type);
    const polya_table *table = keyed.object;
    const polya_value position = polya_integer((double)(index + 1));
    if (array)
        return (polya_field){position, polya_number(array->values[index])};
    return index < table->count ? (polya_field){position, table->items[index]}
                                : table->fields[index - table->count];
}

static polya_status spectrum_from_keys(polya_value keyed, polya_value *result)
{
    const polya_table *table = polya_as(keyed, &polya_table_type);
    const size_t size = table ? table->count + table->field_count : polya_points_of(keyed).count;
    POLYA_SCRATCH double *times = polya_alloc(2 * size, sizeof *times);
    POLYA_NEED(times);
    for (size_t i = 0; i < size; i++) {
        polya_field entry = entry_of(keyed, i);
        if (polya_is_nil(entry.value))
            entry.value = polya_integer(0);
        POLYA_TRY(check_class(entry));
        times[i] = entry.key.number;
        times[size + i] = entry.value.number;
    }
    return give_spectrum(times, times + size, size, result);
}

static polya_status call_from_spectrum(void *, const polya_value *args, polya_value *result)
{
    const polya_tally *tally = polya_as(args[0], &polya_tally_type);
    const polya_array *times = polya_as(args[0], &polya_array_type), *labels = args[1].object;
    if (labels && !times)
        return POLYA_FAIL(POLYA_INVALID, "times is %s, but beside labels it must be a list",
                          polya_show(args[0]).text);
    if (tally)
        return give_spectrum(tally->spectrum.times, tally->spectrum.labels, tally->spectrum.size,
                             result);
    if (!labels)
        return spectrum_from_keys(args[0], result);
    POLYA_TRY(check_lengths("times", args[0], "labels", labels));
    return give_spectrum(times->values, labels->values, times->count, result);
}

static polya_status get_n(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer(((const polya_tally *)self)->spectrum.n);
    return POLYA_OK;
}

static polya_status get_k(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer(((const polya_tally *)self)->spectrum.k);
    return POLYA_OK;
}

static polya_status get_listed(void *self, const polya_value *, polya_value *result)
{
    *result = polya_flag(((const polya_tally *)self)->listed);
    return POLYA_OK;
}

static polya_status call_spectrum(void *self, const polya_value *, polya_value *result)
{
    const polya_spectrum *spectrum = &((const polya_tally *)self)->spectrum;
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_table_give(result->object, "times",
                               polya_array_from(spectrum->times, spectrum->size)));
    return polya_table_give(result->object, "labels",
                            polya_array_from(spectrum->labels, spectrum->size));
}

static polya_status call_values(void *self, const polya_value *, polya_value *result)
{
    return polya_tally_values(self, result);
}

static polya_status call_counts(void *self, const polya_value *, polya_value *result)
{
    polya_array *counts;
    POLYA_TRY(polya_tally_counts(self, &counts));
    return polya_give(result, counts);
}

static polya_status call_subsample(void *self, const polya_value *args, polya_value *result)
{
    polya_tally *subsample;
    POLYA_TRY(polya_tally_subsample(self, args[0].number, polya_rng_default(), &subsample));
    return polya_give(result, subsample);
}

static const polya_function functions[] = {
    {"tally",
     {.summary = "Counts observations: labels, numbers, or the rows of a matrix.",
      .details = "The values are kept in ascending order, numbers before strings, so nothing is "
                 "left of the order of the data. The counts of a repeated value add up.",
      .example = "print(tally{'oak', 'ash', 'oak'})\nprint(tally({'oak', 'ash'}, {2e9, 5}))"},
     POLYA_PARAMS({"values", "the observations",
                   POLYA_ARRAY | POLYA_MATRIX | POLYA_LABELS | POLYA_OR_ONE, &polya_tally_type},
                  {"counts", "how often each was seen; once, if left out", POLYA_OR_ONE | COUNTS,
                   .optional = true}),
     "tally",
     call_tally},
    {"tally.counts",
     {.summary = "The tally in which label i was seen abundances[i] times.",
      .example = "print(tally.counts{12, 1, 0, 4, 1})"},
     POLYA_PARAMS({"abundances", "one count for each label", COUNTS}),
     "tally",
     call_from_counts},
    {"tally.spectrum",
     {.summary = "A tally from its spectrum: how many labels were seen once, twice, and so on.",
      .details = "Its labels are 1 to k by ascending count, so equal spectra are the same data, "
                 "and its size does not depend on k. Only a model on labels that has seen nothing "
                 "accepts one. Given a tally, this forgets which label had which count.",
      .example = "print(tally.spectrum{[1] = 346, [2] = 57, [55] = 1})\n"
                 "print(tally.spectrum({1, 2, 55}, {346, 57, 1}))"},
     POLYA_PARAMS({"times", "the times seen; or alone, numbers of labels keyed by times seen",
                   POLYA_TABLE | COUNTS, .type = &polya_tally_type},
                  {"labels", "how many labels were seen that often", COUNTS, .optional = true}),
     "tally",
     call_from_spectrum},
    {}};

static const polya_function methods[] = {
    {"n",
     {.summary = "The number of observations.", .example = "print(tally{7, 7, 9}.n)"},
     .returns = "integer",
     get_n,
     POLYA_PROPERTY},
    {"k",
     {.summary = "The number of distinct values.", .example = "print(tally{7, 7, 9}.k)"},
     .returns = "integer",
     get_k,
     POLYA_PROPERTY},
    {"listed",
     {.summary = "Whether the tally lists its values, as all do but spectra.",
      .example = "print(tally{7, 7, 9}.listed, tally.spectrum{1, 1}.listed)"},
     .returns = "boolean",
     get_listed,
     POLYA_PROPERTY},
    {"spectrum",
     {.summary = "Two arrays, times and labels: labels[j] values were seen times[j] times.",
      .example = "local s = tally{7, 7, 8, 9}:spectrum()\nprint(s.times, s.labels)"},
     .returns = "table",
     call_spectrum},
    {"values",
     {.summary = "The distinct values, in ascending order.",
      .example = "print(tally{'oak', 'ash', 'oak'}:values())"},
     .returns = "array|matrix|labels",
     call_values},
    {"counts",
     {.summary = "How often each of the values was seen.",
      .example = "print(tally{'oak', 'ash', 'oak'}:counts())"},
     .returns = "array",
     call_counts},
    {"subsample",
     {.summary = "The tally of some of the observations, taken at random without replacement.",
      .details = "The draw is exact. Its time grows with k, not n; a spectrum gives a spectrum, in "
                 "a time that grows with its distinct counts.",
      .example = "print(tally.spectrum{[1] = 1e9, [40] = 1e6}:subsample(1e8))"},
     POLYA_PARAMS({"size", "how many to take", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     "tally",
     call_subsample},
    {}};

POLYA_BUILTIN(tally, .summary = "Observations as counts.", .types = POLYA_TYPES(&polya_tally_type),
              .functions = functions,
              .extensions = POLYA_EXTENSIONS({.type = &polya_tally_type, .methods = methods}));
