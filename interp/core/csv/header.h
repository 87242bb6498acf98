/* Tells a row of names from a row of data. */
#ifndef POLYA_CORE_CSV_HEADER_H
#define POLYA_CORE_CSV_HEADER_H

#include "core/csv/grid.h"

/* From the weakest evidence to the strongest. */
typedef enum csv_evidence {
    EVIDENCE_NONE,
    EVIDENCE_UNLIKE_DATA, /* a cell of another form than all below it */
    EVIDENCE_LIKE_DATA,   /* a number above numbers, or a label that recurs */
    EVIDENCE_COMMON_NAME, /* "species" */
    EVIDENCE_ABOVE_NUMBERS
} csv_evidence;

/* Weighs the first row against the others, of which it reads CSV_SAMPLE_ROWS at most. */
csv_evidence csv_weigh_header(const csv_row *rows, size_t count, size_t width,
                              const csv_options *options);

/* A number with either decimal mark, or a date. */
bool csv_is_quantity(const char *cell);

#endif
