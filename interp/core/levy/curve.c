/* Integrals of any jump density, on panels that follow its curve. */
#include "core/levy/curve.h"

#include "polya/vecmath.h"

levy_place levy_place_at(polya_jump_support support, double t)
{
    if (support == POLYA_JUMPS_UNBOUNDED)
        return (levy_place){exp(t), t, 0};
    const double small = exp(-fabs(t)), log_sum = log1p(small);
    if (t < 0)
        return (levy_place){small / (1 + small), t - log_sum, -log_sum};
    return (levy_place){1 / (1 + small), -log_sum, -t - log_sum};
}

double levy_coordinate(const polya_jumps *jumps, double s)
{
    if (jumps->support == POLYA_JUMPS_UNBOUNDED)
        return log(s) - log(jumps->scale);
    return s < jumps->scale ? log(s) - log(jumps->scale - s) : INFINITY;
}

static inline double height_at(const polya_jumps *jumps, double t, levy_place place)
{
    double height = jumps->log_weight + jumps->shape * place.log_y;
    height += jumps->end_shape * place.log_rest;
    if (jumps->rate > 0)
        height -= jumps->rate * place.y;
    if (jumps->hits > 0) {
        const double exposure = jumps->hit_rate * place.y;
        height += jumps->hits *
                  (exposure > 1e-20 ? log(-expm1(-exposure)) : log(jumps->hit_rate) + place.log_y);
    }
    return jumps->table ? height + levy_table_at(jumps->table, t) : height;
}

double levy_curve_at(const polya_jumps *jumps, double t, levy_place place)
{
    return height_at(jumps, t, place);
}

double levy_curve(const polya_jumps *jumps, double t)
{
    return height_at(jumps, t, levy_place_at(jumps->support, t));
}

double levy_left_slope(const polya_jumps *jumps)
{
    return jumps->shape + jumps->hits + levy_table_slope(jumps->table, false);
}

double levy_right_slope(const polya_jumps *jumps)
{
    const double of_table = levy_table_slope(jumps->table, true);
    if (jumps->support == POLYA_JUMPS_BOUNDED)
        return of_table - jumps->end_shape;
    return jumps->rate > 0 ? -INFINITY : of_table + jumps->shape;
}

double levy_log_add(double a, double b)
{
    const double larger = fmax(a, b);
    return isinf(larger) ? larger : larger + log1p(exp(-fabs(a - b)));
}

static levy_point point_at(const polya_jumps *jumps, double t)
{
    return (levy_point){t, levy_curve(jumps, t)};
}

/* Golden sections until the top is flat. At first it may only seem so, with level ends. */
static levy_point climb(const polya_jumps *jumps, levy_point left, levy_point top, levy_point right)
{
    for (int probes = 0; right.t - left.t > 1e-13 * (1 + fabs(top.t)); probes++) {
        if (probes >= 2 && !(top.height - fmin(left.height, right.height) > 0.01))
            break;
        const bool leftward = top.t - left.t > right.t - top.t;
        levy_point *near = leftward ? &left : &right, *far = leftward ? &right : &left;
        const levy_point probe = point_at(jumps, top.t + 0.382 * (near->t - top.t));
        if (probe.height > top.height) {
            *far = top;
            top = probe;
        } else {
            *near = probe;
        }
    }
    return top;
}

levy_point levy_summit(const polya_jumps *jumps, double low, double high)
{
    size_t count;
    const double *knots = levy_table_knots(jumps->table, &count);
    levy_point previous = point_at(jumps, low), left = previous, top = previous, right = previous;
    for (size_t i = 0; i <= count; i++) {
        if (i < count && (knots[i] <= low || knots[i] >= high))
            continue;
        const levy_point next = point_at(jumps, i < count ? knots[i] : high);
        if (next.height > top.height) {
            left = previous;
            top = right = next;
        } else if (right.t == top.t) {
            right = next;
        }
        previous = next;
    }
    return climb(jumps, left, top, right);
}

levy_band levy_bound_band(const polya_jumps *jumps, levy_point left, levy_point right)
{
    const double middle = levy_curve(jumps, (left.t + right.t) / 2);
    const double summit_error = 0.03, bend = fabs(middle - (left.height + right.height) / 2);
    const double margin = summit_error + fmin(2 * bend, 1);
    return (levy_band){left, right, fmin(fmin(left.height, right.height), middle) - margin,
                       fmax(fmax(left.height, right.height), middle) + margin};
}

/* A wide panel must be straight, since the curve's singularities lie only pi / 2 off the line. */
static bool is_resolved(const levy_mesh *mesh, levy_point left, levy_point middle, levy_point right)
{
    const double width = right.t - left.t;
    const double bend = fabs(middle.height - (left.height + right.height) / 2);
    if (width < 1e-13 * (1 + fabs(middle.t)))
        return true;
    if (width > mesh->widest || !(fabs(right.height - left.height) <= 14 && bend <= 1.5))
        return false;
    return width <= 2 || bend * exp(fmax(left.height, right.height) - mesh->summit.height) < 1e-7;
}

static void subdivide(const levy_mesh *mesh, levy_point left, levy_point right)
{
    if (!(left.t < right.t &&
          fmax(left.height, right.height) > mesh->summit.height - LEVY_NEGLIGIBLE))
        return;
    const levy_point middle = point_at(mesh->jumps, (left.t + right.t) / 2);
    if (is_resolved(mesh, left, middle, right)) {
        mesh->visit(mesh->context, left, right);
        return;
    }
    subdivide(mesh, left, middle);
    subdivide(mesh, middle, right);
}

void levy_walk(const levy_mesh *mesh)
{
    size_t count;
    const double *knots = levy_table_knots(mesh->jumps->table, &count);
    levy_point left = point_at(mesh->jumps, mesh->low);
    for (size_t i = 0; i <= count; i++) {
        if (i < count && (knots[i] <= mesh->low || knots[i] >= mesh->high))
            continue;
        const levy_point right = point_at(mesh->jumps, i < count ? knots[i] : mesh->high);
        if (left.t < mesh->summit.t && mesh->summit.t < right.t) {
            subdivide(mesh, left, mesh->summit);
            left = mesh->summit;
        }
        subdivide(mesh, left, right);
        left = right;
    }
}

/* A panel's nodes, as levy_place_at gives them but laid out for vector registers. */
typedef struct panel_nodes {
    double t[LEVY_PANEL_NODES], y[LEVY_PANEL_NODES], log_y[LEVY_PANEL_NODES];
    double log_rest[LEVY_PANEL_NODES], height[LEVY_PANEL_NODES];
} panel_nodes;

POLYA_VECTORIZED static void place_nodes(polya_jump_support support, panel_nodes *at)
{
    if (support == POLYA_JUMPS_UNBOUNDED) {
#pragma omp simd
        for (size_t i = 0; i < LEVY_PANEL_NODES; i++) {
            at->y[i] = exp(at->log_y[i] = at->t[i]);
            at->log_rest[i] = 0;
        }
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < LEVY_PANEL_NODES; i++) {
        const double t = at->t[i], small = exp(-fabs(t)), log_sum = log1p(small);
        at->y[i] = (t < 0 ? small : 1) / (1 + small);
        at->log_y[i] = (t - fabs(t)) / 2 - log_sum;
        at->log_rest[i] = -(t + fabs(t)) / 2 - log_sum;
    }
}

POLYA_VECTORIZED static void exponentiate(double values[LEVY_PANEL_NODES])
{
#pragma omp simd
    for (size_t i = 0; i < LEVY_PANEL_NODES; i++)
        values[i] = exp(values[i]);
}

double levy_panel_mass(const polya_jumps *jumps, double left, double right, double shift,
                       double *moment)
{
    const polya_rule *rule = polya_gauss_legendre(LEVY_PANEL_NODES);
    const double half = (right - left) / 2;
    panel_nodes at;
    for (size_t i = 0; i < LEVY_PANEL_NODES; i++)
        at.t[i] = left + half * (1 + rule->nodes[i]);
    place_nodes(jumps->support, &at);
    for (size_t i = 0; i < LEVY_PANEL_NODES; i++)
        at.height[i] =
            height_at(jumps, at.t[i], (levy_place){at.y[i], at.log_y[i], at.log_rest[i]}) - shift;
    exponentiate(at.height);
    double mass = 0, first = 0;
    for (size_t i = 0; i < LEVY_PANEL_NODES; i++) {
        mass += rule->weights[i] * at.height[i];
        first += rule->weights[i] * at.height[i] * at.y[i];
    }
    if (moment)
        *moment = half * first;
    return half * mass;
}

typedef struct running_mass {
    levy_mesh mesh;
    double sum;
} running_mass;

static void add_panel(void *context, levy_point left, levy_point right)
{
    running_mass *mass = context;
    mass->sum +=
        levy_panel_mass(mass->mesh.jumps, left.t, right.t, mass->mesh.summit.height, nullptr);
}

/* The logarithm of the mass under a straight end that falls away from t at this rate. */
static double log_end_mass(const polya_jumps *jumps, double t, double fall)
{
    const double height = levy_curve(jumps, t);
    if (height == -INFINITY)
        return height;
    return fall > 0 ? height - log(fall) : INFINITY;
}

double levy_log_mass(const polya_jumps *jumps, double low, double high)
{
    if (!(low < high))
        return -INFINITY;
    const double from = isinf(low) ? fmin(-LEVY_REACH, high - 1) : low;
    const double to = isinf(high) ? fmax(LEVY_REACH, from + 1) : high;
    running_mass mass = {{jumps, from, to, levy_summit(jumps, from, to), INFINITY, add_panel}, 0};
    mass.mesh.context = &mass;
    levy_walk(&mass.mesh);
    double total = mass.mesh.summit.height + log(mass.sum);
    if (isinf(low))
        total = levy_log_add(total, log_end_mass(jumps, from, levy_left_slope(jumps)));
    if (isinf(high))
        total = levy_log_add(total, log_end_mass(jumps, to, -levy_right_slope(jumps)));
    return total;
}
