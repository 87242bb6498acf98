/*
 * Along a run of cells at one level, the cost's slope in that level is the length on which F is
 * below it, less the length on which F is above it, plus the slope of the variation. So the best
 * level is a kind of median, which Newton's method finds with F taken as a parabola on each cell.
 */
#include "core/transport/polish.h"

enum { MOST_STEPS = 30 };

/* Cells `first` to `last`, and the levels of g before them, on them and after them. */
typedef struct run {
    const cell *first, *last;
    double before, level, after;
    bool has_previous, has_next;
} run;

typedef struct derivatives {
    double slope, curvature;
} derivatives;

/* Adds the part of a cell to the left of where F crosses the level, or to the right, or both. */
static inline void add_cell(const cell *c, double level, bool left, bool right, derivatives *sum)
{
    const double rise = c->last - c->first,
                 width = c->last > c->first ? c->high - c->low : c->low - c->high;
    double crossing = (level > c->first) == (rise > 0);
    if ((c->first - level) * copysign(1, c->last - level) < 0) {
        crossing_guess guess = cell_guess_crossing(c, level);
        if (guess.is_rough)
            guess = cell_mend_guess(c, level, guess);
        crossing = guess.place;
        sum->curvature += (left + right) * width * guess.rate;
    }
    sum->slope += width * (left * crossing - right * (1 - crossing));
}

static bool moves_with(const cell *c, double from, double to)
{
    return (c->last > c->first) == (to > from);
}

/* Where F moves as g does, g follows it for nothing, and the run starts or ends at the crossing. */
static derivatives differentiate(const run *cells, double level, double scale)
{
    const double sides =
        copysign(1, cells->level - cells->before) + copysign(1, cells->level - cells->after);
    derivatives sum = {sides * scale, 0};
    const bool enters_freely = moves_with(cells->first, cells->before, cells->level);
    const bool leaves_freely = moves_with(cells->last, cells->level, cells->after);
    for (const cell *c = cells->first; c <= cells->last; c++)
        add_cell(c, level, c > cells->first || !enters_freely, c < cells->last || !leaves_freely,
                 &sum);
    if (cells->has_previous && moves_with(cells->first - 1, cells->before, cells->level))
        add_cell(cells->first - 1, level, false, true, &sum);
    if (cells->has_next && moves_with(cells->last + 1, cells->level, cells->after))
        add_cell(cells->last + 1, level, true, false, &sum);
    return sum;
}

/* The range of F on the run, cut off at the levels beside it. False if the level cannot move. */
static bool find_room(const run *cells, double *low, double *high)
{
    *low = *high = cells->level;
    for (const cell *c = cells->first; c <= cells->last; c++) {
        if (c->first == cells->level && c->last == cells->level)
            return false;
        *low = lesser(*low, lesser(c->first, c->last));
        *high = greater(*high, greater(c->first, c->last));
    }
    for (int side = 0; side < 2; side++) {
        const double beside = side ? cells->after : cells->before;
        *low = beside <= cells->level ? greater(*low, beside) : *low;
        *high = beside >= cells->level ? lesser(*high, beside) : *high;
    }
    return *low < cells->level && cells->level < *high;
}

static double best_level(const run *cells, double scale, double negligible)
{
    double low, high, level = cells->level;
    if (!find_room(cells, &low, &high))
        return level;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        const derivatives at = differentiate(cells, level, scale);
        if (fabs(at.slope) * (high - low) <= negligible)
            break;
        *(at.slope < 0 ? &low : &high) = level;
        const double newton = level - at.slope / at.curvature;
        const bool is_inside = newton > low && newton < high;
        level = is_inside ? newton : low / 2 + high / 2;
        if (is_inside &&
            fabs(at.slope) < 1e-3 * lesser(scale, cells->last->high - cells->first->low))
            break;
    }
    return level;
}

void polish_levels(const cell_list *list, double scale, double negligible, double *levels)
{
    for (size_t first = 0, end; first < list->count; first = end) {
        for (end = first + 1; end < list->count && levels[end] == levels[first];)
            end++;
        const run cells = {list->cells + first,
                           list->cells + end - 1,
                           first > 0 ? levels[first - 1] : 0,
                           levels[first],
                           end < list->count ? levels[end] : list->total,
                           first > 0,
                           end < list->count};
        const bool follows = end == first + 1 &&
                             moves_with(cells.first, cells.before, cells.level) &&
                             moves_with(cells.last, cells.level, cells.after);
        const double level = follows ? cells.level : best_level(&cells, scale, negligible);
        for (size_t i = first; i < end; i++)
            levels[i] = level;
    }
}
