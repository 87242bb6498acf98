/*
 * Replacing F by its mean on each cell gives a staircase, whose norm is a lower bound: it allows
 * only the test functions that are linear on each cell. Any g gives an upper bound, and the
 * staircase's levels, once polished, give nearly the best. The best test function turns just where
 * F crosses the best g, so cutting the cells there draws the bounds together fast. When it slows,
 * a round takes the levels as they are, and cuts the cells that hold the gap into equal parts.
 */
#include "core/transport/squeeze.h"

#include <float.h>

#include "core/transport/polish.h"
#include "core/transport/staircase.h"
#include "polya/work.h"

enum { PARTS = 6, MOST_ROUNDS = 200, GOOD_PROGRESS = 20 };

/* The last digits can cost ten times the first, so a long job settles for fewer. */
constexpr double LONG_JOB = 1e6; /* cells, over all rounds */
constexpr double LONG_JOB_TOLERANCE = 2e-7;

/* What pricing g learns of a cell. */
typedef struct finding {
    double gap;          /* its cost beyond that of its step */
    double crossings[2]; /* of F with g, in order; the cell's low end where there is none */
} finding;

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
static inline double cost_beyond(const cell *c, double limit, bool above, double scale,
                                 double *crossing)
{
    const double sign = above ? 1 : -1;
    const double first = sign * (c->first - limit), last = sign * (c->last - limit);
    *crossing = c->low;
    if (greater(first, last) <= 0)
        return 0;
    const double area = lesser(first, last) >= 0 ? sign * (c->mean - limit) * (c->high - c->low)
                                                 : cell_area_beyond(c, limit, above, crossing);
    return lesser(area / scale, 2 * greater(first, last));
}

/* The staircase's own levels, bent to follow F where that adds no variation. */
static void bend_levels(const cell_list *list, const double *levels, band *bands)
{
    const cell *cells = list->cells;
    double start = join(0, 0, levels[0], cells[0].first).entering;
    for (size_t i = 0; i < list->count; i++) {
        const bool is_last = i + 1 == list->count, rising = cells[i].last > cells[i].first;
        const junction next = join(levels[i], cells[i].last, is_last ? list->total : levels[i + 1],
                                   is_last ? list->total : cells[i + 1].first);
        bands[i] = (band){lesser(rising ? start : next.leaving, levels[i]),
                          greater(rising ? next.leaving : start, levels[i])};
        start = next.entering;
    }
}

static polya_status upper_bound(const cell_list *list, const double *levels, const band *bands,
                                double scale, finding *findings, double *upper)
{
    double cost = 0, g = 0;
    for (size_t i = 0; i < list->count; i++) {
        const cell *c = &list->cells[i];
        const bool rising = c->last > c->first;
        const double floor = bands[i].floor, ceiling = bands[i].ceiling;
        const double start = clamp(c->first, floor, ceiling), end = clamp(c->last, floor, ceiling);
        const double carried =
            cost_beyond(c, floor, false, scale, &findings[i].crossings[!rising]) +
            cost_beyond(c, ceiling, true, scale, &findings[i].crossings[rising]);
        findings[i].gap =
            carried - lesser((c->high - c->low) / scale, 2) * fabs(c->mean - levels[i]);
        cost += carried + fabs(start - g) + fabs(end - start);
        g = end;
        POLYA_TRY(polya_poll_every(i, 0));
    }
    *upper = lesser(*upper, cost + fabs(list->total - g));
    return POLYA_OK;
}

static polya_status lower_bound(const cell_list *list, double scale, double *levels, double *lower)
{
    POLYA_SCRATCH double *room = polya_alloc(2 * list->count, sizeof *room);
    POLYA_NEED(room);
    const staircase stairs = {list->count, room, room + list->count, list->total};
    for (size_t i = 0; i < list->count; i++) {
        POLYA_TRY(polya_poll_every(i, 0));
        stairs.heights[i] = list->cells[i].mean;
        stairs.widths[i] = (list->cells[i].high - list->cells[i].low) / scale;
    }
    return staircase_norm(&stairs, levels, lower);
}

/* Cells are cut at their crossings, or else evenly, where that may gain more than `share`. */
typedef struct cutting {
    bool at_crossings;
    double share;
} cutting;

/* About what the lower bound gains by a cut at a crossing, times the scale. */
static inline double gain(const cell *c, double x)
{
    return lesser(x - c->low, c->high - x) * fabs(c->last - c->first) / 2;
}

static inline size_t choose_cuts(const cell *c, const finding *found, cutting how,
                                 double cuts[PARTS])
{
    const size_t wanted = how.at_crossings ? 2 : found->gap > how.share ? PARTS - 1 : 0;
    const double part = (c->high - c->low) * (1.0 / PARTS);
    size_t count = 0;
    double previous = c->low;
    for (size_t i = 0; i < wanted; i++) {
        const double x = how.at_crossings ? found->crossings[i] : c->low + part * (double)(i + 1);
        if (x > previous && x < c->high && (!how.at_crossings || gain(c, x) > how.share))
            previous = cuts[count++] = x;
    }
    return count;
}

/* Works in place, from the right. */
static polya_status refine(cell_list *list, const finding *findings, cutting how)
{
    double cuts[PARTS];
    size_t count = list->count;
    for (size_t i = 0; i < list->count; i++)
        count += choose_cuts(&list->cells[i], &findings[i], how, cuts);
    POLYA_TRY(polya_reserve(&list->cells, &list->capacity, count, sizeof(cell)));
    for (size_t from = list->count, to = count; from-- > 0;) {
        POLYA_TRY(polya_poll_every(from, 0));
        cell rest = list->cells[from];
        const size_t cut_count = choose_cuts(&rest, &findings[from], how, cuts);
        for (size_t i = cut_count; i-- > 0; rest.high = cuts[i]) {
            list->cells[--to] = (cell){cuts[i], rest.high, rest.curve, rest.offset};
            cell_evaluate(&list->cells[to]);
        }
        if (cut_count > 0)
            cell_evaluate(&rest);
        list->cells[--to] = rest;
    }
    list->count = count;
    return POLYA_OK;
}

/* The gap that a cell may keep, if those that have any are to keep less than `allowed` in all. */
static double fair_share(const finding *findings, size_t count, double allowed)
{
    size_t sharing = 1;
    for (size_t i = 0; i < count; i++)
        sharing += findings[i].gap > allowed / (double)count;
    return allowed / (double)sharing / 2;
}

typedef struct bounds {
    double lower, upper;
    double gap; /* after the last lower bound */
    bool has_polished, is_done;
} bounds;

static polya_status play_round(cell_list *list, double scale, accuracy wanted, bounds *known)
{
    const size_t count = list->count;
    POLYA_SCRATCH double *levels = polya_alloc(count, sizeof *levels);
    POLYA_SCRATCH finding *findings = polya_alloc(count, sizeof *findings);
    POLYA_SCRATCH band *bands = polya_alloc(count, sizeof *bands);
    POLYA_NEED(levels && findings && bands);
    POLYA_TRY(lower_bound(list, scale, levels, &known->lower));
    const double allowed =
        (2 * wanted.relative + (double)count * DBL_EPSILON) * known->lower + wanted.absolute;
    const double negligible = allowed / (double)count * scale;
    const double gap = known->upper - known->lower;
    const bool polished = !known->has_polished || gap < known->gap / GOOD_PROGRESS;
    known->gap = gap;
    known->has_polished = polished;
    if (gap > allowed) {
        if (polished)
            POLYA_TRY(polish_levels(list, levels, scale, negligible, bands));
        else
            bend_levels(list, levels, bands);
        POLYA_TRY(upper_bound(list, levels, bands, scale, findings, &known->upper));
    }
    known->is_done = !(known->upper - known->lower > allowed);
    if (known->is_done)
        return POLYA_OK;
    POLYA_TRY(
        refine(list, findings,
               (cutting){polished, polished ? negligible : fair_share(findings, count, allowed)}));
    known->is_done = !polished && list->count == count;
    return POLYA_OK;
}

polya_status squeeze_norm(cell_list *list, double scale, accuracy wanted, estimate *norm)
{
    bounds known = {0, INFINITY, INFINITY};
    double effort = 0;
    for (int round = 0; round < MOST_ROUNDS && !known.is_done; round++) {
        effort += (double)list->count;
        if (effort > LONG_JOB)
            wanted.relative = greater(wanted.relative, LONG_JOB_TOLERANCE);
        POLYA_TRY(play_round(list, scale, wanted, &known));
        POLYA_TRY(polya_poll(0, 0));
    }
    const double rounding = (double)list->count * DBL_EPSILON * known.upper;
    *norm =
        (estimate){(known.lower + known.upper) / 2, fabs(known.upper - known.lower) / 2 + rounding};
    return POLYA_OK;
}
