/*
 * Sequential Monte Carlo over the rows, in a random order. The swarm holds every partition for as
 * long as it can, and then splits into independent islands that resample and rejuvenate.
 */
#include <string.h>

#include "features.h"
#include "polya/montecarlo.h"
#include "polya/work.h"
#include "posterior.h"

/* The number of partitions of 8 rows, which are listed whatever `particles` is. */
enum { ALWAYS_EXACT = 4140 };
enum { USUAL_PARTICLES = 1536, USUAL_SITES = 115, SMALL_ISLAND = 32, FEW_ISLANDS = 4 };
/* An island resamples when its effective size falls below this share. */
constexpr double HEALTHY = 0.8;

typedef struct voyage {
    const posterior *old;
    posterior *next;
    const size_t *rows; /* still to come */
    size_t row_count;
    swarm start; /* every partition of the rows before them, if the islands are new */
    design view; /* that of `next`, borrowed, and perhaps with features */
    double sweeps[DDP_MAX_ISLANDS];
} voyage;

static polya_rng stream_of(const posterior *self, size_t index)
{
    return polya_rng_stream((uint64_t)self->key,
                            self->design.row_count * (DDP_MAX_ISLANDS + 1) + index);
}

/* Shuffles the rows to come, but brings the leader of a tie before its followers. */
static polya_status order_rows(const voyage *trip, polya_rng *rng, size_t *order)
{
    const design *on = &trip->next->design;
    POLYA_SCRATCH size_t *shuffled = polya_alloc(trip->row_count, sizeof *shuffled);
    POLYA_SCRATCH bool *is_waiting = polya_alloc_zeroed(on->row_count, sizeof *is_waiting);
    POLYA_NEED(shuffled && is_waiting);
    polya_random_order(rng, shuffled, trip->row_count);
    for (size_t i = 0; i < trip->row_count; i++) {
        shuffled[i] = trip->rows[shuffled[i]];
        is_waiting[shuffled[i]] = true;
    }
    for (size_t i = 0; i < trip->row_count; i++) {
        const size_t pair[] = {on->rows[shuffled[i]].leader, shuffled[i]};
        for (size_t j = 0; j < 2; j++)
            if (is_waiting[pair[j]]) {
                is_waiting[pair[j]] = false;
                *order++ = pair[j];
            }
    }
    return POLYA_OK;
}

/* By default, fewer as the sites grow, since a sweep costs the square of their number a row. */
static size_t particles_wanted(const design *on)
{
    if (polya_is_number(on->params[PARTICLES]))
        return (size_t)on->params[PARTICLES].number;
    const double sites = (double)(on->atoms.size + on->weights.size);
    const double load = sites * (double)on->row_count / (USUAL_SITES * USUAL_SITES);
    return (size_t)fmax(2 * SMALL_ISLAND, USUAL_PARTICLES / fmax(1, load));
}

static polya_status count_children(const swarm *parents, const design *on, size_t row, offers *list,
                                   size_t *count)
{
    *count = 0;
    for (size_t p = 0; p < parents->count; p++) {
        POLYA_TRY(offer_seats(&parents->items[p], on, row, nullptr, list));
        for (size_t i = 0; i < list->count; i++)
            *count += list->weights[i] > 0;
    }
    return polya_poll(0, 0);
}

/* Appends the parent's children, the last of which takes over its memory. */
static polya_status branch(particle *parent, double log_weight, const design *on, size_t row,
                           offers *list, swarm *children, size_t *filled)
{
    POLYA_TRY(offer_seats(parent, on, row, nullptr, list));
    while (list->count > 0 && list->weights[list->count - 1] == 0)
        list->count--;
    for (size_t i = 0; i < list->count; i++) {
        if (list->weights[i] == 0)
            continue;
        children->log_weights[*filled] =
            log_weight + list->log_total + log(list->weights[i] / list->total);
        particle *child = &children->items[(*filled)++];
        if (i + 1 < list->count) {
            POLYA_TRY(particle_copy(child, on, parent, on, nullptr));
        } else {
            *child = *parent;
            *parent = (particle){};
        }
        POLYA_TRY(particle_seat(child, on, row, list->items[i], nullptr));
    }
    return POLYA_OK;
}

/* Takes rows for as long as `start` can hold every partition. */
static polya_status enumerate(voyage *trip)
{
    const design *on = &trip->next->design;
    const size_t most = (size_t)fmax(ALWAYS_EXACT, on->params[PARTICLES].number);
    OWNED_OFFERS list = {};
    for (; trip->row_count > 0; trip->rows++, trip->row_count--) {
        OWNED_SWARM children = {};
        size_t count, filled = 0;
        POLYA_TRY(count_children(&trip->start, on, *trip->rows, &list, &count));
        if (count > most || count == 0)
            break;
        POLYA_TRY(swarm_allocate(&children, count));
        for (size_t p = 0; p < trip->start.count; p++)
            POLYA_TRY(branch(&trip->start.items[p], trip->start.log_weights[p], on, *trip->rows,
                             &list, &children, &filled));
        swarm_free(&trip->start);
        trip->start = children;
        children = (swarm){};
    }
    return POLYA_OK;
}

/* Gibbs sampling of each row's cluster, and then of what is latent. Tied rows stay together. */
static polya_status rejuvenate(particle *self, const design *on, polya_rng *rng, offers *list)
{
    for (size_t row = 0; row < on->row_count; row++) {
        if (self->labels[row] == UNSEATED || on->rows[row].is_tied)
            continue;
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(offer_seats(self, on, row, rng, list));
        const struct offer chosen = offers_choose(list, rng);
        if (chosen.cluster == self->labels[row])
            continue;
        particle_unseat(self, on, row);
        POLYA_TRY(particle_seat(self, on, row, chosen, rng));
    }
    POLYA_TRY(move_regions(self, on, rng));
    if (!on->has_urn)
        POLYA_TRY(move_sticks(self, on, rng));
    return on->has_latent_scores ? move_scores(self, on, rng) : POLYA_OK;
}

/* Fills the island with equally weighted copies from `source`, which may be the island itself. */
static polya_status resample(const swarm *island, const swarm *source, const design *on,
                             polya_rng *rng)
{
    POLYA_SCRATCH double *weights = polya_alloc(source->count, sizeof *weights);
    POLYA_SCRATCH size_t *ancestors = polya_alloc(island->count, sizeof *ancestors);
    POLYA_NEED(weights && ancestors);
    OWNED_SWARM copies = {};
    POLYA_TRY(swarm_allocate(&copies, island->count));
    const double log_total = polya_normalize_logs(source->log_weights, source->count, weights);
    polya_resample(rng, weights, source->count, island->count, ancestors);
    for (size_t p = 0; p < island->count; p++) {
        particle *ancestor = &source->items[ancestors[p]];
        if (source == island && (p + 1 == island->count || ancestors[p + 1] != ancestors[p])) {
            copies.items[p] = *ancestor;
            *ancestor = (particle){};
        } else {
            POLYA_TRY(particle_copy(&copies.items[p], on, ancestor, on, rng));
        }
    }
    for (size_t p = 0; p < island->count; p++) {
        particle_free(&island->items[p]);
        island->items[p] = copies.items[p];
        island->log_weights[p] = log_total - log((double)island->count);
    }
    copies.count = 0;
    return POLYA_OK;
}

static polya_status advance(const swarm *island, const design *on, size_t row, polya_rng *rng,
                            offers *list)
{
    for (size_t p = 0; p < island->count; p++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(offer_seats(&island->items[p], on, row, rng, list));
        island->log_weights[p] += list->log_total;
        POLYA_TRY(particle_seat(&island->items[p], on, row, offers_choose(list, rng), rng));
    }
    return POLYA_OK;
}

/* Copies particles of the old posterior, from `first` on, to the new design. */
static polya_status carry_over(const voyage *trip, size_t first, const swarm *into, polya_rng *rng)
{
    const posterior *old = trip->old;
    memcpy(into->log_weights, old->swarm.log_weights + first, into->count * sizeof(double));
    for (size_t p = 0; p < into->count; p++)
        POLYA_TRY(particle_copy(&into->items[p], &trip->next->design, &old->swarm.items[first + p],
                                &old->design, rng));
    return POLYA_OK;
}

static polya_status sail(void *context, size_t index)
{
    voyage *trip = context;
    const design *on = &trip->view;
    const swarm *all = &trip->next->swarm;
    const size_t size = all->count / trip->next->islands;
    const swarm island = {size, all->items + index * size, all->log_weights + index * size};
    polya_rng rng = stream_of(trip->next, index);
    OWNED_OFFERS list = {};
    POLYA_SCRATCH double *weights = polya_alloc(size, sizeof *weights);
    POLYA_SCRATCH size_t *rows = polya_alloc(trip->row_count, sizeof *rows);
    POLYA_NEED(weights && rows);
    POLYA_TRY(order_rows(trip, &rng, rows)); /* its own, or a hard order would go unnoticed */
    POLYA_TRY(trip->old->islands > 0 ? carry_over(trip, index * size, &island, &rng)
                                     : resample(&island, &trip->start, on, &rng));
    for (size_t p = 0; p < size && on->atoms.rank > 0; p++)
        POLYA_TRY(particle_rebuild(&island.items[p], on));
    for (size_t i = 0; i < trip->row_count; i++) {
        POLYA_TRY(advance(&island, on, rows[i], &rng, &list));
        polya_normalize_logs(island.log_weights, size, weights);
        if (!(polya_effective_particles(weights, size) < HEALTHY * (double)size))
            continue;
        POLYA_TRY(resample(&island, &island, on, &rng));
        for (size_t p = 0; p < size; p++)
            POLYA_TRY(rejuvenate(&island.items[p], on, &rng, &list));
        trip->sweeps[index]++;
    }
    return POLYA_OK;
}

static polya_status choose_view(voyage *trip)
{
    const design *on = &trip->next->design;
    bool is_noisy = !on->has_latent_scores;
    for (size_t i = 0; i < on->row_count * on->basis.outputs; i++)
        is_noisy &= on->likelihoods[i].variance >= DDP_LEAST_FEATURE_NOISE;
    trip->view = *on;
    return is_noisy ? features_find(&trip->view.atoms) : POLYA_OK;
}

static polya_status launch_islands(voyage *trip)
{
    posterior *next = trip->next;
    size_t count = trip->old->swarm.count;
    if (next->islands == 0) {
        count = particles_wanted(&next->design);
        next->islands = count / SMALL_ISLAND < DDP_MAX_ISLANDS ? FEW_ISLANDS : DDP_MAX_ISLANDS;
        count -= count % next->islands;
    }
    const double sites = (double)next->design.atoms.size, rows = (double)next->design.row_count;
    POLYA_TRY(polya_check_memory((double)count * (4 * sites * sites + 12 * rows), "the swarm"));
    POLYA_TRY(swarm_allocate(&next->swarm, count));
    POLYA_TRY(choose_view(trip));
    POLYA_TRY(polya_parallel_for(next->islands, sail, trip));
    for (size_t i = 0; i < next->islands; i++)
        next->sweeps += trip->sweeps[i];
    return POLYA_OK;
}

static polya_status travel(voyage *trip)
{
    const design *on = &trip->next->design;
    if (trip->old->islands > 0)
        return launch_islands(trip);
    POLYA_TRY(swarm_allocate(&trip->start, trip->old->swarm.count));
    POLYA_TRY(carry_over(trip, 0, &trip->start, nullptr));
    if (on->has_urn && !on->has_latent_scores)
        POLYA_TRY(enumerate(trip));
    if (trip->row_count > 0)
        return launch_islands(trip);
    trip->next->swarm = trip->start;
    trip->start = (swarm){};
    return POLYA_OK;
}

polya_status posterior_observe(const posterior *old, polya_value x, polya_value y, posterior **next)
{
    POLYA_TRY(posterior_extend(old, x, y, next));
    const size_t first = old->design.row_count, count = (*next)->design.row_count - first;
    if (first == 0)
        (*next)->key = (double)(polya_random_bits(polya_rng_default()) >> 12);
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_NEED(order);
    for (size_t i = 0; i < count; i++)
        order[i] = first + i;
    voyage trip = {old, *next, order, count};
    polya_rng rng = stream_of(*next, DDP_MAX_ISLANDS);
    POLYA_TRY(order_rows(&trip, &rng, order));
    const polya_status status = travel(&trip);
    swarm_free(&trip.start);
    polya_free(trip.view.atoms.features);
    return status == POLYA_OK ? posterior_settle(*next) : status;
}
