/*
 * The bounded Lipschitz norm on the line, between two bounds that are driven together.
 *
 * Replacing F by its mean on each cell gives a staircase, whose norm is a lower bound: it allows
 * only the test functions that are linear on each cell. The staircase's best levels, bent to follow
 * F where that adds no variation, are a candidate g for F itself, and so give an upper bound. The
 * two differ only on the few cells in which F crosses a level, and only those are cut further.
 */
#include "core/transport/line.h"

#include <float.h>
#include <math.h>

#include "core/transport/cells.h"
#include "core/transport/staircase.h"
#include "polya/work.h"

enum { PARTS = 8, MOST_ROUNDS = 200 };

static bool is_discrete(const line_measure *measure)
{
    for (size_t law = 0; measure->table && law < measure->table->law_count; law++)
        if (measure->law_weights[law] != 0)
            return false;
    return true;
}

/* Fills the staircase of the atoms, and returns a bound on the rounding error of its heights. */
static double climb_atoms(const line_measure *measure, double scale, staircase *stairs)
{
    atom_walk walk = {&measure->plus, &measure->minus};
    size_t count = 0;
    for (double x = walk_next_position(&walk); x < INFINITY; count++) {
        stairs->heights[count] = walk_past(&walk, x);
        const double next = walk_next_position(&walk);
        stairs->widths[count] = (next - x) / scale;
        x = next;
    }
    stairs->count = count ? count - 1 : 0;
    stairs->total = count ? stairs->heights[count - 1] : 0;
    return walk_rounding(&walk);
}

static polya_status discrete_bl(const line_measure *measure, double scale, estimate *norm)
{
    const size_t most = measure->plus.count + measure->minus.count;
    POLYA_SCRATCH double *room = polya_alloc(3 * most, sizeof *room);
    POLYA_NEED(room);
    staircase stairs = {.heights = room, .widths = room + most};
    const double rounding = climb_atoms(measure, scale, &stairs);
    POLYA_TRY(staircase_norm(&stairs, room + 2 * most, &norm->value));
    norm->error = rounding + (double)most * DBL_EPSILON * norm->value;
    return POLYA_OK;
}

/* Where g leaves one cell and enters the next, on its way from one level to the other. */
typedef struct junction {
    double leaving, entering;
} junction;

static inline junction join(double left_level, double left_f, double right_level, double right_f)
{
    const double low = lesser(left_level, right_level), high = greater(left_level, right_level);
    const double leaving = clamp(left_f, low, high), entering = clamp(right_f, low, high);
    const bool turns_back = (leaving < entering) != (left_level < right_level);
    const double middle = (leaving + entering) / 2;
    return turns_back ? (junction){middle, middle} : (junction){leaving, entering};
}

/* F beyond a limit is either carried, at its area, or followed there and back. */
static double cost_beyond(const cell *c, double limit, bool above, double scale)
{
    const double sign = above ? 1 : -1;
    const double first = sign * (c->first - limit), last = sign * (c->last - limit);
    if (first <= 0 && last <= 0)
        return 0;
    const double area = first >= 0 && last >= 0 ? sign * (c->mean - limit) * (c->high - c->low)
                                                : cell_area_beyond(c, limit, above);
    return lesser(area / scale, 2 * greater(first, last));
}

/* What the cell adds to the upper bound, beyond what it added to the lower one. */
static inline double cell_gap(const cell *c, double level, double start, double end, double scale)
{
    const bool rising = c->last > c->first;
    const double floor = lesser(rising ? start : end, level);
    const double ceiling = greater(rising ? end : start, level);
    const double least = lesser(c->first, c->last), most = greater(c->first, c->last);
    if (!((least < floor && floor < most) | (least < ceiling && ceiling < most)))
        return 0;
    const double carried = lesser((c->high - c->low) / scale, 2) * fabs(c->mean - level);
    const double cost = cost_beyond(c, floor, false, scale) + cost_beyond(c, ceiling, true, scale);
    return greater(cost - carried, 0);
}

static double measure_gaps(const cell_list *list, const double *levels, double scale, double *gaps)
{
    const cell *cells = list->cells;
    double sum = 0, start = join(0, 0, levels[0], cells[0].first).entering;
    for (size_t i = 0; i < list->count; i++) {
        const bool is_last = i + 1 == list->count;
        const junction next = join(levels[i], cells[i].last, is_last ? list->total : levels[i + 1],
                                   is_last ? list->total : cells[i + 1].first);
        sum += gaps[i] = cell_gap(&cells[i], levels[i], start, next.leaving, scale);
        start = next.entering;
    }
    return sum;
}

/* The norm lies between `lower` and `lower` + `gap`. `room` holds three numbers for each cell. */
static polya_status bound_norm(const cell_list *list, double scale, double *room, double *lower,
                               double *gap)
{
    const staircase stairs = {list->count, room, room + list->count, list->total};
    for (size_t i = 0; i < list->count; i++) {
        stairs.heights[i] = list->cells[i].mean;
        stairs.widths[i] = (list->cells[i].high - list->cells[i].low) / scale;
    }
    double *levels = room + 2 * list->count;
    POLYA_TRY(staircase_norm(&stairs, levels, lower));
    *gap = measure_gaps(list, levels, scale, room);
    return POLYA_OK;
}

static bool needs_cutting(const cell *c, double gap, double share)
{
    return gap > share && c->high - c->low > 4 * PARTS * DBL_EPSILON * fabs(c->low);
}

/* Cuts the cells whose gap is above their share of `allowed`, in place from the right. */
static polya_status refine(cell_list *list, const double *gaps, double allowed)
{
    size_t crossed = 0, count = list->count;
    for (size_t i = 0; i < list->count; i++)
        crossed += gaps[i] > allowed / (double)list->count;
    const double share = allowed / (double)(crossed + 1) / 2;
    for (size_t i = 0; i < list->count; i++)
        count += needs_cutting(&list->cells[i], gaps[i], share) ? PARTS - 1 : 0;
    POLYA_TRY(polya_reserve(&list->cells, &list->capacity, count, sizeof(cell)));
    for (size_t from = list->count, to = count; from < to;) {
        const cell whole = list->cells[--from];
        if (needs_cutting(&whole, gaps[from], share))
            cell_split(&whole, PARTS, &list->cells[to -= PARTS]);
        else
            list->cells[--to] = whole;
    }
    list->count = count;
    return POLYA_OK;
}

/* An error e in F moves the norm by at most its integral, and by at most its variation. */
static double table_error(const line_measure *measure, double scale)
{
    const cdf_table *table = measure->table;
    double error = table->left_out, weight = 0;
    for (const panel *span = table->panels; span < table->panels + table->count; span++)
        error += 2 * span->error * lesser(panel_radius(span) / scale, DEGREE);
    for (size_t law = 0; law < table->law_count; law++)
        weight += fabs(measure->law_weights[law]);
    return error * weight;
}

polya_status line_bl(const line_measure *measure, double scale, double tolerance, estimate *norm)
{
    if (is_discrete(measure))
        return discrete_bl(measure, scale, norm);
    OWNED_CELL_LIST list = {0};
    POLYA_TRY(cell_list_cut(measure, &list));
    const double noise = table_error(measure, scale) + list.rounding;
    for (int round = 1;; round++) {
        const size_t count = list.count;
        POLYA_SCRATCH double *room = polya_alloc(3 * count, sizeof *room);
        POLYA_NEED(room);
        double lower, gap;
        POLYA_TRY(bound_norm(&list, scale, room, &lower, &gap));
        *norm = (estimate){lower + gap / 2, gap / 2 + noise + (double)count * DBL_EPSILON * lower};
        const double allowed = 2 * tolerance * lower + noise / 100;
        if (gap <= allowed || round == MOST_ROUNDS)
            return POLYA_OK;
        POLYA_TRY(refine(&list, room, allowed));
        if (list.count == count)
            return POLYA_OK;
        POLYA_TRY(polya_poll(0, 0));
    }
}

polya_status line_variation(const line_measure *measure, estimate *norm)
{
    OWNED_CELL_LIST list = {0};
    POLYA_TRY(cell_list_cut(measure, &list));
    double sum = 0, before = 0;
    for (const cell *c = list.cells; c < list.cells + list.count; before = c++->last)
        sum += fabs(c->first - before) + fabs(c->last - c->first);
    norm->value = sum + fabs(list.total - before);
    norm->error = table_error(measure, 0) + (double)list.count * DBL_EPSILON;
    return POLYA_OK;
}
