/* A signed measure's cumulative weight F, cut into cells on which it is smooth and monotone. */
#ifndef POLYA_TRANSPORT_CELLS_H
#define POLYA_TRANSPORT_CELLS_H

#include "core/transport/line.h"

/* The diffuse part of F on a panel, as a polynomial in (x - centre) * stretch. */
typedef struct curve {
    polynomial shape;
    double centre, stretch;
} curve;

/* On it, F is `offset` plus the curve. Cells are adjacent, and F jumps between them at atoms. */
typedef struct cell {
    double low, high;
    const curve *curve;
    double offset;
    double first, last, mean; /* of F */
} cell;

typedef struct cell_list {
    size_t count, capacity;
    cell *cells;
    curve *curves;
    double total;    /* F after the last cell; before the first it is 0 */
    double rounding; /* a bound on the rounding error of the offsets */
} cell_list;

polya_status cell_list_cut(const line_measure *measure, cell_list *list);
void cell_list_free(cell_list *list);

#define OWNED_CELL_LIST [[gnu::cleanup(cell_list_free)]] cell_list

/* Sets the values of F from the other members. */
void cell_evaluate(cell *c);

/* As a share of the cell's width, and how fast that changes with the level. */
typedef struct crossing_guess {
    double place, rate;
    bool is_rough;
} crossing_guess;

/* Where the parabola with F's ends and mean passes a level that lies between those ends. */
static inline crossing_guess cell_guess_crossing(const cell *c, double level)
{
    const double per_rise = 1 / (c->last - c->first), share = (level - c->first) * per_rise;
    const double bulge = clamp(6 * (c->mean - c->first) * per_rise - 3, -0.999, 0.999);
    const double root = sqrt((1 + bulge) * (1 + bulge) - 4 * bulge * share);
    return (crossing_guess){2 * share / (1 + bulge + root), per_rise / root, fabs(bulge) > 0.1};
}

/* Makes a rough guess good, from F itself. */
crossing_guess cell_mend_guess(const cell *c, double level, crossing_guess guess);

/* The integral of F - level over the part of the cell where F is above it, or else below it. */
double cell_area_beyond(const cell *whole, double level, bool above, double *crossing);

/* Walks through two sorted lists of atoms as one, summing their signed weights. */
typedef struct atom_walk {
    const line_atoms *plus, *minus;
    size_t next_plus, next_minus;
    long double sum_plus, sum_minus; /* apart, so that equal lists cancel exactly */
} atom_walk;

static inline double position_or_end(const line_atoms *atoms, size_t i)
{
    return i < atoms->count ? atoms->positions[i] : __builtin_inf();
}

static inline double walk_next_position(const atom_walk *walk)
{
    return lesser(position_or_end(walk->plus, walk->next_plus),
                  position_or_end(walk->minus, walk->next_minus));
}

/* Passes the atoms up to x, which is finite, and returns the weight so far. */
static inline double walk_past(atom_walk *walk, double x)
{
    for (; position_or_end(walk->plus, walk->next_plus) <= x; walk->next_plus++)
        walk->sum_plus += atom_weight(walk->plus, walk->next_plus);
    for (; position_or_end(walk->minus, walk->next_minus) <= x; walk->next_minus++)
        walk->sum_minus += atom_weight(walk->minus, walk->next_minus);
    return (double)(walk->sum_plus - walk->sum_minus);
}

/* How far rounding in the weights and their sums may have moved the weight so far. */
double walk_rounding(const atom_walk *walk);

#endif
