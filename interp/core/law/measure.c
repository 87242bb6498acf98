/* Discrete measures of any mass. */
#include <string.h>

#include "core/law/laws.h"

polya_measure *polya_measure_new(size_t count, size_t dimension)
{
    POLYA_OWNED polya_measure *measure = polya_object_new(&polya_measure_type, sizeof *measure);
    if (!measure)
        return nullptr;
    measure->count = count;
    measure->dimension = dimension;
    measure->atoms = polya_alloc(count, dimension * sizeof *measure->atoms);
    measure->weights = polya_alloc(count, sizeof *measure->weights);
    return measure->atoms && measure->weights ? POLYA_STEAL(measure) : nullptr;
}

/* Kahan's sum: a draw may have millions of atoms, most of them tiny. */
double polya_measure_mass(const polya_measure *measure)
{
    double sum = 0, lost = 0;
    for (size_t i = 0; i < measure->count && sum < INFINITY; i++) {
        const double term = measure->weights[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

void *polya_points_copy(polya_points points)
{
    if (points.dimension == 1)
        return polya_array_from(points.values, points.count);
    return polya_matrix_from(points.values, points.count, points.dimension);
}

polya_status polya_weights_for(polya_value weights, size_t count, const char *things,
                               const double **values)
{
    const polya_array *array = weights.object;
    *values = array ? array->values : nullptr;
    if (!array || array->count == count)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "weights has length %zu, but must match the number of %s, %zu",
                      array->count, things, count);
}

static void destroy(void *object)
{
    polya_measure *measure = object;
    polya_free(measure->atoms);
    polya_free(measure->weights);
    polya_release(measure->names);
}

static void describe(const void *object, FILE *out)
{
    const polya_measure *measure = object;
    fprintf(out, "measure(%zu atom%s", measure->count, measure->count == 1 ? "" : "s");
    if (measure->dimension > 1)
        fprintf(out, " in R^%zu", measure->dimension);
    fprintf(out, ", mass = %g", polya_measure_mass(measure));
    if (measure->left_out > 0)
        fprintf(out, ", left out = %.2g", measure->left_out);
    fputc(')', out);
}

static polya_status write_measure(const void *object, polya_value *fields)
{
    const polya_measure *measure = object;
    const polya_points atoms = {measure->count, measure->dimension, measure->atoms};
    POLYA_TRY(polya_give(&fields[0], polya_points_copy(atoms)));
    fields[2] = polya_number(measure->left_out);
    fields[3] = polya_wrap(polya_retain(measure->names));
    return polya_give(&fields[1], polya_array_from(measure->weights, measure->count));
}

static polya_status read_measure(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_points points = polya_points_of(fields[0]);
    const double *weights;
    if (points.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "x has no columns, but a point needs a coordinate");
    POLYA_TRY(polya_weights_for(fields[1], points.count, "atoms", &weights));
    POLYA_OWNED polya_measure *measure = polya_measure_new(points.count, points.dimension);
    POLYA_NEED(measure);
    if (points.count > 0)
        memcpy(measure->atoms, points.values, points.count * points.dimension * sizeof(double));
    for (size_t i = 0; i < points.count; i++)
        measure->weights[i] = weights ? weights[i] : 1;
    measure->left_out = fields[2].number;
    measure->names = polya_retain(fields[3].object);
    if (measure->names && measure->names->count > measure->count)
        return POLYA_FAIL(POLYA_INVALID, "a measure has more names than atoms");
    if (isinf(polya_measure_mass(measure)))
        return POLYA_FAIL(POLYA_INVALID, "the weights sum to infinity, but a mass must be finite");
    return polya_give(result, POLYA_STEAL(measure));
}

static size_t count_atoms(const void *object)
{
    return ((const polya_measure *)object)->count;
}

static uint64_t hash_atom(const void *object, size_t index)
{
    const polya_measure *measure = object;
    uint64_t hash = polya_hash(polya_number(measure->weights[index]));
    const double *atom = measure->atoms + index * measure->dimension;
    for (size_t j = 0; j < measure->dimension; j++)
        hash = polya_hash_mix(hash) + polya_hash(polya_number(atom[j]));
    return hash;
}

const polya_type polya_measure_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "measure",
    .doc = {.summary = "Atoms on the line or in R^d, with weights of any total mass.",
            .example = "print(measure({0, 1.5}, {2, 0.5}))"},
    .destroy = destroy,
    .describe = describe,
    .state =
        POLYA_PARAMS({"atoms", "where the atoms are", POLYA_ARRAY | POLYA_MATRIX},
                     {"weights", "their weights", POLYA_ARRAY, .range = POLYA_AT_LEAST(0)},
                     {"left_out", "the mass that a truncation left out", POLYA_NUMBER,
                      .range = POLYA_BETWEEN(0, INFINITY)},
                     {"names", "the labels of the first atoms", POLYA_TABLE, .optional = true}),
    .state_version = 1,
    .write = write_measure,
    .read = read_measure,
    .sequence = &(const polya_sequence){.count = count_atoms, .hash = hash_atom}};
