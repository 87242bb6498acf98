/* Elementwise arithmetic on arrays and matrices. */
#include "core/numbers/elementwise.h"
#include "lua/builtin.h"

static operand operand_of(const polya_value *value)
{
    const polya_points points = polya_points_of(*value);
    return polya_is_number(*value) ? (operand){&value->number, 1}
                                   : (operand){points.values, points.count * points.dimension};
}

/* `shape` is the operand that the result resembles. An array meets each row of a matrix. */
static polya_status check_fit(polya_value shape, polya_value other)
{
    const polya_points a = polya_points_of(shape), b = polya_points_of(other);
    const bool by_row = polya_as(shape, &polya_matrix_type) && polya_as(other, &polya_array_type);
    if (polya_is_number(other) ||
        (by_row ? b.count == a.dimension : b.count == a.count && b.dimension == a.dimension))
        return POLYA_OK;
    if (by_row)
        return POLYA_FAIL(POLYA_INVALID,
                          "the matrix has %zu columns, but the array has %zu numbers", a.dimension,
                          b.count);
    if (polya_as(shape, &polya_array_type))
        return POLYA_FAIL(POLYA_INVALID, "the arrays differ in length: %zu and %zu", a.count,
                          b.count);
    return POLYA_FAIL(POLYA_INVALID, "the matrices differ in shape: %zu x %zu and %zu x %zu",
                      a.count, a.dimension, b.count, b.dimension);
}

static polya_status apply(operation op, polya_value a, polya_value b, polya_value *result)
{
    const bool like_b =
        polya_is_number(a) || (polya_as(b, &polya_matrix_type) && !polya_as(a, &polya_matrix_type));
    const polya_value shape = like_b ? b : a;
    POLYA_TRY(check_fit(shape, like_b ? a : b));
    const polya_points size = polya_points_of(shape);
    if (polya_as(shape, &polya_matrix_type))
        POLYA_TRY(polya_give(result, polya_matrix_new(size.count, size.dimension)));
    else
        POLYA_TRY(polya_give(result, polya_array_new(size.count)));
    return numbers_apply(op, operand_of(&a), operand_of(&b),
                         (double *)polya_points_of(*result).values, size.count * size.dimension);
}

#define BINARY(name, op)                                                                           \
    static polya_status name(void *self, const polya_value *args, polya_value *result)             \
    {                                                                                              \
        (void)self;                                                                                \
        return apply(op, args[0], args[1], result);                                                \
    }

#define UNARY(name, op)                                                                            \
    static polya_status name(void *self, const polya_value *args, polya_value *result)             \
    {                                                                                              \
        (void)args;                                                                                \
        return apply(op, polya_wrap(self), polya_wrap(self), result);                              \
    }

BINARY(add, OPERATION_ADD)
BINARY(subtract, OPERATION_SUBTRACT)
BINARY(multiply, OPERATION_MULTIPLY)
BINARY(divide, OPERATION_DIVIDE)
BINARY(power, OPERATION_POWER)
BINARY(modulo, OPERATION_MODULO)
BINARY(floor_divide, OPERATION_FLOOR_DIVIDE)
UNARY(negate, OPERATION_NEGATE)
UNARY(absolute, OPERATION_ABS)
UNARY(square_root, OPERATION_SQRT)
UNARY(exponential, OPERATION_EXP)
UNARY(logarithm, OPERATION_LOG)

#define NUMERIC (POLYA_NUMBER | POLYA_ARRAY | POLYA_MATRIX | POLYA_UNCHECKED)

static const polya_param operands[] = {
    {"the left operand", "a number, an array or a matrix", NUMERIC},
    {"the right operand", "a number, or as many numbers", NUMERIC},
    {},
};

#define OPERATOR(name, sign, call)                                                                 \
    {name,                                                                                         \
     {"Applies " sign " to each number.", .example = "print(array{3, 8} " sign " 2)"},             \
     operands,                                                                                     \
     "array|matrix",                                                                               \
     call}

#define FUNCTION(name, meaning, call)                                                              \
    {name,                                                                                         \
     {"The " meaning " of each number.", .example = "print(array{1, 4}:" name "())"},              \
     nullptr,                                                                                      \
     "array|matrix",                                                                               \
     call}

static const polya_function methods[] = {
    OPERATOR("__add", "+", add),
    OPERATOR("__sub", "-", subtract),
    OPERATOR("__mul", "*", multiply),
    OPERATOR("__div", "/", divide),
    OPERATOR("__pow", "^", power),
    OPERATOR("__mod", "%", modulo),
    OPERATOR("__idiv", "//", floor_divide),
    {"__unm",
     {"Negates each number.", .example = "print(-array{1, 4})"},
     nullptr,
     "array|matrix",
     negate},
    FUNCTION("abs", "absolute value", absolute),
    FUNCTION("sqrt", "square root", square_root),
    FUNCTION("exp", "exponential", exponential),
    FUNCTION("log", "natural logarithm", logarithm),
    {},
};

POLYA_BUILTIN(arithmetic, .summary = "Elementwise arithmetic.",
              .extensions = POLYA_EXTENSIONS({&polya_array_type, .methods = methods},
                                             {&polya_matrix_type, .methods = methods}));
