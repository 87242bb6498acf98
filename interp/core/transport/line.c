/* BL on the line: of atoms by one sweep, and with a diffuse part by cutting it into cells. */
#include "core/transport/line.h"

#include <float.h>
#include <math.h>

#include "core/transport/squeeze.h"
#include "core/transport/staircase.h"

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

/* An error e in F moves the norm by at most its integral, and by at most its variation. */
static double table_error(const line_measure *measure, double scale)
{
    const cdf_table *table = measure->table;
    double error = table->left_out + 8 * DBL_EPSILON, weight = 0;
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
    OWNED_CELL_LIST list = {};
    POLYA_TRY(cell_list_cut(measure, &list));
    const double noise = table_error(measure, scale) + list.rounding;
    POLYA_TRY(squeeze_norm(&list, scale, (accuracy){tolerance, noise / 100}, norm));
    norm->error += noise;
    return POLYA_OK;
}
