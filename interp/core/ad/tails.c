/* W* between any jumps, from their tails summed over panels. */
#include "core/ad/w_star.h"
#include "core/levy/curve.h"
#include "polya/sort.h"

/* Leaves room for the tail itself, which grows almost like 1 / s. */
constexpr double LOWEST = -600.0;

enum { PROBES = 3 }; /* for a change of sign, between two knots */

typedef struct panel {
    double left, right;
    double mass, moment; /* of all that lies above `left` */
} panel;

typedef struct term {
    polya_jumps jumps;
    size_t first, end; /* its panels; the last is empty, and holds what lies beyond the others */
} term;

struct ad_tail {
    polya_object object;
    double mean;
    size_t panel_count, panel_capacity, knot_count, knot_capacity, term_count;
    panel *panels;
    double *knots;
    polya_status status; /* of the walk that adds panels */
    term terms[];
};

static void destroy(void *object)
{
    ad_tail *tail = object;
    polya_free(tail->panels);
    polya_free(tail->knots);
}

static const polya_type tail_type = {
    .abi = POLYA_ABI(polya_type), .name = "jump_tail", .destroy = destroy};

static polya_status append_panel(ad_tail *tail, panel next)
{
    POLYA_TRY(
        polya_reserve(&tail->panels, &tail->panel_capacity, tail->panel_count + 1, sizeof next));
    tail->panels[tail->panel_count++] = next;
    return POLYA_OK;
}

static polya_status append_knot(ad_tail *tail, double s)
{
    POLYA_TRY(polya_reserve(&tail->knots, &tail->knot_capacity, tail->knot_count + 1, sizeof s));
    tail->knots[tail->knot_count++] = fmin(fmax(s, 1e-300), 1e300);
    return POLYA_OK;
}

static void visit(void *context, levy_point left, levy_point right)
{
    ad_tail *tail = context;
    if (tail->status == POLYA_OK)
        tail->status = append_panel(tail, (panel){left.t, right.t});
}

static polya_status add_panels(ad_tail *tail, term *added)
{
    const polya_jumps *jumps = &added->jumps, biased = polya_jumps_tilt(*jumps, 1, 0);
    levy_walk(&(levy_mesh){&biased, LOWEST, LEVY_REACH, levy_summit(&biased, LOWEST, LEVY_REACH), 8,
                           visit, tail});
    POLYA_TRY(tail->status);
    const double beyond = exp(levy_log_mass(&biased, LEVY_REACH, INFINITY)) / jumps->scale;
    const double mass = jumps->support == POLYA_JUMPS_BOUNDED ? beyond : 0;
    POLYA_TRY(append_panel(tail, (panel){INFINITY, INFINITY, mass, beyond}));
    added->end = tail->panel_count;
    for (size_t i = added->end - 1; i-- > added->first;) {
        panel *at = &tail->panels[i];
        at->mass = at[1].mass + levy_panel_mass(jumps, at->left, at->right, 0, &at->moment);
        at->moment += at[1].moment;
        POLYA_TRY(append_knot(tail, jumps->scale * levy_place_at(jumps->support, at->left).y));
        if (at->right < at[1].left)
            POLYA_TRY(append_knot(tail, jumps->scale * levy_place_at(jumps->support, at->right).y));
    }
    return POLYA_OK;
}

static polya_status add_term(ad_tail *tail, const polya_jumps *jumps)
{
    term *added = &tail->terms[tail->term_count++];
    *added = (term){*jumps, tail->panel_count, tail->panel_count};
    tail->mean += exp(polya_jumps_log_cumulant(jumps, 1, 0));
    if (jumps->support != POLYA_JUMPS_POINT)
        return add_panels(tail, added);
    POLYA_TRY(append_knot(tail, jumps->scale * (1 - 1e-14)));
    return append_knot(tail, jumps->scale);
}

polya_status ad_tail_new(const polya_jumps *terms, size_t count, ad_tail **tail)
{
    POLYA_OWNED ad_tail *made = polya_object_new(&tail_type, sizeof *made + count * sizeof(term));
    POLYA_NEED(made);
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(add_term(made, &terms[i]));
    *tail = POLYA_STEAL(made);
    return POLYA_OK;
}

/* The term's mass above s; `moment` gets the mean of y there. */
static double term_above(const ad_tail *tail, const term *of, double s, double *moment)
{
    if (of->jumps.support == POLYA_JUMPS_POINT)
        return *moment = polya_jumps_tail(&of->jumps, s);
    const double t = levy_coordinate(&of->jumps, s);
    if (t == INFINITY)
        return *moment = 0;
    size_t low = of->first, high = of->end - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (tail->panels[middle].right > t)
            high = middle;
        else
            low = middle + 1;
    }
    const panel *at = &tail->panels[low];
    *moment = at->moment;
    if (t <= at->left)
        return at->mass;
    const double mass = levy_panel_mass(&of->jumps, t, at->right, 0, moment);
    *moment += at[1].moment;
    return mass + at[1].mass;
}

double ad_tail_at(const ad_tail *tail, double s, double *integral)
{
    double total = 0;
    *integral = 0;
    for (size_t i = 0; i < tail->term_count; i++) {
        double moment;
        const double mass = term_above(tail, &tail->terms[i], s, &moment);
        total += mass;
        *integral += tail->terms[i].jumps.scale * moment - s * mass;
    }
    return total;
}

const double *ad_tail_knots(const ad_tail *tail, size_t *count)
{
    *count = tail->knot_count;
    return tail->knots;
}

/* The first tail less the second, and the same for their integrals. */
typedef struct gap {
    double s, tail, integral;
} gap;

typedef struct sweep {
    const ad_tail *first, *second;
    gap last;
    double distance;
} sweep;

static gap gap_at(const sweep *work, double s)
{
    double first, second;
    const double tail = ad_tail_at(work->first, s, &first) - ad_tail_at(work->second, s, &second);
    return (gap){s, tail, first - second};
}

static double tail_gap(double s, void *context)
{
    return gap_at(context, s).tail;
}

static void move_to(sweep *work, gap next)
{
    work->distance += fabs(next.integral - work->last.integral);
    work->last = next;
}

static polya_status sweep_to(sweep *work, double s)
{
    const gap last = work->last, next = gap_at(work, s);
    const double at_stake = fmin(fabs(last.tail), fabs(next.tail)) * (s - last.s);
    if (last.tail * next.tail < 0 && at_stake > 1e-14 * (work->first->mean + work->second->mean)) {
        double crossing;
        POLYA_TRY(polya_find_root(tail_gap, work, last.s, s, &crossing));
        move_to(work, gap_at(work, crossing));
    }
    move_to(work, next);
    return POLYA_OK;
}

polya_status ad_w_star(const ad_tail *first, const ad_tail *second, double *distance)
{
    const size_t count = first->knot_count + second->knot_count;
    POLYA_SCRATCH double *knots = polya_alloc(count, sizeof *knots);
    POLYA_NEED(knots);
    for (size_t i = 0; i < count; i++)
        knots[i] = i < first->knot_count ? first->knots[i] : second->knots[i - first->knot_count];
    POLYA_TRY(polya_sort(knots, count));
    sweep work = {first, second, {.integral = first->mean - second->mean}, 0};
    for (size_t i = 0; i < count; i++) {
        const double growth = i ? exp((log(knots[i]) - log(knots[i - 1])) / PROBES) : 1;
        for (int probe = 1; probe < PROBES && growth > 1; probe++)
            POLYA_TRY(sweep_to(&work, work.last.s * growth));
        POLYA_TRY(sweep_to(&work, knots[i]));
    }
    *distance = work.distance + fabs(work.last.integral);
    return POLYA_OK;
}
