/* The radix sort against what defines a stable sort. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "polya/memory.h"
#include "polya/sort.h"

enum { SHAPES = 10 };

static double draw(int shape, size_t index)
{
    static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 5e-324, -1.5};
    const double u = drand48();
    const double shapes[SHAPES] = {
        u,
        tan(M_PI * (u - 0.5)),
        floor(5 * u),
        (double)index,
        -(double)index,
        index == 9 ? -1e300 : 1e6 + u,
        exp(-700 * u),
        special[(size_t)(8 * u)],
        u < 0.001 ? u : 1,
        u < 0.01 ? special[index % 2] : u - 0.5,
    };
    return shapes[shape];
}

/* Indices rise within ties and are in range, so they are also a permutation. */
static bool is_stably_sorted(const double *values, const size_t *order, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const double a = values[order[i - 1]], b = values[order[i]];
        const bool tie = a == b || (isnan(a) && isnan(b));
        if (order[i] >= count || !(tie ? order[i - 1] < order[i] : a < b || isnan(b)))
            return false;
    }
    return true;
}

static void check_sorts(int shape, size_t count)
{
    POLYA_SCRATCH double *values = polya_alloc(count, sizeof *values);
    POLYA_SCRATCH double *weights = polya_alloc(count, sizeof *weights);
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        values[i] = draw(shape, i);
        weights[i] = (double)i;
    }
    cr_assert_eq(polya_argsort(values, count, order, nullptr), POLYA_OK);
    cr_assert(is_stably_sorted(values, order, count), "shape %d, %zu items", shape, count);
    POLYA_SCRATCH double *bare = polya_duplicate(values, count, sizeof *bare);
    cr_assert_eq(polya_sort(bare, count), POLYA_OK);
    cr_assert_eq(polya_sort_weighted(values, weights, count), POLYA_OK);
    size_t misplaced = 0;
    for (size_t i = 0; i < count; i++)
        misplaced += weights[i] != (double)order[i] || (i > 0 && values[i - 1] > values[i]);
    cr_assert_eq(misplaced, 0, "shape %d, %zu items", shape, count);
    cr_assert_eq(memcmp(bare, values, count * sizeof *bare), 0, "shape %d, %zu", shape, count);
}

Test(sort, orders_any_shape_and_size_stably)
{
    static const size_t counts[] = {0, 1, 2, 24, 25, 1000, 65536, 65537, 200000};
    srand48(1);
    for (int shape = 0; shape < SHAPES; shape++)
        for (size_t i = 0; i < POLYA_COUNT(counts); i++)
            check_sorts(shape, counts[i]);
}

Test(sort, deals_a_crowded_bucket_again)
{
    enum { OUTLIER = 5, NEARLY_CONSTANT = 8 };
    srand48(2);
    check_sorts(OUTLIER, 600000);
    check_sorts(NEARLY_CONSTANT, 600000);
}
