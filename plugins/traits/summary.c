/* Tallies of traits, kept up to date batch by batch. */
#include "summary.h"

#include <string.h>

#include "polya/montecarlo.h"

static void destroy_summary(void *object)
{
    summary *seen = object;
    polya_dictionary_free(&seen->names);
    polya_dictionary_free(&seen->multiplicities);
    polya_free(seen->traits);
    polya_free(seen->occurrences);
}

static const polya_type summary_type = {POLYA_ABI(polya_type), "trait_summary",
                                        .destroy = destroy_summary};

summary *summary_new(void)
{
    return polya_object_new(&summary_type, sizeof(summary));
}

static polya_status unshare(summary **seen)
{
    const summary *shared = *seen;
    if (shared->object.references == 1)
        return POLYA_OK;
    POLYA_OWNED summary *copy = summary_new();
    POLYA_NEED(copy);
    POLYA_TRY(polya_dictionary_copy(&copy->names, &shared->names));
    POLYA_TRY(polya_dictionary_copy(&copy->multiplicities, &shared->multiplicities));
    copy->trait_capacity = shared->names.count;
    copy->occurrence_capacity = shared->multiplicities.count;
    copy->traits = polya_duplicate(shared->traits, copy->trait_capacity, sizeof *copy->traits);
    copy->occurrences =
        polya_duplicate(shared->occurrences, copy->occurrence_capacity, sizeof(double));
    POLYA_NEED(copy->traits && copy->occurrences);
    polya_release(shared);
    *seen = POLYA_STEAL(copy);
    return POLYA_OK;
}

/* Finds a multiplicity, or adds it with no occurrences. */
static polya_status find_multiplicity(summary *seen, polya_value multiplicity, uint32_t *place)
{
    const size_t known = seen->multiplicities.count;
    if (known == seen->occurrence_capacity)
        POLYA_TRY(polya_reserve(&seen->occurrences, &seen->occurrence_capacity, known + 1,
                                sizeof(double)));
    seen->occurrences[known] = 0;
    return polya_dictionary_add(&seen->multiplicities, multiplicity, place);
}

/* Small, and in integers, since the common traits are added to at every index. */
typedef struct holder_tally {
    uint64_t holders, signature;
} holder_tally;

/* A batch's own tallies, by its own numbers for the traits, before the summary is touched. */
typedef struct staging {
    holder_tally *traits;
    double *repeats;    /* of each trait, its total less its holders */
    summary own;        /* only its multiplicities */
    uint32_t *arrivals; /* the traits in order of appearance */
    size_t arrived;
    uint64_t *steps; /* for a block of rows: how the index's hash changes at each membership */
    size_t step_capacity;
    uint32_t *places; /* in the summary: of each arrival, then of each multiplicity */
} staging;

static void free_staging(staging *staged)
{
    destroy_summary(&staged->own);
    polya_free(staged->traits);
    polya_free(staged->repeats);
    polya_free(staged->arrivals);
    polya_free(staged->steps);
    polya_free(staged->places);
}

/*
 * Some rows, the first of which is index `offset`, as if each count were 1. It is one loop over all
 * their memberships, since a loop over a short row mispredicts its end.
 */
static polya_status stage_holders(staging *staged, sparse_lines rows, size_t count, uint64_t offset)
{
    const size_t first = rows.starts[0], length = rows.starts[count] - first;
    POLYA_TRY(polya_reserve(&staged->steps, &staged->step_capacity, length + 1, sizeof(uint64_t)));
    uint64_t *steps = memset(staged->steps, 0, (length + 1) * sizeof *steps), hash = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t next = scaled_hash(polya_hash_mix(offset + i), 1);
        steps[rows.starts[i] - first] += next - hash;
        hash = next;
    }
    holder_tally *traits = staged->traits;
    hash = 0;
#pragma GCC unroll 4
    for (size_t j = 0; j < length; j++) {
        const uint32_t t = rows.items[first + j].place;
        if (traits[t].holders++ == 0)
            staged->arrivals[staged->arrived++] = t;
        traits[t].signature += hash += steps[j];
    }
    return POLYA_OK;
}

static polya_status stage_repeats(staging *staged, line row, uint64_t index_hash)
{
    for (const membership *here = row.items; here < row.items + row.length; here++)
        if (here->count > 1) {
            uint32_t place;
            POLYA_TRY(find_multiplicity(&staged->own, polya_integer(here->count), &place));
            staged->own.occurrences[place]++;
            staged->repeats[here->place] += here->count - 1;
            staged->traits[here->place].signature +=
                scaled_hash(index_hash, here->count) - scaled_hash(index_hash, 1);
        }
    return POLYA_OK;
}

static polya_status stage(staging *staged, const allocation *batch, double offset, bool presences)
{
    POLYA_NEED(staged->traits = polya_alloc_zeroed(batch->k, sizeof *staged->traits));
    POLYA_NEED(staged->repeats = polya_alloc_zeroed(batch->k, sizeof *staged->repeats));
    POLYA_NEED(staged->arrivals = polya_alloc(batch->k, sizeof *staged->arrivals));
    const bool has_repeats = batch->has_counts && !presences;
    for (size_t first = 0; first < batch->n; first += ROWS_PER_POLL) {
        const size_t count = batch->n - first < ROWS_PER_POLL ? batch->n - first : ROWS_PER_POLL;
        const sparse_lines rows = {batch->rows.starts + first, batch->rows.items};
        const uint64_t index = (uint64_t)offset + first;
        POLYA_TRY(stage_holders(staged, rows, count, index));
        for (size_t i = 0; has_repeats && i < count; i++)
            POLYA_TRY(stage_repeats(staged, line_of(&rows, i), polya_hash_mix(index + i)));
        POLYA_TRY(polya_poll((double)first, (double)batch->n));
    }
    const size_t places = batch->k + staged->own.multiplicities.count;
    POLYA_NEED(staged->places = polya_alloc(places, sizeof *staged->places));
    return POLYA_OK;
}

static polya_status make_places(summary *seen, staging *staged, const allocation *batch)
{
    const size_t known = seen->names.count;
    POLYA_TRY(
        polya_reserve(&seen->traits, &seen->trait_capacity, known + batch->k, sizeof(trait_tally)));
    uint32_t *place = staged->places;
    for (size_t t = 0; t < batch->k; t++)
        POLYA_TRY(
            polya_dictionary_add(&seen->names, batch->names->items[staged->arrivals[t]], place++));
    for (size_t t = known; t < seen->names.count; t++)
        seen->traits[t] = (trait_tally){};
    for (size_t j = 0; j < staged->own.multiplicities.count; j++)
        POLYA_TRY(find_multiplicity(seen, staged->own.multiplicities.keys[j], place++));
    return POLYA_OK;
}

static void commit(summary *seen, const staging *staged)
{
    const uint32_t *place = staged->places;
    for (size_t t = 0; t < staged->arrived; t++) {
        const holder_tally *added = &staged->traits[staged->arrivals[t]];
        trait_tally *trait = &seen->traits[*place++];
        trait->holders += (double)added->holders;
        trait->total += (double)added->holders + staged->repeats[staged->arrivals[t]];
        trait->signature += added->signature;
    }
    for (size_t j = 0; j < staged->own.multiplicities.count; j++)
        seen->occurrences[*place++] += staged->own.occurrences[j];
}

polya_status summary_add(summary **seen, const allocation *batch, double offset, bool presences)
{
    [[gnu::cleanup(free_staging)]] staging staged = {};
    POLYA_TRY(stage(&staged, batch, offset, presences));
    POLYA_TRY(unshare(seen));
    const size_t names = (*seen)->names.count, multiplicities = (*seen)->multiplicities.count;
    const polya_status status = make_places(*seen, &staged, batch);
    if (status == POLYA_OK) {
        commit(*seen, &staged);
    } else {
        polya_dictionary_truncate(&(*seen)->names, names);
        polya_dictionary_truncate(&(*seen)->multiplicities, multiplicities);
    }
    return status;
}

/* Numbers the distinct traits, so that copies share a number; the caller frees the list. */
static polya_status group_copies(const summary *seen, size_t **kinds)
{
    const size_t k = seen->names.count;
    POLYA_SCRATCH uint64_t *signatures = polya_alloc(k, sizeof *signatures);
    POLYA_NEED(signatures && (*kinds = polya_alloc(k, sizeof **kinds)));
    for (size_t t = 0; t < k; t++)
        signatures[t] = seen->traits[t].signature;
    size_t distinct;
    return polya_group_identical(signatures, k, *kinds, &distinct);
}

enum { NAMES, HOLDERS, TOTALS, KINDS, MULTIPLICITIES, OCCURRENCES, FIELDS };

#define WHOLE_FROM(least) .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(least)

const polya_param summary_state[] = {
    [NAMES] = {"names", .accepts = POLYA_LABELS},
    [HOLDERS] = {"holders", WHOLE_FROM(1)},
    [TOTALS] = {"totals", WHOLE_FROM(1)},
    [KINDS] = {"kinds", WHOLE_FROM(1)},
    [MULTIPLICITIES] = {"multiplicities", WHOLE_FROM(2)},
    [OCCURRENCES] = {"occurrences", WHOLE_FROM(1)},
    {},
};

static double *numbers(const polya_value *fields, size_t field)
{
    return ((const polya_array *)fields[field].object)->values;
}

polya_status summary_write(const summary *seen, polya_value *fields)
{
    const size_t k = seen->names.count, distinct = seen->multiplicities.count;
    POLYA_OWNED polya_table *names = polya_dictionary_keys(&seen->names);
    POLYA_SCRATCH size_t *kinds = nullptr;
    POLYA_TRY(names_to_labels(names, &fields[NAMES]));
    POLYA_TRY(group_copies(seen, &kinds));
    for (size_t field = HOLDERS; field < FIELDS; field++)
        POLYA_TRY(polya_give(&fields[field], polya_array_new(field <= KINDS ? k : distinct)));
    for (size_t t = 0; t < k; t++) {
        numbers(fields, HOLDERS)[t] = seen->traits[t].holders;
        numbers(fields, TOTALS)[t] = seen->traits[t].total;
        numbers(fields, KINDS)[t] = (double)kinds[t] + 1;
    }
    for (size_t j = 0; j < distinct; j++) {
        numbers(fields, MULTIPLICITIES)[j] = seen->multiplicities.keys[j].number;
        numbers(fields, OCCURRENCES)[j] = seen->occurrences[j];
    }
    return POLYA_OK;
}

static polya_status read_traits(summary *seen, const polya_value *fields, double n, bool presences)
{
    const size_t k = seen->names.count;
    POLYA_TRY(polya_reserve(&seen->traits, &seen->trait_capacity, k, sizeof *seen->traits));
    for (size_t t = 0; t < k; t++) {
        const trait_tally trait = {numbers(fields, HOLDERS)[t], numbers(fields, TOTALS)[t],
                                   membership_hash((uint64_t)numbers(fields, KINDS)[t], 0)};
        if (trait.holders > n || trait.total < trait.holders ||
            (presences && trait.total > trait.holders))
            return POLYA_FAIL(POLYA_INVALID, "the counts of trait %zu are impossible", t + 1);
        seen->traits[t] = trait;
    }
    return POLYA_OK;
}

polya_status summary_read(summary *empty, const polya_value *fields, double n, bool presences)
{
    const size_t distinct = presences ? 0 : polya_points_of(fields[MULTIPLICITIES]).count;
    POLYA_TRY(names_from_labels(fields[NAMES].object, &empty->names));
    for (size_t field = HOLDERS; field < FIELDS; field++)
        if (polya_points_of(fields[field]).count !=
            (field <= KINDS ? empty->names.count : distinct))
            return POLYA_FAIL(POLYA_INVALID, "%s has the wrong length", summary_state[field].name);
    for (size_t j = 0; j < distinct; j++) {
        uint32_t place;
        POLYA_TRY(
            find_multiplicity(empty, polya_integer(numbers(fields, MULTIPLICITIES)[j]), &place));
        empty->occurrences[place] += numbers(fields, OCCURRENCES)[j];
    }
    return read_traits(empty, fields, n, presences);
}

static void destroy_digest(void *object)
{
    polya_release(((digest *)object)->tally);
}

static const polya_type digest_type = {POLYA_ABI(polya_type), "trait_digest",
                                       .destroy = destroy_digest};

static polya_status count_copies(const summary *seen, double *log_copies)
{
    POLYA_SCRATCH size_t *kinds = nullptr;
    POLYA_SCRATCH double *copies = polya_alloc_zeroed(seen->names.count, sizeof *copies);
    POLYA_NEED(copies);
    POLYA_TRY(group_copies(seen, &kinds));
    for (size_t t = 0; t < seen->names.count; t++)
        if (++copies[kinds[t]] > 1)
            *log_copies += log(copies[kinds[t]]);
    return POLYA_OK;
}

polya_status digest_new(const summary *seen, digest **made)
{
    const size_t k = seen->names.count;
    POLYA_OWNED digest *spectrum = polya_object_new(&digest_type, sizeof *spectrum);
    POLYA_NEED(spectrum);
    POLYA_SCRATCH double *totals = polya_alloc(k, sizeof *totals);
    POLYA_NEED(totals);
    for (size_t t = 0; t < k; t++) {
        totals[t] = seen->traits[t].total;
        spectrum->memberships += seen->traits[t].holders;
    }
    POLYA_TRY(polya_tally_of_spectrum(totals, nullptr, k, &spectrum->tally));
    spectrum->count = spectrum->tally->spectrum.size;
    spectrum->totals = spectrum->tally->spectrum.times;
    spectrum->traits = spectrum->tally->spectrum.labels;
    POLYA_TRY(count_copies(seen, &spectrum->log_copies));
    *made = POLYA_STEAL(spectrum);
    return POLYA_OK;
}

size_t digest_find(const digest *spectrum, double total)
{
    size_t low = 0, high = spectrum->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (spectrum->totals[middle] < total)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
