/* Tables as text: reading them as people save them, and writing them so that they read back. */
#ifndef POLYA_CORE_CSV_TABLE_H
#define POLYA_CORE_CSV_TABLE_H

#include "polya/data.h"

typedef enum csv_header { CSV_HEADER_UNKNOWN, CSV_HEADER_YES, CSV_HEADER_NO } csv_header;

/* {} decides everything from the text. */
typedef struct csv_options {
    char separator; /* '\n' makes each line one cell */
    char decimal;
    csv_header header;
    bool ignore_quotes;
    bool all_text;
    size_t skip;                /* lines to pass over at the top */
    size_t max_rows;            /* 0 for all */
    const char *encoding;       /* nullptr for UTF-8 */
    const polya_table *missing; /* the texts that mark a missing value, or nullptr for the usual */
} csv_options;

/*
 * Gives a table whose items are the columns, each an array or labels, and whose fields are `names`,
 * `lines` (each row's line in the text), `decimal`, `decimal_is_sure`, and `doubtful`: the header's
 * line, if nothing tells it from a row of data.
 */
polya_status polya_csv_read(const char *bytes, size_t length, const csv_options *options,
                            polya_value *result);

/* The columns are arrays or labels with `rows` items, and there is a text in `names` for each. */
polya_status polya_csv_write(FILE *out, const polya_table *names, const polya_table *columns,
                             size_t rows);

#endif
