/* Tiles of nodes against chunks of partners, so that the partners' data stay in the cache. */
#include "core/transport/pricing.h"

#include "polya/work.h"

enum { TILE = 16, CHUNK = 8 * COST_BLOCK, TASK_PAIRS = 1 << 17 };

/*
 * A node's best partner at each place in a block. This vectorises, and gives more varied arcs than
 * the very best would. A price is a slack without the node's own potential.
 */
typedef struct shortlist {
    double prices[COST_BLOCK], costs[COST_BLOCK], blocks[COST_BLOCK];
} shortlist;

POLYA_VECTORIZED static void screen(const double *restrict costs, const double *restrict potentials,
                                    double sign, size_t start, size_t count,
                                    shortlist *restrict best)
{
    for (size_t block = 0; block < count; block += COST_BLOCK) {
        const double *cost = costs + block, *potential = potentials + start + block;
        const double first = (double)(start + block);
#pragma GCC unroll 8
        for (size_t i = 0; i < COST_BLOCK; i++) {
            const double price = cost[i] + sign * potential[i];
            if (price < best->prices[i]) {
                best->prices[i] = price;
                best->costs[i] = cost[i];
                best->blocks[i] = first;
            }
        }
    }
}

/* Among the list's prices, with ties in order. */
static inline size_t rank_of(const shortlist *best, size_t place)
{
    const double price = best->prices[place];
    size_t rank = 0;
    for (size_t i = 0; i < COST_BLOCK; i++)
        rank += (size_t)((best->prices[i] < price) | ((best->prices[i] == price) & (i < place)));
    return rank;
}

POLYA_VECTORIZED static void write_offers(const pricing *pass, size_t node, const shortlist *best)
{
    const uint32_t self = first_node(pass->problem, pass->side) + (uint32_t)node;
    const uint32_t first_partner = first_node(pass->problem, !pass->side);
    const size_t nodes = pass->problem->sides[pass->side]->count;
    for (size_t rank = 0; rank < pass->depth; rank++)
        pass->offers[rank * nodes + node].cost = INFINITY;
    for (uint32_t place = 0; place < COST_BLOCK; place++) {
        const double cost = best->costs[place];
        const size_t rank = cost < INFINITY ? rank_of(best, place) : pass->depth;
        if (rank >= pass->depth)
            continue;
        const uint32_t other = first_partner + (uint32_t)best->blocks[place] + place;
        pass->offers[rank * nodes + node] =
            pass->side == SOURCES ? (polya_arc){self, other, cost} : (polya_arc){other, self, cost};
    }
}

static void price_tile(const pricing *pass, size_t first, size_t nodes)
{
    const bipartite *problem = pass->problem;
    const double sign = pass->side == SOURCES ? -1 : 1;
    alignas(64) shortlist lists[TILE];
    for (size_t node = 0; node < nodes; node++)
        for (size_t i = 0; i < COST_BLOCK; i++) {
            lists[node].prices[i] = pass->limit + sign * pass->potentials[first + node];
            lists[node].costs[i] = INFINITY;
        }
    alignas(64) double costs[CHUNK];
    cost_request chunk = {pass->side, problem->sides[pass->side], problem->sides[!pass->side]};
    for (; chunk.start < chunk.others->count; chunk.start += CHUNK) {
        const size_t left = chunk.others->count - chunk.start;
        chunk.count = left < CHUNK ? left : CHUNK;
        for (chunk.node = first; chunk.node < first + nodes; chunk.node++) {
            problem->costs(problem->context, &chunk, costs);
            for (size_t i = chunk.count; i % COST_BLOCK; i++)
                costs[i] = INFINITY;
            screen(costs, pass->partner_potentials, sign, chunk.start, chunk.count,
                   &lists[chunk.node - first]);
        }
    }
    for (size_t node = 0; node < nodes; node++)
        write_offers(pass, first + node, &lists[node]);
}

static size_t nodes_per_task(const pricing *pass)
{
    const size_t partners = pass->problem->sides[!pass->side]->count;
    return TILE * (1 + TASK_PAIRS / (TILE * (partners + CHUNK)));
}

static polya_status price_tiles(void *context, size_t task)
{
    const pricing *pass = context;
    const size_t count = pass->problem->sides[pass->side]->count, each = nodes_per_task(pass);
    for (size_t first = task * each; first < (task + 1) * each && first < count; first += TILE)
        price_tile(pass, first, count - first < TILE ? count - first : TILE);
    return POLYA_OK;
}

polya_status price_pairs(const pricing *pass)
{
    const size_t count = pass->problem->sides[pass->side]->count, each = nodes_per_task(pass);
    return polya_parallel_for((count + each - 1) / each, price_tiles, (void *)pass);
}
