/* Registers the kernels, and gives every kernel, whoever defined it, its operators and `gram`. */
#include "kernels.h"

static polya_status as_kernel(polya_value operand, polya_value *kernel)
{
    if (!polya_is_number(operand)) {
        *kernel = polya_value_retain(operand);
        return POLYA_OK;
    }
    polya_model *constant = nullptr;
    POLYA_TRY(polya_model_new(&kernel_constant, &operand, &constant));
    return polya_give(kernel, constant);
}

static polya_status compose(const polya_family *family, const polya_value *args,
                            polya_value *result)
{
    POLYA_OWNED_VALUE left = {};
    POLYA_OWNED_VALUE right = {};
    polya_model *composite = nullptr;
    POLYA_TRY(as_kernel(args[0], &left));
    POLYA_TRY(as_kernel(args[1], &right));
    POLYA_TRY(polya_model_new(family, (polya_value[]){left, right}, &composite));
    return polya_give(result, composite);
}

static polya_status add(void *, const polya_value *args, polya_value *result)
{
    return compose(&kernel_sum, args, result);
}

static polya_status multiply(void *, const polya_value *args, polya_value *result)
{
    return compose(&kernel_product, args, result);
}

static polya_status gram(void *self, const polya_value *args, polya_value *result)
{
    const polya_points rows = polya_points_of(args[0]);
    const polya_points columns = polya_is_nil(args[1]) ? rows : polya_points_of(args[1]);
    POLYA_TRY(polya_give(result, polya_matrix_new(rows.count, columns.count)));
    const polya_matrix *matrix = result->object;
    return polya_kernel_cross(self, rows, columns, matrix->values, columns.count);
}

static const polya_param operands[] = {
    {"left", "a kernel, or a number for a constant one", POLYA_NUMBER,
     .interface = &polya_kernel_interface, .range = POLYA_ABOVE(0)},
    {"right", "a kernel, or a number for a constant one", POLYA_NUMBER,
     .interface = &polya_kernel_interface, .range = POLYA_ABOVE(0)},
    {},
};

enum { POINTS = POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE };

static const polya_function methods[] = {
    {"__add",
     {.summary = "The sum of two kernels.", .example = "print(kernel.rbf{} + kernel.linear{})"},
     operands,
     "model",
     add},
    {"__mul",
     {.summary = "The product of two kernels.", .example = "print(4 * kernel.periodic{})"},
     operands,
     "model",
     multiply},
    {"gram",
     {.summary = "The matrix of covariances between two sets of points.",
      .example = "print(kernel.rbf{}:gram({0, 1}, {0, 1, 2}))"},
     POLYA_PARAMS({"x", "the points of the rows", POINTS},
                  {"other", "the points of the columns; x if left out", POINTS, .optional = true}),
     "matrix",
     gram},
    {},
};

POLYA_PLUGIN(kernel, .summary = "Covariance kernels, with their sums and products.",
             .families = POLYA_FAMILIES(&kernel_rbf, &kernel_matern, &kernel_rational_quadratic,
                                        &kernel_periodic, &kernel_linear, &kernel_constant,
                                        &kernel_custom, &kernel_sum, &kernel_product),
             .extensions = POLYA_EXTENSIONS({.interface = &polya_kernel_interface,
                                             .methods = methods}));
