/* Finds the table in a grid: what lies above it, its header, its width and its decimal mark. */
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/header.h"

enum { MAX_TITLE_ROWS = 40 };

static size_t sample_size(const csv_layout *layout)
{
    return layout->count < CSV_SAMPLE_ROWS ? layout->count : CSV_SAMPLE_ROWS;
}

static void drop_rows(csv_layout *layout, size_t count)
{
    layout->rows += count;
    layout->count -= count;
}

/* The usual number of cells, less the columns at the end that are always empty. */
static size_t find_width(const csv_layout *layout)
{
    size_t votes, width = 1;
    const size_t usual = csv_usual_width(layout->rows, sample_size(layout), &votes);
    for (size_t i = 0; i < layout->count && width < usual; i++)
        if (layout->rows[i].width == usual && layout->rows[i].extent > width)
            width = layout->rows[i].extent;
    return width;
}

static bool fits(const csv_row *row, size_t width)
{
    return row->width >= width && row->extent <= width;
}

static size_t count_cells(const csv_row *row, bool (*holds)(const char *cell))
{
    size_t count = 0;
    const char *cell = row->cells;
    for (size_t j = 0; j < row->extent; j++, cell += strlen(cell) + 1)
        count += holds(cell);
    return count;
}

static bool is_filled(const char *cell)
{
    return cell[0] != '\0';
}

static bool is_prose(const csv_row *row)
{
    return row->cells[0] == '#' || (row->extent == 1 && strchr(row->cells, ' '));
}

/* Whether every row before `start` could be a title or a remark, if the table starts there. */
static bool is_preamble(const csv_layout *layout, size_t start)
{
    const size_t names = count_cells(&layout->rows[start], is_filled);
    bool gap = false;
    for (size_t i = start; i-- > 0;) {
        const csv_row *row = &layout->rows[i];
        gap = gap || row[1].after_gap;
        const bool loose = gap || !fits(row, layout->width) || is_prose(row) ||
                           count_cells(row, is_filled) < names;
        if (!loose || csv_is_quantity(row->cells))
            return false;
    }
    return true;
}

static csv_evidence weigh(const csv_layout *layout, size_t start, const csv_options *options)
{
    return csv_weigh_header(layout->rows + start, layout->count - start, layout->width, options);
}

/* A second header, or a row of units. */
static bool is_text_above_numbers(const csv_layout *layout, size_t index,
                                  const csv_options *options)
{
    return layout->width > 1 && index < layout->count &&
           count_cells(&layout->rows[index], csv_is_quantity) == 0 &&
           weigh(layout, index, options) == EVIDENCE_ABOVE_NUMBERS;
}

/* A title in the first cell, or names for groups of columns, or a phrase that a gap sets off. */
static bool is_heading(const csv_layout *layout, size_t index, const csv_options *options)
{
    const csv_row *row = &layout->rows[index];
    if (index + 1 == layout->count)
        return false;
    return (layout->width > 1 && row->extent == 1) || (row[1].after_gap && is_prose(row)) ||
           (count_cells(row, is_filled) < count_cells(row + 1, is_filled) &&
            is_text_above_numbers(layout, index + 1, options));
}

/* A clear header may follow any preamble. Returns `limit` if there is none. */
static size_t find_clear_header(const csv_layout *layout, size_t limit, const csv_options *options)
{
    for (size_t start = 0; start < limit; start++) {
        const csv_row *row = &layout->rows[start];
        if (!fits(row, layout->width) || !is_preamble(layout, start) ||
            is_heading(layout, start, options))
            continue;
        /* In one column, many phrases and then a common word may well all be data. */
        const bool needs_numbers =
            layout->width == 1 && start > 1 && !row->after_gap && row[-1].cells[0] != '#';
        if (weigh(layout, start, options) >=
            (needs_numbers ? EVIDENCE_ABOVE_NUMBERS : EVIDENCE_COMMON_NAME))
            return start;
    }
    return limit;
}

/* Any other table may follow only a plain title, with a gap unless the title is plainly no row. */
static size_t find_end_of_title(const csv_layout *layout, size_t limit, const csv_options *options)
{
    const bool single = layout->width == 1;
    for (size_t start = 1; start < limit; start++) {
        const csv_row *row = &layout->rows[start];
        if (fits(row - 1, layout->width) && !is_prose(row - 1))
            break;
        if (!fits(row, layout->width) || (!single && is_prose(row)) || !is_preamble(layout, start))
            continue;
        const bool is_data = weigh(layout, start, options) == EVIDENCE_LIKE_DATA;
        const bool labels_only = single && !csv_is_quantity(row->cells);
        if (is_data ? row->after_gap && !labels_only : row->after_gap || !single)
            return start;
    }
    return 0;
}

static size_t find_start(const csv_layout *layout, const csv_options *options)
{
    const size_t limit = layout->count < MAX_TITLE_ROWS ? layout->count : MAX_TITLE_ROWS;
    if (options->skip > 0)
        return 0;
    const size_t header =
        options->header == CSV_HEADER_NO ? limit : find_clear_header(layout, limit, options);
    return header < limit ? header : find_end_of_title(layout, limit, options);
}

static polya_status check_widths(const csv_layout *layout)
{
    for (const csv_row *row = layout->rows; row < layout->rows + layout->count; row++)
        if (!fits(row, layout->width))
            return POLYA_FAIL(POLYA_INVALID,
                              "line %u ('%.40s'%s) has %u cell%s, but the table has %zu column%s: "
                              "mend the line, or set the option separator, skip or rows",
                              row->line, row->cells, row->width > 1 ? ", ..." : "", row->width,
                              row->width == 1 ? "" : "s", layout->width,
                              layout->width == 1 ? "" : "s");
    return POLYA_OK;
}

/* Units below the names would turn columns of numbers into labels. */
static polya_status refuse_second_header(const csv_layout *layout, const csv_options *options)
{
    if (!is_text_above_numbers(layout, 0, options))
        return POLYA_OK;
    return POLYA_FAIL(
        POLYA_INVALID,
        "line %u ('%.40s', '%.40s') has only text above numbers, like a second header "
        "or a row of units: delete it, or set the option header if it is data",
        layout->rows->line, csv_cell(layout->rows, 0), csv_cell(layout->rows, 1));
}

static void take_header(csv_layout *layout, const csv_options *options)
{
    const csv_evidence evidence = weigh(layout, 0, options);
    const bool unknown = options->header == CSV_HEADER_UNKNOWN;
    if (unknown ? evidence == EVIDENCE_LIKE_DATA : options->header == CSV_HEADER_NO)
        return;
    layout->header = layout->rows;
    layout->doubtful = unknown && evidence == EVIDENCE_NONE;
    drop_rows(layout, 1);
}

/* Cells that are numbers under one mark only, such as 2,5 or 0.125, settle it for the file. */
static void find_decimal(csv_layout *layout, const csv_options *options)
{
    size_t points = 0, commas = 0;
    for (size_t i = 0; i < sample_size(layout); i++) {
        const csv_row *row = &layout->rows[i];
        const char *cell = row->cells;
        for (size_t j = 0; j < row->extent; j++, cell += strlen(cell) + 1) {
            double number;
            const bool point = polya_cell_number(cell, '.', &number),
                       comma = polya_cell_number(cell, ',', &number);
            points += point && !comma;
            commas += comma && !point;
        }
    }
    const bool comma = commas == points ? options->separator == ';' : commas > points;
    layout->decimal = (char)(options->decimal ? options->decimal : comma ? ',' : '.');
    layout->decimal_is_sure = options->decimal || (points > 0) != (commas > 0);
}

polya_status csv_find_layout(const csv_grid *grid, const csv_options *options, csv_layout *layout)
{
    *layout = (csv_layout){.rows = grid->rows, .count = grid->count};
    if (grid->count == 0)
        return POLYA_FAIL(POLYA_INVALID, "it is empty");
    layout->width = find_width(layout);
    drop_rows(layout, find_start(layout, options));
    csv_layout with_header = *layout;
    take_header(layout, options);
    if (options->max_rows > 0 && layout->count > options->max_rows) {
        with_header.count -= layout->count - options->max_rows;
        layout->count = options->max_rows;
    }
    POLYA_TRY(check_widths(&with_header));
    if (layout->count < with_header.count && options->header == CSV_HEADER_UNKNOWN)
        POLYA_TRY(refuse_second_header(layout, options));
    find_decimal(layout, options);
    return POLYA_OK;
}
