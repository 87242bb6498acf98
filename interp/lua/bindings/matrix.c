/* Making matrices, and reaching their rows, columns and numbers. */
#include "core/numbers/transpose.h"
#include "lua/builtin.h"

static polya_status from_rows(void *, const polya_value *args, polya_value *result)
{
    *result = polya_value_retain(args[0]);
    return POLYA_OK;
}

static polya_status put_column(polya_matrix *matrix, size_t j, const polya_array *column)
{
    if (column->count != matrix->rows)
        return POLYA_FAIL(POLYA_INVALID, "column %zu has %zu numbers, but column 1 has %zu", j + 1,
                          column->count, matrix->rows);
    POLYA_TRY(polya_poll(0, 0));
    for (size_t i = 0; i < matrix->rows; i++) {
        POLYA_TRY(polya_poll_every(i, matrix->rows));
        matrix->values[i * matrix->columns + j] = column->values[i];
    }
    return POLYA_OK;
}

static polya_status from_columns(void *, const polya_value *args, polya_value *result)
{
    static const polya_param numbers = {"each column", .accepts = POLYA_ARRAY | POLYA_UNCHECKED};
    const polya_table *columns = args[0].object;
    if (columns->count == 0)
        return POLYA_FAIL(POLYA_INVALID, "columns must list at least one column");
    for (size_t j = 0; j < columns->count; j++) {
        POLYA_OWNED_VALUE checked = {};
        POLYA_TRY(polya_check(&numbers, columns->items[j], &checked));
        const polya_array *column = checked.object;
        if (j == 0)
            POLYA_TRY(polya_give(result, polya_matrix_new(column->count, columns->count)));
        POLYA_TRY(put_column(result->object, j, column));
    }
    return POLYA_OK;
}

static polya_status rows(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)((const polya_matrix *)self)->rows);
    return POLYA_OK;
}

static polya_status columns(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)((const polya_matrix *)self)->columns);
    return POLYA_OK;
}

static polya_status to_index(polya_value given, size_t count, const char *what, size_t *index)
{
    if (given.number > (double)count)
        return POLYA_FAIL(POLYA_INVALID, "there is no %s %.0f: the matrix has %zu", what,
                          given.number, count);
    *index = (size_t)given.number - 1;
    return POLYA_OK;
}

static polya_status find_number(const polya_matrix *matrix, const polya_value *args,
                                double **number)
{
    size_t i, j;
    POLYA_TRY(to_index(args[0], matrix->rows, "row", &i));
    POLYA_TRY(to_index(args[1], matrix->columns, "column", &j));
    *number = &matrix->values[i * matrix->columns + j];
    return POLYA_OK;
}

static polya_status get(void *self, const polya_value *args, polya_value *result)
{
    double *number;
    POLYA_TRY(find_number(self, args, &number));
    *result = polya_number(*number);
    return POLYA_OK;
}

static polya_status set(void *self, const polya_value *args, polya_value *)
{
    double *number;
    POLYA_TRY(find_number(self, args, &number));
    *number = args[2].number;
    return POLYA_OK;
}

static polya_status row(void *self, const polya_value *args, polya_value *result)
{
    const polya_matrix *matrix = self;
    size_t i;
    POLYA_TRY(to_index(args[0], matrix->rows, "row", &i));
    return polya_matrix_type.sequence->item(matrix, i, result);
}

static polya_status column(void *self, const polya_value *args, polya_value *result)
{
    const polya_matrix *matrix = self;
    size_t j;
    POLYA_TRY(to_index(args[0], matrix->columns, "column", &j));
    polya_array *numbers = polya_array_new(matrix->rows);
    POLYA_TRY(polya_give(result, numbers));
    return numbers_copy_columns(polya_points_of(polya_wrap(matrix)), j, 1, numbers->values);
}

static polya_status transposed(void *self, const polya_value *, polya_value *result)
{
    const polya_matrix *matrix = self;
    polya_matrix *turned = polya_matrix_new(matrix->columns, matrix->rows);
    POLYA_TRY(polya_give(result, turned));
    return numbers_copy_columns(polya_points_of(polya_wrap(matrix)), 0, matrix->columns,
                                turned->values);
}

#define ROW {"i", "the row, from 1", POLYA_INTEGER, .range = POLYA_AT_LEAST(1)}
#define COLUMN {"j", "the column, from 1", POLYA_INTEGER, .range = POLYA_AT_LEAST(1)}
#define EXAMPLE(code) .example = "local m = matrix{{1, 2}, {3, 4}, {5, 6}}\n" code

static const polya_function functions[] = {
    {"matrix",
     {"Packs points into a matrix, one a row.",
      "Arithmetic is elementwise, and an array meets each row. A flat list makes one column.",
      EXAMPLE("print((m - m:mean()) / m:sd())")},
     POLYA_PARAMS({"rows", "lists of numbers, all of one length", POLYA_MATRIX | POLYA_UNCHECKED}),
     "matrix",
     from_rows},
    {"matrix.from_columns",
     {"Makes a matrix from its columns.",
      .example = "print(matrix.from_columns{{1, 3, 5}, {2, 4, 6}})"},
     POLYA_PARAMS({"columns", "lists of numbers, all of one length", POLYA_TABLE}),
     "matrix",
     from_columns},
    {},
};

static const polya_function methods[] = {
    {"rows",
     {"The number of rows.", EXAMPLE("print(m.rows)")},
     nullptr,
     "integer",
     rows,
     POLYA_PROPERTY},
    {"columns",
     {"The number of columns.", EXAMPLE("print(m.columns)")},
     nullptr,
     "integer",
     columns,
     POLYA_PROPERTY},
    {"get",
     {"One number.", EXAMPLE("print(m:get(3, 1))")},
     POLYA_PARAMS(ROW, COLUMN),
     "number",
     get},
    {"set",
     {"Changes one number.", EXAMPLE("m:set(3, 1, 0)\nprint(m)")},
     POLYA_PARAMS(ROW, COLUMN, {"value", "the new number", POLYA_NUMBER | POLYA_UNCHECKED}),
     nullptr,
     set,
     POLYA_MUTATES},
    {"row", {"A copy of one row.", EXAMPLE("print(m:row(2))")}, POLYA_PARAMS(ROW), "array", row},
    {"column",
     {"A copy of one column.", EXAMPLE("print(m:column(2))")},
     POLYA_PARAMS(COLUMN),
     "array",
     column},
    {"transposed",
     {"The matrix with its rows as columns.", EXAMPLE("print(m:transposed())")},
     nullptr,
     "matrix",
     transposed},
    {},
};

POLYA_BUILTIN(matrix, .summary = "Points in several dimensions.", .functions = functions,
              .extensions = POLYA_EXTENSIONS({&polya_matrix_type, .methods = methods}));
