/* Splitting and merging clusters by sequential allocation (Dahl's sampler). */
#include "moves.h"
#include "polya/variates.h"
#include "polya/work.h"

enum { FIRST = POLYA_FIRST_PART, SECOND = POLYA_SECOND_PART, BOTH = POLYA_BOTH_PARTS };
enum { POLL_EVERY = 1024 };

/* Marks a member that a split has put in the second part. */
#define IN_SECOND 0x80000000U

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

/* Lists the members of two clusters, or of one, apart from the anchors. */
static size_t list_members(const proposal *move, size_t a, size_t b)
{
    const uint32_t *labels = move->state->labels;
    const size_t n = member_count(move->state);
    uint32_t *members = move->task->members;
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        members[count] = (uint32_t)i;
        count += (size_t)(((labels[i] == a) | (labels[i] == b)) & (i != move->anchors[FIRST]) &
                          (i != move->anchors[SECOND]));
    }
    return count;
}

static size_t draw_member(sampler *task, size_t done, size_t count)
{
    const size_t chosen = done + polya_random_below(&task->rng, count - done);
    const uint32_t member = task->members[chosen];
    task->members[chosen] = task->members[done];
    return task->members[done] = member;
}

static double chance_of_second(clustering *parts, const double *row)
{
    const kernel *of = &parts->plan->kernel;
    of->does.score(of->model, parts->clusters, POLYA_LANES, row, parts->scores);
    const double gap = parts->scores[FIRST] - parts->scores[SECOND];
    const double bounded = gap > 30 ? 30 : gap < -30 ? -30 : gap; /* either way stays possible */
    return parts->seats.sizes[SECOND] /
           (parts->seats.sizes[SECOND] + parts->seats.sizes[FIRST] * exp(bounded));
}

/*
 * Deals the members in random order to the anchors' parts: at random for a split, and as they are
 * for a merge. Gives the log probability of the deal, or stops once that is below `floor`. A part's
 * predictive law is renewed only when it has grown by an eighth.
 */
static polya_status deal(const proposal *move, bool splitting, double floor, double *log_chance)
{
    sampler *task = move->task;
    double renew_at[2] = {2, 2}, chance = 1;
    *log_chance = 0;
    for (size_t part = FIRST; part <= SECOND; part++) {
        clear_slot(&task->parts, part);
        add_to_part(task, part, move->anchors[part]);
        derive_cluster(&task->parts, part);
    }
    for (size_t m = 0; m < move->others && *log_chance >= floor; m++) {
        const size_t i = draw_member(task, m, move->others);
        const double second = chance_of_second(&task->parts, row_of(task->data, i));
        const size_t part = splitting ? polya_random_uniform(&task->rng) < second
                                      : move->state->labels[i] == move->clusters[SECOND];
        task->members[m] |= part == SECOND ? IN_SECOND : 0;
        chance *= part == SECOND ? second : 1 - second;
        add_to_part(task, part, i);
        if (task->parts.seats.sizes[part] >= renew_at[part]) {
            renew_at[part] = 1.125 * task->parts.seats.sizes[part];
            derive_cluster(&task->parts, part);
        }
        if (chance < 1e-10) {
            *log_chance += log(chance);
            chance = 1;
        }
        if (m % POLL_EVERY == 0)
            POLYA_TRY(polya_poll(0, 0));
    }
    *log_chance += log(chance);
    return POLYA_OK;
}

/* The posterior odds of the parts against their union. */
static double log_split_odds(const proposal *move, bool splitting)
{
    clustering *parts = &move->task->parts;
    const kernel *of = &parts->plan->kernel;
    double odds = parts->plan->seating.log_split_odds(&move->state->seats, &parts->seats,
                                                      splitting ? &move->task->rng : NULL);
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
    const size_t first = polya_random_below(&task->rng, n);
    const size_t second = (first + 1 + polya_random_below(&task->rng, n - 1)) % n;
    proposal move = {
        state, task, {first, second}, {state->labels[first], state->labels[second]}, 0};
    const double log_uniform = -polya_random_exponential(&task->rng);
    return move.clusters[FIRST] == move.clusters[SECOND] ? try_split(&move, log_uniform)
                                                         : try_merge(&move, log_uniform);
}
