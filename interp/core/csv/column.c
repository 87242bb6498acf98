/* Turns a column of cells into an array if they are all numbers, and else into labels. */
#include <math.h>
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/grid.h"
#include "polya/dictionary.h"
#include "polya/work.h"

enum { BLOCK_ROWS = 1 << 14, NOT_A_NUMBER = 1 << 8 };

typedef struct reading {
    const char *const *cells;
    size_t count;
    const polya_table *markers;
    char decimal;
    double *numbers;
    atomic_uint seen; /* the flags of all cells, joined */
} reading;

static inline unsigned read_cell(const reading *self, const char *cell, double *number)
{
    const bool marked = self->markers && cell_is_missing(cell, self->markers, true);
    const unsigned seen = marked ? 0 : polya_cell_number(cell, self->decimal, number);
    if (seen)
        return seen;
    *number = NAN;
    return cell_is_missing(cell, self->markers, true) ? 0 : NOT_A_NUMBER;
}

static polya_status read_block(void *context, size_t block)
{
    reading *self = context;
    const size_t start = block * BLOCK_ROWS;
    const size_t end = self->count - start < BLOCK_ROWS ? self->count : start + BLOCK_ROWS;
    unsigned seen = self->seen;
    for (size_t i = start; i < end && !(seen & (NOT_A_NUMBER | CELL_IDENTIFIER)); i++)
        seen |= read_cell(self, self->cells[i], &self->numbers[i]);
    self->seen |= seen;
    return POLYA_OK;
}

static polya_status read_numbers(reading *self, char decimal, bool *all_numbers)
{
    self->decimal = decimal;
    self->seen = 0;
    POLYA_TRY(polya_parallel_for((self->count + BLOCK_ROWS - 1) / BLOCK_ROWS, read_block, self));
    *all_numbers = !(self->seen & (NOT_A_NUMBER | CELL_IDENTIFIER));
    return POLYA_OK;
}

/* 1,234 is a thousand or about one. It is ambiguous if the whole column reads both ways. */
static polya_status refuse_ambiguous(const reading *self, const csv_layout *layout)
{
    const reading other = {.markers = self->markers, .decimal = other_decimal(self->decimal)};
    size_t example = self->count;
    for (size_t i = self->count; i-- > 0;) {
        double number;
        if (read_cell(&other, self->cells[i], &number) & NOT_A_NUMBER)
            return POLYA_OK;
        example = !isnan(number) && number != self->numbers[i] ? i : example;
    }
    if (example == self->count)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID,
                      "line %u has '%.40s', where the '%c' could mark thousands or decimals: set "
                      "the option decimal to \".\" or \",\"",
                      layout->rows[example].line, self->cells[example], other.decimal);
}

/* Leaves the column nil unless every cell is a number or missing. */
static polya_status try_numbers(const char *const *cells, const csv_layout *layout,
                                const csv_options *options, polya_value *column)
{
    POLYA_OWNED polya_array *array = polya_array_new(layout->count);
    POLYA_NEED(array);
    reading self = {cells, layout->count, options->missing, .numbers = array->values};
    bool all_numbers;
    POLYA_TRY(read_numbers(&self, layout->decimal, &all_numbers));
    if (all_numbers && self.seen & CELL_GROUPED && !layout->decimal_is_sure)
        POLYA_TRY(refuse_ambiguous(&self, layout));
    if (!all_numbers && !options->decimal)
        POLYA_TRY(read_numbers(&self, other_decimal(layout->decimal), &all_numbers));
    return all_numbers ? polya_give(column, POLYA_STEAL(array)) : POLYA_OK;
}

/* Text copied from a web page has no-break spaces, which look like any other. */
static polya_status add_with_plain_spaces(polya_dictionary *levels, const char *cell,
                                          uint32_t *code)
{
    POLYA_SCRATCH char *plain = polya_alloc(strlen(cell), 1);
    POLYA_NEED(plain);
    const size_t width = strlen(NO_BREAK_SPACE);
    size_t length = 0;
    while (*cell) {
        const bool is_space = strncmp(cell, NO_BREAK_SPACE, width) == 0;
        plain[length++] = (char)(is_space ? ' ' : *cell);
        cell += is_space ? width : 1;
    }
    return polya_dictionary_add_text(levels, plain, length, code);
}

/* Drops the guards, and merges the markers of missing values into one nil level. */
static polya_status clean_levels(const polya_dictionary *raw, const polya_table *markers,
                                 uint32_t *renumbered, polya_table **levels)
{
    POLYA_OWNED_DICTIONARY clean = {};
    bool any_missing = false;
    for (size_t i = 0; i < raw->count; i++) {
        const char *cell = polya_string(raw->keys[i]), *text = cell_unguarded(cell);
        renumbered[i] = POLYA_ABSENT;
        if (cell_is_missing(cell, markers, false))
            any_missing = true;
        else if (text == cell && strstr(cell, NO_BREAK_SPACE))
            POLYA_TRY(add_with_plain_spaces(&clean, cell, &renumbered[i]));
        else if (text == cell)
            POLYA_TRY(polya_dictionary_add(&clean, raw->keys[i], &renumbered[i]));
        else
            POLYA_TRY(polya_dictionary_add_text(&clean, text, strlen(text), &renumbered[i]));
    }
    POLYA_NEED(*levels = polya_table_new(clean.count + any_missing));
    for (size_t i = 0; i < clean.count; i++)
        (*levels)->items[i] = polya_value_retain(clean.keys[i]);
    for (size_t i = 0; i < raw->count; i++)
        renumbered[i] = renumbered[i] == POLYA_ABSENT ? (uint32_t)clean.count : renumbered[i];
    return POLYA_OK;
}

static polya_status make_labels(const char *const *cells, size_t count, const polya_table *markers,
                                polya_value *column)
{
    POLYA_OWNED_DICTIONARY raw = {};
    POLYA_SCRATCH uint32_t *codes = polya_alloc(count, sizeof *codes);
    POLYA_NEED(codes);
    for (size_t i = 0; i < count; i++) {
        if (i % BLOCK_ROWS == 0)
            POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(polya_dictionary_add_text(&raw, cells[i], strlen(cells[i]), &codes[i]));
    }
    POLYA_SCRATCH uint32_t *renumbered = polya_alloc(raw.count, sizeof *renumbered);
    POLYA_OWNED polya_table *levels = nullptr;
    POLYA_NEED(renumbered);
    POLYA_TRY(clean_levels(&raw, markers, renumbered, &levels));
    polya_labels *labels = polya_labels_new(count, levels);
    for (size_t i = 0; labels && i < count; i++)
        labels->codes[i] = renumbered[codes[i]];
    return polya_give(column, labels);
}

polya_status csv_make_column(const char *const *cells, const csv_layout *layout,
                             const csv_options *options, polya_value *column)
{
    if (!options->all_text)
        POLYA_TRY(try_numbers(cells, layout, options, column));
    return polya_is_nil(*column) ? make_labels(cells, layout->count, options->missing, column)
                                 : POLYA_OK;
}
