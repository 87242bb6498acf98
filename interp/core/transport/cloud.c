/* Turns two clouds of points into a transport problem whose costs are worked out on demand. */
#include "core/transport/cloud.h"

#include <float.h>
#include <string.h>

#include "core/transport/pyramid.h"
#include "polya/work.h"

constexpr double MOST_PAIRS = 1e11;
constexpr double SHARP_ENOUGH = 1e-7;
constexpr double CAP_MARGIN = 1e4; /* over the mean cost */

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

/* Under a metric, mass that both clouds have at a point stays there. */
static void cancel_shared_mass(cloud_pair *pair)
{
    for (size_t i = 0; i < pair->count; i++) {
        const double excess = pair->weights[0][i] - pair->weights[1][i];
        pair->weights[0][i] = greater(excess, 0);
        pair->weights[1][i] = greater(-excess, 0);
    }
}

static double side_mass(const cloud_pair *pair, int side)
{
    long double mass = 0;
    for (size_t i = 0; i < pair->count; i++)
        mass += pair->weights[side][i];
    return (double)mass;
}

/* Scales the demand to the supply, from which rounding has parted it. Returns by how much. */
static double balance(cloud_pair *pair)
{
    const double supply = side_mass(pair, SOURCES), demand = side_mass(pair, SINKS);
    for (size_t i = 0; demand > 0 && i < pair->count; i++)
        pair->weights[SINKS][i] *= supply / demand;
    return fabs(supply - demand);
}

/* Of the box that holds every point with weight. */
static double diagonal(const cloud_pair *pair)
{
    double length = 0;
    for (size_t k = 0; k < pair->dimension; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < pair->count; i++) {
            if (pair->weights[SOURCES][i] > 0 || pair->weights[SINKS][i] > 0) {
                low = lesser(low, pair->points[i][k]);
                high = greater(high, pair->points[i][k]);
            }
        }
        length = hypot(length, greater(high - low, 0));
    }
    return length;
}

/*
 * The solver's error is a share of the largest cost, which one far cluster can make vast. Capping
 * the costs shrinks it, and changes nothing as long as no mass takes the capped route.
 */
static polya_status sharpen(bipartite problem, double mass, estimate *cost)
{
    const double widest = problem.largest_cost;
    problem.has_ground = true;
    while (cost->value > 0 && cost->error > SHARP_ENOUGH * cost->value) {
        problem.largest_cost = CAP_MARGIN * (cost->value + cost->error) / mass;
        outcome capped;
        POLYA_TRY(bipartite_solve(&problem, &capped, nullptr));
        capped.cost.error += capped.grounded * widest;
        if (!(capped.cost.error < cost->error / 2))
            break;
        *cost = capped.cost;
    }
    return POLYA_OK;
}

static polya_status solve_pair(const cloud_pair *pair, double unit, bipartite problem,
                               estimate *cost)
{
    OWNED_PYRAMID from = {}, to = {};
    POLYA_TRY(pyramid_build(pair, SOURCES, unit, &from));
    POLYA_TRY(pyramid_build(pair, SINKS, unit, &to));
    const size_t sources = from.levels->count, sinks = to.levels->count;
    if ((double)sources * (double)sinks > MOST_PAIRS)
        return POLYA_FAIL(POLYA_LIMIT,
                          "transport between %zu and %zu points is past the limit of %g pairs",
                          sources, sinks, MOST_PAIRS);
    *cost = (estimate){};
    if (problem.has_ground ? sources + sinks == 0 : sources == 0 || sinks == 0)
        return POLYA_OK;
    problem.sides[SOURCES] = from.levels;
    problem.sides[SINKS] = to.levels;
    outcome found;
    POLYA_TRY(bipartite_solve(&problem, &found, nullptr));
    *cost = found.cost;
    return problem.has_ground ? POLYA_OK : sharpen(problem, side_mass(pair, SOURCES), cost);
}

/* Points are put in this unit, which rounds nothing, so that their squares stay in range. */
static double power_of_2_near(double length)
{
    return length > 0 && isfinite(length) ? ldexp(1, ilogb(length)) : 1;
}

/* If no two points are 2 apart, a lower cap keeps the solver sharp, and only the surplus pays more.
 */
static polya_status bounded_lipschitz(const cloud_pair *pair, double scale, estimate *distance)
{
    const double width = diagonal(pair), unit = power_of_2_near(lesser(width, scale));
    const double cap = lesser(1.001 * width / scale, 2);
    const geometry space = {pair->dimension, unit / scale};
    const bipartite problem = {
        .costs = pyramid_costs, .context = &space, .largest_cost = cap, .has_ground = true};
    POLYA_TRY(solve_pair(pair, unit, problem, distance));
    const double supply = side_mass(pair, SOURCES), demand = side_mass(pair, SINKS);
    distance->value += fabs(supply - demand) * (1 - cap / 2);
    distance->error += 4 * DBL_EPSILON * (supply + demand);
    return POLYA_OK;
}

static polya_status wasserstein(cloud_pair *pair, bool squared, double scale, estimate *distance)
{
    const double moved = balance(pair), width = diagonal(pair), unit = power_of_2_near(width);
    const geometry space = {pair->dimension, 1, squared};
    const double widest = 1.001 * pow(width / unit, squared ? 2 : 1);
    estimate cost;
    POLYA_TRY(solve_pair(
        pair, unit, (bipartite){.costs = pyramid_costs, .context = &space, .largest_cost = widest},
        &cost));
    cost.error += moved * widest;
    cost = squared ? estimate_root(cost) : cost;
    *distance = (estimate){cost.value * unit / scale, cost.error * unit / scale};
    return POLYA_OK;
}

polya_status cloud_transport(cloud a, cloud b, ground_cost ground, double scale, estimate *distance)
{
    OWNED_CLOUD_PAIR pair = {};
    POLYA_TRY(cloud_pair_match(a, b, &pair));
    if (ground != SQUARED_DISTANCE)
        cancel_shared_mass(&pair);
    return ground == CAPPED_DISTANCE
               ? bounded_lipschitz(&pair, scale, distance)
               : wasserstein(&pair, ground == SQUARED_DISTANCE, scale, distance);
}
