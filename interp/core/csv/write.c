/* Writes a table as CSV in which numbers keep every bit and text stays text. */
#include <csv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/table.h"
#include "polya/work.h"

enum { ROWS_BETWEEN_POLLS = 1 << 10 };

/* 15 digits if they read back, as they do for typed data, or else the 17 that always do. */
static void write_number(FILE *out, double number)
{
    char text[32];
    double back;
    if (isnan(number)) {
        fputs("NA", out);
    } else if (isinf(number)) {
        fputs(number > 0 ? "Inf" : "-Inf", out);
    } else if (fabs(number) < 1e15 && number == trunc(number) && number != 0) {
        fprintf(out, "%lld", (long long)number);
    } else {
        snprintf(text, sizeof text, "%.*g", DBL_DIG, number);
        if (!polya_cell_number(text, '.', &back) || back != number) /* long integers read as ids */
            snprintf(text, sizeof text, fabs(number) < 0x1p53 ? "%.17g" : "%.16e", number);
        fputs(text, out);
    }
}

static polya_status write_text(FILE *out, const polya_text *text)
{
    const bool guarded = cell_needs_guard(text->bytes);
    if (!guarded && !strpbrk(text->bytes, "\",;\t\r\n")) {
        fwrite(text->bytes, 1, text->length, out);
        return POLYA_OK;
    }
    POLYA_SCRATCH char *cell = polya_alloc(text->length + 1, 1);
    POLYA_NEED(cell);
    cell[0] = '\'';
    memcpy(cell + guarded, text->bytes, text->length);
    csv_fwrite(out, cell, text->length + guarded);
    return POLYA_OK;
}

static polya_value cell_at(polya_value column, size_t row)
{
    const polya_labels *labels = polya_as(column, &polya_labels_type);
    return labels ? labels->levels->items[labels->codes[row]]
                  : polya_number(((const polya_array *)column.object)->values[row]);
}

static polya_status write_cell(FILE *out, polya_value cell, bool is_last)
{
    if (polya_string(cell))
        POLYA_TRY(write_text(out, cell.object));
    else
        write_number(out, polya_is_number(cell) ? cell.number : NAN);
    putc(is_last ? '\n' : ',', out);
    return POLYA_OK;
}

polya_status polya_csv_write(FILE *out, const polya_table *names, const polya_table *columns,
                             size_t rows)
{
    const size_t width = columns->count;
    for (size_t j = 0; j < width; j++)
        POLYA_TRY(write_cell(out, names->items[j], j + 1 == width));
    for (size_t i = 0; i < rows && !ferror(out); i++) {
        if (i % ROWS_BETWEEN_POLLS == 0)
            POLYA_TRY(polya_poll((double)i, (double)rows));
        for (size_t j = 0; j < width; j++)
            POLYA_TRY(write_cell(out, cell_at(columns->items[j], i), j + 1 == width));
    }
    return POLYA_OK;
}
