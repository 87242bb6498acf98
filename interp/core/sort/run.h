/* Sorting a run that fits the cache, and the keys that every stage of the sort shares. */
#ifndef POLYA_CORE_SORT_RUN_H
#define POLYA_CORE_SORT_RUN_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "polya/status.h"

/* A weight or an index, which travels with its value. */
typedef uint64_t cargo [[gnu::may_alias]];
static_assert(sizeof(size_t) == sizeof(cargo), "an index must travel as a weight does");

typedef struct items {
    double *values;
    cargo *cargo; /* may be nullptr */
} items;

/* Maps the keys from `low` on to consecutive bins. */
typedef struct binning {
    uint64_t low;
    unsigned shift;
} binning;

static inline items items_at(items all, size_t start)
{
    return (items){all.values + start, all.cargo ? all.cargo + start : nullptr};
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

typedef struct key_range {
    uint64_t low, high;
    bool is_in_order;
} key_range;

/* Of at least one value. */
key_range sort_find_range(const double *values, size_t count);
/* Spreads a range over 2^bits bins. */
binning sort_binning(key_range range, unsigned bits);

/* It does not poll. */
polya_status sort_run(items run, size_t count);

#endif
