/* Writes a table as CSV in which numbers keep every bit and text stays text. */
#include <csv.h>
#include <math.h>
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/spell.h"
#include "core/csv/table.h"
#include "polya/work.h"

/* How a text is written. Finding that out costs more than writing it, so a column remembers. */
typedef enum treatment { UNKNOWN, BARE, QUOTED, GUARDED } treatment;

static treatment treatment_of(const polya_text *text)
{
    if (cell_needs_guard(text->bytes))
        return GUARDED;
    return strpbrk(text->bytes, "\",;\t\r\n") ? QUOTED : BARE;
}

static polya_status write_text(FILE *out, const polya_text *text, treatment how)
{
    if (how == BARE) {
        fwrite_unlocked(text->bytes, 1, text->length, out);
        return POLYA_OK;
    }
    const bool guarded = how == GUARDED;
    POLYA_SCRATCH char *cell = polya_alloc(text->length + 1, 1);
    POLYA_NEED(cell);
    cell[0] = '\'';
    memcpy(cell + guarded, text->bytes, text->length);
    csv_fwrite(out, cell, text->length + guarded);
    return POLYA_OK;
}

static void write_number(FILE *out, double number)
{
    char text[SPELLING_SIZE];
    fwrite_unlocked(text, 1, spell_number(number, text), out);
}

static polya_status write_value(FILE *out, polya_value value, uint8_t *known)
{
    if (!polya_string(value)) {
        write_number(out, polya_is_number(value) ? value.number : NAN);
        return POLYA_OK;
    }
    if (*known == UNKNOWN)
        *known = (uint8_t)treatment_of(value.object);
    return write_text(out, value.object, *known);
}

static size_t level_count(polya_value column)
{
    const polya_labels *labels = polya_as(column, &polya_labels_type);
    return labels ? labels->levels->count : 0;
}

/* `treatments` has those of each column's levels, one column after another. */
static polya_status write_row(FILE *out, const polya_table *columns, size_t row,
                              uint8_t *treatments)
{
    for (size_t j = 0; j < columns->count; j++) {
        const polya_labels *labels = polya_as(columns->items[j], &polya_labels_type);
        if (labels) {
            const uint32_t code = labels->codes[row];
            POLYA_TRY(write_value(out, labels->levels->items[code], treatments + code));
            treatments += labels->levels->count;
        } else {
            write_number(out, ((const polya_array *)columns->items[j].object)->values[row]);
        }
        putc_unlocked(j + 1 == columns->count ? '\n' : ',', out);
    }
    return POLYA_OK;
}

polya_status polya_csv_write(FILE *out, const polya_table *names, const polya_table *columns,
                             size_t rows)
{
    size_t levels = 0;
    for (size_t j = 0; j < columns->count; j++) {
        POLYA_TRY(write_value(out, names->items[j], &(uint8_t){UNKNOWN}));
        putc(j + 1 == columns->count ? '\n' : ',', out);
        levels += level_count(columns->items[j]);
    }
    POLYA_SCRATCH uint8_t *treatments = polya_alloc_zeroed(levels, sizeof *treatments);
    POLYA_NEED(treatments);
    for (size_t i = 0; i < rows && !ferror(out); i++) {
        POLYA_TRY(polya_poll((double)i, (double)rows));
        POLYA_TRY(write_row(out, columns, i, treatments));
    }
    return POLYA_OK;
}
