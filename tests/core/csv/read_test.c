/* The CSV core on bytes in memory. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/csv/cell.h"
#include "core/csv/table.h"

static bool reads_as_strtod_does(const char *text)
{
    double number;
    return polya_cell_number(text, '.', &number) && number == strtod(text, nullptr);
}

Test(csv, numbers_round_as_the_c_library_rounds_them)
{
    char text[64];
    srand48(2);
    for (int i = 0; i < 200000; i++) {
        const double number = (drand48() - 0.5) * pow(10, (i % 7 ? 40 : 600) * (drand48() - 0.5));
        snprintf(text, sizeof text, "%.*g", 1 + i % 21, number);
        if (!reads_as_strtod_does(text))
            cr_assert_fail("%s", text);
    }
    static const char *const hard[] = {"9007199254740993.0", "9007199254740993.001",
                                       "4.9406564584124654e-324", "1.7976931348623157e308",
                                       "0.000000000000000000000000000001"};
    for (size_t i = 0; i < POLYA_COUNT(hard); i++)
        cr_assert(reads_as_strtod_does(hard[i]), "%s", hard[i]);
}

static size_t random_text(char *text)
{
    static const char *const pieces[] = {
        ",",    ";",    "\t", "\n", "\n", "\r",    "\"",         "'",
        " ",    "1",    "25", ".",  "a",  "NA",    "gene",       "\u00a0",
        "\xcc", "sep=", "e",  "-",  "#",  "total", "2024-01-31", "\ufeff"};
    char *end = text;
    for (long left = lrand48() % 30; left > 0; left--)
        end = stpcpy(end, pieces[(size_t)lrand48() % POLYA_COUNT(pieces)]);
    return (size_t)(end - text);
}

static bool is_rectangular(const polya_table *table)
{
    const polya_array *lines = polya_table_get(table, "lines").object;
    for (size_t j = 0; j < table->count; j++)
        if (polya_sequence_of(table->items[j])->count(table->items[j].object) != lines->count)
            return false;
    return true;
}

Test(csv, any_bytes_give_a_table_or_a_refusal)
{
    size_t tables = 0;
    srand48(3);
    for (int i = 0; i < 20000; i++) {
        char text[400];
        const size_t length = random_text(text);
        POLYA_SCRATCH char *exact = polya_duplicate(text, length, 1);
        const csv_options options = {.ignore_quotes = i % 2, .separator = i % 5 ? '\0' : ' '};
        POLYA_OWNED_VALUE table = {};
        const polya_status status = polya_csv_read(exact, length, &options, &table);
        if (status == POLYA_OK ? !is_rectangular(table.object) : status != POLYA_INVALID)
            cr_assert_fail("%.*s", (int)length, text);
        tables += status == POLYA_OK;
    }
    cr_assert_gt(tables, 1000);
}
