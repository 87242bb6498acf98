/* Atoms and diffuse laws, prepared once for the norms of many signed measures on them. */
#include <string.h>

#include "core/transport/cloud.h"
#include "core/transport/line.h"
#include "core/transport/quantize.h"
#include "polya/sort.h"
#include "polya/transport.h"

constexpr double TOLERANCE = 2e-7;

enum { CELLS = 1024 };

struct polya_support {
    polya_object object;
    size_t dimension, atom_count, law_count, distinct_count;
    double scale;
    size_t *law_places; /* of each law among the distinct ones */
    double *points;     /* on the line, the atoms in order; in R^d, the atoms and then the cells */
    /* On the line. */
    size_t *order;
    cdf_table table;
    /* In R^d: CELLS weights for each distinct law, and its error. */
    double *cell_weights, *law_errors;
};

static void destroy(void *object)
{
    polya_support *support = object;
    polya_free(support->law_places);
    polya_free(support->points);
    polya_free(support->order);
    cdf_table_free(&support->table);
    polya_free(support->cell_weights);
    polya_free(support->law_errors);
}

static const polya_type support_type = {POLYA_ABI(polya_type), "support", .destroy = destroy};

/* Equal laws get one place, so that their weights cancel before any rounding. */
static polya_status place_laws(polya_support *support, polya_law *const *laws, polya_law **distinct)
{
    for (size_t i = 0; i < support->law_count; i++) {
        if (laws[i]->dimension != support->dimension)
            return POLYA_FAIL(POLYA_INVALID, "a law has %zu dimensions, but the atoms have %zu",
                              laws[i]->dimension, support->dimension);
        size_t place = 0;
        while (place < support->distinct_count &&
               !polya_equal(polya_wrap(laws[i]), polya_wrap(distinct[place])))
            place++;
        if (place == support->distinct_count)
            distinct[support->distinct_count++] = laws[i];
        support->law_places[i] = place;
    }
    return POLYA_OK;
}

static polya_status prepare_line(polya_support *support, polya_points atoms, polya_law *const *laws)
{
    POLYA_NEED(support->points = polya_alloc(atoms.count, sizeof *support->points));
    POLYA_NEED(support->order = polya_alloc(atoms.count, sizeof *support->order));
    POLYA_TRY(polya_argsort(atoms.values, atoms.count, support->order, support->points));
    return cdf_table_whole(laws, support->distinct_count, support->scale, &support->table);
}

static polya_status prepare_space(polya_support *support, polya_points atoms,
                                  polya_law *const *laws)
{
    const size_t dimension = support->dimension, cells = support->distinct_count * CELLS;
    const size_t point_size = dimension * sizeof(double);
    POLYA_NEED(support->points = polya_alloc_zeroed(atoms.count + cells, point_size));
    POLYA_NEED(support->cell_weights = polya_alloc_zeroed(cells, sizeof(double)));
    POLYA_NEED(support->law_errors = polya_alloc(support->distinct_count, sizeof(double)));
    if (atoms.count)
        memcpy(support->points, atoms.values, atoms.count * point_size);
    for (size_t i = 0; i < support->distinct_count; i++) {
        POLYA_OWNED polya_measure *boxes = nullptr;
        POLYA_TRY(quantize_law(laws[i], CELLS, &boxes, &support->law_errors[i]));
        memcpy(support->points + (atoms.count + i * CELLS) * dimension, boxes->atoms,
               boxes->count * point_size);
        memcpy(support->cell_weights + i * CELLS, boxes->weights, boxes->count * sizeof(double));
    }
    return POLYA_OK;
}

polya_status polya_support_new(polya_points atoms, polya_law *const *diffuse, size_t diffuse_count,
                               double scale, polya_support **support)
{
    POLYA_OWNED polya_support *made = polya_object_new(&support_type, sizeof *made);
    POLYA_SCRATCH polya_law **distinct = polya_alloc(diffuse_count, sizeof *distinct);
    POLYA_NEED(made && distinct);
    made->dimension = atoms.count ? atoms.dimension : diffuse_count ? diffuse[0]->dimension : 1;
    made->atom_count = atoms.count;
    made->law_count = diffuse_count;
    made->scale = scale;
    POLYA_NEED(made->law_places = polya_alloc(diffuse_count, sizeof *made->law_places));
    POLYA_TRY(place_laws(made, diffuse, distinct));
    POLYA_TRY((made->dimension == 1 ? prepare_line : prepare_space)(made, atoms, distinct));
    *support = POLYA_STEAL(made);
    return POLYA_OK;
}

static polya_status bl_on_line(const polya_support *support, const double *atom_weights,
                               const double *law_weights, estimate *norm)
{
    POLYA_SCRATCH double *weights = polya_alloc(support->atom_count, sizeof *weights);
    POLYA_NEED(weights);
    for (size_t i = 0; i < support->atom_count; i++)
        weights[i] = atom_weights[support->order[i]];
    const line_measure measure = {.plus = {support->atom_count, support->points, weights},
                                  .table = &support->table,
                                  .law_weights = law_weights};
    return line_bl(&measure, support->scale, TOLERANCE, norm);
}

static polya_status bl_in_space(const polya_support *support, const double *atom_weights,
                                const double *law_weights, estimate *norm)
{
    const size_t atoms = support->atom_count, count = atoms + support->distinct_count * CELLS;
    POLYA_SCRATCH double *weights = polya_alloc(count, sizeof *weights);
    POLYA_NEED(weights);
    for (size_t i = 0; i < count; i++)
        weights[i] = i < atoms
                         ? atom_weights[i]
                         : law_weights[(i - atoms) / CELLS] * support->cell_weights[i - atoms];
    const cloud signed_atoms = {{count, support->dimension, support->points}, weights};
    POLYA_TRY(cloud_transport(signed_atoms, (cloud){}, CAPPED_DISTANCE, support->scale, norm));
    for (size_t i = 0; i < support->distinct_count; i++)
        norm->error += fabs(law_weights[i]) * lesser(support->law_errors[i] / support->scale, 2);
    return POLYA_OK;
}

static bool all_finite(const double *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]);
    return finite;
}

polya_status polya_support_bl(const polya_support *support, const double *atom_weights,
                              const double *diffuse_weights, double *value, double *error)
{
    if (!all_finite(atom_weights, support->atom_count) ||
        !all_finite(diffuse_weights, support->law_count))
        return POLYA_FAIL(POLYA_INVALID, "a weight of a signed measure is not finite");
    POLYA_SCRATCH double *law_weights = polya_alloc_zeroed(support->distinct_count, sizeof(double));
    POLYA_NEED(law_weights);
    for (size_t i = 0; i < support->law_count; i++)
        law_weights[support->law_places[i]] += diffuse_weights[i];
    estimate norm;
    POLYA_TRY((support->dimension == 1 ? bl_on_line : bl_in_space)(support, atom_weights,
                                                                   law_weights, &norm));
    *value = norm.value;
    if (error)
        *error = norm.error;
    return POLYA_OK;
}

bool polya_support_is_exact(const polya_support *support)
{
    return support->dimension == 1 || support->law_count == 0;
}
