/* BL with diffuse parts on the line, against the same measures put on a fine grid. */
#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

#include "polya/transport.h"

enum { ATOMS = 50, GRID = 240000 };

constexpr double REACH = 12.0;

typedef struct signed_measure {
    double atoms[ATOMS + GRID], weights[ATOMS + GRID];
    size_t count;
    polya_law *laws[2];
    double law_weights[2];
} signed_measure;

static double norm(const signed_measure *measure, size_t laws, double scale, double *error)
{
    POLYA_OWNED polya_support *support = nullptr;
    const polya_points atoms = {measure->count, 1, measure->atoms};
    double value;
    cr_assert_eq(polya_support_new(atoms, measure->laws, laws, scale, &support), POLYA_OK);
    cr_assert_eq(polya_support_bl(support, measure->weights, measure->law_weights, &value, error),
                 POLYA_OK);
    return value;
}

/* Atoms lie on the cells' edges, so the midpoint rule's error is of second order. */
static void add_grid(signed_measure *measure)
{
    const double width = 2 * REACH / GRID;
    for (size_t i = 0; i < GRID; i++) {
        const double low = -REACH + (double)i * width;
        double weight = 0;
        for (size_t k = 0; k < 2; k++)
            weight += measure->law_weights[k] * (polya_law_cdf(measure->laws[k], low + width) -
                                                 polya_law_cdf(measure->laws[k], low));
        measure->atoms[measure->count] = low + width / 2;
        measure->weights[measure->count++] = weight;
    }
}

Test(support, diffuse_parts_agree_with_a_fine_grid)
{
    static signed_measure measure;
    polya_rng rng = polya_rng_stream(3, 0);
    for (size_t trial = 0; trial < 36; trial++) {
        const double size = trial % 2 ? 1e-12 : 1, scale = pow(4, (double)(trial % 3) - 1);
        POLYA_OWNED polya_law *first = nullptr, *second = nullptr;
        cr_assert_eq(polya_law_normal(0, 1, &first), POLYA_OK);
        cr_assert_eq(trial % 4 < 2 ? polya_law_gamma(4, 4, &second)
                                   : polya_law_normal(0.3, 1.4, &second),
                     POLYA_OK);
        measure.count = trial * ATOMS / 36;
        for (size_t i = 0; i < measure.count; i++) {
            measure.atoms[i] = round(600 * polya_random_uniform(&rng) - 300) / 100;
            measure.weights[i] =
                size * (3 * polya_random_uniform(&rng) - 1) / (double)measure.count;
        }
        measure.laws[0] = first;
        measure.laws[1] = second;
        measure.law_weights[0] = -size * polya_random_uniform(&rng);
        measure.law_weights[1] = trial % 5 ? size * (polya_random_uniform(&rng) - 0.3) : 0;
        double error;
        const double value = norm(&measure, 2, scale, &error);
        add_grid(&measure);
        const double gridded = norm(&measure, 0, scale, nullptr);
        cr_assert(error < 2.01e-7 * value);
        cr_assert_float_eq(value, gridded, error + 2e-8 * size, "trial %zu: %.10g, %.10g", trial,
                           value, gridded);
    }
}

/* f = 1 - |x| is best, as far as -1, so the norm is E min(|X|, 2). */
Test(support, the_error_covers_a_closed_form)
{
    static signed_measure measure = {.count = 1, .weights = {1}, .law_weights = {-1}};
    for (int decade = -8; decade <= 8; decade++) {
        const double sd = pow(10, decade), z = 2 / sd;
        POLYA_OWNED polya_law *normal = nullptr;
        cr_assert_eq(polya_law_normal(0, sd, &normal), POLYA_OK);
        measure.laws[0] = normal;
        double error;
        const double value = norm(&measure, 1, 1, &error);
        const double exact = -sd * sqrt(2 / M_PI) * expm1(-z * z / 2) + 2 * erfc(z / M_SQRT2);
        cr_assert_float_eq(value, exact, error, "sd %g", sd);
        cr_assert(error < 2e-7 * exact + 20 * DBL_EPSILON, "sd %g: %g", sd, error / exact);
    }
}

Test(support, equal_laws_cancel_before_any_rounding)
{
    static signed_measure measure = {.law_weights = {1 + 0x1p-50, -1}};
    POLYA_OWNED polya_law *first = nullptr, *second = nullptr;
    cr_assert_eq(polya_law_student(1, 0, 1, &first), POLYA_OK);
    cr_assert_eq(polya_law_student(1, 0, 1, &second), POLYA_OK);
    measure.laws[0] = first;
    measure.laws[1] = second;
    cr_assert_float_eq(norm(&measure, 2, 1, nullptr) / 0x1p-50, 1, 1e-9);
}

/* E min(|X|, 2) for a standard normal X in the plane. */
Test(support, a_law_in_the_plane_is_within_its_error)
{
    POLYA_OWNED polya_law *normal = nullptr;
    POLYA_OWNED polya_support *support = nullptr;
    const double origin[] = {0, 0};
    cr_assert_eq(polya_law_mvnormal(origin, (double[]){1, 0, 0, 1}, 2, &normal), POLYA_OK);
    cr_assert_eq(polya_support_new((polya_points){1, 2, origin}, &normal, 1, 1, &support),
                 POLYA_OK);
    double value, error;
    cr_assert_eq(polya_support_bl(support, &(double){1}, &(double){-1}, &value, &error), POLYA_OK);
    cr_assert_float_eq(value, sqrt(M_PI / 2) * erf(M_SQRT2), fmin(error, 0.01));
    cr_assert_not(polya_support_is_exact(support));
}
