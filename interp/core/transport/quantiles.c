/* W1 and W2 on the line, where the best plan pairs equal quantiles. */
#include <float.h>

#include "core/transport/operand.h"
#include "core/transport/quadrature.h"
#include "polya/work.h"

static inline double raised(double gap, int power)
{
    return power == 1 ? fabs(gap) : gap * gap;
}

/* Each atom is paired with the one of the same rank. */
POLYA_VECTORIZED static double paired_cost(const double *a, const double *b, size_t count,
                                           int power)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += raised(a[i] - b[i], power);
    return sum;
}

/* `ratio` brings b's mass to a's. Each weight may be off by its rounding, which shifts the pairs.
 */
static estimate discrete_cost(line_atoms a, line_atoms b, double ratio, int power)
{
    const double count = (double)(a.count + b.count);
    if (!a.weights && !b.weights && a.count == b.count) {
        const double cost = a.each * paired_cost(a.positions, b.positions, a.count, power);
        return (estimate){cost, count * DBL_EPSILON * cost};
    }
    double cost = 0, mass = 0, a_left = atom_weight(&a, 0), b_left = ratio * atom_weight(&b, 0);
    for (size_t i = 0, j = 0;;) {
        const double moved = lesser(a_left, b_left);
        cost += moved * raised(a.positions[i] - b.positions[j], power);
        mass += moved;
        a_left -= moved;
        b_left -= moved;
        if ((a_left == 0 && ++i == a.count) || (b_left == 0 && ++j == b.count))
            break;
        a_left = a_left > 0 ? a_left : atom_weight(&a, i);
        b_left = b_left > 0 ? b_left : ratio * atom_weight(&b, j);
    }
    const double range = greater(a.positions[a.count - 1], b.positions[b.count - 1]) -
                         lesser(a.positions[0], b.positions[0]);
    const double misplaced = (8 * DBL_EPSILON + fabs(ratio - 1)) * mass;
    return (estimate){cost, count * DBL_EPSILON * cost + misplaced * raised(range, power)};
}

/*
 * Walks up the quantiles of a law from its lower end, or of its reflection, through stretches that
 * are an atom or lie within one panel. Starting from each end keeps both tails accurate.
 */
typedef struct climber {
    line_atoms atoms;
    bool reflected;
    double per_mass, diffuse_share;
    cdf_table table;
    size_t next_atom, panel;
    long double atoms_passed;
    bool at_atom;
    double position;   /* if at an atom */
    double from, to;   /* the stretch, in the panel's coordinate */
    double last_level; /* of the stretch, as a share of the whole mass */
} climber;

static void climber_free(climber *it)
{
    cdf_table_free(&it->table);
}

static size_t atom_index(const climber *it)
{
    return it->reflected ? it->atoms.count - 1 - it->next_atom : it->next_atom;
}

static double next_atom_position(const climber *it)
{
    if (it->next_atom == it->atoms.count)
        return INFINITY;
    return (it->reflected ? -1 : 1) * it->atoms.positions[atom_index(it)];
}

/* Moves on to the next stretch. The last one lasts for ever. */
static void advance(climber *it)
{
    if (!it->at_atom && it->to == 1 && it->panel + 1 < it->table.count)
        it->panel++, it->to = -1;
    const double x = next_atom_position(it);
    const panel *span = it->table.count ? &it->table.panels[it->panel] : nullptr;
    const double u = span ? clamp((x - panel_point(span, 0)) / panel_radius(span), -1, 1) : -1;
    if (u > it->to) {
        it->at_atom = false;
        it->from = it->to;
        it->to = u;
    } else if (x < INFINITY) {
        it->at_atom = true;
        it->position = x;
        it->atoms_passed += it->per_mass * atom_weight(&it->atoms, atom_index(it));
        it->next_atom++;
    } else {
        it->last_level = INFINITY;
        return;
    }
    const double diffuse = span ? polynomial_at(&it->table.cdfs[it->panel], it->to) : 0;
    it->last_level = (double)it->atoms_passed + it->diffuse_share * diffuse;
}

/* The panel's coordinate at a level within the present stretch. */
static double locate(const climber *it, double level)
{
    const double target = (level - (double)it->atoms_passed) / it->diffuse_share;
    return polynomial_solve(&it->table.cdfs[it->panel], target, it->from, it->to);
}

static double quantile(const climber *it, double level)
{
    return it->at_atom || !it->table.panels
               ? it->position
               : panel_point(&it->table.panels[it->panel], locate(it, level));
}

/* Two stretches over the same levels. The integral runs along the first, which is not an atom. */
typedef struct pairing {
    const climber *along, *other;
    int power;
} pairing;

static double cost_density(double u, void *context)
{
    const pairing *pair = context;
    const climber *it = pair->along;
    const polynomial *cdf = &it->table.cdfs[it->panel];
    const double level = (double)it->atoms_passed + it->diffuse_share * polynomial_at(cdf, u);
    const double gap = panel_point(&it->table.panels[it->panel], u) - quantile(pair->other, level);
    return it->diffuse_share * polynomial_slope(cdf, u) * raised(gap, pair->power);
}

/* The area between the true CDF and the one in use, over a length of the present stretch. */
static double area_in_doubt(const climber *it, double length, double level)
{
    return it->at_atom || !it->table.panels
               ? 0
               : length * (it->table.panels[it->panel].error + DBL_EPSILON * level);
}

/* With W1, the integrand has a kink where the quantiles cross. */
static double gap_at(double level, void *context)
{
    const pairing *pair = context;
    return quantile(pair->along, level) - quantile(pair->other, level);
}

static estimate stretch_cost(const climber *a, const climber *b, double low, double high, int power)
{
    const double a_low = quantile(a, low), a_high = quantile(a, high);
    const double b_low = quantile(b, low), b_high = quantile(b, high);
    const double a_length = fabs(a_high - a_low), b_length = fabs(b_high - b_low);
    if (a_length == 0 && b_length == 0)
        return (estimate){(high - low) * raised(a_low - b_low, power), 0};
    const double area = area_in_doubt(a, a_length, high) + area_in_doubt(b, b_length, high) +
                        (high - low) * DBL_EPSILON * (fabs(a_high) + fabs(b_high));
    const double doubt =
        area * (power == 1 ? 1 : 2 * (fabs(a_low - b_low) + fabs(a_high - b_high)));
    pairing pair = a_length > b_length ? (pairing){a, b, power} : (pairing){b, a, power};
    double levels[] = {low, high, high};
    if (power == 1 && (a_low - b_low) * (a_high - b_high) < 0 &&
        polya_find_root(gap_at, &pair, low, high, &levels[1]) != POLYA_OK)
        levels[1] = high;
    estimate cost = {0, doubt};
    for (int i = 0; i < 2 && levels[i] < high; i++) {
        const estimate part = integrate_down_to(cost_density, &pair, locate(pair.along, levels[i]),
                                                locate(pair.along, levels[i + 1]), doubt / 8);
        cost = (estimate){cost.value + part.value, cost.error + part.error};
    }
    return cost;
}

static polya_status start_climb(const operand *law, bool reflected, int power, climber *it)
{
    *it = (climber){operand_line(law), reflected, 1 / law->mass, law->diffuse_mass / law->mass,
                    .to = -1};
    if (it->diffuse_share > 0)
        POLYA_TRY(
            cdf_table_tail(law->diffuse, reflected, 0.5 / it->diffuse_share, power, &it->table));
    advance(it);
    return POLYA_OK;
}

/* Adds the cost of the lower half of the mass, or of the upper half. */
static polya_status add_half(const operand *first, const operand *second, bool upper, int power,
                             estimate *cost)
{
    [[gnu::cleanup(climber_free)]] climber a = {}, b = {};
    POLYA_TRY(start_climb(first, upper, power, &a));
    POLYA_TRY(start_climb(second, upper, power, &b));
    cost->error += first->mass * power * (a.table.left_out + b.table.left_out);
    double level = 0;
    while (level < 0.5) {
        const double next = lesser(lesser(a.last_level, b.last_level), 0.5);
        if (next > level) {
            const estimate part = stretch_cost(&a, &b, level, next, power);
            cost->value += first->mass * part.value;
            cost->error += first->mass * part.error + DBL_EPSILON * cost->value;
            level = next;
        }
        advance(a.last_level <= b.last_level ? &a : &b);
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

polya_status quantile_cost(const operand *a, const operand *b, int power, estimate *cost)
{
    *cost = (estimate){};
    if (a->mass == 0)
        return POLYA_OK;
    if (!a->diffuse && !b->diffuse) {
        *cost = discrete_cost(operand_line(a), operand_line(b), a->mass / b->mass, power);
        return POLYA_OK;
    }
    POLYA_TRY(add_half(a, b, false, power, cost));
    POLYA_TRY(add_half(a, b, true, power, cost));
    if (!(cost->error <= 1e-3 * cost->value) && cost->error > 1e-6)
        return POLYA_FAIL(POLYA_NUMERICAL, "the tails are too heavy to find \"w%d\"; try \"bl\"",
                          power);
    cost->value = greater(cost->value, 0);
    return POLYA_OK;
}
