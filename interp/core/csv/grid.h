/* The steps of reading: bytes become text, text a grid of cells, and its columns values. */
#ifndef POLYA_CORE_CSV_GRID_H
#define POLYA_CORE_CSV_GRID_H

#include "core/csv/table.h"

/* UTF-8 in composed form, with "\n" for line ends and no NUL. */
typedef struct csv_text {
    const char *bytes;
    size_t length;
    size_t first_line;
    char *owned;
} csv_text;

/* The text may borrow the bytes. Free `text->owned` afterwards, even on failure. */
polya_status csv_decode(const char *bytes, size_t length, const char *encoding, csv_text *text);

typedef struct csv_row {
    const char *cells; /* one after another, each ending in a NUL */
    uint32_t line;
    uint32_t width;
    uint32_t extent; /* cells up to the last that is not empty */
    bool after_gap;  /* a blank row came before */
} csv_row;

/* The rows that are not blank. Starts as {}. */
typedef struct csv_grid {
    csv_row *rows;
    size_t count;
    char *storage;
} csv_grid;

typedef enum csv_quoting { QUOTES_STRICT, QUOTES_LENIENT, QUOTES_IGNORED } csv_quoting;

polya_status csv_split(csv_text text, char separator, csv_quoting quoting, csv_grid *grid);
void csv_grid_free(csv_grid *grid);
#define CSV_OWNED_GRID [[gnu::cleanup(csv_grid_free)]] csv_grid

/* "" beyond the row's end. */
const char *csv_cell(const csv_row *row, size_t column);

/* The number of cells that most of these rows have; `votes` is how many do. */
size_t csv_usual_width(const csv_row *rows, size_t count, size_t *votes);

enum { CSV_SAMPLE_ROWS = 200 };

/* Sets the separator, from the first lines. */
polya_status csv_choose_separator(csv_text text, csv_options *options);

/* Where the table lies in the grid. */
typedef struct csv_layout {
    const csv_row *header; /* nullptr if there is none */
    bool doubtful;         /* the header could be data */
    csv_row *rows;
    size_t count, width;
    char decimal;
    bool decimal_is_sure;
} csv_layout;

polya_status csv_find_layout(const csv_grid *grid, const csv_options *options, csv_layout *layout);

/* `cells` has one for each row of the layout. */
polya_status csv_make_column(const char *const *cells, const csv_layout *layout,
                             const csv_options *options, polya_value *column);

#endif
