/* Splitting and merging clusters by sequential allocation (Dahl's sampler). */
#include "moves.h"
#include "polya/variates.h"
#include "polya/vecmath.h"

enum { FIRST = POLYA_FIRST_PART, SECOND = POLYA_SECOND_PART, BOTH = POLYA_BOTH_PARTS };
enum { LARGEST_HAND = 256 };

constexpr double LARGEST_GAP = 30.0;

/* Marks a member that a split has put in the second part. */
constexpr uint32_t IN_SECOND = 0x80000000U;

/* Two observations, their clusters, and how many others those hold. */
typedef struct proposal {
    clustering *state;
    sampler *task;
    size_t anchors[2], clusters[2];
    size_t others;
} proposal;

static void add_to_part(sampler *task, size_t part, size_t i)
{
    count_member(&task->parts, part, row_of(task->data, i), group_of(task->data, i), 1);
}

static size_t list_range(const proposal *move, size_t a, size_t b, size_t from, size_t to,
                         size_t count)
{
    const uint32_t *labels = move->state->labels;
    const size_t first = move->anchors[FIRST], second = move->anchors[SECOND];
    uint32_t *members = move->task->members;
    for (size_t i = from; i < to; i++) {
        members[count] = (uint32_t)i;
        count += (size_t)(((labels[i] == a) | (labels[i] == b)) & (i != first) & (i != second));
    }
    return count;
}

/*
 * Lists the members of two clusters, or of one, apart from the anchors. The data are shuffled, so
 * going round from a random place is as good as a new shuffle, and kinder to the cache.
 */
static size_t list_members(const proposal *move, size_t a, size_t b)
{
    const size_t n = member_count(move->state), start = polya_random_below(&move->task->rng, n);
    return list_range(move, a, b, 0, start, list_range(move, a, b, start, n, 0));
}

/* The log odds of the first part's predictive density against the second's. */
static void compare_parts(sampler *task, const uint32_t *members, size_t count, double *gaps)
{
    clustering *parts = &task->parts;
    const kernel *of = &parts->plan->kernel;
    if (!of->does.scan || count < POLYA_LANES) {
        for (size_t m = 0; m < count; m++) {
            of->does.score(of->model, parts->clusters, POLYA_LANES, row_of(task->data, members[m]),
                           parts->scores);
            gaps[m] = parts->scores[FIRST] - parts->scores[SECOND];
        }
        return;
    }
    double seconds[LARGEST_HAND], *rows = task->numbers;
    for (size_t j = 0; j < of->width; j++)
        for (size_t m = 0; m < count; m++)
            rows[m * of->width + j] = row_of(task->data, members[m])[j];
    of->does.scan(of->model, parts->clusters, FIRST, rows, count, gaps);
    of->does.scan(of->model, parts->clusters, SECOND, rows, count, seconds);
    for (size_t m = 0; m < count; m++)
        gaps[m] -= seconds[m];
}

/* Turns those odds into chances of the second part. The bound keeps either way possible. */
POLYA_VECTORIZED
static void to_chances(double *gaps, size_t count, double size_ratio, double bound)
{
#pragma omp simd simdlen(POLYA_LANES)
    for (size_t m = 0; m < count; m++) {
        const double raised = gaps[m] > -bound ? gaps[m] : -bound;
        gaps[m] = 1 / (1 + size_ratio * exp(raised < bound ? raised : bound));
    }
}

/* Deals some members under the parts' present laws, and returns the log chance of the deal. */
static double deal_hand(const proposal *move, bool splitting, uint32_t *members, size_t count)
{
    sampler *task = move->task;
    const double *sizes = task->parts.seats.sizes;
    double seconds[LARGEST_HAND], chance = 1, log_chance = 0;
    bool changed[2] = {false, false};
    compare_parts(task, members, count, seconds);
    to_chances(seconds, count, sizes[FIRST] / sizes[SECOND], LARGEST_GAP);
    for (size_t m = 0; m < count; m++) {
        const size_t part = splitting ? polya_random_uniform(&task->rng) < seconds[m]
                                      : move->state->labels[members[m]] == move->clusters[SECOND];
        const double chances[] = {1 - seconds[m], seconds[m]};
        add_to_part(task, part, members[m]);
        members[m] |= (uint32_t)part * IN_SECOND;
        changed[part] = true;
        chance *= chances[part];
        if (chance < 1e-200) {
            log_chance += log(chance);
            chance = 1;
        }
    }
    for (size_t part = FIRST; part <= SECOND; part++)
        if (changed[part])
            derive_cluster(&task->parts, part);
    return log_chance + log(chance);
}

/*
 * Deals the members to the anchors' parts: at random for a split, and as they are for a merge.
 * Gives the log chance of the deal, or stops once that is below `floor`. The parts' laws settle as
 * they grow, so each hand may be an eighth of all before it.
 */
static polya_status deal(const proposal *move, bool splitting, double floor, double *log_chance)
{
    sampler *task = move->task;
    *log_chance = 0;
    for (size_t part = FIRST; part <= SECOND; part++) {
        clear_slot(&task->parts, part);
        add_to_part(task, part, move->anchors[part]);
        derive_cluster(&task->parts, part);
    }
    for (size_t dealt = 0, count; dealt < move->others && *log_chance >= floor; dealt += count) {
        count = dealt / 8 < POLYA_LANES ? 1 : dealt / 8 / POLYA_LANES * POLYA_LANES;
        count = count < LARGEST_HAND ? count : LARGEST_HAND;
        count = count < move->others - dealt ? count : move->others - dealt;
        POLYA_TRY(polya_poll(0, 0));
        *log_chance += deal_hand(move, splitting, task->members + dealt, count);
    }
    return POLYA_OK;
}

/* The posterior odds of the parts against their union. */
static double log_split_odds(const proposal *move, bool splitting)
{
    clustering *parts = &move->task->parts;
    const kernel *of = &parts->plan->kernel;
    double odds = parts->plan->seating.log_split_odds(&move->state->seats, &parts->seats,
                                                      splitting ? &move->task->rng : nullptr);
    for (size_t part = FIRST; part <= BOTH; part++) {
        derive_cluster(parts, part);
        odds += (part == BOTH ? -1 : 1) * of->does.log_marginal(of->model, parts->clusters, part);
    }
    return odds;
}

static polya_status try_split(proposal *move, double log_uniform)
{
    clustering *state = move->state;
    sampler *task = move->task;
    const size_t old = move->clusters[FIRST], added = state->seats.count;
    double log_chance;
    move->others = list_members(move, old, old);
    copy_slot(&task->parts, BOTH, state, old);
    POLYA_TRY(deal(move, true, -INFINITY, &log_chance));
    if (!(log_uniform < log_split_odds(move, true) - log_chance))
        return POLYA_OK;
    POLYA_TRY(open_cluster(state, added, &task->rng));
    copy_slot(state, old, &task->parts, FIRST);
    copy_slot(state, added, &task->parts, SECOND);
    state->labels[move->anchors[SECOND]] = (uint32_t)added;
    for (size_t m = 0; m < move->others; m++)
        if (task->members[m] & IN_SECOND)
            state->labels[task->members[m] ^ IN_SECOND] = (uint32_t)added;
    return POLYA_OK;
}

static void unite(const proposal *move)
{
    const clustering *state = move->state;
    sampler *task = move->task;
    const size_t small =
        state->seats.sizes[move->clusters[SECOND]] < state->seats.sizes[move->clusters[FIRST]];
    for (size_t part = FIRST; part <= SECOND; part++)
        copy_slot(&task->parts, part, state, move->clusters[part]);
    copy_slot(&task->parts, BOTH, state, move->clusters[1 - small]);
    add_to_part(task, BOTH, move->anchors[small]);
    const size_t count = list_members(move, move->clusters[small], move->clusters[small]);
    for (size_t m = 0; m < count; m++)
        add_to_part(task, BOTH, task->members[m]);
}

/* The chance of the reverse split is at most 1, so most merges are refused without finding it. */
static polya_status try_merge(proposal *move, double log_uniform)
{
    unite(move);
    const double floor = log_uniform + log_split_odds(move, false);
    if (!(floor < 0))
        return POLYA_OK;
    double log_chance;
    const size_t kept = move->clusters[FIRST], dropped = move->clusters[SECOND];
    move->others = list_members(move, kept, dropped);
    POLYA_TRY(deal(move, false, floor, &log_chance));
    if (log_chance > floor) {
        copy_slot(move->state, kept, &move->task->parts, BOTH);
        relabel(move->state->labels, member_count(move->state), dropped, kept);
        drop_cluster(move->state, dropped);
    }
    return POLYA_OK;
}

polya_status split_or_merge(clustering *state, sampler *task)
{
    const size_t n = member_count(state);
    if (n < 2)
        return POLYA_OK;
    POLYA_TRY(polya_reserve(&task->members, &task->member_capacity, n, sizeof *task->members));
    const kernel *of = &state->plan->kernel;
    POLYA_TRY(polya_reserve(&task->numbers, &task->number_capacity,
                            of->does.scan ? LARGEST_HAND * of->width : 0, sizeof *task->numbers));
    const size_t first = polya_random_below(&task->rng, n);
    const size_t second = (first + 1 + polya_random_below(&task->rng, n - 1)) % n;
    proposal move = {
        state, task, {first, second}, {state->labels[first], state->labels[second]}, 0};
    const double log_uniform = -polya_random_exponential(&task->rng);
    return move.clusters[FIRST] == move.clusters[SECOND] ? try_split(&move, log_uniform)
                                                         : try_merge(&move, log_uniform);
}
