/* A large input is dealt into buckets that fit the cache, and each of those is sorted as a run. */
#include "polya/sort.h"

#include "core/sort/run.h"
#include "polya/memory.h"
#include "polya/work.h"

enum {
    CACHE_LIMIT = 1 << 16,  /* items that are sorted without being dealt */
    BUCKET_LIMIT = 1 << 19, /* a bucket with more is dealt again */
    BUCKET_SIZE = 1 << 12,
    MAX_BUCKETS = 1 << 10,
    BIN_BITS = 16,
    SAMPLE_STRIDE = 61,
    MAX_SAMPLE = 1 << 17,
    CHUNKS = 16,
    LOOK_AHEAD = 16, /* the processor cannot follow so many buckets by itself */
    BLOCK = 1 << 10
};

/* Deals a large input into buckets, each a range of consecutive bins. */
typedef struct dealer {
    items from, to;
    size_t count, bucket_count;
    key_range ranges[CHUNKS];
    binning scale;
    uint32_t sampled[1 << BIN_BITS];
    uint16_t bucket_of[1 << BIN_BITS];
    size_t next[CHUNKS][MAX_BUCKETS + 1];
    size_t starts[MAX_BUCKETS + 2];
} dealer;

static size_t chunk_start(const dealer *self, size_t chunk)
{
    return self->count * chunk / CHUNKS;
}

static size_t block_length(size_t start, size_t end)
{
    return end - start < BLOCK ? end - start : BLOCK;
}

/* Chunks overlap by an item, so that a descent between them shows. */
static polya_status survey_chunk(void *context, size_t chunk)
{
    dealer *self = context;
    const size_t start = chunk_start(self, chunk) - (chunk > 0);
    self->ranges[chunk] =
        sort_find_range(self->from.values + start, chunk_start(self, chunk + 1) - start);
    return POLYA_OK;
}

static key_range whole_range(const dealer *self)
{
    key_range whole = self->ranges[0];
    for (const key_range *part = self->ranges; part < self->ranges + CHUNKS; part++) {
        whole.low = part->low < whole.low ? part->low : whole.low;
        whole.high = part->high > whole.high ? part->high : whole.high;
        whole.is_in_order &= part->is_in_order;
    }
    return whole;
}

/*
 * A sample chooses the buckets' edges, so that they are about equally full under any law. The first
 * bin and each crowded one stand alone, so that a bucket which is dealt again has a narrower range.
 */
static void choose_buckets(dealer *self)
{
    const size_t stride = SAMPLE_STRIDE + self->count / MAX_SAMPLE;
    for (size_t i = 0; i < self->count; i += stride)
        self->sampled[bin_of(self->from.values[i], self->scale)]++;
    const size_t even = self->count / (MAX_BUCKETS - 3);
    const size_t quota = (even > BUCKET_SIZE ? even : BUCKET_SIZE) / stride + 1;
    size_t bucket = 0, held = 0;
    for (size_t bin = 0; bin < POLYA_COUNT(self->sampled); bin++) {
        bucket += self->sampled[bin] >= 2 * quota;
        self->bucket_of[bin] = (uint16_t)bucket;
        held += self->sampled[bin];
        if (held >= quota || bin == 0) {
            bucket++;
            held = 0;
        }
    }
    self->bucket_count = bucket + 1;
}

POLYA_VECTORIZED static void find_bins(const double *values, size_t count, binning scale,
                                       uint32_t *bins)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        bins[i] = (uint32_t)bin_of(values[i], scale);
}

static polya_status count_chunk(void *context, size_t chunk)
{
    dealer *self = context;
    const size_t end = chunk_start(self, chunk + 1);
    for (size_t start = chunk_start(self, chunk); start < end; start += BLOCK) {
        const size_t length = block_length(start, end);
        uint32_t bins[BLOCK];
        find_bins(self->from.values + start, length, self->scale, bins);
        for (size_t i = 0; i < length; i++)
            self->next[chunk][self->bucket_of[bins[i]]]++;
        POLYA_TRY(polya_poll(0, 0));
    }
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
    const items to = self->to;
    const size_t end = chunk_start(self, chunk + 1);
    for (size_t start = chunk_start(self, chunk); start < end; start += BLOCK) {
        const items from = items_at(self->from, start);
        const size_t length = block_length(start, end);
        uint32_t bins[BLOCK];
        find_bins(from.values, length, self->scale, bins);
        for (size_t i = 0; i < length; i++) {
            const size_t place = self->next[chunk][self->bucket_of[bins[i]]]++;
            to.values[place] = from.values[i];
            __builtin_prefetch(to.values + place + LOOK_AHEAD, 1);
            if (from.cargo) {
                to.cargo[place] = from.cargo[i];
                __builtin_prefetch(to.cargo + place + LOOK_AHEAD, 1);
            }
        }
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

static void copy_items(items from, items to, size_t count)
{
    memcpy(to.values, from.values, count * sizeof *to.values);
    if (from.cargo && to.cargo)
        memcpy(to.cargo, from.cargo, count * sizeof *to.cargo);
}

static polya_status copy_chunk(void *context, size_t chunk)
{
    const dealer *self = context;
    const size_t start = chunk_start(self, chunk);
    copy_items(items_at(self->from, start), items_at(self->to, start),
               chunk_start(self, chunk + 1) - start);
    return POLYA_OK;
}

static polya_status sort_small_bucket(void *context, size_t bucket)
{
    const dealer *self = context;
    const size_t start = self->starts[bucket], count = self->starts[bucket + 1] - start;
    return count <= BUCKET_LIMIT ? sort_run(items_at(self->to, start), count) : POLYA_OK;
}

static polya_status sort_in_place(items all, size_t count);

static polya_status deal_and_sort(dealer *self)
{
    choose_buckets(self);
    POLYA_TRY(polya_parallel_for(CHUNKS, count_chunk, self));
    place_buckets(self);
    POLYA_TRY(polya_parallel_for(CHUNKS, deal_chunk, self));
    POLYA_TRY(polya_parallel_for(self->bucket_count, sort_small_bucket, self));
    for (const size_t *start = self->starts; start < self->starts + self->bucket_count; start++)
        if (start[1] - *start > BUCKET_LIMIT)
            POLYA_TRY(sort_in_place(items_at(self->to, *start), start[1] - *start));
    return POLYA_OK;
}

/* `from` may be `to` itself; otherwise it is only read. */
static polya_status sort_large(items from, items to, size_t count)
{
    POLYA_SCRATCH dealer *self = polya_alloc_zeroed(1, sizeof *self);
    POLYA_NEED(self);
    self->from = from;
    self->to = to;
    self->count = count;
    POLYA_TRY(polya_parallel_for(CHUNKS, survey_chunk, self));
    const key_range range = whole_range(self);
    const bool in_place = from.values == to.values;
    if (range.is_in_order)
        return in_place ? POLYA_OK : polya_parallel_for(CHUNKS, copy_chunk, self);
    self->scale = sort_binning(range, BIN_BITS);
    POLYA_SCRATCH double *copy = polya_alloc(in_place * count, (to.cargo ? 2 : 1) * sizeof *copy);
    POLYA_NEED(copy);
    if (in_place) {
        self->to = (items){copy, to.cargo ? (cargo *)copy + count : nullptr};
        POLYA_TRY(polya_parallel_for(CHUNKS, copy_chunk, self));
        self->from = self->to;
        self->to = to;
    }
    return deal_and_sort(self);
}

static polya_status sort_in_place(items all, size_t count)
{
    return count > CACHE_LIMIT ? sort_large(all, all, count) : sort_run(all, count);
}

polya_status polya_sort_into(const double *values, const double *weights, size_t count,
                             double *sorted, double *sorted_weights)
{
    const items from = {(double *)values, (cargo *)weights};
    const items to = {sorted, weights ? (cargo *)sorted_weights : nullptr};
    if (count > CACHE_LIMIT)
        return sort_large(from, to, count);
    if (count > 0)
        copy_items(from, to, count);
    return sort_run(to, count);
}

polya_status polya_sort_weighted(double *values, double *weights, size_t count)
{
    return sort_in_place((items){values, (cargo *)weights}, count);
}

polya_status polya_sort(double *values, size_t count)
{
    return polya_sort_weighted(values, nullptr, count);
}

polya_status polya_argsort(const double *values, size_t count, size_t *order, double *sorted)
{
    POLYA_SCRATCH cargo *indices = polya_alloc(count, sizeof *indices);
    POLYA_SCRATCH double *unwanted = polya_alloc(sorted ? 0 : count, sizeof *unwanted);
    POLYA_NEED(indices && unwanted);
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll_every(i, count));
        indices[i] = i;
    }
    return polya_sort_into(values, (const double *)indices, count, sorted ? sorted : unwanted,
                           (double *)order);
}
