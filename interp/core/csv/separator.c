/* Chooses the separator under which the first lines look most like a table. */
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/grid.h"

static csv_text first_lines(csv_text text)
{
    const char *end = text.bytes;
    for (size_t line = 0; end && line < CSV_SAMPLE_ROWS; line++) {
        end = memchr(end, '\n', text.length - (size_t)(end - text.bytes));
        end = end ? end + 1 : nullptr;
    }
    text.length = end ? (size_t)(end - text.bytes) : text.length;
    return text;
}

/* The number of rows that agree on a width above 1. */
static polya_status score(csv_text sample, char separator, csv_quoting quoting, size_t *votes)
{
    CSV_OWNED_GRID grid = {};
    POLYA_TRY(csv_split(sample, separator, quoting, &grid));
    if (csv_usual_width(grid.rows, grid.count, votes) < 2)
        *votes = 0;
    return POLYA_OK;
}

/* Under a name without a comma, lines such as 2,5 are one column with a decimal comma. */
static polya_status has_decimal_commas(csv_text sample, csv_options *options)
{
    CSV_OWNED_GRID lines = {};
    POLYA_TRY(csv_split(sample, '\n', QUOTES_IGNORED, &lines));
    size_t numbers = 0, with_comma = 0;
    const csv_row *example = nullptr, *name = nullptr;
    for (const csv_row *row = lines.rows; row < lines.rows + lines.count; row++) {
        double number;
        if (polya_cell_number(row->cells, ',', &number)) {
            numbers++;
            with_comma += strchr(row->cells, ',') != nullptr;
            example = example || !strchr(row->cells, ',') ? example : row;
        } else if (numbers == 0) {
            name = row;
        } else if (!cell_is_missing(row->cells, options->missing, true)) {
            return POLYA_OK;
        }
    }
    if (!example || (name ? strchr(name->cells, ',') != nullptr : with_comma == numbers))
        return POLYA_OK;
    if (name && with_comma == numbers && strchr(name->cells, ' '))
        return POLYA_FAIL(POLYA_INVALID,
                          "line %u has '%.40s', which is two cells or one number with a decimal "
                          "comma: set the option separator to \",\" or the option decimal to \",\"",
                          example->line, example->cells);
    options->separator = ';';
    return POLYA_OK;
}

polya_status csv_choose_separator(csv_text text, csv_options *options)
{
    const csv_text sample = first_lines(text);
    const csv_quoting quoting = options->ignore_quotes ? QUOTES_IGNORED : QUOTES_LENIENT;
    const bool comma_is_decimal = options->decimal == ',';
    size_t best = 0;
    options->separator = comma_is_decimal ? ';' : ',';
    /* On a tie the earlier wins: a comma is the likeliest to be part of a cell. */
    for (const char *candidate = comma_is_decimal ? "\t;" : "\t;,"; *candidate; candidate++) {
        size_t votes;
        POLYA_TRY(score(sample, *candidate, quoting, &votes));
        if (votes > best) {
            best = votes;
            options->separator = *candidate;
        }
    }
    return options->separator == ',' && !options->decimal ? has_decimal_commas(sample, options)
                                                          : POLYA_OK;
}
