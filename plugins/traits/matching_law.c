/* Random matchings, and the chance of each match, from the table of sums. */
#include "matching.h"
#include "polya/montecarlo.h"
#include "polya/variates.h"

enum { MOST_GUIDED_STATES = 16 };

/* Differences of this are the log chances of passing over regular traits, so it falls with k. */
static double reach(const matching *sums, size_t k, size_t state)
{
    return sums->skipped[k] + matching_entry(sums, k, state);
}

static size_t bucket(const matching *sums, double level, size_t state)
{
    const double share = exp(level - reach(sums, 0, state));
    return share < 1 ? (size_t)(int64_t)(share * (double)sums->regular) : sums->regular;
}

/* The guide table of Chen and Asau (1974): the last k whose reach is in each bucket or above. */
polya_status matching_add_guide(matching *sums)
{
    if (isinf(sums->log_probability) || sums->states > MOST_GUIDED_STATES ||
        sums->next_sure[0] < sums->regular)
        return POLYA_OK;
    const size_t length = sums->regular + 2;
    POLYA_NEED(sums->guide = polya_alloc_zeroed(sums->states * length, sizeof *sums->guide));
    for (size_t state = 0; state < sums->states; state++) {
        size_t filled = 0;
        for (size_t k = sums->regular + 1; k-- > 0;)
            for (const size_t last = bucket(sums, reach(sums, k, state), state); filled <= last;
                 filled++)
                sums->guide[state * length + filled] = (uint32_t)k;
    }
    return POLYA_OK;
}

static size_t next_match(const matching *sums, size_t from, size_t state, polya_rng *rng)
{
    const double level = reach(sums, from, state) - polya_random_exponential(rng);
    size_t low = from, high = sums->next_sure[from];
    if (sums->guide) {
        const uint32_t *bounds =
            sums->guide + state * (sums->regular + 2) + bucket(sums, level, state);
        low = bounds[1] > low ? bounds[1] : low;
        high = bounds[0];
    }
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        const bool reached = reach(sums, middle, state) >= level;
        low = reached ? middle : low;
        high = reached ? high : middle - 1;
    }
    return low;
}

/* False if it can be of no kind, where only rounding leads. */
static bool choose_kind(const matching *sums, matching_walk *walk, polya_rng *rng)
{
    if (sums->kind_count == 1)
        return !isinf(sums->log_match[walk->regular] +
                      matching_entry(sums, walk->next, walk->state + 1));
    double weights[MOST_KINDS + 1], total = 0, shift;
    matching_choices(sums, walk->regular, walk->state, weights, &shift);
    for (size_t c = 0; c < sums->kind_count; c++)
        total += weights[c];
    if (total > 0)
        walk->kind = polya_random_choice(rng, weights, sums->kind_count, total);
    return total > 0;
}

bool matching_step(const matching *sums, matching_walk *walk, polya_rng *rng)
{
    if (walk->state + 1 == sums->states)
        return false;
    do {
        walk->regular = next_match(sums, walk->next, walk->state, rng);
        if (walk->regular == sums->regular)
            return false;
        walk->next = walk->regular + 1;
    } while (!choose_kind(sums, walk, rng));
    walk->state += sums->kinds[walk->kind].stride;
    return true;
}

polya_status matching_draw(const matching *sums, polya_rng *rng, uint32_t *owners)
{
    POLYA_SCRATCH size_t *order = polya_alloc(sums->observed, sizeof *order);
    POLYA_NEED(order);
    polya_random_order(rng, order, sums->observed);
    size_t cursors[MOST_KINDS] = {0};
    for (matching_walk walk = {0}; matching_step(sums, &walk, rng);) {
        size_t *cursor = &cursors[walk.kind];
        while (sums->kind_of[order[*cursor]] != walk.kind)
            ++*cursor;
        owners[walk.regular] = (uint32_t)order[(*cursor)++];
    }
    return POLYA_OK;
}

/* Moves a state's chance past regular trait k, and returns the part for which k is matched. */
static double pass_on(const matching *sums, size_t k, size_t state, double *chances)
{
    double weights[MOST_KINDS + 1], shift, matched = 0;
    const double share = chances[state] / matching_choices(sums, k, state, weights, &shift);
    for (size_t c = 0; c < sums->kind_count; c++)
        if (weights[c] > 0) {
            chances[state + sums->kinds[c].stride] += share * weights[c];
            matched += share * weights[c];
        }
    chances[state] = share * weights[sums->kind_count];
    return matched;
}

polya_status matching_add_chances(const matching *sums, double weight, double *chances)
{
    POLYA_SCRATCH double *of_states = polya_alloc_zeroed(sums->states, sizeof *of_states);
    POLYA_NEED(of_states);
    of_states[0] = weight;
    for (size_t k = 0; k < sums->regular; k++)
        for (size_t state = sums->states; state-- > 0;) {
            if (of_states[state] > 0)
                chances[k] += pass_on(sums, k, state, of_states);
            POLYA_TRY(polya_poll(0, 0));
        }
    return POLYA_OK;
}
