/* Tiles of nodes against chunks of partners, so that the partners' data stay in the cache. */
#include "core/transport/pricing.h"

#include "polya/work.h"

enum { TILE = 32, CHUNK = 8 * COST_BLOCK, TASK_PAIRS = 1 << 17 };

/* The best partners so far. A partner's price is the slack, leaving out the node's own potential.
 */
typedef struct shortlist {
    double prices[OFFERS], costs[OFFERS];
    uint32_t partners[OFFERS];
} shortlist;

static inline void admit(shortlist *best, double price, double cost, size_t partner)
{
    size_t place = OFFERS - 1;
    for (; place > 0 && best->prices[place - 1] > price; place--) {
        best->prices[place] = best->prices[place - 1];
        best->costs[place] = best->costs[place - 1];
        best->partners[place] = best->partners[place - 1];
    }
    best->prices[place] = price;
    best->costs[place] = cost;
    best->partners[place] = (uint32_t)partner;
}

/* Few partners beat the list, so a whole block is first tested at once. */
POLYA_VECTORIZED static void screen(const double *costs, const double *potentials, double sign,
                                    size_t start, size_t count, shortlist *best)
{
    for (size_t block = 0; block < count; block += COST_BLOCK) {
        const double *cost = costs + block, *potential = potentials + start + block;
        const double bar = best->prices[OFFERS - 1];
        uint64_t hits = 0;
#pragma omp simd reduction(| : hits)
        for (uint64_t i = 0; i < COST_BLOCK; i++)
            hits |= cost[i] + sign * potential[i] < bar ? UINT64_C(1) << i : 0;
        for (; hits; hits &= hits - 1) {
            const size_t i = (size_t)__builtin_ctzll(hits);
            const double price = cost[i] + sign * potential[i];
            if (price < best->prices[OFFERS - 1] && block + i < count)
                admit(best, price, cost[i], start + block + i);
        }
    }
}

static void write_offers(const pricing *pass, size_t node, const shortlist *best)
{
    const uint32_t self = first_node(pass->problem, pass->side) + (uint32_t)node;
    for (size_t rank = 0; rank < OFFERS; rank++) {
        const uint32_t other = first_node(pass->problem, !pass->side) + best->partners[rank];
        pass->offers[rank * pass->problem->counts[pass->side] + node] =
            pass->side == SOURCES ? (polya_arc){self, other, best->costs[rank]}
                                  : (polya_arc){other, self, best->costs[rank]};
    }
}

static void price_tile(const pricing *pass, size_t first, size_t nodes)
{
    const bipartite *problem = pass->problem;
    const double sign = pass->side == SOURCES ? -1 : 1;
    shortlist lists[TILE] = {0};
    for (size_t i = 0; i < nodes; i++)
        for (size_t rank = 0; rank < OFFERS; rank++) {
            lists[i].prices[rank] = pass->limit + sign * pass->potentials[first + i];
            lists[i].costs[rank] = INFINITY;
        }
    _Alignas(64) double costs[CHUNK] = {0};
    for (size_t start = 0; start < pass->partners; start += CHUNK) {
        const size_t count = pass->partners - start < CHUNK ? pass->partners - start : CHUNK;
        for (size_t i = 0; i < nodes; i++) {
            problem->costs(problem->context, pass->side, first + i, start, count, costs);
            screen(costs, pass->partner_potentials, sign, start, count, &lists[i]);
        }
    }
    for (size_t i = 0; i < nodes; i++)
        write_offers(pass, first + i, &lists[i]);
}

static size_t nodes_per_task(const pricing *pass)
{
    return TILE * (1 + TASK_PAIRS / (TILE * (pass->partners + COST_BLOCK)));
}

static polya_status price_tiles(void *context, size_t task)
{
    const pricing *pass = context;
    const size_t count = pass->problem->counts[pass->side], end = (task + 1) * nodes_per_task(pass);
    for (size_t first = task * nodes_per_task(pass); first < end && first < count; first += TILE)
        price_tile(pass, first, count - first < TILE ? count - first : TILE);
    return POLYA_OK;
}

polya_status price_pairs(const pricing *pass)
{
    const size_t count = pass->problem->counts[pass->side], each = nodes_per_task(pass);
    return polya_parallel_for((count + each - 1) / each, price_tiles, (void *)pass);
}
