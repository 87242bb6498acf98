/* The law with finitely many atoms, on the line or in R^d. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "core/law/ladder.h"
#include "core/law/laws.h"
#include "polya/sort.h"

typedef struct empirical_law {
    polya_law law;
    /* Distinct and in lexicographic order. Weights stay as given, so that counts stay exact. */
    polya_measure *atoms;
    polya_ladder ladder;
    double *above; /* on the line, the weight of each atom and all later ones; then 0 */
} empirical_law;

const polya_param polya_empirical_params[] = {
    {"x", "the points: numbers, or rows of a matrix", POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE},
    {"weights", "one for each point, in any unit; equal if left out", POLYA_ARRAY | POLYA_OR_ONE,
     .range = POLYA_AT_LEAST(0), .optional = true},
    {}};

static int compare_points(const double *a, const double *b, size_t dimension)
{
    for (size_t j = 0; j < dimension; j++)
        if (a[j] != b[j])
            return a[j] < b[j] ? -1 : 1;
    return 0;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const polya_points *points = context;
    return compare_points(points->values + *(const size_t *)a * points->dimension,
                          points->values + *(const size_t *)b * points->dimension,
                          points->dimension);
}

/* The radix sort orders the first coordinate, which leaves only its ties to compare. */
static polya_status sort_rows(polya_points points, const double *weights, polya_measure *sorted)
{
    const size_t count = points.count, dimension = points.dimension;
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_NEED(order);
    double *leading = sorted->weights;
    for (size_t i = 0; i < count; i++)
        sorted->atoms[i] = points.values[i * dimension];
    POLYA_TRY(polya_argsort(sorted->atoms, count, order, leading));
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && leading[end] == leading[first])
            end++;
        if (end - first > 1)
            qsort_r(order + first, end - first, sizeof *order, compare_rows, &points);
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(sorted->atoms + i * dimension, points.values + order[i] * dimension,
               dimension * sizeof(double));
        sorted->weights[i] = weights ? weights[order[i]] : 1;
    }
    return POLYA_OK;
}

static polya_status sort_points(polya_points points, const double *weights, polya_measure *sorted)
{
    if (points.dimension > 1)
        return sort_rows(points, weights, sorted);
    for (size_t i = 0; !weights && i < points.count; i++)
        sorted->weights[i] = 1;
    return polya_sort_into(points.values, weights, points.count, sorted->atoms,
                           weights ? sorted->weights : nullptr);
}

/* Joins equal neighbours, and drops atoms without weight. */
static void merge_ties(polya_measure *sorted)
{
    const size_t dimension = sorted->dimension;
    size_t kept = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        const double *atom = sorted->atoms + i * dimension;
        double *next = sorted->atoms + kept * dimension;
        if (kept > 0 && compare_points(next - dimension, atom, dimension) == 0) {
            sorted->weights[kept - 1] += sorted->weights[i];
        } else if (sorted->weights[i] > 0) {
            for (size_t j = 0; j < dimension; j++)
                next[j] = atom[j];
            sorted->weights[kept++] = sorted->weights[i];
        }
    }
    sorted->count = kept;
}

static polya_status sum_from_above(empirical_law *self)
{
    const size_t count = self->atoms->count;
    POLYA_NEED(self->above = polya_alloc(count + 1, sizeof *self->above));
    self->above[count] = 0;
    for (size_t i = count; i-- > 0;)
        self->above[i] = self->above[i + 1] + self->atoms->weights[i];
    return POLYA_OK;
}

static polya_status check_points(polya_points points, const double *weights)
{
    if (points.count == 0 || points.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "x is empty, but a law needs at least one point");
    for (size_t i = 0; i < points.count * points.dimension; i++)
        if (!isfinite(points.values[i]))
            return POLYA_FAIL(POLYA_INVALID, "x[%zu] holds %g, but must be finite",
                              i / points.dimension + 1, points.values[i]);
    double total;
    return weights ? polya_total_weight(weights, points.count, &total) : POLYA_OK;
}

polya_status polya_law_empirical(polya_points points, const double *weights, polya_law **law)
{
    POLYA_TRY(check_points(points, weights));
    POLYA_OWNED empirical_law *self = polya_object_new(&polya_empirical_type, sizeof *self);
    POLYA_NEED(self);
    self->law.dimension = points.dimension;
    POLYA_NEED(self->atoms = polya_measure_new(points.count, points.dimension));
    POLYA_TRY(sort_points(points, weights, self->atoms));
    merge_ties(self->atoms);
    POLYA_TRY(polya_ladder_build(&self->ladder, self->atoms->weights, self->atoms->count));
    if (points.dimension == 1)
        POLYA_TRY(sum_from_above(self));
    *law = &POLYA_STEAL(self)->law;
    return POLYA_OK;
}

static size_t count_up_to(const polya_measure *atoms, const double *point)
{
    size_t low = 0, high = atoms->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const bool is_past =
            compare_points(atoms->atoms + middle * atoms->dimension, point, atoms->dimension) > 0;
        low = is_past ? low : middle + 1;
        high = is_past ? middle : high;
    }
    return low;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const empirical_law *self = (const empirical_law *)law;
    const size_t count = count_up_to(self->atoms, point), dimension = law->dimension;
    if (count == 0 ||
        compare_points(self->atoms->atoms + (count - 1) * dimension, point, dimension) != 0)
        return -INFINITY;
    return log(self->atoms->weights[count - 1] / self->ladder.total);
}

static double cdf(const polya_law *law, double x)
{
    const empirical_law *self = (const empirical_law *)law;
    const size_t count = count_up_to(self->atoms, &x);
    return count == 0 ? 0 : self->ladder.sums[count - 1] / self->ladder.total;
}

static double survival(const polya_law *law, double x)
{
    const empirical_law *self = (const empirical_law *)law;
    return self->above[count_up_to(self->atoms, &x)] / self->above[0];
}

/* The slack lets 0.3 of ten points mean three, though 0.3 is rounded. */
static double quantile(const polya_law *law, double p)
{
    const empirical_law *self = (const empirical_law *)law;
    return self->atoms->atoms[polya_ladder_find(&self->ladder, p * (1 - 4 * DBL_EPSILON))];
}

static double upper_quantile(const polya_law *law, double q)
{
    const empirical_law *self = (const empirical_law *)law;
    const double allowed = q * self->above[0] * (1 + 4 * DBL_EPSILON);
    size_t low = 0, high = self->atoms->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (self->above[middle + 1] > allowed)
            low = middle + 1;
        else
            high = middle;
    }
    return self->atoms->atoms[low];
}

static void support(const polya_law *law, double *low, double *high)
{
    const polya_measure *atoms = ((const empirical_law *)law)->atoms;
    *low = atoms->atoms[0];
    *high = atoms->atoms[atoms->count - 1];
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const empirical_law *self = (const empirical_law *)law;
    const size_t dimension = law->dimension;
    for (size_t i = 0; i < count; i++) {
        const double *atom = self->atoms->atoms + polya_ladder_draw(&self->ladder, rng) * dimension;
        for (size_t j = 0; j < dimension; j++)
            points[i * dimension + j] = atom[j];
    }
}

/* Of one coordinate's deviations from `centre`, or of their squares. */
static double average(const empirical_law *self, size_t column, double centre, bool squared)
{
    const polya_measure *atoms = self->atoms;
    long double sum = 0;
    for (size_t i = 0; i < atoms->count; i++) {
        const long double gap = atoms->atoms[i * atoms->dimension + column] - (long double)centre;
        sum += atoms->weights[i] * (squared ? gap * gap : gap);
    }
    sum /= self->ladder.total;
    return (double)(squared ? sqrtl(sum) : sum);
}

static double column_mean(const empirical_law *self, size_t column)
{
    /* The second pass removes what the rounded total leaves of a large common offset. */
    const double rough = average(self, column, 0, false);
    return rough + average(self, column, rough, false);
}

static polya_status mean(const polya_law *law, double *value)
{
    for (size_t j = 0; j < law->dimension; j++)
        value[j] = column_mean((const empirical_law *)law, j);
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const empirical_law *self = (const empirical_law *)law;
    for (size_t j = 0; j < law->dimension; j++)
        value[j] = average(self, j, column_mean(self, j), true);
    return POLYA_OK;
}

static polya_status split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    const empirical_law *self = (const empirical_law *)law;
    const size_t count = self->atoms->count;
    POLYA_NEED(*atoms = polya_measure_new(count, law->dimension));
    memcpy((*atoms)->atoms, self->atoms->atoms, count * law->dimension * sizeof(double));
    const double mass = polya_measure_mass(self->atoms);
    for (size_t i = 0; i < count; i++)
        (*atoms)->weights[i] = self->atoms->weights[i] / mass;
    *diffuse = nullptr;
    return POLYA_OK;
}

static double effort(const polya_law *law)
{
    return 20 + 10 * (double)law->dimension;
}

static void destroy(void *object)
{
    empirical_law *self = object;
    polya_release(self->atoms);
    polya_ladder_free(&self->ladder);
    polya_free(self->above);
}

static void describe(const void *object, FILE *out)
{
    const polya_measure *atoms = ((const empirical_law *)object)->atoms;
    const size_t count = atoms->count;
    if (atoms->dimension > 1)
        fprintf(out, "empirical(%zu atom%s in R^%zu)", count, count == 1 ? "" : "s",
                atoms->dimension);
    else if (count == 1)
        fprintf(out, "empirical(1 atom at %g)", atoms->atoms[0]);
    else
        fprintf(out, "empirical(%zu atoms from %g to %g)", count, atoms->atoms[0],
                atoms->atoms[count - 1]);
}

static polya_status write_law(const void *object, polya_value *fields)
{
    const polya_measure *atoms = ((const empirical_law *)object)->atoms;
    const polya_points points = {atoms->count, atoms->dimension, atoms->atoms};
    POLYA_TRY(polya_give(&fields[0], polya_points_copy(points)));
    return polya_give(&fields[1], polya_array_from(atoms->weights, atoms->count));
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_points points = polya_points_of(fields[0]);
    const double *weights;
    polya_law *law = nullptr;
    POLYA_TRY(polya_weights_for(fields[1], points.count, "points", &weights));
    return polya_give_law(polya_law_empirical(points, weights, &law), &law, result);
}

static const polya_law_table table = {.abi = POLYA_ABI(polya_law_table),
                                      .log_pdf = log_pdf,
                                      .cdf = cdf,
                                      .survival = survival,
                                      .quantile = quantile,
                                      .upper_quantile = upper_quantile,
                                      .support = support,
                                      .sample = sample,
                                      .mean = mean,
                                      .sd = sd,
                                      .split = split,
                                      .effort = effort};

const polya_type polya_empirical_type = {.abi = POLYA_ABI(polya_type),
                                         .name = "empirical_law",
                                         .doc = {.summary = "A law with finitely many atoms.",
                                                 .example = "print(law.empirical({1, 2, 2, 5}))"},
                                         .destroy = destroy,
                                         .describe = describe,
                                         .state = polya_empirical_params,
                                         .state_version = 1,
                                         .write = write_law,
                                         .read = read_law,
                                         .interfaces =
                                             POLYA_INTERFACES({&polya_law_interface, &table})};
