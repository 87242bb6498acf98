/* Cuts the line at the atoms, the panels' edges and the extrema of the diffuse part. */
#include "core/transport/cells.h"

#include <float.h>
#include <math.h>

#include "polya/work.h"

static inline double local(const curve *part, double x)
{
    return clamp((x - part->centre) * part->stretch, -1, 1);
}

void cell_evaluate(cell *c)
{
    const polynomial *shape = &c->curve->shape;
    const double a = local(c->curve, c->low), b = local(c->curve, c->high);
    c->first = c->offset + polynomial_at(shape, a);
    c->last = c->offset + polynomial_at(shape, b);
    c->mean = clamp(c->offset + polynomial_mean(shape, a, b), lesser(c->first, c->last),
                    greater(c->first, c->last));
}

crossing_guess cell_mend_guess(const cell *c, double level, crossing_guess guess)
{
    const polynomial *shape = &c->curve->shape;
    const double a = local(c->curve, c->low), b = local(c->curve, c->high);
    const double root = polynomial_cross(shape, level - c->offset, c->last > c->first, a, b,
                                         a + (b - a) * guess.place);
    return a < b ? (crossing_guess){(root - a) / (b - a),
                                    1 / (polynomial_slope(shape, root) * (b - a))}
                 : guess;
}

double cell_area_beyond(const cell *whole, double level, bool above, double *crossing)
{
    const curve *part = whole->curve;
    const double a = local(part, whole->low), b = local(part, whole->high);
    const double guess = a + (b - a) * cell_guess_crossing(whole, level).place;
    const double root = polynomial_cross(&part->shape, level - whole->offset,
                                         whole->last > whole->first, a, b, guess);
    const double end = above == (whole->last > whole->first) ? b : a;
    const double height = whole->offset + polynomial_mean(&part->shape, root, end) - level;
    *crossing = part->centre + root / part->stretch;
    return fabs(height * (end - root)) / part->stretch;
}

static double absolute_weight(const line_atoms *atoms)
{
    if (!atoms->weights)
        return atoms->each * (double)atoms->count;
    double sum = 0;
    for (size_t i = 0; i < atoms->count; i++)
        sum += fabs(atoms->weights[i]);
    return sum;
}

double walk_rounding(const atom_walk *walk)
{
    const double count = (double)(walk->plus->count + walk->minus->count);
    return (8 * DBL_EPSILON + count * (double)LDBL_EPSILON) *
           (absolute_weight(walk->plus) + absolute_weight(walk->minus));
}

static curve combine_laws(const line_measure *measure, size_t index)
{
    const cdf_table *table = measure->table;
    const panel *span = &table->panels[index];
    curve sum = {.centre = panel_point(span, 0), .stretch = 1 / panel_radius(span)};
    for (size_t law = 0; law < table->law_count; law++)
        for (int k = 0; k < TERMS; k++)
            sum.shape.coefficients[k] +=
                measure->law_weights[law] *
                table->cdfs[index * table->law_count + law].coefficients[k];
    return sum;
}

/* Appends the cells from `low` to `high`, which has no extremum inside. */
static polya_status cut_at_atoms(cell_list *list, atom_walk *walk, const curve *part, double low,
                                 double high)
{
    while (low < high) {
        const double offset = walk_past(walk, low), end = lesser(walk_next_position(walk), high);
        POLYA_TRY(polya_poll_every(list->count, 0));
        if (list->count == list->capacity)
            POLYA_TRY(polya_reserve(&list->cells, &list->capacity, list->count + 1, sizeof(cell)));
        list->cells[list->count++] = (cell){low, end, part, offset};
        low = end;
    }
    return POLYA_OK;
}

static bool has_both_signs(const double *weights, size_t count)
{
    bool positive = false, negative = false;
    for (size_t i = 0; i < count; i++) {
        positive |= weights[i] > 0;
        negative |= weights[i] < 0;
    }
    return positive && negative;
}

static polya_status cut_panels(const line_measure *measure, atom_walk *walk, cell_list *list)
{
    const cdf_table *table = measure->table;
    const bool may_turn = has_both_signs(measure->law_weights, table->law_count);
    for (size_t i = 0; i < table->count; i++) {
        const panel *span = &table->panels[i];
        const curve *part = &list->curves[i];
        list->curves[i] = combine_laws(measure, i);
        double extrema[DEGREE], low = span->low;
        const size_t turns = may_turn ? polynomial_extrema(&part->shape, extrema) : 0;
        for (size_t turn = 0; turn <= turns; turn++) {
            const double high = turn < turns ? panel_point(span, extrema[turn]) : span->high;
            POLYA_TRY(cut_at_atoms(list, walk, part, low, high));
            low = greater(low, high);
        }
    }
    return POLYA_OK;
}

static double last_position(const line_atoms *atoms)
{
    return atoms->count ? atoms->positions[atoms->count - 1] : -INFINITY;
}

polya_status cell_list_cut(const line_measure *measure, cell_list *list)
{
    const cdf_table *table = measure->table;
    const size_t expected = measure->plus.count + measure->minus.count + 2 * table->count;
    *list = (cell_list){.curves = polya_alloc(table->count + 2, sizeof(curve))};
    POLYA_NEED(list->curves);
    POLYA_TRY(polya_reserve(&list->cells, &list->capacity, expected, sizeof(cell)));
    curve *before = &list->curves[table->count], *after = before + 1;
    *before = *after = (curve){};
    for (size_t law = 0; law < table->law_count; law++)
        after->shape.coefficients[0] += measure->law_weights[law];

    atom_walk walk = {&measure->plus, &measure->minus};
    const double end = greater(last_position(walk.plus), last_position(walk.minus));
    POLYA_TRY(cut_at_atoms(list, &walk, before, walk_next_position(&walk), table->panels->low));
    POLYA_TRY(cut_panels(measure, &walk, list));
    POLYA_TRY(cut_at_atoms(list, &walk, after, table->panels[table->count - 1].high, end));
    for (size_t i = 0; i < list->count; i++) {
        POLYA_TRY(polya_poll_every(i, 0));
        cell_evaluate(&list->cells[i]);
    }
    list->total = walk_past(&walk, end) + after->shape.coefficients[0];
    list->rounding = walk_rounding(&walk);
    return POLYA_OK;
}

void cell_list_free(cell_list *list)
{
    polya_free(list->cells);
    polya_free(list->curves);
}
