/* What check-plugin needs of a kernel: the optional slots, to hold against its covariance. */
#include "polya/kernel.h"
#include "lua/builtin.h"

static polya_status kernel_traits(void *, const polya_value *args, polya_value *result)
{
    const polya_kernel_traits traits = polya_kernel_traits_of(args[0].object);
    polya_table *terms = polya_table_new(traits.term_count);
    POLYA_TRY(polya_give(result, terms));
    for (size_t i = 0; i < traits.term_count; i++) {
        const polya_markov_term term = traits.terms[i];
        const double numbers[] = {(double)term.order, term.rate, term.variance};
        POLYA_TRY(polya_give(&terms->items[i], polya_array_from(numbers, POLYA_COUNT(numbers))));
    }
    return polya_table_put(terms, "dimension", polya_integer((double)traits.dimension));
}

static polya_status kernel_diagonal(void *, const polya_value *args, polya_value *result)
{
    const polya_points points = polya_points_of(args[1]);
    POLYA_TRY(polya_give(result, polya_array_new(points.count)));
    return polya_kernel_diagonal(args[0].object, points, ((polya_array *)result->object)->values);
}

static polya_status kernel_gradient(void *, const polya_value *args, polya_value *result)
{
    const polya_points points = polya_points_of(args[1]);
    const size_t count = polya_model_coordinates(args[0].object, nullptr);
    POLYA_SCRATCH double *ones = polya_alloc(points.count, sizeof *ones);
    POLYA_SCRATCH double *sums = polya_alloc_zeroed(count, sizeof *sums);
    POLYA_NEED(ones && sums);
    for (size_t i = 0; i < points.count; i++)
        ones[i] = 1;
    for (size_t i = 0; i < points.count; i++)
        POLYA_TRY(polya_kernel_cross_gradient(args[0].object, polya_points_slice(points, i, 1),
                                              points, ones, points.count, sums));
    return polya_give(result, polya_array_from(sums, count));
}

static const polya_param kernel_and_points[] = {
    {"kernel", .interface = &polya_kernel_interface}, {"points", .accepts = POLYA_MATRIX}, {}};

static const polya_function functions[] = {
    {"core.kernel_traits",
     {"The order, rate and variance of each Markov term, and the `dimension`."},
     POLYA_PARAMS({"kernel", .interface = &polya_kernel_interface}),
     "table",
     kernel_traits},
    {"core.kernel_diagonal", {"The variances."}, kernel_and_points, "array", kernel_diagonal},
    {"core.kernel_gradient",
     {"The gradient of the sum of the Gram matrix."},
     kernel_and_points,
     "array",
     kernel_gradient},
    {},
};

POLYA_BUILTIN(kernel_conformance, .summary = "Probes of kernels.", .functions = functions);
