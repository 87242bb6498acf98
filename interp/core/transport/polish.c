/*
 * The best g is a chain of flats, and between them it follows F. The cost's slope in a flat's level
 * is the length on which F is below it, less the length on which F is above it, plus the slope of
 * the variation. So the level is a kind of median, which Newton's method finds with F taken as a
 * parabola on each cell. The staircase tells where g rises and where it falls, and flats that come
 * out in the wrong order are pooled, as in isotonic regression.
 */
#include "core/transport/polish.h"

#include "polya/work.h"

enum { MOST_STEPS = 30, VISITS_PER_CELL = 100 };

/*
 * It covers the cells from `start` up to `end`, perhaps none, and reaches into the ramps on either
 * side as far as where F crosses its level. A ramp is a stretch on which F only moves as g does.
 */
typedef struct flat {
    const cell *start, *end;
    double level;
    double in, out; /* 1 where g rises, -1 where it falls, 0 if it stays at 0 or at the total */
} flat;

typedef struct polisher {
    const cell *start, *end;
    double scale, negligible;
    ptrdiff_t visits_left; /* keeps the time linear, however the flats pool */
    flat *top;             /* of a stack, whose bottom is the level 0 */
} polisher;

typedef struct derivatives {
    double slope, curvature;
    double slack;            /* the slope may differ by this much, where F lies along the level */
    const cell *start, *end; /* the cells that had a say */
} derivatives;

static inline bool moves(const cell *c, double direction)
{
    return direction * (c->last - c->first) > 0;
}

/* Whether the atom just before the cell, if any, goes against the direction. */
static inline bool jumps_against(const cell *c, double direction)
{
    return direction * (c->offset - c[-1].offset) < 0;
}

/* The share of the cell on which F is below the level; `rate` grows by how fast that length does.
 */
static inline double share_below(const cell *c, double level, double *rate)
{
    if (level <= lesser(c->first, c->last))
        return 0;
    if (level >= greater(c->first, c->last))
        return 1;
    crossing_guess guess = cell_guess_crossing(c, level);
    if (guess.is_rough)
        guess = cell_mend_guess(c, level, guess);
    *rate += (c->high - c->low) * fabs(guess.rate);
    return c->last > c->first ? guess.place : 1 - guess.place;
}

/* Adds the part of a ramp's cell that is above the level, or below it. True if that is all of it.
 */
static inline bool add_ramp_cell(const cell *c, double level, bool above, derivatives *sum)
{
    const double share = share_below(c, level, &sum->curvature) - above;
    sum->slope += share * (c->high - c->low);
    return fabs(share) == 1;
}

static inline void add_ramps(const polisher *work, const flat *it, derivatives *sum)
{
    while (sum->start > work->start && moves(sum->start - 1, it->in) &&
           (sum->start == it->start || !jumps_against(sum->start, it->in)) &&
           add_ramp_cell(--sum->start, it->level, it->in > 0, sum))
        continue;
    while (sum->end < work->end && moves(sum->end, it->out) &&
           (sum->end == it->end || !jumps_against(sum->end, it->out)) &&
           add_ramp_cell(sum->end++, it->level, it->out < 0, sum))
        continue;
}

static inline derivatives differentiate(const polisher *work, const flat *it)
{
    derivatives sum = {(it->in - it->out) * work->scale, 0, 0, it->start, it->end};
    for (const cell *c = it->start; c < it->end; c++) {
        if (c->first == it->level && c->last == it->level)
            sum.slack += c->high - c->low;
        else
            sum.slope += (2 * share_below(c, it->level, &sum.curvature) - 1) * (c->high - c->low);
    }
    sum.curvature *= 2;
    add_ramps(work, it, &sum);
    return sum;
}

/* The slope changes only within cells, so the next try is a cell's mean if one is in the bracket.
 */
static double probe(const derivatives *at, double level, double low, double high)
{
    const double target = isfinite(high - low) ? low / 2 + high / 2 : level;
    double best = target, least = INFINITY;
    for (const cell *c = at->start; c < at->end; c++) {
        if (c->mean > low && c->mean < high && fabs(c->mean - target) < least) {
            least = fabs(c->mean - target);
            best = c->mean;
        }
    }
    return best;
}

static void find_level(polisher *work, flat *it)
{
    double low = -INFINITY, high = INFINITY;
    for (int steps = 0; steps < MOST_STEPS && work->visits_left > 0 && !polya_interrupted();
         steps++) {
        const derivatives at = differentiate(work, it);
        const double level = it->level, excess = fabs(at.slope) - at.slack;
        work->visits_left -= at.end - at.start;
        *(at.slope < 0 ? &low : &high) = level;
        if (excess <= 0 || excess * (high - low) <= work->negligible)
            return;
        const double step = at.slope / at.curvature;
        const bool is_inside = level - step > low && level - step < high;
        it->level = is_inside ? level - step : probe(&at, level, low, high);
        if (it->level == level || (is_inside && excess * fabs(step) <= work->negligible &&
                                   excess < 1e-2 * (at.end[-1].high - at.start->low)))
            return;
    }
}

static void push_flat(polisher *work, flat it)
{
    for (;;) {
        if (it.in != 0 && it.out != 0)
            find_level(work, &it);
        const flat *before = work->top;
        if (it.in * (it.level - before->level) >= 0 || (before->in == 0 && it.out == 0))
            break;
        if (before->in == 0) {
            *work->top = (flat){before->start, it.end, before->level, 0, it.out};
            return;
        }
        if (it.out != 0 && before->end - before->start > it.end - it.start)
            it.level = before->level;
        it.start = before->start;
        it.in = before->in;
        work->top--;
    }
    *++work->top = it;
}

/* Pushes what is left of a run of the staircase, once the ramps at its ends are taken off. */
static void push_run(polisher *work, const flat *run)
{
    flat it = *run;
    while (it.start < it.end && moves(it.start, it.in) &&
           (it.start == run->start || !jumps_against(it.start, it.in)))
        it.start++;
    if (it.start == it.end && it.in == it.out)
        return;
    while (it.end > it.start && moves(it.end - 1, it.out) &&
           (it.end == run->end || !jumps_against(it.end, it.out)))
        it.end--;
    push_flat(work, it);
}

/* Where an atom breaks a ramp, g cannot follow F, though the staircase may not show it. */
static void push_break(polisher *work, const cell *c, double direction)
{
    if (c > work->start && moves(c - 1, direction) && moves(c, direction) &&
        jumps_against(c, direction))
        push_flat(work, (flat){c, c, c[-1].last / 2 + c->first / 2, direction, direction});
}

static inline double direction_of(double from, double to)
{
    return (to > from) - (to < from);
}

static void push_staircase(polisher *work, const cell_list *list, const double *levels)
{
    double in = direction_of(0, levels[0]);
    for (size_t first = 0, end; first < list->count; first = end) {
        for (end = first + 1; end < list->count && levels[end] == levels[first];)
            end++;
        const double out =
            direction_of(levels[first], end < list->count ? levels[end] : list->total);
        push_break(work, list->cells + first, in);
        push_run(work, &(flat){list->cells + first, list->cells + end, levels[first], in, out});
        in = out;
    }
    push_flat(work, (flat){work->end, work->end, list->total, in, 0});
}

polya_status polish_levels(const cell_list *list, const double *levels, double scale,
                           double negligible, band *bands)
{
    POLYA_SCRATCH flat *flats = polya_alloc(2 * list->count + 2, sizeof *flats);
    POLYA_NEED(flats);
    const cell *c = list->cells;
    flats[0] = (flat){c, c};
    polisher work = {
        c, c + list->count, scale, negligible, VISITS_PER_CELL * (ptrdiff_t)list->count, flats};
    push_staircase(&work, list, levels);
    double before = 0;
    for (const flat *it = flats; it <= work.top; before = it++->level) {
        for (; c < it->start; c++)
            *bands++ = (band){lesser(before, it->level), greater(before, it->level)};
        for (; c < it->end; c++)
            *bands++ = (band){it->level, it->level};
    }
    return POLYA_OK;
}
