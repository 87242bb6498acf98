/* Seating the next members of a partition. */
#include "core/partition/urn.h"

#include <math.h>

#include "core/tally/spectrum.h"
#include "polya/variates.h"
#include "polya/work.h"

enum { CHUNK = 1024, LOOK_AHEAD = 32, BLOCKS_PER_SEAT = 16 };

const polya_spectrum first_member = {1, (const double[]){1}, (const double[]){1}, 1, 1};

class_start *class_starts(const polya_spectrum *blocks, const double *join)
{
    class_start *starts = polya_alloc_zeroed(blocks->size + 1, sizeof *starts);
    for (size_t j = 0; starts && j < blocks->size; j++)
        starts[j + 1] = (class_start){starts[j].weight + blocks->labels[j] * join[j],
                                      starts[j].blocks + blocks->labels[j]};
    return starts;
}

double choose_block(const class_start *starts, size_t size, double place, polya_rng *rng)
{
    while (size > 1) {
        const size_t half = size / 2;
        starts += starts[half].weight <= place ? half : 0;
        size -= half;
    }
    const uint64_t blocks = (uint64_t)(int64_t)(starts[1].blocks - starts[0].blocks);
    return starts->blocks + (double)(int64_t)polya_random_below(rng, blocks);
}

/*
 * A block's weight, size - sigma, is what it started with or 1 - sigma if it is new, plus 1 for
 * each member that has joined it since. So to join is to choose from one of three flat lists.
 */
typedef struct gibbs_urn {
    const polya_model *model;
    const polya_partition_rule *rule;
    double sigma;
    polya_urn now;
    const polya_spectrum *seen;
    const class_start *starts;
    double *joined; /* the block of each member that joined one */
    int64_t joins, opened;
} gibbs_urn;

static polya_status next_open_weight(gibbs_urn *urn, polya_rng *rng, double *weight)
{
    const polya_partition_rule *rule = urn->rule;
    if (rule->advance) {
        const polya_spectrum totals = {.n = urn->now.n, .k = urn->now.k};
        POLYA_TRY(rule->advance(urn->model, &totals, rng, &urn->now.latent));
    } else if (rule->refresh) {
        return gibbs_open_weight(urn->model, urn->now.n, urn->now.k, weight);
    }
    const double open = rule->open(urn->model, &urn->now);
    *weight = (open > 0 ? open : 0) * ((1 - urn->sigma) / rule->join(urn->model, &urn->now, 1));
    return POLYA_OK;
}

/* Decides who opens a block, marked by -1. The others get a place within the weight of joining. */
static polya_status draw_places(gibbs_urn *urn, polya_rng *rng, size_t count, double *places)
{
    for (size_t i = 0; i < count; i++) {
        double open;
        POLYA_TRY(next_open_weight(urn, rng, &open));
        const double joining = urn->now.n - urn->now.k * urn->sigma;
        places[i] = (joining + open) * polya_random_uniform(rng);
        urn->now.n += 1;
        if (places[i] >= joining && open > 0) {
            places[i] = -1;
            urn->now.k += 1;
        }
    }
    return POLYA_OK;
}

static double block_at(const gibbs_urn *urn, double place, polya_rng *rng)
{
    if ((int64_t)place < urn->joins)
        return urn->joined[(int64_t)place];
    place -= (double)urn->joins;
    if (place < urn->starts[urn->seen->size].weight || urn->opened == 0)
        return choose_block(urn->starts, urn->seen->size, place, rng);
    return urn->seen->k + (double)(int64_t)polya_random_below(rng, (uint64_t)urn->opened);
}

/* A pass of its own, since with the places known the list of joins can be fetched ahead. */
static void places_to_seats(gibbs_urn *urn, polya_rng *rng, size_t count, double *seats)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t ahead = i + LOOK_AHEAD < count ? (int64_t)seats[i + LOOK_AHEAD] : 0;
        __builtin_prefetch(urn->joined + (ahead > 0 && ahead < urn->joins ? ahead : 0));
        if (seats[i] < 0) {
            seats[i] = urn->seen->k + (double)urn->opened++;
        } else {
            seats[i] = block_at(urn, seats[i], rng);
            urn->joined[urn->joins++] = seats[i];
        }
    }
}

static polya_status seat_gibbs(const polya_model *model, const polya_spectrum *blocks,
                               polya_rng *rng, size_t count, double *seats)
{
    const polya_partition_rule *rule = rule_of(model);
    gibbs_urn urn = {model, rule, rule->discount(model), {blocks->n, blocks->k}, blocks};
    POLYA_SCRATCH double *join = polya_alloc(blocks->size, sizeof *join);
    POLYA_SCRATCH double *joined = polya_alloc(count, sizeof *joined);
    POLYA_NEED(join && joined);
    for (size_t j = 0; j < blocks->size; j++)
        join[j] = blocks->times[j] - urn.sigma;
    POLYA_SCRATCH class_start *starts = class_starts(blocks, join);
    POLYA_NEED(starts);
    urn.starts = starts;
    urn.joined = joined;
    if (rule->advance)
        POLYA_TRY(rule->refresh(model, blocks, rng, &urn.now.latent));
    for (size_t first = 0; first < count; first += CHUNK) {
        const size_t size = count - first < CHUNK ? count - first : CHUNK;
        POLYA_TRY(polya_poll((double)first, (double)count));
        POLYA_TRY(draw_places(&urn, rng, size, seats + first));
        places_to_seats(&urn, rng, size, seats + first);
    }
    return POLYA_OK;
}

/* For any rule: every block's size, with their spectrum. */
typedef struct general_urn {
    const polya_model *model;
    polya_tally *now;
    double *sizes;
    double latent;
} general_urn;

static polya_status next_weights(general_urn *urn, polya_rng *rng, double *open, double *join)
{
    const polya_partition_rule *rule = rule_of(urn->model);
    const polya_spectrum *blocks = &urn->now->spectrum;
    if (!rule->advance)
        return polya_partition_predictive(urn->model, blocks, open, join);
    POLYA_TRY(rule->advance(urn->model, blocks, rng, &urn->latent));
    const polya_urn state = {blocks->n, blocks->k, urn->latent};
    *open = rule->open(urn->model, &state);
    for (size_t j = 0; j < blocks->size; j++)
        join[j] = rule->join(urn->model, &state, blocks->times[j]);
    return POLYA_OK;
}

static size_t find_block(const double *sizes, double size, uint64_t rank)
{
    size_t block = 0;
    while (sizes[block] != size || rank-- > 0)
        block++;
    return block;
}

static polya_status seat_in_general_urn(general_urn *urn, polya_rng *rng, double *seat)
{
    const polya_spectrum *blocks = &urn->now->spectrum;
    const size_t size = blocks->size;
    POLYA_SCRATCH double *weights = polya_alloc(size + 1, sizeof *weights);
    POLYA_NEED(weights);
    POLYA_TRY(spectrum_reserve(urn->now, size + 1));
    POLYA_TRY(next_weights(urn, rng, &weights[size], weights));
    double total = weights[size];
    for (size_t j = 0; j < size; j++)
        total += weights[j] *= blocks->labels[j];
    const size_t j = polya_random_choice(rng, weights, size + 1, total);
    const size_t block = j == size
                             ? (size_t)blocks->k
                             : find_block(urn->sizes, blocks->times[j],
                                          polya_random_below(rng, (uint64_t)blocks->labels[j]));
    spectrum_move(urn->now, urn->sizes[block], urn->sizes[block] + 1);
    urn->sizes[block] += 1;
    *seat = (double)block;
    return POLYA_OK;
}

static polya_status seat_general(const polya_model *model, const polya_spectrum *blocks,
                                 polya_rng *rng, size_t count, double *seats)
{
    POLYA_OWNED polya_tally *now = nullptr;
    POLYA_TRY(polya_tally_of_spectrum(blocks->times, blocks->labels, blocks->size, &now));
    POLYA_SCRATCH double *sizes = polya_alloc_zeroed((size_t)blocks->k + count, sizeof *sizes);
    POLYA_NEED(sizes);
    for (size_t j = 0, block = 0; j < blocks->size; j++)
        for (size_t i = 0; i < (size_t)blocks->labels[j]; i++)
            sizes[block++] = blocks->times[j];
    general_urn urn = {model, now, sizes};
    if (rule_of(model)->advance)
        POLYA_TRY(rule_of(model)->refresh(model, blocks, rng, &urn.latent));
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)count));
        POLYA_TRY(seat_in_general_urn(&urn, rng, &seats[i]));
    }
    return POLYA_OK;
}

static polya_status seat_one(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                             double *seat)
{
    double open;
    POLYA_SCRATCH double *join = polya_alloc(blocks->size, sizeof *join);
    POLYA_NEED(join);
    POLYA_TRY(polya_partition_predictive(model, blocks, &open, join));
    POLYA_SCRATCH class_start *starts = class_starts(blocks, join);
    POLYA_NEED(starts);
    const double place = polya_random_uniform(rng);
    *seat = place < 1 - open ? choose_block(starts, blocks->size, place, rng) : blocks->k;
    return POLYA_OK;
}

/* Only the Gibbs urn and a single seat cost nothing for each block seen, so few seats take them. */
polya_status polya_partition_seat(const polya_model *model, const polya_spectrum *blocks,
                                  polya_rng *rng, size_t count, double *seats)
{
    const polya_partition_rule *rule = rule_of(model);
    if (count == 0)
        return POLYA_OK;
    const bool few = (double)count * BLOCKS_PER_SEAT < blocks->k;
    if (few && rule->discount && (rule->advance || !rule->seat))
        return seat_gibbs(model, blocks, rng, count, seats);
    if (few && count == 1 && (rule->mean_weights || !rule->refresh))
        return seat_one(model, blocks, rng, seats);
    if (rule->seat)
        return rule->seat(model, blocks, rng, count, seats);
    if (blocks->n > 0)
        return (rule->discount ? seat_gibbs : seat_general)(model, blocks, rng, count, seats);
    seats[0] = 0;
    return polya_partition_seat(model, &first_member, rng, count - 1, seats + 1);
}
