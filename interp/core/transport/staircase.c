/*
 * Dynamic programming from left to right. The least cost so far is convex in the last level, with
 * slopes from -1 to 1, and is kept as its kinks. A step adds a kink of twice its width at its
 * height; cutting the slopes back to -1 and 1 then takes its width from the kinks at each end.
 * Between the ends that remain, the level need not change at the next step.
 */
#include "core/transport/staircase.h"

#include <math.h>
#include <stdint.h>

#include "core/transport/estimate.h"
#include "polya/memory.h"
#include "polya/sort.h"
#include "polya/work.h"

/* A step wider than 2 replaces all earlier kinks, so wider ones need not be told apart. */
constexpr double WIDEST = 3.0;

enum { MOVES_PER_STEP = 24, SPARE_MOVES = 4096 };

typedef struct kink {
    double level, size;
} kink;

/*
 * A gap buffer: the kinks in order are first to gap - 1, then after to end - 1. It is quickest
 * when few kinks lie between one height and the next.
 */
typedef struct kink_buffer {
    kink *first, *gap, *after, *end;
} kink_buffer;

/* Returns the number of kinks that it moved. */
static inline size_t insert_kink(kink_buffer *kinks, kink new_kink)
{
    const kink *old_gap = kinks->gap;
    while (kinks->gap > kinks->first && kinks->gap[-1].level > new_kink.level)
        *--kinks->after = *--kinks->gap;
    while (kinks->after < kinks->end && kinks->after->level < new_kink.level)
        *kinks->gap++ = *kinks->after++;
    const ptrdiff_t moved = kinks->gap - old_gap;
    *kinks->gap++ = new_kink;
    return (size_t)(moved < 0 ? -moved : moved);
}

static inline double trim_lowest(kink_buffer *kinks, double size)
{
    for (;;) {
        kink **lowest = kinks->first < kinks->gap ? &kinks->first : &kinks->after;
        if ((*lowest)->size >= size) {
            (*lowest)->size -= size;
            return (*lowest)->level;
        }
        size -= (*lowest)++->size;
    }
}

static inline double trim_highest(kink_buffer *kinks, double size)
{
    for (;;) {
        kink **past = kinks->after < kinks->end ? &kinks->end : &kinks->gap;
        if ((*past)[-1].size >= size) {
            (*past)[-1].size -= size;
            return (*past)[-1].level;
        }
        size -= (--*past)->size;
    }
}

/* Gives up, leaving `finished` false, once it has moved more kinks than sorting would cost. */
static polya_status sweep_nearby(const staircase *stairs, double *lows, double *highs,
                                 bool *finished)
{
    /* The gap shrinks by one at each step, and by nothing else. */
    POLYA_SCRATCH kink *room = polya_alloc(stairs->count + 2, sizeof *room);
    POLYA_NEED(room);
    kink_buffer kinks = {room, room, room + stairs->count + 2, room + stairs->count + 2};
    size_t moves = insert_kink(&kinks, (kink){0, 2});
    *finished = false;
    for (size_t i = 0; i < stairs->count; i++) {
        const double width = lesser(stairs->widths[i], WIDEST);
        moves += insert_kink(&kinks, (kink){stairs->heights[i], 2 * width});
        if (moves > MOVES_PER_STEP * i + SPARE_MOVES)
            return POLYA_OK;
        lows[i] = trim_lowest(&kinks, width);
        highs[i] = trim_highest(&kinks, width);
        POLYA_TRY(polya_poll_every(i, 0));
    }
    *finished = true;
    return POLYA_OK;
}

/* A set of ranks: a bit for each, and above each word a bit that says whether it has any. */
enum { TIERS = 6 };
typedef struct rank_set {
    uint64_t *tiers[TIERS];
} rank_set;

static uint64_t *new_rank_set(size_t count, rank_set *set)
{
    uint64_t *words = polya_alloc_zeroed(count / 63 + (size_t)2 * TIERS, sizeof *words);
    for (size_t tier = 0, used = 0; words && tier < TIERS; tier++) {
        set->tiers[tier] = words + used;
        count = count / 64 + 1;
        used += count;
    }
    return words;
}

static inline void add_rank(const rank_set *set, size_t rank)
{
    for (int tier = 0; tier < TIERS; tier++, rank /= 64) {
        const uint64_t before = set->tiers[tier][rank / 64];
        set->tiers[tier][rank / 64] = before | UINT64_C(1) << rank % 64;
        if (before)
            return;
    }
}

/* Removes the lowest or the highest rank, which is not the only one, and returns the next. */
static inline size_t remove_end(const rank_set *set, size_t rank, bool highest)
{
    int tier = 0;
    while (!(set->tiers[tier][rank / 64] &= ~(UINT64_C(1) << rank % 64)))
        rank /= 64, tier++;
    for (rank /= 64; tier >= 0; tier--) {
        const uint64_t word = set->tiers[tier][rank];
        rank = 64 * rank + (size_t)(highest ? 63 - __builtin_clzll(word) : __builtin_ctzll(word));
    }
    return rank;
}

static inline size_t trim_end(const rank_set *set, double *sizes, size_t end, bool highest,
                              double size)
{
    for (; sizes[end] < size; end = remove_end(set, end, highest))
        size -= sizes[end];
    sizes[end] -= size;
    return end;
}

/* Ranks the heights and, last of all, the level 0 at which g starts. */
static polya_status rank_heights(const staircase *stairs, size_t *ranks, double *sorted)
{
    const size_t count = stairs->count + 1;
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_SCRATCH double *heights = polya_alloc(count, sizeof *heights);
    POLYA_NEED(order && heights);
    for (size_t i = 0; i < count; i++)
        heights[i] = i < stairs->count ? stairs->heights[i] : 0;
    POLYA_TRY(polya_argsort(heights, count, order, sorted));
    for (size_t rank = 0; rank < count; rank++) {
        POLYA_TRY(polya_poll_every(rank, 0));
        ranks[order[rank]] = rank;
    }
    return POLYA_OK;
}

/* The same sweep in linear time whatever the heights, which are known in advance. */
static polya_status sweep_ranked(const staircase *stairs, double *lows, double *highs)
{
    const size_t count = stairs->count + 1;
    rank_set set;
    POLYA_SCRATCH uint64_t *words = new_rank_set(count, &set);
    POLYA_SCRATCH size_t *ranks = polya_alloc(count, sizeof *ranks);
    POLYA_SCRATCH double *sorted = polya_alloc(2 * count, sizeof *sorted);
    POLYA_NEED(words && ranks && sorted);
    POLYA_TRY(rank_heights(stairs, ranks, sorted));
    double *sizes = sorted + count;
    size_t lowest = ranks[stairs->count], highest = lowest;
    add_rank(&set, lowest);
    sizes[lowest] = 2;
    for (size_t i = 0; i < stairs->count; i++) {
        const double width = lesser(stairs->widths[i], WIDEST);
        const size_t rank = ranks[i];
        add_rank(&set, rank);
        sizes[rank] = 2 * width;
        lowest = trim_end(&set, sizes, rank < lowest ? rank : lowest, false, width);
        highest = trim_end(&set, sizes, rank > highest ? rank : highest, true, width);
        lows[i] = sorted[lowest];
        highs[i] = sorted[highest];
        POLYA_TRY(polya_poll_every(i, 0));
    }
    return POLYA_OK;
}

polya_status staircase_norm(const staircase *stairs, double *levels, double *norm)
{
    POLYA_SCRATCH double *highs = polya_alloc(stairs->count, sizeof *highs);
    POLYA_NEED(highs);
    double *lows = levels;
    bool finished;
    POLYA_TRY(sweep_nearby(stairs, lows, highs, &finished));
    if (!finished)
        POLYA_TRY(sweep_ranked(stairs, lows, highs));
    /* Summing the cost of the best g has no cancellation, unlike carrying it through the sweep. */
    double next = stairs->total, cost = 0;
    for (size_t i = stairs->count; i-- > 0;) {
        const double level = clamp(next, lows[i], highs[i]);
        cost += fabs(next - level) +
                lesser(stairs->widths[i], WIDEST) * fabs(stairs->heights[i] - level);
        levels[i] = next = level;
    }
    *norm = cost + fabs(next);
    return POLYA_OK;
}
