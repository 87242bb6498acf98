/*
 * The pivots of the network simplex (Ahuja, Magnanti and Orlin, 1993, chapter 11). The tree stays
 * strongly feasible, with every empty arc pointing to the root, which rules out cycling.
 */
#include <stdlib.h>

#include "core/transport/network.h"
#include "polya/work.h"

/* The nodes from one end of an arc up to, but not counting, the apex of the cycle that it closes.
 */
typedef struct path {
    uint32_t *nodes;
    size_t length;
} path;

/* Free of branches, since which side climbs next cannot be predicted. */
static inline void trace_cycle(const network *net, polya_arc arc, path *tail, path *head)
{
    const tree_node *nodes = net->nodes;
    uint32_t *tails = net->paths, *heads = net->paths + net->root + 1;
    size_t tail_length = 0, head_length = 0;
    for (uint32_t a = arc.from, b = arc.to; a != b;) {
        const uint32_t a_climbs = -(uint32_t)(nodes[a].size <= nodes[b].size);
        const uint32_t b_climbs = -(uint32_t)(nodes[b].size <= nodes[a].size);
        tails[tail_length] = a;
        heads[head_length] = b;
        tail_length += a_climbs & 1;
        head_length += b_climbs & 1;
        a ^= (a ^ nodes[a].parent) & a_climbs;
        b ^= (b ^ nodes[b].parent) & b_climbs;
    }
    *tail = (path){tails, tail_length};
    *head = (path){heads, head_length};
}

/* The tree arc on a path that empties first, by its place there. */
typedef struct bottleneck {
    int64_t room;
    size_t place;
} bottleneck;

/* Of arcs that empty together, the last one met going round from the apex leaves. */
static inline bottleneck find_bottleneck(const tree_node *nodes, path side, bool is_tail)
{
    bottleneck least = {INT64_MAX, 0};
    for (size_t step = 0; step < side.length; step++) {
        const size_t place = is_tail ? step : side.length - 1 - step;
        const tree_node *node = &nodes[side.nodes[place]];
        const int64_t room = node->flow | (-(int64_t)(node->upward != is_tail) & INT64_MAX);
        least.place = room < least.room ? place : least.place;
        least.room = room < least.room ? room : least.room;
    }
    return least;
}

static inline void send_up(tree_node *nodes, path side, int64_t amount)
{
    for (size_t i = 0; i < side.length; i++)
        nodes[side.nodes[i]].flow += (2 * nodes[side.nodes[i]].upward - 1) * amount;
}

static inline void grow(tree_node *nodes, path side, size_t first, uint32_t growth)
{
    for (size_t i = first; i < side.length; i++)
        nodes[side.nodes[i]].size += growth;
}

static inline void thread(network *net, uint32_t before, uint32_t after)
{
    net->next[before] = after;
    net->nodes[after].previous = before;
}

/* The subtrees from `node` up that ended at `old_last` now end at `new_last`. */
static inline void replace_last(network *net, uint32_t node, uint32_t old_last, uint32_t new_last)
{
    for (; net->nodes[node].last == old_last; node = net->nodes[node].parent)
        net->nodes[node].last = new_last;
}

static inline void detach(network *net, uint32_t top)
{
    const tree_node node = net->nodes[top];
    thread(net, node.previous, net->next[node.last]);
    replace_last(net, node.parent, node.last, node.previous);
}

/* Makes `new_top` the top of a detached subtree, by turning round the arcs between the two. */
static inline uint32_t reroot(network *net, uint32_t old_top, uint32_t new_top, uint32_t size)
{
    tree_node *nodes = net->nodes, child = nodes[new_top];
    double child_cost = net->costs[new_top];
    uint32_t end = child.last, after_child = net->next[end];
    for (uint32_t below = new_top; below != old_top;) {
        const uint32_t at = child.parent;
        const tree_node old = nodes[at];
        const double old_cost = net->costs[at];
        /* What is left of its subtree comes next: the part before the child's, then that after. */
        thread(net, end, at);
        end = child.previous;
        if (old.last != child.last) {
            const uint32_t after = net->next[old.last];
            thread(net, end, after_child);
            end = old.last;
            after_child = after;
        }
        nodes[at] = (tree_node){below, size - child.size, nodes[at].previous, .flow = child.flow,
                                .upward = !child.upward};
        net->costs[at] = child_cost;
        child = old;
        child_cost = old_cost;
        below = at;
    }
    for (uint32_t at = old_top; at != new_top; at = nodes[at].parent)
        nodes[at].last = end;
    return end;
}

/* Only differences of potential matter, so the smaller side of the cut is the one that moves. */
static inline void shift_potentials(network *net, uint32_t top, int64_t shift)
{
    uint32_t node = top, count = net->nodes[top].size;
    int64_t *potentials = net->potentials;
    if (count > net->root / 2 && llabs(potentials[net->root] - shift) < INT64_C(1) << 60) {
        node = net->next[net->nodes[top].last];
        count = net->root + 1 - count;
        shift = -shift;
    }
    for (const uint32_t *next = net->next; count > 0; count--, node = next[node])
        potentials[node] += shift;
}

static polya_status pivot(network *net, polya_arc arc, int64_t reduced_cost)
{
    tree_node *nodes = net->nodes;
    net->pivots++;
    path tail, head;
    trace_cycle(net, arc, &tail, &head);
    const bottleneck on_tail = find_bottleneck(nodes, tail, true);
    const bottleneck on_head = find_bottleneck(nodes, head, false);
    const bool upward = on_tail.room < on_head.room;
    const bottleneck cut = upward ? on_tail : on_head;
    if (cut.room == INT64_MAX)
        return POLYA_FAIL(POLYA_UNDEFINED, "a cycle of arcs has a negative cost");
    if (cut.room > 0) {
        send_up(nodes, tail, -cut.room);
        send_up(nodes, head, cut.room);
    }
    /* The subtree below the leaving arc moves, to hang from the other end of the new arc. */
    const uint32_t inside = upward ? arc.from : arc.to, outside = upward ? arc.to : arc.from;
    const uint32_t top = (upward ? tail : head).nodes[cut.place], size = nodes[top].size;
    grow(nodes, upward ? tail : head, cut.place + 1, -size);
    grow(nodes, upward ? head : tail, 0, size);
    detach(net, top);
    const uint32_t last = reroot(net, top, inside, size);
    nodes[inside] = (tree_node){outside, size, .last = last, .flow = cut.room, .upward = upward};
    net->costs[inside] = arc.cost;
    thread(net, last, net->next[outside]);
    thread(net, outside, inside);
    replace_last(net, outside, outside, last);
    shift_potentials(net, inside, upward ? -reduced_cost : reduced_cost);
    return POLYA_OK;
}

/* Goes round the arcs in blocks, and brings in the best of each. */
polya_status network_improve(network *net, const polya_arc *arcs, size_t count)
{
    const size_t block = 16 + (size_t)(0.4 * sqrt((double)count));
    const double per_unit = 1 / net->cost_unit;
    for (size_t start = 0, unchanged = 0; unchanged < count;) {
        const size_t end = start + block < count ? start + block : count;
        size_t best = start;
        int64_t least = 0;
        for (size_t i = start; i < end; i++) {
            const int64_t reduced_cost = (int64_t)(arcs[i].cost * per_unit) +
                                         net->potentials[arcs[i].from] -
                                         net->potentials[arcs[i].to];
            best = reduced_cost < least ? i : best;
            least = reduced_cost < least ? reduced_cost : least;
        }
        unchanged = least < 0 ? 0 : unchanged + end - start;
        start = end < count ? end : 0;
        if (least < 0)
            POLYA_TRY(pivot(net, arcs[best], least));
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}
