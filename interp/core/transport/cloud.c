/* Turns two clouds of points into a transport problem whose costs are worked out on demand. */
#include "core/transport/cloud.h"

#include <string.h>

#include "core/transport/bipartite.h"
#include "polya/random.h"
#include "polya/work.h"

#define MOST_PAIRS 1e11

static uint64_t hash_point(const double *point, size_t dimension)
{
    uint64_t hash = 0;
    for (size_t k = 0; k < dimension; k++) {
        const double without_negative_zero = point[k] + 0.0;
        uint64_t bits;
        memcpy(&bits, &without_negative_zero, sizeof bits);
        hash = polya_hash_mix(hash + bits + 1);
    }
    return hash;
}

static bool same_point(const double *a, const double *b, size_t dimension)
{
    for (size_t k = 0; k < dimension; k++)
        if (a[k] != b[k])
            return false;
    return true;
}

/* The index of a point, which is added if it is new. A slot holds an index plus 1, or 0. */
static size_t find_point(cloud_pair *pair, size_t *slots, size_t slot_count, const double *point)
{
    size_t slot = hash_point(point, pair->dimension) % slot_count;
    while (slots[slot] && !same_point(pair->points[slots[slot] - 1], point, pair->dimension))
        slot = slot + 1 < slot_count ? slot + 1 : 0;
    if (!slots[slot]) {
        pair->points[pair->count++] = point;
        slots[slot] = pair->count;
    }
    return slots[slot] - 1;
}

polya_status cloud_pair_match(cloud a, cloud b, cloud_pair *pair)
{
    const size_t most = a.points.count + b.points.count;
    *pair = (cloud_pair){.dimension = a.points.count ? a.points.dimension : b.points.dimension,
                         .points = polya_alloc(most, sizeof *pair->points),
                         .weights = {polya_alloc_zeroed(most, sizeof(double)),
                                     polya_alloc_zeroed(most, sizeof(double))}};
    POLYA_SCRATCH size_t *slots = polya_alloc_zeroed(2 * most, sizeof *slots);
    POLYA_NEED(pair->points && pair->weights[0] && pair->weights[1] && slots);
    for (int side = 0; side < 2; side++) {
        const cloud *atoms = side ? &b : &a;
        for (size_t i = 0; i < atoms->points.count; i++) {
            const double *point = atoms->points.values + i * pair->dimension;
            pair->weights[side][find_point(pair, slots, 2 * most, point)] += cloud_weight(atoms, i);
            POLYA_TRY(polya_poll(0, 0));
        }
    }
    return POLYA_OK;
}

void cloud_pair_free(cloud_pair *pair)
{
    polya_free(pair->points);
    polya_free(pair->weights[0]);
    polya_free(pair->weights[1]);
}

/* Each side's points in blocks of COST_BLOCK, one coordinate after another, for vector code. */
typedef struct geometry {
    size_t dimension, counts[2];
    double *coordinates[2];
    double per_unit; /* of distance */
    bool squared;
} geometry;

static inline double *coordinate(const geometry *space, int side, size_t point, size_t axis)
{
    const size_t block = point / COST_BLOCK * space->dimension + axis;
    return space->coordinates[side] + block * COST_BLOCK + point % COST_BLOCK;
}

POLYA_VECTORIZED static void write_costs(const void *context, int side, size_t node, size_t start,
                                         size_t count, double *restrict costs)
{
    const geometry *space = context;
    const double *own = coordinate(space, side, node, 0), per_unit = space->per_unit;
    const double *others = coordinate(space, !side, start, 0);
    for (double *block = costs; block < costs + count; block += COST_BLOCK) {
        double squares[COST_BLOCK] = {0};
        for (size_t k = 0; k < space->dimension; k++, others += COST_BLOCK) {
#pragma GCC unroll 8
            for (size_t i = 0; i < COST_BLOCK; i++)
                squares[i] += (others[i] - own[k * COST_BLOCK]) * (others[i] - own[k * COST_BLOCK]);
        }
        if (space->squared) {
#pragma GCC unroll 8
            for (size_t i = 0; i < COST_BLOCK; i++)
                block[i] = squares[i] * per_unit * per_unit;
        } else {
#pragma GCC unroll 8
            for (size_t i = 0; i < COST_BLOCK; i++)
                block[i] = sqrt(squares[i]) * per_unit;
        }
    }
}

/* Under a metric, mass that both clouds have at a point stays there. */
static void cancel_shared_mass(cloud_pair *pair)
{
    for (size_t i = 0; i < pair->count; i++) {
        const double excess = pair->weights[0][i] - pair->weights[1][i];
        pair->weights[0][i] = greater(excess, 0);
        pair->weights[1][i] = greater(-excess, 0);
    }
}

/* Lists the points to which a side gives weight, in a fixed random order, and counts them. */
static size_t shuffle_side(const cloud_pair *pair, int side, size_t *order)
{
    polya_rng rng = polya_rng_stream(0, (uint64_t)side);
    size_t count = 0;
    for (size_t i = 0; i < pair->count; i++) {
        if (pair->weights[side][i] > 0) {
            const size_t place = polya_random_below(&rng, ++count);
            order[count - 1] = order[place];
            order[place] = i;
        }
    }
    return count;
}

/* The side's weights, then its coordinates; or NULL. */
static double *pack_side(const cloud_pair *pair, int side, geometry *space)
{
    POLYA_SCRATCH size_t *order = polya_alloc_zeroed(pair->count, sizeof *order);
    const size_t count = space->counts[side] = order ? shuffle_side(pair, side, order) : 0;
    double *packed =
        order ? polya_alloc_zeroed(count + (count + COST_BLOCK) * pair->dimension, sizeof *packed)
              : NULL;
    if (!packed)
        return NULL;
    space->coordinates[side] = packed + count;
    for (size_t i = 0; i < count; i++) {
        packed[i] = pair->weights[side][order[i]];
        for (size_t k = 0; k < pair->dimension; k++)
            *coordinate(space, side, i, k) = pair->points[order[i]][k];
    }
    return packed;
}

/* Of the box that holds every point with weight. */
static double diagonal(const geometry *space)
{
    double length = 0;
    for (size_t k = 0; k < space->dimension; k++) {
        double low = INFINITY, high = -INFINITY;
        for (int side = SOURCES; side <= SINKS; side++) {
            for (size_t i = 0; i < space->counts[side]; i++) {
                low = lesser(low, *coordinate(space, side, i, k));
                high = greater(high, *coordinate(space, side, i, k));
            }
        }
        length = hypot(length, high - low);
    }
    return length;
}

static polya_status solve_packed(const geometry *space, const double *supply, const double *demand,
                                 ground_cost ground, estimate *cost)
{
    const size_t sources = space->counts[SOURCES], sinks = space->counts[SINKS];
    if ((double)sources * (double)sinks > MOST_PAIRS)
        return POLYA_FAIL(POLYA_LIMIT,
                          "transport between %zu and %zu points is past the limit of %g pairs",
                          sources, sinks, MOST_PAIRS);
    *cost = (estimate){0};
    if (ground == CAPPED_DISTANCE ? sources + sinks == 0 : sources == 0 || sinks == 0)
        return POLYA_OK;
    const double widest = 1.001 * pow(diagonal(space) * space->per_unit, space->squared ? 2 : 1);
    const bipartite problem = {.counts = {sources, sinks},
                               .weights = {supply, demand},
                               .costs = write_costs,
                               .context = space,
                               .largest_cost = ground == CAPPED_DISTANCE ? 2 : widest,
                               .has_ground = ground == CAPPED_DISTANCE};
    return bipartite_solve(&problem, cost, NULL);
}

/* Scales the demand to the supply, which rounding in the weights has left it short of or above. */
static double balance(const geometry *space, const double *supply, double *demand)
{
    long double supplied = 0, demanded = 0;
    for (size_t i = 0; i < space->counts[SOURCES]; i++)
        supplied += supply[i];
    for (size_t i = 0; i < space->counts[SINKS]; i++)
        demanded += demand[i];
    for (size_t i = 0; i < space->counts[SINKS]; i++)
        demand[i] *= (double)(supplied / demanded);
    return fabs((double)(supplied - demanded));
}

polya_status cloud_transport(cloud a, cloud b, ground_cost ground, double scale, estimate *cost)
{
    OWNED_CLOUD_PAIR pair = {0};
    POLYA_TRY(cloud_pair_match(a, b, &pair));
    if (ground != SQUARED_DISTANCE)
        cancel_shared_mass(&pair);
    geometry space = {pair.dimension, .per_unit = 1 / scale, .squared = ground == SQUARED_DISTANCE};
    POLYA_SCRATCH double *supply = pack_side(&pair, SOURCES, &space);
    POLYA_SCRATCH double *demand = pack_side(&pair, SINKS, &space);
    POLYA_NEED(supply && demand);
    const double moved = ground == CAPPED_DISTANCE ? 0 : balance(&space, supply, demand);
    POLYA_TRY(solve_packed(&space, supply, demand, ground, cost));
    if (moved > 0)
        cost->error += moved * pow(diagonal(&space) / scale, space.squared ? 2 : 1);
    return POLYA_OK;
}
