/* What one cell's text means. */
#ifndef POLYA_CORE_CSV_CELL_H
#define POLYA_CORE_CSV_CELL_H

#include "polya/data.h"

#define NO_BREAK_SPACE "\u00a0"

/* What was seen in a number, joined with |. */
enum {
    CELL_NUMBER = 1 << 0,
    CELL_GROUPED = 1 << 1,   /* 1,234 */
    CELL_IDENTIFIER = 1 << 2 /* 007, or more digits than a double keeps */
};

/* 0 unless the whole cell is a number with this decimal mark, which is '.' or ','. */
unsigned polya_cell_number(const char *cell, char decimal, double *number);

static inline char other_decimal(char decimal)
{
    return decimal == '.' ? ',' : '.';
}

/* A date that starts with the year, perhaps with a time, as a decimal year. */
bool cell_date(const char *cell, double *year);

/* `markers` replaces the usual ones. Among numbers, more count: "-", "?", "nan". */
bool cell_is_missing(const char *cell, const polya_table *markers, bool among_numbers);

/* Whether this text needs an apostrophe before it to stay the same text, here or in Excel. */
bool cell_needs_guard(const char *text);

/* The text without its guard, if it has one. */
static inline const char *cell_unguarded(const char *cell)
{
    return cell[0] == '\'' && cell_needs_guard(cell + 1) ? cell + 1 : cell;
}

/* Drops the spaces at both ends. */
const char *cell_trim(const char *cell, size_t *length);

#endif
