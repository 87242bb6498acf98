/* Reads the two sides of a distance, and sends each transport distance to its method. */
#include "core/transport/operand.h"

#include <string.h>

#include "core/transport/quantize.h"
#include "polya/param.h"
#include "polya/sort.h"

constexpr double BL_TOLERANCE = 1e-9;
constexpr double MASS_TOLERANCE = 1e-9;

enum { CELLS = 2048 };

static bool is_list_of_rows(polya_value value)
{
    const polya_table *list = polya_as(value, &polya_table_type);
    for (size_t i = 0; list && i < list->count; i++)
        if (!polya_as(list->items[i], &polya_array_type))
            return false;
    return list && list->count > 0 && list->field_count == 0;
}

bool is_operand(polya_value value)
{
    return is_list_of_rows(value) || polya_as(value, &polya_array_type) ||
           polya_as(value, &polya_matrix_type) || polya_as(value, &polya_measure_type) ||
           (value.object && polya_ask(value.object, &polya_law_interface));
}

static void take_atoms(operand *made, const polya_measure *measure)
{
    made->dimension = measure->dimension;
    made->atoms = (cloud){{measure->count, measure->dimension, measure->atoms}, measure->weights};
    made->mass = polya_measure_mass(measure);
}

static polya_status from_data(polya_points data, operand *made)
{
    if (data.count == 0 || data.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "a list of no points has no empirical law");
    for (size_t i = 0; i < data.count * data.dimension; i++)
        if (!isfinite(data.values[i]))
            return POLYA_FAIL(POLYA_INVALID, "point %zu holds %g, but must be finite",
                              i / data.dimension + 1, data.values[i]);
    made->dimension = data.dimension;
    made->mass = 1;
    made->atoms = (cloud){data, .each = 1 / (double)data.count};
    return POLYA_OK;
}

static polya_status from_rows(polya_value rows, operand *made)
{
    static const polya_param points = {.name = "points", .accepts = POLYA_MATRIX};
    POLYA_OWNED_VALUE matrix = {};
    POLYA_TRY(polya_check(&points, rows, &matrix));
    made->packed_rows = polya_retain(matrix.object);
    return from_data(polya_points_of(matrix), made);
}

static polya_status from_law(const polya_law *law, operand *made)
{
    POLYA_TRY(polya_law_split(law, &made->split_atoms, &made->diffuse));
    if (made->split_atoms)
        take_atoms(made, made->split_atoms);
    made->diffuse_mass = made->diffuse ? greater(1 - made->mass, 0) : 0;
    made->law = law;
    made->mass += made->diffuse_mass;
    made->dimension = made->atoms.points.dimension = law->dimension;
    return made->diffuse ? polya_law_prepare(made->diffuse) : POLYA_OK;
}

polya_status operand_from(polya_value value, operand *made)
{
    *made = (operand){};
    const polya_measure *measure = polya_as(value, &polya_measure_type);
    if (measure && measure->names)
        return POLYA_FAIL(POLYA_INVALID,
                          "this measure is on labels, which have no places; give the "
                          "model a base, or compare the models themselves");
    if (measure) {
        take_atoms(made, measure);
        return POLYA_OK;
    }
    if (is_list_of_rows(value))
        return from_rows(value, made);
    return polya_ask(value.object, &polya_law_interface) ? from_law(value.object, made)
                                                         : from_data(polya_points_of(value), made);
}

static bool all_equal(const double *values, size_t count)
{
    return count > 0 && memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

static polya_status sort_atoms(operand *it)
{
    cloud *atoms = &it->atoms;
    const size_t count = atoms->points.count;
    if (atoms->weights && all_equal(atoms->weights, count))
        *atoms = (cloud){atoms->points, .each = atoms->weights[0]};
    POLYA_NEED(it->storage = polya_alloc(count, (atoms->weights ? 2 : 1) * sizeof(double)));
    double *weights = atoms->weights ? it->storage + count : nullptr;
    POLYA_TRY(polya_sort_into(atoms->points.values, atoms->weights, count, it->storage, weights));
    atoms->points.values = it->storage;
    atoms->weights = weights;
    return POLYA_OK;
}

static polya_status quantize_diffuse(operand *it)
{
    POLYA_OWNED polya_measure *boxes = nullptr;
    POLYA_TRY(quantize_law(it->diffuse, CELLS, &boxes, &it->quantizing_error));
    const size_t old = it->atoms.points.count, count = old + boxes->count;
    const size_t point_size = it->dimension * sizeof(double);
    POLYA_NEED(it->storage = polya_alloc(count, point_size + sizeof(double)));
    double *weights = it->storage, *points = weights + count;
    for (size_t i = 0; i < count; i++)
        weights[i] = i < old ? it->atoms.weights[i] : it->diffuse_mass * boxes->weights[i - old];
    if (old > 0)
        memcpy(points, it->atoms.points.values, old * point_size);
    memcpy(points + old * it->dimension, boxes->atoms, boxes->count * point_size);
    it->atoms = (cloud){{count, it->dimension, points}, weights};
    it->is_sampled = true;
    return POLYA_OK;
}

polya_status operand_arrange(operand *it)
{
    if (it->dimension == 1)
        return it->atoms.points.count ? sort_atoms(it) : POLYA_OK;
    return it->diffuse ? quantize_diffuse(it) : POLYA_OK;
}

void operand_free(operand *it)
{
    polya_release(it->diffuse);
    polya_release(it->split_atoms);
    polya_release(it->packed_rows);
    polya_free(it->storage);
}

bool same_diffuse_law(const operand *a, const operand *b)
{
    return a->diffuse && b->diffuse && polya_equal(polya_wrap(a->diffuse), polya_wrap(b->diffuse));
}

polya_status tabulate_difference(const operand *a, const operand *b, double scale, cdf_table *table,
                                 double weights[2])
{
    polya_law *const laws[] = {a->diffuse ? a->diffuse : b->diffuse, b->diffuse};
    const bool are_two = a->diffuse && b->diffuse && !same_diffuse_law(a, b);
    weights[0] = are_two ? a->diffuse_mass : a->diffuse_mass - b->diffuse_mass;
    weights[1] = -b->diffuse_mass;
    return cdf_table_whole(laws, are_two ? 2 : weights[0] != 0, scale, table);
}

static polya_status bl_on_line(const operand *a, const operand *b, double scale, estimate *distance)
{
    OWNED_CDF_TABLE table = {};
    double weights[2];
    POLYA_TRY(tabulate_difference(a, b, scale, &table, weights));
    const line_measure difference = {operand_line(a), operand_line(b), &table, weights};
    return line_bl(&difference, scale, BL_TOLERANCE, distance);
}

static polya_status wasserstein_on_line(const operand *a, const operand *b, int power, double scale,
                                        estimate *distance)
{
    estimate cost;
    POLYA_TRY(quantile_cost(a, b, power, &cost));
    cost = power == 2 ? estimate_root(cost) : cost;
    *distance = (estimate){cost.value / scale, cost.error / scale};
    return POLYA_OK;
}

static polya_status check_moment(const operand *it, int power)
{
    if (!it->diffuse)
        return POLYA_OK;
    POLYA_SCRATCH double *moments = polya_alloc(it->dimension, sizeof *moments);
    POLYA_NEED(moments);
    polya_status status = (power == 1 ? polya_law_mean : polya_law_sd)(it->diffuse, moments);
    for (size_t k = 0; status == POLYA_OK && k < it->dimension; k++)
        status = isfinite(moments[k]) ? POLYA_OK : POLYA_UNDEFINED;
    if (status != POLYA_UNDEFINED)
        return status;
    return POLYA_FAIL(status, "\"w%d\" needs a finite %s, which %s lacks; \"bl\" needs none", power,
                      power == 1 ? "mean" : "variance", polya_show(polya_wrap(it->diffuse)).text);
}

static polya_status check_wasserstein(const operand *a, const operand *b, int power)
{
    if (!(fabs(a->mass - b->mass) <= MASS_TOLERANCE * greater(a->mass, b->mass)))
        return POLYA_FAIL(
            POLYA_INVALID,
            "\"w%d\" needs equal masses, but they are %.12g and %.12g; \"bl\" does not", power,
            a->mass, b->mass);
    POLYA_TRY(check_moment(a, power));
    return check_moment(b, power);
}

/* How far the points that stand in for a diffuse part may move the distance. */
static double stand_in_error(const operand *it, ground_cost ground, double scale)
{
    const double reach = it->quantizing_error / scale;
    if (ground == SQUARED_DISTANCE)
        return sqrt(it->diffuse_mass) * reach;
    return it->diffuse_mass * (ground == CAPPED_DISTANCE ? lesser(reach, 2) : reach);
}

polya_status transport_distance(const operand *a, const operand *b, ground_cost ground,
                                double scale, estimate *distance)
{
    *distance = (estimate){};
    if (a->diffuse && b->diffuse && polya_equal(polya_wrap(a->law), polya_wrap(b->law)))
        return POLYA_OK;
    const int power = ground == SQUARED_DISTANCE ? 2 : 1;
    if (ground != CAPPED_DISTANCE)
        POLYA_TRY(check_wasserstein(a, b, power));
    if (a->dimension > 1)
        POLYA_TRY(cloud_transport(a->atoms, b->atoms, ground, scale, distance));
    else if (ground == CAPPED_DISTANCE)
        POLYA_TRY(bl_on_line(a, b, scale, distance));
    else
        POLYA_TRY(wasserstein_on_line(a, b, power, scale, distance));
    distance->error += stand_in_error(a, ground, scale) + stand_in_error(b, ground, scale);
    if (!isfinite(distance->value))
        return POLYA_FAIL(POLYA_LIMIT, "the distance is too large for a number");
    return POLYA_OK;
}
