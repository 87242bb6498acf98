/* Seats a mixture's observations by a partition rule, remembering what the rule has said. */
#include "rule.h"

#include <stdlib.h>
#include <string.h>

#include "polya/montecarlo.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/work.h"

/* For a rule that is not of Gibbs type: its weights at a size, and at one less. */
enum { NOTED_SIZE, JOIN, STAY, RULE_FIELDS };

static clustering *owner_of(const polya_seats *seats)
{
    return (clustering *)seats;
}

static const polya_partition_rule *rule_of(const polya_seats *seats)
{
    return owner_of(seats)->plan->rule;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* `room` holds twice `count` numbers. */
static polya_spectrum spectrum_of(const double *sizes, size_t count, double *room)
{
    double *times = memcpy(room, sizes, count * sizeof *room), *labels = room + count;
    polya_spectrum blocks = {.times = times, .labels = labels, .k = (double)count};
    qsort(times, count, sizeof *times, ascending);
    for (size_t k = 0; k < count; k++) {
        blocks.n += times[k];
        if (blocks.size == 0 || times[blocks.size - 1] != times[k]) {
            times[blocks.size] = times[k];
            labels[blocks.size++] = 0;
        }
        labels[blocks.size - 1]++;
    }
    return blocks;
}

static polya_status ask_probability(const polya_partition_rule *rule, const polya_model *prior,
                                    const double *sizes, size_t count, double *log_probability)
{
    POLYA_SCRATCH double *room = polya_alloc(2 * count, sizeof *room);
    POLYA_NEED(room);
    const polya_spectrum blocks = spectrum_of(sizes, count, room);
    return rule->log_probability(prior, &blocks, log_probability);
}

double gibbs_open(clustering *state, double n, size_t k)
{
    rule_note *note = &state->notes[k % 2];
    if (note->n != n || note->k != (double)(int64_t)k) {
        const polya_partition_rule *rule = state->plan->rule;
        const polya_urn urn = {n, (double)k, state->seats.latent};
        const double unit = rule->join(state->seats.prior, &urn, 1) / (1 - state->discount);
        *note = (rule_note){n, urn.k, rule->open(state->seats.prior, &urn) / unit};
    }
    return note->open;
}

POLYA_VECTORIZED
static void weigh_gibbs(const double *sizes, size_t count, size_t own, double discount,
                        double leaving, double open, double *weights)
{
    for (size_t first = 0; first <= count; first += POLYA_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            const size_t k = first + lane;
            const double weight = sizes[k] - (k == own ? leaving : discount);
            weights[k] = k == count ? open : weight;
        }
    }
}

static void weigh_by_rule(clustering *state, polya_urn urn, size_t own, double *weights)
{
    const polya_seats *seats = &state->seats;
    const polya_partition_rule *rule = state->plan->rule;
    double *noted = polya_field_of(seats->own, NOTED_SIZE),
           *join = polya_field_of(seats->own, JOIN);
    double *stay = polya_field_of(seats->own, STAY);
    const bool stale = state->notes->n != urn.n || state->notes->k != urn.k;
    if (stale)
        *state->notes = (rule_note){urn.n, urn.k, rule->open(seats->prior, &urn)};
    for (size_t k = 0; k < seats->count; k++) {
        if (stale || noted[k] != seats->sizes[k]) {
            noted[k] = seats->sizes[k];
            join[k] = rule->join(seats->prior, &urn, noted[k]);
            stay[k] = -1;
        }
        if (k == own && stay[k] < 0)
            stay[k] = noted[k] > 1 ? rule->join(seats->prior, &urn, noted[k] - 1) : 0;
        weights[k] = k == own ? stay[k] : join[k];
    }
    weights[seats->count] = state->notes->open;
}

static inline void weigh(polya_seats *seats, double others, size_t own, bool alone, double *weights)
{
    clustering *state = owner_of(seats);
    const size_t k = seats->count - alone;
    if (others == 0) {
        weights[0] = 0;
        weights[seats->count] = 1;
    } else if (isnan(state->discount)) {
        weigh_by_rule(state, (polya_urn){others, (double)k, seats->latent}, own, weights);
    } else {
        weigh_gibbs(seats->sizes, seats->count, own, state->discount,
                    alone ? 1 : 1 + state->discount, gibbs_open(state, others, k), weights);
    }
}

static void weigh_newcomer(polya_seats *seats, size_t, double *weights)
{
    weigh(seats, seats->n, POLYA_NO_CLUSTER, false, weights);
}

static void weigh_member(polya_seats *seats, size_t, size_t own, double *weights)
{
    weigh(seats, seats->n - 1, own, seats->sizes[own] == 1, weights);
}

typedef polya_status latent_step(const polya_model *model, const polya_spectrum *blocks,
                                 polya_rng *rng, double *latent);

static polya_status move_latent(polya_seats *seats, latent_step *step, polya_rng *rng)
{
    if (!step || seats->n == 0)
        return POLYA_OK;
    POLYA_SCRATCH double *room = polya_alloc(2 * seats->count, sizeof *room);
    POLYA_NEED(room);
    const polya_spectrum blocks = spectrum_of(seats->sizes, seats->count, room);
    memset(owner_of(seats)->notes, 0, sizeof owner_of(seats)->notes);
    return step(seats->prior, &blocks, rng, &seats->latent);
}

static polya_status begin(polya_seats *seats, polya_rng *rng)
{
    return move_latent(seats, rule_of(seats)->refresh, rng);
}

/* In general, the product of the odds of moving the smaller part's members out one by one. */
static double log_split_odds(const polya_seats *seats, polya_seats *parts, polya_rng *rng)
{
    clustering *state = owner_of(seats);
    const polya_partition_rule *rule = rule_of(seats);
    const size_t merged = seats->count - (rng ? 0 : 1);
    const double both = parts->sizes[POLYA_BOTH_PARTS], sigma = state->discount;
    const double small = fmin(parts->sizes[POLYA_FIRST_PART], parts->sizes[POLYA_SECOND_PART]);
    if (!isnan(sigma))
        return log(gibbs_open(state, seats->n - 1, merged)) +
               polya_log_rising(1 - sigma, small - 1) -
               polya_log_rising(both - small - sigma, small);
    polya_urn urn = {seats->n - 1, (double)merged, seats->latent};
    double odds = log(rule->open(seats->prior, &urn) / rule->join(seats->prior, &urn, both - 1));
    urn.k++;
    for (size_t moved = 1; moved < (size_t)small; moved++)
        odds += log(rule->join(seats->prior, &urn, (double)moved) /
                    rule->join(seats->prior, &urn, both - 1 - (double)moved));
    return odds;
}

static polya_status log_probability_under(const polya_seats *seats, const polya_model *prior,
                                          double *log_probability)
{
    return ask_probability(rule_of(seats), prior, seats->sizes, seats->count, log_probability);
}

static double gamma_of_mean(polya_rng *rng, double mean, double scale)
{
    return scale > 0 ? scale * polya_random_gamma(rng, mean / scale) : mean;
}

/*
 * A block's jump has mean join(size) and second moment join(size) join(size + 1), and is drawn from
 * the gamma law with those moments. The unseen mass is broken as a Pitman-Yor process breaks it.
 */
static void draw_weights(const polya_seats *seats, size_t, size_t unseen, polya_rng *,
                         polya_rng *rng, double *weights)
{
    const polya_partition_rule *rule = rule_of(seats);
    const polya_urn urn = {seats->n, (double)seats->count, seats->latent};
    for (size_t k = 0; k < seats->count; k++) {
        const double mean = rule->join(seats->prior, &urn, seats->sizes[k]);
        weights[k] =
            gamma_of_mean(rng, mean, rule->join(seats->prior, &urn, seats->sizes[k] + 1) - mean);
    }
    const double open = rule->open(seats->prior, &urn), single = rule->join(seats->prior, &urn, 1);
    const double scale = fmax(rule->join(seats->prior, &urn, 2) - single, single);
    const double sigma = 1 - single / scale;
    double rest = open > 0 ? gamma_of_mean(rng, open, scale) : 0;
    for (size_t j = 0; j < unseen; j++) {
        const double later = open / scale + (double)(j + 1) * sigma;
        weights[seats->count + j] = rest > 0 ? rest * polya_random_beta(rng, 1 - sigma, later) : 0;
        rest -= weights[seats->count + j];
    }
    weights[seats->count + unseen] = rest;
}

const polya_seating rule_seating = {
    .abi = POLYA_ABI(polya_seating),
    .fields = RULE_FIELDS,
    .weigh_newcomer = weigh_newcomer,
    .begin = begin,
    .weigh_member = weigh_member,
    .log_split_odds = log_split_odds,
    .log_probability = log_probability_under,
    .draw_weights = draw_weights,
};

static struct remembered *look_up(rule_memo *memo, const polya_model *prior, uint64_t key,
                                  bool *found)
{
    struct remembered *entry = &memo->entries[key % RULE_MEMO_SIZE];
    *found = entry->prior == prior && entry->key == key;
    *entry = (struct remembered){prior, key, entry->value};
    return entry;
}

/* log V(n, k), always from the same partition, so that the memo changes no bits. */
static polya_status gibbs_log_weight(const clustering *state, double n, double k, rule_memo *memo,
                                     double *log_weight)
{
    bool found;
    struct remembered *entry =
        look_up(memo, state->seats.prior, polya_hash_next(polya_hash_next(0, n), k), &found);
    if (!found) {
        const double times[] = {1, n - k + 1}, labels[] = {n > k ? k - 1 : k, 1};
        const size_t skipped = labels[0] == 0;
        const polya_spectrum blocks = {(n > k ? 2U : 1U) - skipped, times + skipped,
                                       labels + skipped, n, k};
        POLYA_TRY(state->plan->rule->log_probability(state->seats.prior, &blocks, &entry->value));
        entry->value -= polya_gibbs_log_blocks(&blocks, state->discount);
    }
    *log_weight = entry->value;
    return POLYA_OK;
}

static polya_status recall_probability(const clustering *state, size_t count, rule_memo *memo,
                                       double *log_probability)
{
    uint64_t key = 0;
    bool found;
    for (size_t k = 0; k < count; k++)
        key += polya_hash_next(0, state->seats.sizes[k]);
    struct remembered *entry = look_up(memo, state->seats.prior, key, &found);
    if (!found)
        POLYA_TRY(ask_probability(state->plan->rule, state->seats.prior, state->seats.sizes, count,
                                  &entry->value));
    *log_probability = entry->value;
    return POLYA_OK;
}

polya_status rule_log_probability(const clustering *state, rule_memo *memo, double *log_probability)
{
    const polya_seats *seats = &state->seats;
    *log_probability = 0;
    if (seats->n == 0)
        return POLYA_OK;
    if (isnan(state->discount))
        return recall_probability(state, seats->count, memo, log_probability);
    POLYA_TRY(gibbs_log_weight(state, seats->n, (double)seats->count, memo, log_probability));
    for (size_t k = 0; k < seats->count; k++)
        *log_probability += polya_log_rising(1 - state->discount, seats->sizes[k] - 1);
    return POLYA_OK;
}

static polya_status weigh_without_latent(clustering *state, rule_memo *memo)
{
    const polya_seats *seats = &state->seats;
    if (!isnan(state->discount)) {
        double same, more;
        POLYA_TRY(gibbs_log_weight(state, seats->n + 1, (double)seats->count, memo, &same));
        POLYA_TRY(gibbs_log_weight(state, seats->n + 1, (double)seats->count + 1, memo, &more));
        weigh_gibbs(seats->sizes, seats->count, POLYA_NO_CLUSTER, state->discount, 0,
                    exp(more - same), state->weights);
        return POLYA_OK;
    }
    for (size_t k = 0; k <= seats->count; k++) {
        seats->sizes[k]++;
        const polya_status status =
            recall_probability(state, seats->count + (k == seats->count), memo, &state->weights[k]);
        seats->sizes[k]--;
        POLYA_TRY(status);
    }
    polya_normalize_logs(state->weights, seats->count + 1, state->weights);
    return POLYA_OK;
}

static void normalize_weights(clustering *state)
{
    double total = 0;
    for (size_t k = 0; k <= state->seats.count; k++)
        total += state->weights[k];
    for (size_t k = 0; k <= state->seats.count; k++)
        state->weights[k] /= total;
}

polya_status predict_seat(clustering *state, size_t group, rule_memo *memo)
{
    if (has_latent_rule(state->plan) && state->seats.n > 0)
        POLYA_TRY(weigh_without_latent(state, memo));
    else
        state->plan->seating.weigh_newcomer(&state->seats, group, state->weights);
    normalize_weights(state);
    return POLYA_OK;
}

polya_status advance_seat(clustering *state, size_t group, rule_memo *memo, polya_rng *rng)
{
    if (!has_latent_rule(state->plan) || !state->plan->rule->advance)
        return predict_seat(state, group, memo);
    POLYA_TRY(move_latent(&state->seats, state->plan->rule->advance, rng));
    weigh_newcomer(&state->seats, group, state->weights);
    normalize_weights(state);
    return POLYA_OK;
}
