/* The evidence that a row holds the names of the columns below it. */
#include "core/csv/header.h"

#include <string.h>
#include <strings.h>

#include "core/csv/cell.h"

#define DIGITS "0123456789"
#define WORD_BREAKS " _."
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { WEIGHED_COLUMNS = 32, FEWEST_FOR_FORM = 3, FEWEST_FOR_RARITY = 30 };

/* The cells below a candidate name, without the missing ones. */
typedef struct below {
    const char *cells[CSV_SAMPLE_ROWS];
    size_t count;
} below;

bool csv_is_quantity(const char *cell)
{
    double number;
    return polya_cell_number(cell, '.', &number) || polya_cell_number(cell, ',', &number) ||
           cell_date(cell, &number);
}

/* "Gene", "genes" or "gene_id". */
static bool is_common_name(const char *cell)
{
    static const char *const names[] = {
        "allele",      "author",  "barcode", "category", "class",    "clone",     "clonotype",
        "cluster",     "code",    "column",  "country",  "customer", "data",      "date",
        "family",      "feature", "gene",    "genus",    "group",    "haplotype", "id",
        "item",        "key",     "label",   "level",    "model",    "name",      "obs",
        "observation", "otu",     "product", "region",   "sample",   "sequence",  "site",
        "species",     "subject", "surname", "tag",      "taxon",    "term",      "token",
        "trait",       "type",    "user",    "value",    "variant",  "word"};
    const size_t length = strcspn(cell, WORD_BREAKS);
    if (strpbrk(cell, DIGITS) || strchr(cell, ' ') != strrchr(cell, ' '))
        return false;
    for (size_t i = 0; i < POLYA_COUNT(names); i++) {
        const size_t stem = strlen(names[i]);
        if (strncasecmp(cell, names[i], stem) == 0 &&
            (length == stem || (length == stem + 1 && (cell[stem] | 0x20) == 's')))
            return true;
    }
    return false;
}

/* The same text, or the same up to a number: "otu12" and "otu7". */
static bool is_kin(const char *a, const char *b)
{
    const size_t stem = strcspn(a, DIGITS);
    return stem == strcspn(b, DIGITS) && strncmp(a, b, stem) == 0 && !a[stem] == !b[stem];
}

static unsigned form_of(const char *cell)
{
    const bool has_digit = strpbrk(cell, DIGITS), has_capital = strpbrk(cell, CAPITALS);
    const bool is_short = strlen(cell) <= 2, has_space = strchr(cell, ' ');
    return has_digit + 2U * has_capital + 4U * is_short + 8U * has_space;
}

/* After Good and Turing: where no label comes just once, one that does is hardly data. */
static bool has_singleton(const below *column)
{
    for (size_t i = 0; i < column->count; i++) {
        size_t same = 0;
        for (size_t j = 0; j < column->count && same < 2; j++)
            same += strcmp(column->cells[i], column->cells[j]) == 0;
        if (same == 1)
            return true;
    }
    return false;
}

static csv_evidence weigh_label(const char *name, const below *column)
{
    size_t same_form = 0;
    for (size_t i = 0; i < column->count; i++) {
        if (is_kin(name, column->cells[i]))
            return EVIDENCE_LIKE_DATA;
        same_form += form_of(name) == form_of(column->cells[i]);
    }
    if (strchr(name, ' ') && same_form == 0)
        return EVIDENCE_NONE; /* as likely a title */
    const bool odd_form = same_form == 0 && column->count >= FEWEST_FOR_FORM;
    const bool too_rare = column->count >= FEWEST_FOR_RARITY && !has_singleton(column);
    return odd_form || too_rare || column->count == 0 ? EVIDENCE_UNLIKE_DATA : EVIDENCE_NONE;
}

/* "Species A" above "Species B" is no header, though "Species name" above "oak" is. */
static bool shares_first_word(const char *name, const below *column)
{
    const size_t length = strcspn(name, WORD_BREAKS);
    for (size_t i = 0; name[length] && i < column->count; i++)
        if (strncmp(name, column->cells[i], length + 1) == 0)
            return true;
    return false;
}

static csv_evidence weigh_name(const char *name, const below *column)
{
    size_t quantities = 0;
    for (size_t i = 0; i < column->count; i++)
        quantities += csv_is_quantity(column->cells[i]);
    if (csv_is_quantity(name))
        return quantities > 0 || column->count == 0 ? EVIDENCE_LIKE_DATA : EVIDENCE_NONE;
    if (2 * quantities > column->count && csv_is_quantity(column->cells[0]))
        return EVIDENCE_ABOVE_NUMBERS;
    if (is_common_name(name) && !shares_first_word(name, column))
        return EVIDENCE_COMMON_NAME;
    return weigh_label(name, column);
}

csv_evidence csv_weigh_header(const csv_row *rows, size_t count, size_t width,
                              const csv_options *options)
{
    csv_evidence strongest = EVIDENCE_NONE;
    for (size_t j = 0; j < width && j < WEIGHED_COLUMNS; j++) {
        const char *name = csv_cell(&rows[0], j);
        if (cell_is_missing(name, options->missing, true))
            continue;
        below column = {.count = 0};
        for (size_t i = 1; i < count && i <= CSV_SAMPLE_ROWS; i++)
            if (!cell_is_missing(csv_cell(&rows[i], j), options->missing, true))
                column.cells[column.count++] = csv_cell(&rows[i], j);
        const csv_evidence evidence = weigh_name(name, &column);
        if (evidence > strongest)
            strongest = evidence;
    }
    return strongest;
}
