/* Runs each operation as one vector loop, over blocks that the pool shares. */
#include "core/numbers/elementwise.h"

#include "polya/vecmath.h"

enum { BLOCK = 512, TASK_SIZE = 1 << 16 };

static double floor_modulo(double a, double b)
{
    const double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#define EACH(kind, formula)                                                                        \
    case kind:                                                                                     \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) result[i] = (formula);              \
        break

POLYA_VECTORIZED static void apply_block(operation op, const double *a, const double *b,
                                         double *result, size_t count)
{
    switch (op) { // NOLINTBEGIN(bugprone-branch-clone): the check cannot see inside a pragma
        EACH(OPERATION_ADD, a[i] + b[i]);
        EACH(OPERATION_SUBTRACT, a[i] - b[i]);
        EACH(OPERATION_MULTIPLY, a[i] * b[i]);
        EACH(OPERATION_DIVIDE, a[i] / b[i]);
        EACH(OPERATION_POWER, pow(a[i], b[i]));
        EACH(OPERATION_EVEN_POWER, pow(fabs(a[i]), b[i]));
        EACH(OPERATION_ODD_POWER, copysign(pow(fabs(a[i]), b[i]), a[i]));
        EACH(OPERATION_MODULO, floor_modulo(a[i], b[i]));
        EACH(OPERATION_FLOOR_DIVIDE, floor(a[i] / b[i]));
        EACH(OPERATION_NEGATE, -a[i]);
        EACH(OPERATION_ABS, fabs(a[i]));
        EACH(OPERATION_SQRT, sqrt(a[i]));
        EACH(OPERATION_EXP, exp(a[i]));
        EACH(OPERATION_LOG, log(a[i]));
    } // NOLINTEND(bugprone-branch-clone)
}

typedef struct job {
    operation op;
    operand a, b;
    double *result;
    size_t count;
} job;

/* `count` numbers of the operand from `start` on; a lone number fills `spare` only once. */
static const double *window(operand from, size_t start, size_t count, double *spare, bool first)
{
    if (start + count <= from.count)
        return from.values + start;
    if (from.count > 1 || first)
        for (size_t i = 0, j = from.count > 1 ? start % from.count : 0; i < count; i++) {
            spare[i] = from.values[j];
            j = j + 1 == from.count ? 0 : j + 1;
        }
    return spare;
}

static polya_status apply_task(void *context, size_t task)
{
    const job *self = context;
    double spare_a[BLOCK], spare_b[BLOCK];
    const size_t first = task * TASK_SIZE;
    for (size_t start = first; start < first + TASK_SIZE && start < self->count; start += BLOCK) {
        const size_t count = self->count - start < BLOCK ? self->count - start : BLOCK;
        apply_block(self->op, window(self->a, start, count, spare_a, start == first),
                    window(self->b, start, count, spare_b, start == first), self->result + start,
                    count);
    }
    return POLYA_OK;
}

static void simplify_power(job *self, double exponent)
{
    static const double one = 1;
    if (exponent == 2)
        *self = (job){OPERATION_MULTIPLY, self->a, self->a, self->result, self->count};
    else if (exponent == -1)
        *self = (job){OPERATION_DIVIDE, {&one, 1}, self->a, self->result, self->count};
    else if (isfinite(exponent) && exponent == trunc(exponent))
        self->op = fmod(exponent, 2) == 0 ? OPERATION_EVEN_POWER : OPERATION_ODD_POWER;
}

polya_status numbers_apply(operation op, operand a, operand b, double *result, size_t count)
{
    job self = {op, a, b, result, count};
    if (op == OPERATION_POWER && b.count == 1)
        simplify_power(&self, b.values[0]);
    if (count <= TASK_SIZE)
        return apply_task(&self, 0);
    return polya_parallel_for((count + TASK_SIZE - 1) / TASK_SIZE, apply_task, &self);
}
