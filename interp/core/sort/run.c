/*
 * A radix sort on the leading bits alone; the few runs that tie on those bits are then sorted in
 * the same way. Bare values that are about evenly spread take a quicker route, with one pass.
 */
#include "core/sort/run.h"

#include "core/numbers/summary.h"
#include "polya/memory.h"
#include "polya/work.h"

enum { INSERTION_LIMIT = 24, MAX_DIGIT_BITS = 11, FULLEST_SLOT = 24, MOST_SLOTS = UINT16_MAX };

static unsigned bit_length(uint64_t number)
{
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

POLYA_VECTORIZED key_range sort_find_range(const double *values, size_t count)
{
    uint64_t low = key_of(values[0]), high = low, descents = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : descents)
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = key_of(values[i]);
        low = key < low ? key : low;
        high = key > high ? key : high;
        descents += key < key_of(values[i - 1]);
    }
    return (key_range){low, high, descents == 0};
}

binning sort_binning(key_range range, unsigned bits)
{
    const unsigned length = bit_length(range.high - range.low);
    return (binning){range.low, length > bits ? length - bits : 0};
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
[[gnu::noinline]] static void sort_bins(items run, items spare, size_t count, binning fine,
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

static void radix_sort(items run, items spare, size_t count)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(run, count);
        return;
    }
    const unsigned wanted = bit_length(count) / 2 + 3; /* about 32 bins an item, so few ties */
    const unsigned digit_bits = wanted < MAX_DIGIT_BITS ? wanted : MAX_DIGIT_BITS;
    const key_range range = sort_find_range(run.values, count);
    if (range.is_in_order)
        return;
    const binning fine = sort_binning(range, 2 * digit_bits);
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
        radix_sort(items_at(run, start), spare, i + 1 - start);
    }
}

/* False if a value is -0, which `trade` cannot handle. */
POLYA_VECTORIZED static bool find_slots(const double *values, size_t count, double low,
                                        double per_slot, uint16_t *slots)
{
    size_t negative_zeros = 0;
#pragma omp simd reduction(+ : negative_zeros)
    for (size_t i = 0; i < count; i++) {
        slots[i] = (uint16_t)(int32_t)((values[i] - low) * per_slot);
        negative_zeros += ((const cargo *)values)[i] == UINT64_C(1) << 63;
    }
    return negative_zeros == 0;
}

/* Copies the values in the order of their slots, one slot an item. False if they are too uneven. */
static bool spread(const double *values, size_t count, uint16_t *room, double *spread_values)
{
    const extent range = numbers_extent(values, count);
    const double per_slot = (double)(count - 1) / (range.high - range.low);
    if (!isnormal(per_slot))
        return false;
    uint16_t *slots = room, *next = memset(room + count, 0, count * sizeof *next), start = 0;
    if (!find_slots(values, count, range.low, per_slot, slots))
        return false;
    for (size_t i = 0; i < count; i++)
        if (++next[slots[i]] > FULLEST_SLOT)
            return false;
    for (size_t slot = 0; slot < count; slot++) {
        const uint16_t held = next[slot];
        next[slot] = start;
        start += held;
    }
    for (size_t i = 0; i < count; i++)
        spread_values[next[slots[i]]++] = values[i];
    return true;
}

/* Keeps the greater in `held` and returns the lesser, without a branch. It may take -0 for 0. */
static inline double trade(double *held, double value)
{
    const double old = *held;
    *held = old > value ? old : value;
    return old < value ? old : value;
}

static inline void append_in_order(double *sorted, size_t count, double value)
{
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

/* An insertion sort whose last three items stay in registers, which is nearly always deep enough.
 */
static void settle(const double *nearly_sorted, size_t count, double *sorted)
{
    double first = -INFINITY, second = -INFINITY, third = -INFINITY;
    for (size_t i = 0; i < count + 3; i++) {
        const double value = i < count ? nearly_sorted[i] : INFINITY;
        const double fourth = trade(&third, trade(&second, trade(&first, value)));
        if (i >= 3)
            append_in_order(sorted, i - 3, fourth);
    }
}

polya_status sort_run(items run, size_t count)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(run, count);
        return POLYA_OK;
    }
    POLYA_SCRATCH double *spare = polya_alloc(count, 2 * sizeof *spare);
    POLYA_NEED(spare);
    if (!run.cargo && count <= MOST_SLOTS &&
        spread(run.values, count, (uint16_t *)(spare + count), spare))
        settle(spare, count, run.values);
    else
        radix_sort(run, (items){spare, run.cargo ? (cargo *)spare + count : nullptr}, count);
    return POLYA_OK;
}
