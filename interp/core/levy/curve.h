/*
 * Jumps seen along the whole line: t is log y, or logit y if they are bounded. There a density's
 * logarithm, its curve, is smooth, and ends in straight lines whatever powers the density has.
 */
#ifndef POLYA_CORE_LEVY_CURVE_H
#define POLYA_CORE_LEVY_CURVE_H

#include "polya/levy.h"

/* Beyond this on either side, every curve is straight or has vanished. */
constexpr double LEVY_REACH = 700.0;
/* A curve this far below its top adds nothing to a sum of doubles. */
constexpr double LEVY_NEGLIGIBLE = 42.0;

enum { LEVY_PANEL_NODES = 12 };

typedef struct levy_place {
    double y, log_y;
    double log_rest; /* log(1 - y) if bounded, and else 0 */
} levy_place;

levy_place levy_place_at(polya_jump_support support, double t);

static inline double levy_log_y(const polya_jumps *jumps, double t)
{
    return jumps->support == POLYA_JUMPS_UNBOUNDED ? t : levy_place_at(jumps->support, t).log_y;
}

/* The t of a jump of size s; infinite at and beyond a bound. */
double levy_coordinate(const polya_jumps *jumps, double s);

double levy_curve_at(const polya_jumps *jumps, double t, levy_place place);
double levy_curve(const polya_jumps *jumps, double t);
/* The slopes of the curve's two ends. */
double levy_left_slope(const polya_jumps *jumps);
double levy_right_slope(const polya_jumps *jumps);

double levy_table_at(const polya_jump_table *table, double t);
double levy_table_slope(const polya_jump_table *table, bool right);
/* Ascending points with no hidden peak between them; none for a nullptr table. */
const double *levy_table_knots(const polya_jump_table *table, size_t *count);

typedef struct levy_point {
    double t, height;
} levy_point;

/* The top of the curve between two finite limits, to within 0.02 in height. */
levy_point levy_summit(const polya_jumps *jumps, double low, double high);

/* A stretch of t with no summit or knot inside, and bounds on the curve there. */
typedef struct levy_band {
    levy_point left, right;
    double floor, ceiling;
} levy_band;

levy_band levy_bound_band(const polya_jumps *jumps, levy_point left, levy_point right);

typedef void levy_visitor(void *context, levy_point left, levy_point right);

/* Cuts the range, from left to right, into panels that LEVY_PANEL_NODES Gauss nodes integrate. */
typedef struct levy_mesh {
    const polya_jumps *jumps;
    double low, high;
    levy_point summit;
    double widest;
    levy_visitor *visit; /* negligible panels are left out */
    void *context;
} levy_mesh;

void levy_walk(const levy_mesh *mesh);

/* The integral of exp(curve - shift) over a panel; `moment`, unless nullptr, gets that times y. */
double levy_panel_mass(const polya_jumps *jumps, double left, double right, double shift,
                       double *moment);
/* The logarithm of the mass between two values of t, which may be infinite. */
double levy_log_mass(const polya_jumps *jumps, double low, double high);

double levy_log_add(double a, double b);

#endif
