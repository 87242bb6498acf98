/* Splits text into rows of cells with libcsv, a long text in several pieces at once. */
#include <csv.h>
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/grid.h"
#include "polya/work.h"

enum { PIECE_SIZE = 1 << 20 };

/* Whole rows of the text, and where their cells go. A cell never outgrows its text. */
typedef struct piece {
    const char *text;
    size_t length;
    char separator;
    csv_quoting quoting;
    char *storage;
    csv_row *rows;
    size_t count, capacity;
    csv_row row; /* the one being read */
    uint32_t line;
    bool quoted_empty;
    bool has_quotes; /* only then can a cell have a line break */
} piece;

static void start_row(piece *self, bool after_gap)
{
    self->row = (csv_row){.cells = self->storage, .line = self->line, .after_gap = after_gap};
    self->quoted_empty = false;
}

static bool is_visible(char c)
{
    return c > ' ' && c <= '~';
}

static void on_cell(void *bytes, size_t length, void *context)
{
    piece *self = context;
    if (!bytes && self->separator == ' ')
        return; /* a run of spaces is one separator */
    const char *cell = bytes ? bytes : "";
    const bool is_bare = length > 0 && is_visible(cell[0]) && is_visible(cell[length - 1]);
    if (!is_bare && cell_unguarded(cell) == cell)
        cell = cell_trim(cell, &length);
    memcpy(self->storage, cell, length);
    self->storage[length] = '\0';
    for (size_t i = 0; self->has_quotes && i < length; i++)
        self->line += cell[i] == '\n';
    self->storage += length + 1;
    self->row.width++;
    self->row.extent = length > 0 ? self->row.width : self->row.extent;
    self->quoted_empty = bytes && length == 0;
}

/* A lone "" is how pandas writes a missing value in one column, and ``` is a Markdown fence. */
static bool row_is_blank(const piece *self)
{
    const csv_row *row = &self->row;
    if (row->extent == 0)
        return row->width != 1 || !self->quoted_empty;
    return row->width == 1 && row->cells[0] == '`' && strncmp(row->cells, "```", 3) == 0;
}

static void on_row(int, void *context)
{
    piece *self = context;
    const bool blank = row_is_blank(self);
    if (!blank)
        self->rows[self->count++] = self->row;
    self->line++;
    start_row(self, blank);
}

static polya_status bad_quote(const piece *self, bool unclosed)
{
    return POLYA_FAIL(POLYA_INVALID,
                      "line %u has %s: put such a cell in quotes and double those inside it, or "
                      "turn the option quotes off",
                      self->line, unclosed ? "a quote that is never closed" : "a stray quote");
}

static polya_status parse(piece *self, struct csv_parser *parser)
{
    const bool whole =
        csv_parse(parser, self->text, self->length, on_cell, on_row, self) == self->length;
    if (whole && csv_fini(parser, on_cell, on_row, self) == 0)
        return POLYA_OK;
    if (csv_error(parser) != CSV_EPARSE)
        return POLYA_FAIL(POLYA_NO_MEMORY, "out of memory on line %u", self->line);
    return bad_quote(self, whole);
}

static polya_status split_piece(void *context, size_t index)
{
    piece *shared = (piece *)context + index;
    piece self = *shared; /* so that threads share no cache line */
    const unsigned strict = self.quoting == QUOTES_STRICT ? CSV_STRICT | CSV_STRICT_FINI : 0;
    struct csv_parser parser;
    csv_init(&parser,
             (unsigned char)(strict | CSV_REPALL_NL | CSV_EMPTY_IS_NULL | CSV_APPEND_NULL));
    /* The text has no CR and no NUL, so these two switch the feature off. */
    csv_set_delim(&parser, self.separator == '\n' ? '\r' : (unsigned char)self.separator);
    csv_set_quote(&parser, self.quoting == QUOTES_IGNORED ? '\0' : '"');
    csv_set_blk_size(&parser, PIECE_SIZE / 16);
    self.has_quotes = memchr(self.text, '"', self.length);
    start_row(&self, false);
    const polya_status status = parse(&self, &parser);
    csv_free(&parser);
    shared->count = self.count;
    return status;
}

/* Counts by blocks whose count fits in a byte, so that a vector holds as many counts as bytes. */
POLYA_VECTORIZED static size_t count_bytes(const char *text, size_t length, char wanted)
{
    enum { BLOCK = 224 };
    size_t count = 0, start = 0;
    for (; start + BLOCK <= length; start += BLOCK) {
        unsigned char in_block = 0;
        for (size_t i = 0; i < BLOCK; i++)
            in_block = (unsigned char)(in_block + (text[start + i] == wanted));
        count += in_block;
    }
    for (; start < length; start++)
        count += text[start] == wanted;
    return count;
}

/* A piece ends at a line end with an even number of quotes before it, so not inside a cell. */
static size_t piece_length(const char *text, size_t left, csv_quoting quoting)
{
    size_t length = 0, quotes = 0;
    for (size_t from = PIECE_SIZE; from < left; from = length) {
        const char *end = memchr(text + from, '\n', left - from);
        if (!end)
            break;
        quotes += count_bytes(text + length, (size_t)(end - text) - length, '"');
        length = (size_t)(end - text) + 1;
        if (quotes % 2 == 0 || quoting == QUOTES_IGNORED)
            return length;
    }
    return left;
}

/* Returns how many pieces there are. */
static size_t cut_pieces(csv_text text, piece model, piece *pieces)
{
    size_t count = 0;
    model.line = (uint32_t)text.first_line;
    for (size_t start = 0; start < text.length; start += model.length) {
        model.text = text.bytes + start;
        model.length = piece_length(model.text, text.length - start, model.quoting);
        model.capacity = count_bytes(model.text, model.length, '\n');
        pieces[count++] = model;
        model.storage += model.length;
        model.rows += model.capacity;
        model.line += (uint32_t)model.capacity;
    }
    return count;
}

polya_status csv_split(csv_text text, char separator, csv_quoting quoting, csv_grid *grid)
{
    POLYA_SCRATCH piece *pieces = polya_alloc(text.length / PIECE_SIZE + 1, sizeof *pieces);
    grid->storage = polya_alloc(text.length + 1, 1);
    grid->rows = polya_alloc(count_bytes(text.bytes, text.length, '\n') + 1, sizeof *grid->rows);
    POLYA_NEED(pieces && grid->storage && grid->rows);
    const piece model = {
        .separator = separator, .quoting = quoting, .storage = grid->storage, .rows = grid->rows};
    const size_t count = cut_pieces(text, model, pieces);
    POLYA_TRY(polya_parallel_for(count, split_piece, pieces));
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].rows != grid->rows + grid->count)
            memmove(grid->rows + grid->count, pieces[i].rows, pieces[i].count * sizeof *grid->rows);
        grid->count += pieces[i].count;
    }
    return POLYA_OK;
}

void csv_grid_free(csv_grid *grid)
{
    polya_free(grid->rows);
    polya_free(grid->storage);
}

const char *csv_cell(const csv_row *row, size_t column)
{
    if (column >= row->extent)
        return "";
    const char *cell = row->cells;
    while (column-- > 0)
        cell += strlen(cell) + 1;
    return cell;
}

size_t csv_usual_width(const csv_row *rows, size_t count, size_t *votes)
{
    size_t usual = 0;
    *votes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = i; j < count; j++)
            same += rows[j].width == rows[i].width;
        if (same > *votes || (same == *votes && usual == 1)) {
            *votes = same;
            usual = rows[i].width;
        }
    }
    return usual;
}
