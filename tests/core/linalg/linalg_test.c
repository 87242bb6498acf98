/* Factors and solves, checked by multiplying them back. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "polya/linalg.h"
#include "polya/variates.h"
#include "polya/work.h"

/* More than one panel. */
enum { SIZE = 300 };

static double loadings[SIZE][SIZE], original[SIZE][SIZE], factor[SIZE][SIZE];

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Of this rank, before the ridge; every other variable is in the given unit. */
static void make_covariance(size_t rank, double ridge, double unit)
{
    polya_rng rng = polya_rng_stream(1, 0);
    for (size_t i = 0; i < SIZE; i++) {
        for (size_t k = 0; k < rank; k++)
            loadings[i][k] = polya_random_normal(&rng) * (i % 2 ? unit : 1);
        for (size_t j = 0; j <= i; j++)
            original[i][j] = dot(loadings[i], loadings[j], rank) + (i == j ? ridge : 0);
    }
    memcpy(factor, original, sizeof factor);
    polya_symmetrize(original[0], SIZE);
}

static void expect_product(const size_t *order)
{
    double worst = 0;
    for (size_t i = 0; i < SIZE; i++)
        for (size_t j = 0; j <= i; j++) {
            const size_t a = order ? order[i] : i, b = order ? order[j] : j;
            const double error = dot(factor[i], factor[j], j + 1) - original[a][b];
            worst = fmax(worst, fabs(error) / sqrt(original[a][a] * original[b][b]));
        }
    cr_expect_lt(worst, 1e-12);
}

Test(linalg, a_factor_and_its_solves_invert_the_matrix)
{
    make_covariance(20, 1, 1);
    cr_assert_eq(polya_cholesky(factor[0], SIZE, SIZE), POLYA_OK);
    expect_product(nullptr);
    for (size_t count = 1; count <= 3; count += 2) {
        memcpy(loadings, original, sizeof loadings);
        cr_assert_eq(polya_solve_lower(factor[0], SIZE, SIZE, loadings[0], count), POLYA_OK);
        cr_assert_eq(polya_solve_transposed(factor[0], SIZE, SIZE, loadings[0], count), POLYA_OK);
        for (size_t j = 0; j < SIZE; j++)
            cr_assert_float_eq(loadings[count - 1][j], j == count - 1, 1e-11);
    }
}

Test(linalg, a_factor_extends_by_blocks_and_by_rows)
{
    make_covariance(20, 1, 1);
    cr_assert_eq(polya_cholesky_extend(factor[0], 0, 10, SIZE), POLYA_OK);
    cr_assert_eq(polya_cholesky_extend(factor[0], 10, SIZE - 1, SIZE), POLYA_OK);
    cr_assert_eq(polya_cholesky_extend(factor[0], SIZE - 1, SIZE, SIZE), POLYA_OK);
    expect_product(nullptr);
}

Test(linalg, pivoting_finds_the_rank_in_any_units)
{
    const double units[] = {1, 1e-10};
    for (size_t i = 0; i < 2; i++) {
        size_t order[SIZE], rank;
        make_covariance(200, 0, units[i]);
        cr_assert_eq(polya_cholesky_pivoted(factor[0], SIZE, order, &rank), POLYA_OK);
        cr_expect_eq(rank, 200, "rank %zu in unit %g", rank, units[i]);
        expect_product(order);
    }
}

Test(linalg, an_indefinite_matrix_is_refused)
{
    cr_expect_eq(polya_cholesky((double[]){1, 0, 2, 1}, 2, 2), POLYA_NUMERICAL);
    cr_expect_eq(polya_cholesky((double[]){1, 0, NAN, 1}, 2, 2), POLYA_NUMERICAL);
}

Test(linalg, a_factorisation_can_be_interrupted)
{
    make_covariance(20, 1, 1);
    polya_set_interrupted(true);
    cr_expect_eq(polya_cholesky(factor[0], SIZE, SIZE), POLYA_INTERRUPTED);
}

/* min(i, j) + 1 has the factor of all ones, whose solves are differences. */
Test(linalg, sizes_that_take_several_bands)
{
    enum { LARGE = 3700, COUNT = 300 };
    static double matrix[LARGE][LARGE], vectors[COUNT][LARGE];
    for (size_t i = 0; i < LARGE; i++) {
        for (size_t j = 0; j <= i; j++)
            matrix[i][j] = (double)j + 1;
        for (size_t k = 0; k < COUNT; k++)
            vectors[k][i] = (double)(i * i + k);
    }
    cr_assert_eq(polya_cholesky(matrix[0], LARGE, LARGE), POLYA_OK);
    cr_assert_eq(polya_solve_lower(matrix[0], LARGE, LARGE, vectors[0], COUNT), POLYA_OK);
    cr_assert_eq(polya_solve_transposed(matrix[0], LARGE, LARGE, vectors[0], COUNT), POLYA_OK);
    size_t wrong = 0;
    for (size_t k = 0; k < COUNT; k++)
        for (size_t i = 1; i + 1 < LARGE; i++)
            wrong += vectors[k][i] != -2;
    cr_expect_eq(wrong, 0);
}
