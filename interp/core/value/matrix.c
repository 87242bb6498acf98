/* Points in R^d, one a row. */
#include <string.h>

#include "core/value/describe.h"
#include "polya/work.h"

polya_matrix *polya_matrix_new(size_t rows, size_t columns)
{
    if (polya_check_memory((double)rows * (double)columns * sizeof(double), "the matrix"))
        return nullptr;
    POLYA_OWNED polya_matrix *matrix = polya_object_new(&polya_matrix_type, sizeof *matrix);
    if (!matrix)
        return nullptr;
    matrix->rows = rows;
    matrix->columns = columns;
    matrix->values = polya_alloc(rows * columns, sizeof *matrix->values);
    return matrix->values ? POLYA_STEAL(matrix) : nullptr;
}

polya_matrix *polya_matrix_from(const double *values, size_t rows, size_t columns)
{
    polya_matrix *matrix = polya_matrix_new(rows, columns);
    if (matrix && rows * columns > 0)
        memcpy(matrix->values, values, rows * columns * sizeof *values);
    return matrix;
}

polya_points polya_points_of(polya_value array_or_matrix)
{
    const polya_array *array = polya_as(array_or_matrix, &polya_array_type);
    const polya_matrix *matrix = polya_as(array_or_matrix, &polya_matrix_type);
    if (matrix)
        return (polya_points){matrix->rows, matrix->columns, matrix->values};
    return array ? (polya_points){array->count, 1, array->values} : (polya_points){};
}

static const double *row_of(const polya_matrix *matrix, size_t index)
{
    return matrix->values + index * matrix->columns;
}

static void destroy(void *object)
{
    polya_free(((polya_matrix *)object)->values);
}

static polya_status clone(const void *object, polya_value *result)
{
    const polya_matrix *matrix = object;
    return polya_give(result, polya_matrix_from(matrix->values, matrix->rows, matrix->columns));
}

/* The next row or column to show: the first and the last few. */
static size_t next_shown(size_t index, size_t count, size_t first)
{
    return index + 1 == first && count > first + 3 ? count - 2 : index + 1;
}

static void describe_row(const double *row, size_t columns, FILE *out)
{
    for (size_t j = 0, next; j < columns; j = next) {
        next = next_shown(j, columns, 4);
        fprintf(out, next == j + 1 ? " %11.5g" : " %11.5g ...", row[j]);
    }
}

static void describe(const void *object, FILE *out)
{
    const polya_matrix *matrix = object;
    fprintf(out, "matrix, %zu x %zu", matrix->rows, matrix->columns);
    for (size_t i = 0, next; i < matrix->rows; i = next) {
        next = next_shown(i, matrix->rows, 6);
        fputc('\n', out);
        describe_row(row_of(matrix, i), matrix->columns, out);
        if (next > i + 1)
            fprintf(out, "\n  ... %zu more rows ...", next - i - 1);
    }
}

static size_t count_rows(const void *object)
{
    return ((const polya_matrix *)object)->rows;
}

static polya_status row(const void *object, size_t index, polya_value *result)
{
    const polya_matrix *matrix = object;
    return polya_give(result, polya_array_from(row_of(matrix, index), matrix->columns));
}

static polya_status select_rows(const void *object, const size_t *indices, size_t count,
                                polya_value *result)
{
    const polya_matrix *matrix = object;
    const size_t columns = matrix->columns;
    polya_matrix *chosen = polya_matrix_new(count, columns);
    POLYA_TRY(polya_give(result, chosen));
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll_every(i, count));
        memcpy(chosen->values + i * columns, row_of(matrix, indices[i]), columns * sizeof(double));
    }
    return POLYA_OK;
}

/* A row of one number hashes as that number does. */
static uint64_t hash(const void *object, size_t index)
{
    const polya_matrix *matrix = object;
    uint64_t combined = 0;
    for (size_t j = 0; j < matrix->columns; j++)
        combined = combined * 0x9e3779b97f4a7c15 + polya_hash_number(row_of(matrix, index)[j]);
    return combined;
}

const polya_type polya_matrix_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "matrix",
    .doc = {.summary = "Points in several dimensions, one a row.",
            .example = "local m = matrix{{1, 2}, {3, 4}, {5, 6}}\nprint(m.rows, m:column(2))"},
    .destroy = destroy,
    .clone = clone,
    .describe = describe,
    .sequence = &(const polya_sequence){count_rows, row, select_rows, hash},
};
