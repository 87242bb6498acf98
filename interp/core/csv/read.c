/* Reads a table from bytes in memory. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/csv/cell.h"
#include "core/csv/grid.h"

constexpr double MAX_BYTES = 4e9; /* so that lines and widths fit in 32 bits */

static void skip_line(csv_text *text)
{
    const char *end = memchr(text->bytes, '\n', text->length);
    const size_t length = end ? (size_t)(end - text->bytes) + 1 : text->length;
    text->bytes += length;
    text->length -= length;
    text->first_line++;
}

/* A first line such as "sep=;" is how files tell Excel their separator. */
static void skip_top(csv_text *text, csv_options *options)
{
    const size_t prefix = strlen("sep=");
    for (size_t i = 0; i < options->skip && text->length > 0; i++)
        skip_line(text);
    if (text->length > prefix + 1 && strncasecmp(text->bytes, "sep=", prefix) == 0 &&
        text->bytes[prefix + 1] == '\n') {
        options->separator = (char)(options->separator ? options->separator : text->bytes[prefix]);
        skip_line(text);
    }
}

static bool says_total(const csv_row *row)
{
    const char *cell = row->cells;
    for (size_t j = 0; j < row->extent; j++, cell += strlen(cell) + 1)
        if (strncasecmp(cell, "total", strlen("total")) == 0 || strcasecmp(cell, "sum") == 0 ||
            strcasecmp(cell, "grand total") == 0)
            return true;
    return false;
}

static polya_status refuse_total(const char *const *cells, const csv_layout *layout)
{
    const double rounding = 0.01;
    const size_t last = layout->count - 1;
    double total, number, sum = 0;
    if (!polya_cell_number(cells[last], layout->decimal, &total))
        return POLYA_OK;
    for (size_t i = 0; i < last; i++)
        sum += polya_cell_number(cells[i], layout->decimal, &number) ? number : 0;
    if (!(fabs(total - sum) < rounding * fabs(sum)))
        return POLYA_OK;
    return POLYA_FAIL(
        POLYA_INVALID,
        "line %u is a total of the rows above it: delete it, or set the option rows to %zu",
        layout->rows[last].line, last);
}

static polya_status read_columns(const csv_layout *layout, const csv_options *options,
                                 polya_table *table)
{
    POLYA_SCRATCH const char **cells = polya_alloc(layout->count, sizeof *cells);
    POLYA_NEED(cells);
    const bool may_end_in_total =
        options->max_rows == 0 && layout->count > 2 && says_total(&layout->rows[layout->count - 1]);
    for (size_t j = 0; j < layout->width; j++) {
        for (size_t i = 0; i < layout->count; i++)
            cells[i] = j == 0 ? layout->rows[i].cells : cells[i] + strlen(cells[i]) + 1;
        if (may_end_in_total)
            POLYA_TRY(refuse_total(cells, layout));
        POLYA_TRY(csv_make_column(cells, layout, options, &table->items[j]));
    }
    return POLYA_OK;
}

static polya_status add_names(const csv_layout *layout, polya_table *table)
{
    polya_table *names = polya_table_new(layout->header ? layout->width : 0);
    POLYA_TRY(polya_table_give(table, "names", names));
    const char *cell = layout->header ? layout->header->cells : "";
    for (size_t j = 0; j < names->count; j++, cell += strlen(cell) + 1)
        POLYA_TRY(polya_give(&names->items[j], polya_text_from(cell_unguarded(cell))));
    return layout->header && layout->doubtful
               ? polya_table_put(table, "doubtful", polya_integer(layout->header->line))
               : POLYA_OK;
}

static polya_status add_lines(const csv_layout *layout, polya_table *table)
{
    polya_array *lines = polya_array_new(layout->count);
    for (size_t i = 0; lines && i < layout->count; i++)
        lines->values[i] = layout->rows[i].line;
    return polya_table_give(table, "lines", lines);
}

static polya_status read_text(csv_text text, csv_options options, polya_value *result)
{
    CSV_OWNED_GRID grid = {};
    csv_layout layout;
    skip_top(&text, &options);
    if (!options.separator)
        POLYA_TRY(csv_choose_separator(text, &options));
    const csv_quoting quoting = options.ignore_quotes ? QUOTES_IGNORED : QUOTES_STRICT;
    POLYA_TRY(csv_split(text, options.separator, quoting, &grid));
    POLYA_TRY(csv_find_layout(&grid, &options, &layout));
    POLYA_TRY(polya_give(result, polya_table_new(layout.width)));
    polya_table *table = result->object;
    POLYA_TRY(read_columns(&layout, &options, table));
    POLYA_TRY(add_names(&layout, table));
    POLYA_TRY(add_lines(&layout, table));
    POLYA_TRY(polya_table_put(table, "decimal_is_sure", polya_flag(layout.decimal_is_sure)));
    return polya_table_give(table, "decimal", polya_text_new(&layout.decimal, 1));
}

polya_status polya_csv_read(const char *bytes, size_t length, const csv_options *options,
                            polya_value *result)
{
    if ((double)length > MAX_BYTES)
        return POLYA_FAIL(POLYA_LIMIT, "it has %zu bytes, but the limit is 4 GB", length);
    csv_text text;
    polya_status status = csv_decode(bytes, length, options->encoding, &text);
    if (status == POLYA_OK)
        status = read_text(text, *options, result);
    polya_free(text.owned);
    return status;
}
