/*
 * A radix sort that adapts to the range of its keys. A large input is first dealt into buckets that
 * fit the cache. A bucket is sorted on its leading bits alone, and the few runs that tie on those
 * bits are then sorted in the same way.
 */
#include "polya/sort.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "polya/memory.h"
#include "polya/work.h"

enum {
    INSERTION_LIMIT = 24,
    MAX_DIGIT_BITS = 11,
    CACHE_LIMIT = 1 << 16, /* items that are sorted without being dealt */
    BUCKET_SIZE = 1 << 13,
    MAX_BUCKETS = 1 << 10,
    BIN_BITS = 16,
    SAMPLE_STRIDE = 31,
    CHUNKS = 16
};

/* A weight or an index, which travels with its value. */
typedef uint64_t __attribute__((may_alias)) cargo;
_Static_assert(sizeof(size_t) == sizeof(cargo), "an index must travel as a weight does");

typedef struct items {
    double *values;
    cargo *cargo; /* may be NULL */
} items;

/* Maps the keys from `low` on to consecutive bins. */
typedef struct binning {
    uint64_t low;
    unsigned shift;
} binning;

static items items_at(items all, size_t start)
{
    return (items){all.values + start, all.cargo ? all.cargo + start : NULL};
}

/* An integer that orders as the double does. Adding 0 turns -0 into 0. */
static inline uint64_t key_of(double value)
{
    const double plain = value + 0.0;
    uint64_t bits;
    memcpy(&bits, &plain, sizeof bits);
    const uint64_t key = bits ^ ((uint64_t)((int64_t)bits >> 63) | UINT64_C(1) << 63);
    return isnan(value) ? UINT64_MAX : key;
}

static inline size_t bin_of(double value, binning scale)
{
    return (key_of(value) - scale.low) >> scale.shift;
}

static unsigned bit_length(uint64_t number)
{
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

/* Spreads the values over 2^bits bins. Returns false if they are in order already. */
POLYA_VECTORIZED static bool find_scale(const double *values, size_t count, unsigned bits,
                                        binning *found)
{
    uint64_t low = key_of(values[0]), high = low, descents = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : descents)
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = key_of(values[i]);
        low = key < low ? key : low;
        high = key > high ? key : high;
        descents += key < key_of(values[i - 1]);
    }
    const unsigned length = bit_length(high - low);
    *found = (binning){low, length > bits ? length - bits : 0};
    return descents > 0;
}

static void insertion_sort(items run, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const double value = run.values[i];
        const cargo carried = run.cargo ? run.cargo[i] : 0;
        size_t place = i;
        for (; place > 0 && key_of(run.values[place - 1]) > key_of(value); place--) {
            run.values[place] = run.values[place - 1];
            if (run.cargo)
                run.cargo[place] = run.cargo[place - 1];
        }
        run.values[place] = value;
        if (run.cargo)
            run.cargo[place] = carried;
    }
}

static void counts_to_starts(size_t *counts, size_t length)
{
    for (size_t i = 0, start = 0; i < length; i++) {
        const size_t count = counts[i];
        counts[i] = start;
        start += count;
    }
}

static void radix_pass(items from, items to, size_t count, binning scale, size_t mask, size_t *next)
{
    counts_to_starts(next, mask + 1);
    for (size_t i = 0; i < count; i++) {
        const size_t place = next[bin_of(from.values[i], scale) & mask]++;
        to.values[place] = from.values[i];
        if (from.cargo)
            to.cargo[place] = from.cargo[i];
    }
}

/* Orders the items by their bins, which have two digits. */
__attribute__((noinline)) static void sort_bins(items run, items spare, size_t count, binning fine,
                                                unsigned digit_bits)
{
    const size_t mask = ((size_t)1 << digit_bits) - 1;
    size_t minor[1 << MAX_DIGIT_BITS], major[1 << MAX_DIGIT_BITS];
    memset(minor, 0, (mask + 1) * sizeof *minor);
    memset(major, 0, (mask + 1) * sizeof *major);
    for (size_t i = 0; i < count; i++) {
        const size_t bin = bin_of(run.values[i], fine);
        minor[bin & mask]++;
        major[bin >> digit_bits]++;
    }
    radix_pass(run, spare, count, fine, mask, minor);
    radix_pass(spare, run, count, (binning){fine.low, fine.shift + digit_bits}, mask, major);
}

static void sort_run(items run, items spare, size_t count)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(run, count);
        return;
    }
    const unsigned wanted = bit_length(count) / 2 + 3; /* about 32 bins an item, so few ties */
    const unsigned digit_bits = wanted < MAX_DIGIT_BITS ? wanted : MAX_DIGIT_BITS;
    binning fine;
    if (!find_scale(run.values, count, 2 * digit_bits, &fine))
        return;
    sort_bins(run, spare, count, fine, digit_bits);
    for (size_t i = 1; i < count; i++) {
        if (run.values[i - 1] <= run.values[i])
            continue;
        const size_t bin = bin_of(run.values[i], fine);
        size_t start = i;
        while (start > 0 && bin_of(run.values[start - 1], fine) == bin)
            start--;
        while (i + 1 < count && bin_of(run.values[i + 1], fine) == bin)
            i++;
        sort_run(items_at(run, start), spare, i + 1 - start);
    }
}

static polya_status sort_in_place(items run, size_t count)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(run, count);
        return POLYA_OK;
    }
    POLYA_SCRATCH double *spare = polya_alloc(count, (run.cargo ? 2 : 1) * sizeof *spare);
    POLYA_NEED(spare);
    sort_run(run, (items){spare, run.cargo ? (cargo *)spare + count : NULL}, count);
    return POLYA_OK;
}

/* Deals a large input into buckets, each a range of consecutive bins. */
typedef struct dealer {
    items from, to;
    size_t count, bucket_count;
    binning scale;
    uint32_t sampled[1 << BIN_BITS];
    uint16_t bucket_of[1 << BIN_BITS];
    size_t next[CHUNKS][MAX_BUCKETS + 1];
    size_t starts[MAX_BUCKETS + 2];
} dealer;

/* A sample chooses the buckets' edges, so that they are about equally full under any law. */
static void choose_buckets(dealer *self)
{
    for (size_t i = 0; i < self->count; i += SAMPLE_STRIDE)
        self->sampled[bin_of(self->from.values[i], self->scale)]++;
    const size_t even = self->count / (MAX_BUCKETS - 1);
    const size_t quota = (even > BUCKET_SIZE ? even : BUCKET_SIZE) / SAMPLE_STRIDE + 1;
    size_t bucket = 0, held = 0;
    for (size_t bin = 0; bin < POLYA_COUNT(self->sampled); bin++) {
        self->bucket_of[bin] = (uint16_t)bucket;
        held += self->sampled[bin];
        if (held >= quota) {
            bucket++;
            held = 0;
        }
    }
    self->bucket_count = bucket + 1;
}

static polya_status count_chunk(void *context, size_t chunk)
{
    dealer *self = context;
    const binning scale = self->scale;
    const size_t end = self->count * (chunk + 1) / CHUNKS;
    for (size_t i = self->count * chunk / CHUNKS; i < end; i++)
        self->next[chunk][self->bucket_of[bin_of(self->from.values[i], scale)]]++;
    return POLYA_OK;
}

static void place_buckets(dealer *self)
{
    size_t start = 0;
    for (size_t bucket = 0; bucket < self->bucket_count; bucket++) {
        for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
            const size_t count = self->next[chunk][bucket];
            self->next[chunk][bucket] = start;
            start += count;
        }
        self->starts[bucket + 1] = start;
    }
}

static polya_status deal_chunk(void *context, size_t chunk)
{
    dealer *self = context;
    const items from = self->from, to = self->to;
    const binning scale = self->scale;
    const size_t end = self->count * (chunk + 1) / CHUNKS;
    for (size_t i = self->count * chunk / CHUNKS; i < end; i++) {
        if (i % CACHE_LIMIT == 0)
            POLYA_TRY(polya_poll(0, 0));
        const size_t place = self->next[chunk][self->bucket_of[bin_of(from.values[i], scale)]]++;
        to.values[place] = from.values[i];
        if (from.cargo)
            to.cargo[place] = from.cargo[i];
    }
    return POLYA_OK;
}

static polya_status sort_bucket(void *context, size_t bucket)
{
    const dealer *self = context;
    const size_t start = self->starts[bucket];
    return sort_in_place(items_at(self->to, start), self->starts[bucket + 1] - start);
}

static polya_status deal_and_sort(items from, items to, size_t count, binning scale)
{
    POLYA_SCRATCH dealer *self = polya_alloc_zeroed(1, sizeof *self);
    POLYA_NEED(self);
    self->from = from;
    self->to = to;
    self->count = count;
    self->scale = scale;
    choose_buckets(self);
    POLYA_TRY(polya_parallel_for(CHUNKS, count_chunk, self));
    place_buckets(self);
    POLYA_TRY(polya_parallel_for(CHUNKS, deal_chunk, self));
    return polya_parallel_for(self->bucket_count, sort_bucket, self);
}

/* Only reads `from`. */
static polya_status sort_items(items from, items to, size_t count)
{
    binning scale;
    if (count == 0)
        return POLYA_OK;
    if (count > CACHE_LIMIT && find_scale(from.values, count, BIN_BITS, &scale))
        return deal_and_sort(from, to, count, scale);
    memcpy(to.values, from.values, count * sizeof *to.values);
    if (from.cargo)
        memcpy(to.cargo, from.cargo, count * sizeof *to.cargo);
    return count > CACHE_LIMIT ? POLYA_OK : sort_in_place(to, count);
}

polya_status polya_sort_into(const double *values, const double *weights, size_t count,
                             double *sorted, double *sorted_weights)
{
    return sort_items((items){(double *)values, (cargo *)weights},
                      (items){sorted, weights ? (cargo *)sorted_weights : NULL}, count);
}

polya_status polya_sort_weighted(double *values, double *weights, size_t count)
{
    if (count <= CACHE_LIMIT)
        return sort_in_place((items){values, (cargo *)weights}, count);
    POLYA_SCRATCH double *old_values = polya_duplicate(values, count, sizeof *values);
    POLYA_NEED(old_values);
    POLYA_SCRATCH double *old_weights =
        weights ? polya_duplicate(weights, count, sizeof *weights) : NULL;
    POLYA_NEED(old_weights || !weights);
    return polya_sort_into(old_values, old_weights, count, values, weights);
}

polya_status polya_sort(double *values, size_t count)
{
    return polya_sort_weighted(values, NULL, count);
}

polya_status polya_argsort(const double *values, size_t count, size_t *order, double *sorted)
{
    POLYA_SCRATCH cargo *indices = polya_alloc(count, sizeof *indices);
    POLYA_SCRATCH double *unwanted = polya_alloc(sorted ? 0 : count, sizeof *unwanted);
    POLYA_NEED(indices && unwanted);
    for (size_t i = 0; i < count; i++)
        indices[i] = i;
    return sort_items((items){(double *)values, indices},
                      (items){sorted ? sorted : unwanted, (cargo *)order}, count);
}
