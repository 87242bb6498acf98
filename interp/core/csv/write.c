/* Writes a table as CSV in which numbers keep every bit and text stays text. */
#include <csv.h>
#include <math.h>
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/spell.h"
#include "core/csv/table.h"
#include "polya/work.h"

enum { ROWS_BETWEEN_POLLS = 1 << 10 };

static polya_status write_text(FILE *out, const polya_text *text)
{
    const bool guarded = cell_needs_guard(text->bytes);
    if (!guarded && !strpbrk(text->bytes, "\",;\t\r\n")) {
        fwrite_unlocked(text->bytes, 1, text->length, out);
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
    char text[SPELLING_SIZE];
    if (polya_string(cell))
        POLYA_TRY(write_text(out, cell.object));
    else
        fwrite_unlocked(text, 1, spell_number(polya_is_number(cell) ? cell.number : NAN, text),
                        out);
    putc_unlocked(is_last ? '\n' : ',', out);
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
