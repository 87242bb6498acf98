/* Orders points as a k-d tree does, and stores them in blocks that vector code can read. */
#include "core/transport/pyramid.h"

#include <string.h>

#include "polya/sort.h"
#include "polya/work.h"

enum { COARSEST = 96, CACHE_LINE = 64 };

/* A block holds the first coordinates of COST_BLOCK points, then their second, and so on. */
static inline size_t slot(size_t point, size_t axis, size_t dimension)
{
    return (point / COST_BLOCK * dimension + axis) * COST_BLOCK + point % COST_BLOCK;
}

POLYA_VECTORIZED void pyramid_costs(const void *space, const cost_request *request,
                                    double *restrict costs)
{
    const geometry shape = *(const geometry *)space;
    const double *own = request->own->places + slot(request->node, 0, shape.dimension);
    const double *others = request->others->places + slot(request->start, 0, shape.dimension);
    for (double *block = costs; block < costs + request->count; block += COST_BLOCK) {
        double squares[COST_BLOCK];
#pragma GCC unroll 8
        for (size_t i = 0; i < COST_BLOCK; i++)
            squares[i] = (others[i] - *own) * (others[i] - *own);
        others += COST_BLOCK;
        for (size_t k = 1; k < shape.dimension; k++, others += COST_BLOCK) {
#pragma GCC unroll 8
            for (size_t i = 0; i < COST_BLOCK; i++)
                squares[i] += (others[i] - own[k * COST_BLOCK]) * (others[i] - own[k * COST_BLOCK]);
        }
        if (shape.squared) {
#pragma GCC unroll 8
            for (size_t i = 0; i < COST_BLOCK; i++)
                block[i] = squares[i] * shape.per_unit * shape.per_unit;
        } else {
#pragma GCC unroll 8
            for (size_t i = 0; i < COST_BLOCK; i++)
                block[i] = sqrt(squares[i]) * shape.per_unit;
        }
    }
}

static size_t widest_axis(const cloud_pair *pair, const size_t *members, size_t count)
{
    size_t widest = 0;
    double most = 0;
    for (size_t k = 0; k < pair->dimension; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = lesser(low, pair->points[members[i]][k]);
            high = greater(high, pair->points[members[i]][k]);
        }
        widest = high - low > most ? k : widest;
        most = greater(most, high - low);
    }
    return widest;
}

/* Cuts at powers of 2, so that every group of every level is a box. The rest is scratch space. */
static polya_status order_by_boxes(const cloud_pair *pair, size_t *members, size_t count,
                                   double *keys, size_t *order)
{
    if (count <= GROUP)
        return POLYA_OK;
    POLYA_TRY(polya_poll(0, 0));
    const size_t axis = widest_axis(pair, members, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = pair->points[members[i]][axis];
    POLYA_TRY(polya_argsort(keys, count, order, nullptr));
    for (size_t i = 0; i < count; i++)
        order[i] = members[order[i]];
    memcpy(members, order, count * sizeof *members);
    size_t half = GROUP;
    while (2 * half < count)
        half *= 2;
    POLYA_TRY(order_by_boxes(pair, members, half, keys, order));
    return order_by_boxes(pair, members + half, count - half, keys, order);
}

static size_t level_size(size_t count, size_t dimension)
{
    return (count + COST_BLOCK - 1) / COST_BLOCK * COST_BLOCK * (dimension + 1);
}

/* A level's places come first in its storage, and then its weights. */
static double *level_weights(double *storage, size_t count, size_t dimension)
{
    return storage + level_size(count, dimension) / (dimension + 1) * dimension;
}

static node_set coarsen(const node_set *fine, size_t dimension, double *places)
{
    const size_t count = (fine->count + GROUP - 1) / GROUP;
    double *weights = level_weights(places, count, dimension);
    for (size_t i = 0; i < fine->count; i++)
        weights[i / GROUP] += fine->weights[i];
    for (size_t i = 0; i < fine->count; i++)
        for (size_t k = 0; k < dimension; k++)
            places[slot(i / GROUP, k, dimension)] +=
                fine->weights[i] / weights[i / GROUP] * fine->places[slot(i, k, dimension)];
    return (node_set){count, weights, places};
}

static polya_status fill_levels(const cloud_pair *pair, int side, const size_t *members,
                                size_t count, double unit, pyramid *made)
{
    const size_t dimension = pair->dimension;
    double *places = made->storage = polya_alloc_zeroed(
        level_size(2 * count + COST_BLOCK, dimension) + CACHE_LINE, sizeof *places);
    POLYA_NEED(places);
    places += -(uintptr_t)places % CACHE_LINE / sizeof *places;
    double *weights = level_weights(places, count, dimension);
    for (size_t i = 0; i < count; i++) {
        weights[i] = pair->weights[side][members[i]];
        for (size_t k = 0; k < dimension; k++)
            places[slot(i, k, dimension)] = pair->points[members[i]][k] / unit;
    }
    made->levels[0] = (node_set){count, weights, places};
    for (node_set *level = made->levels; level->count > COARSEST; level++) {
        places += level_size(level->count, dimension);
        level[1] = coarsen(level, dimension, places);
        level->coarse = level + 1;
    }
    return POLYA_OK;
}

polya_status pyramid_build(const cloud_pair *pair, int side, double unit, pyramid *made)
{
    POLYA_SCRATCH size_t *members = polya_alloc(2 * pair->count, sizeof *members);
    POLYA_SCRATCH double *keys = polya_alloc(pair->count, sizeof *keys);
    POLYA_NEED(members && keys);
    size_t count = 0;
    for (size_t i = 0; i < pair->count; i++)
        if (pair->weights[side][i] > 0)
            members[count++] = i;
    if (count > COARSEST)
        POLYA_TRY(order_by_boxes(pair, members, count, keys, members + count));
    return fill_levels(pair, side, members, count, unit, made);
}

void pyramid_free(pyramid *made)
{
    polya_free(made->storage);
}
