/* The tally as a value: reading, printing and saving it. */
#include <math.h>
#include <string.h>

#include "core/tally/listing.h"
#include "polya/param.h"

/* A spectrum with more labels than this is fingerprinted by its classes, not label by label. */
constexpr double MOST_LABELS_HASHED = 65536;

polya_tally *polya_tally_new(void)
{
    polya_tally *tally = polya_object_new(&polya_tally_type, sizeof *tally);
    if (tally) {
        tally->listed = true;
        tally->dimension = 1;
    }
    return tally;
}

static void destroy(void *object)
{
    polya_tally *tally = object;
    polya_dictionary_free(&tally->values);
    polya_free(tally->counts);
    polya_free(tally->ranked);
    polya_free((void *)tally->spectrum.times);
    polya_free((void *)tally->spectrum.labels);
}

double polya_tally_count(const polya_tally *tally, polya_value key)
{
    if (tally->listed) {
        const uint32_t index = polya_dictionary_find(&tally->values, key);
        return index == POLYA_ABSENT ? 0 : tally->counts[index];
    }
    if (!polya_is_number(key) || key.number < 1 || key.number != floor(key.number))
        return 0;
    double last = 0;
    for (size_t j = 0; j < tally->spectrum.size; j++) {
        last += tally->spectrum.labels[j];
        if (key.number <= last)
            return tally->spectrum.times[j];
    }
    return 0;
}

const double *polya_tally_point(const polya_tally *tally, size_t index)
{
    const polya_value *key = &tally->values.keys[index];
    const polya_text *bytes = key->object;
    return bytes ? (const void *)bytes->bytes : &key->number;
}

static polya_status values_as_labels(const polya_tally *tally, polya_value *values)
{
    POLYA_OWNED polya_table *levels = polya_dictionary_keys(&tally->values);
    POLYA_NEED(levels);
    POLYA_TRY(polya_give(values, polya_labels_new(levels->count, levels)));
    for (uint32_t i = 0; i < levels->count; i++)
        ((polya_labels *)values->object)->codes[i] = i;
    return POLYA_OK;
}

polya_status polya_tally_values(const polya_tally *tally, polya_value *values)
{
    const size_t count = (size_t)tally->spectrum.k, dimension = tally->dimension;
    if (tally->texts > 0)
        return values_as_labels(tally, values);
    POLYA_TRY(polya_give(values, dimension > 1 ? (void *)polya_matrix_new(count, dimension)
                                               : (void *)polya_array_new(count)));
    double *numbers = (double *)polya_points_of(*values).values;
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0; axis < dimension; axis++)
            *numbers++ = tally->listed ? polya_tally_point(tally, i)[axis] : (double)(i + 1);
    return POLYA_OK;
}

polya_status polya_tally_counts(const polya_tally *tally, polya_array **counts)
{
    POLYA_NEED(*counts = polya_array_new((size_t)tally->spectrum.k));
    double *next = (*counts)->values;
    for (size_t i = 0; i < tally->values.count; i++)
        *next++ = tally->counts[i];
    for (size_t j = 0; !tally->listed && j < tally->spectrum.size; j++)
        for (size_t i = 0; i < (size_t)tally->spectrum.labels[j]; i++)
            *next++ = tally->spectrum.times[j];
    return POLYA_OK;
}

static uint64_t value_hash(const polya_tally *tally, size_t index)
{
    if (tally->dimension == 1)
        return polya_hash(tally->values.keys[index]);
    const polya_matrix row = {.rows = 1,
                              .columns = tally->dimension,
                              .values = (double *)polya_tally_point(tally, index)};
    return polya_matrix_type.sequence->hash(&row, 0);
}

static uint64_t spectrum_fingerprint(const polya_spectrum *spectrum)
{
    uint64_t sum = 0, label = 0;
    for (size_t j = 0; j < spectrum->size; j++) {
        const uint64_t times = (uint64_t)spectrum->times[j], labels = (uint64_t)spectrum->labels[j];
        if (spectrum->k > MOST_LABELS_HASHED)
            sum += polya_hash_mix(polya_hash_mix(times) + labels);
        else
            for (uint64_t i = 0; i < labels; i++)
                sum += times * polya_hash(polya_number((double)++label));
    }
    return sum;
}

static void summarize(const void *object, double *n, uint64_t *fingerprint)
{
    const polya_tally *tally = object;
    *n = tally->spectrum.n;
    *fingerprint = tally->listed ? 0 : spectrum_fingerprint(&tally->spectrum);
    for (size_t i = 0; i < tally->values.count; i++)
        *fingerprint += (uint64_t)tally->counts[i] * value_hash(tally, i);
}

static size_t count_observations(const void *object)
{
    return (size_t)((const polya_tally *)object)->spectrum.n;
}

static void describe(const void *object, FILE *out)
{
    enum { CLASSES_SHOWN = 3 };
    const polya_tally *tally = object;
    const polya_spectrum *spectrum = &tally->spectrum;
    fprintf(out, "tally, n = %.0f, k = %.0f", spectrum->n, spectrum->k);
    if (tally->dimension > 1)
        fprintf(out, " in R^%zu", tally->dimension);
    if (spectrum->size == 0)
        return;
    for (size_t j = 0; j < spectrum->size; j++) {
        if (j < CLASSES_SHOWN || j + 1 == spectrum->size)
            fprintf(out, "%s[%.0f] = %.0f", j == 0 ? ", spectrum {" : ", ", spectrum->times[j],
                    spectrum->labels[j]);
        else if (j == CLASSES_SHOWN)
            fputs(", ...", out);
    }
    fputc('}', out);
}

const polya_param tally_state[] = {
    {"values", "the distinct values; absent in a spectrum",
     POLYA_ARRAY | POLYA_MATRIX | POLYA_LABELS, .optional = true},
    {"times", "how often each value, or each class of a spectrum, was seen",
     POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_BETWEEN(1, POLYA_MAX_COUNT)},
    {"labels", "how many labels each class of a spectrum has", POLYA_ARRAY | POLYA_WHOLE,
     .range = POLYA_BETWEEN(1, POLYA_MAX_COUNT), .optional = true},
    {}};

polya_status tally_write(const void *object, polya_value *fields)
{
    const polya_tally *tally = object;
    if (tally->listed) {
        polya_array *counts = nullptr;
        POLYA_TRY(polya_tally_counts(tally, &counts));
        fields[1] = polya_wrap(counts);
        return polya_tally_values(tally, &fields[0]);
    }
    const polya_spectrum *spectrum = &tally->spectrum;
    POLYA_TRY(polya_give(&fields[1], polya_array_from(spectrum->times, spectrum->size)));
    return polya_give(&fields[2], polya_array_from(spectrum->labels, spectrum->size));
}

polya_status tally_read(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_array *times = fields[1].object, *labels = fields[2].object;
    const polya_object *paired = labels ? fields[2].object : fields[0].object;
    if (!paired || (labels && fields[0].object) ||
        paired->type->sequence->count(paired) != times->count)
        return POLYA_FAIL(POLYA_INVALID, "a tally needs values or labels, one for each of times");
    POLYA_OWNED polya_tally *tally = nullptr;
    if (labels) {
        POLYA_TRY(polya_tally_of_spectrum(times->values, labels->values, times->count, &tally));
    } else {
        POLYA_NEED(tally = polya_tally_new());
        POLYA_TRY(tally_add_counted(&tally, fields[0], times->values, nullptr, nullptr));
    }
    return polya_give(result, POLYA_STEAL(tally));
}

const polya_type polya_tally_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "tally",
    .doc = {.summary = "Observations kept as counts, so that n may be as large as 10^15.",
            .example = "print(tally{'oak', 'ash', 'oak'})"},
    .destroy = destroy,
    .describe = describe,
    .state = tally_state,
    .state_version = 1,
    .write = tally_write,
    .read = tally_read,
    .sequence = &(const polya_sequence){.count = count_observations, .summarize = summarize},
};
