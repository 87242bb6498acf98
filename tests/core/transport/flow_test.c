/* The network simplex, held to its own certificate: a feasible flow and potentials of equal value.
 */
#include <criterion/criterion.h>
#include <math.h>

#include "polya/transport.h"

enum { MOST = 1000 };

static double potentials[2 * MOST], amounts[2 * MOST], excess[2 * MOST], costs[MOST * MOST];
static polya_arc used[2 * MOST], arcs[MOST * MOST];

static void check_certificate(size_t nodes, size_t arc_count, const polya_flow *flow, double least)
{
    double left[2 * MOST], primal = 0, dual = 0, least_slack = 0;
    for (size_t i = 0; i < nodes; i++) {
        left[i] = excess[i];
        dual -= excess[i] * potentials[i];
    }
    for (size_t i = 0; i < flow->count; i++) {
        cr_assert(amounts[i] > 0);
        left[used[i].from] -= amounts[i];
        left[used[i].to] += amounts[i];
        primal += amounts[i] * used[i].cost;
    }
    for (size_t i = 0; i < nodes; i++)
        cr_assert_float_eq(left[i], 0, 1e-13);
    for (size_t i = 0; i < arc_count; i++)
        least_slack =
            fmin(least_slack, arcs[i].cost + potentials[arcs[i].from] - potentials[arcs[i].to]);
    cr_assert(least_slack > -1e-11, "slack %g", least_slack);
    cr_assert_float_eq(primal, least, 1e-12);
    cr_assert_float_eq(dual, least, 1e-11);
}

typedef struct shape {
    size_t sources, sinks, dimension;
    bool on_grid;  /* so that points repeat and costs tie */
    bool weighted; /* over twelve orders of magnitude, with zeros */
} shape;

static polya_measure *random_measure(polya_rng *rng, size_t count, shape kind, double shift)
{
    polya_measure *measure = polya_measure_new(count, kind.dimension);
    for (size_t i = 0; i < count * kind.dimension; i++) {
        const double x = 4 * polya_random_uniform(rng);
        measure->atoms[i] = kind.on_grid ? floor(x) : x + shift;
    }
    for (size_t i = 0; i < count; i++)
        measure->weights[i] = !kind.weighted ? 1
                              : i % 5 == 4   ? 0
                                             : pow(polya_random_uniform(rng), 6);
    const double mass = polya_measure_mass(measure);
    for (size_t i = 0; i < count; i++)
        measure->weights[i] /= mass;
    return measure;
}

static double ground_cost(const char *metric, const double *x, const double *y, size_t dimension)
{
    double square = 0;
    for (size_t k = 0; k < dimension; k++)
        square += (x[k] - y[k]) * (x[k] - y[k]);
    return metric[0] == 'b' ? fmin(sqrt(square), 2) : metric[1] == '1' ? sqrt(square) : square;
}

static double certified_cost(const polya_measure *a, const polya_measure *b, const char *metric)
{
    for (size_t i = 0; i < a->count; i++) {
        excess[i] = a->weights[i];
        for (size_t j = 0; j < b->count; j++) {
            const size_t at = i * b->count + j, dimension = a->dimension;
            costs[at] =
                ground_cost(metric, a->atoms + i * dimension, b->atoms + j * dimension, dimension);
            arcs[at] = (polya_arc){(uint32_t)i, (uint32_t)(a->count + j), costs[at]};
            excess[a->count + j] = -b->weights[j];
        }
    }
    polya_flow flow = {potentials, 0, used, amounts};
    double least;
    cr_assert_eq(
        polya_solve_transport(a->weights, a->count, b->weights, b->count, costs, &least, &flow),
        POLYA_OK);
    for (size_t i = 0; i < flow.count; i++)
        cr_assert_eq(used[i].cost, costs[used[i].from * b->count + used[i].to - a->count]);
    check_certificate(a->count + b->count, a->count * b->count, &flow, least);
    return least;
}

static double by_support(const polya_measure *a, const polya_measure *b)
{
    static double points[2 * MOST * 10];
    const size_t count = a->count + b->count, first = a->count * a->dimension;
    for (size_t i = 0; i < count * a->dimension; i++)
        points[i] = i < first ? a->atoms[i] : b->atoms[i - first];
    POLYA_OWNED polya_support *support = nullptr;
    double value;
    cr_assert_eq(
        polya_support_new((polya_points){count, a->dimension, points}, nullptr, 0, 1, &support),
        POLYA_OK);
    cr_assert_eq(polya_support_bl(support, excess, nullptr, &value, nullptr), POLYA_OK);
    return value;
}

Test(transport, every_route_agrees_with_a_certified_plan)
{
    const shape shapes[] = {{1, 1, 2},     {1, 40, 3},    {5, 960, 2},  {960, 5, 2},
                            {7, 9, 2},     {130, 130, 2}, {97, 450, 1}, {33, 31, 1},
                            {401, 399, 2}, {150, 260, 10}};
    polya_rng rng = polya_rng_stream(1, 0);
    for (size_t i = 0; i < 4 * POLYA_COUNT(shapes); i++) {
        shape kind = shapes[i / 4];
        kind.on_grid = i & 1;
        kind.weighted = i & 2;
        POLYA_OWNED polya_measure *a = random_measure(&rng, kind.sources, kind, 0);
        POLYA_OWNED polya_measure *b = random_measure(&rng, kind.sinks, kind, 0.7);
        const double least = certified_cost(a, b, "bl");
        cr_assert_float_eq(by_support(a, b), least, 1e-12, "case %zu", i);
        certified_cost(a, b, i % 3 ? "w1" : "w2");
    }
}

/* A ring keeps every problem feasible. Costs are whole, so they tie, and some are negative. */
Test(flow, sparse_graphs_are_certified)
{
    polya_rng rng = polya_rng_stream(2, 0);
    for (uint32_t nodes = 2; nodes < 400; nodes += 1 + nodes / 8) {
        double sum = 0;
        for (uint32_t i = 0; i < 4 * nodes; i++) {
            const uint32_t from = i % nodes;
            const uint32_t to =
                i < nodes ? (i + 1) % nodes : (uint32_t)polya_random_below(&rng, nodes);
            arcs[i] =
                (polya_arc){from, to, (double)polya_random_below(&rng, 3) + from % 3 - to % 3};
        }
        for (uint32_t i = 1; i < nodes; i++)
            sum += excess[i] = ((double)polya_random_below(&rng, 3) - 1) / nodes;
        excess[0] = -sum;
        polya_flow flow = {potentials, 0, used, amounts};
        double least;
        cr_assert_eq(polya_solve_flow(excess, nodes, arcs, (size_t)4 * nodes, &least, &flow),
                     POLYA_OK);
        check_certificate(nodes, (size_t)4 * nodes, &flow, least);
    }
}

Test(flow, impossible_problems_are_refused)
{
    double least;
    const double one_way[] = {1, -1};
    cr_assert_eq(polya_min_cost_flow(one_way, 2, &(polya_arc){1, 0, 1}, 1, &least),
                 POLYA_UNDEFINED);
    cr_assert_eq(polya_min_cost_flow(one_way, 2, (polya_arc[]){{0, 1, 1}, {1, 0, -2}}, 2, &least),
                 POLYA_UNDEFINED);
    cr_assert_eq(polya_min_cost_flow(one_way, 2, &(polya_arc){0, 2, 1}, 1, &least), POLYA_INVALID);
    cr_assert_eq(polya_min_cost_flow(one_way, 2, &(polya_arc){0, 1, NAN}, 1, &least),
                 POLYA_INVALID);
    cr_assert_eq(polya_min_cost_flow((double[]){1, -2}, 2, &(polya_arc){0, 1, 1}, 1, &least),
                 POLYA_INVALID);
    cr_assert_eq(polya_transport(one_way, 2, one_way, 2, costs, &least), POLYA_INVALID);
}
