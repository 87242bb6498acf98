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

static size_t bucket(const double *reaches, size_t regular, double level)
{
    const double share = exp(level - reaches[0]);
    return share < 1 ? (size_t)(int64_t)(share * (double)regular) : regular;
}

static bool can_match(const matching *sums, size_t k, size_t state)
{
    double weights[MOST_KINDS + 1], shift;
    matching_choices(sums, k, state, weights, &shift);
    for (size_t c = 0; c < sums->kind_count; c++)
        if (weights[c] > 0)
            return true;
    return false;
}

/*
 * The guide table of Chen and Asau (1974): the last k whose reach is in each bucket or above. A
 * trait that cannot match gets exactly the reach of the next, so that no search stops at it.
 */
static void guide_state(matching *sums, size_t state)
{
    const size_t regular = sums->regular;
    double *reaches = sums->reaches + state * (regular + 2);
    for (size_t k = regular + 1; k-- > 0;)
        reaches[k] =
            k == regular || can_match(sums, k, state) ? reach(sums, k, state) : reaches[k + 1];
    for (size_t k = regular + 1, filled = 0; k-- > 0;)
        for (const size_t last = bucket(reaches, regular, reaches[k]); filled <= last; filled++)
            sums->guide[state * (regular + 2) + filled] = (uint32_t)k;
}

polya_status matching_add_guide(matching *sums)
{
    if (isinf(sums->log_probability) || sums->states > MOST_GUIDED_STATES ||
        sums->next_sure[0] < sums->regular)
        return POLYA_OK;
    const size_t size = (sums->states - 1) * (sums->regular + 2);
    POLYA_NEED(sums->reaches = polya_alloc(size, sizeof *sums->reaches));
    POLYA_NEED(sums->guide = polya_alloc_zeroed(size, sizeof *sums->guide));
    for (size_t state = 0; state + 1 < sums->states; state++) {
        guide_state(sums, state);
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

static size_t guided_match(const matching *sums, size_t from, size_t state, double fall)
{
    const size_t start = state * (sums->regular + 2);
    const double *reaches = sums->reaches + start, level = reaches[from] - fall;
    const uint32_t *bounds = sums->guide + start + bucket(reaches, sums->regular, level);
    size_t low = bounds[1] > from ? bounds[1] : from;
    for (size_t length = bounds[0] > low ? bounds[0] - low + 1 : 1; length > 1;
         length -= length / 2)
        low += reaches[low + length / 2] >= level ? length / 2 : 0;
    return low;
}

static size_t next_match(const matching *sums, size_t from, size_t state, polya_rng *rng)
{
    if (sums->guide)
        return guided_match(sums, from, state, polya_random_exponential(rng));
    const double level = reach(sums, from, state) - polya_random_exponential(rng);
    size_t low = from;
    for (size_t length = sums->next_sure[from] - from + 1; length > 1; length -= length / 2)
        low += reach(sums, low + length / 2, state) >= level ? length / 2 : 0;
    return low;
}

/* False if it can be of no kind, where only rounding leads. */
static bool choose_kind(const matching *sums, matching_walk *walk, polya_rng *rng)
{
    if (sums->kind_count == 1 && sums->guide)
        return true;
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
    size_t cursors[MOST_KINDS] = {};
    for (matching_walk walk = {}; matching_step(sums, &walk, rng);) {
        size_t *cursor = &cursors[walk.kind];
        while (sums->kind_of[order[*cursor]] != walk.kind)
            ++*cursor;
        owners[walk.regular] = (uint32_t)order[(*cursor)++];
    }
    return POLYA_OK;
}

/* Moves a state's chance past regular trait k, and adds the part that matches k with each kind. */
static void pass_on(const matching *sums, size_t k, size_t state, double *chances, double *matched)
{
    double weights[MOST_KINDS + 1], shift;
    const double share = chances[state] / matching_choices(sums, k, state, weights, &shift);
    for (size_t c = 0; c < sums->kind_count; c++)
        if (weights[c] > 0) {
            chances[state + sums->kinds[c].stride] += share * weights[c];
            matched[c] += share * weights[c];
        }
    chances[state] = share * weights[sums->kind_count];
}

polya_status matching_add_chances(const matching *sums, double weight, double *chances,
                                  const double *values, double *by_kind)
{
    POLYA_SCRATCH double *of_states = polya_alloc_zeroed(sums->states, sizeof *of_states);
    POLYA_NEED(of_states);
    of_states[0] = weight;
    for (size_t k = 0; k < sums->regular; k++) {
        double matched[MOST_KINDS] = {};
        for (size_t state = sums->states; state-- > 0;) {
            if (of_states[state] > 0)
                pass_on(sums, k, state, of_states, matched);
            POLYA_TRY(polya_poll(0, 0));
        }
        for (size_t c = 0; c < sums->kind_count; c++) {
            chances[k] += matched[c];
            if (values)
                by_kind[c] += matched[c] * values[k];
        }
    }
    return POLYA_OK;
}
