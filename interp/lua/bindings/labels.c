/* The verbs of a text column: its distinct labels, and its reading as numbers or dates. */
#include <stdlib.h>
#include <string.h>

#include "core/csv/cell.h"
#include "lua/builtin.h"

static polya_status distinct(void *self, const polya_value *, polya_value *result)
{
    const polya_labels *labels = self;
    POLYA_SCRATCH bool *seen = polya_alloc_zeroed(labels->levels->count, sizeof *seen);
    POLYA_SCRATCH size_t *firsts = polya_alloc(labels->levels->count, sizeof *firsts);
    POLYA_NEED(seen && firsts);
    size_t count = 0;
    for (size_t i = 0; i < labels->count; i++) {
        const uint32_t code = labels->codes[i];
        if (!seen[code] && !polya_is_nil(labels->levels->items[code]))
            firsts[count++] = i;
        seen[code] = true;
    }
    return polya_select(polya_wrap(labels), firsts, count, result);
}

/* Reads one text, or fails. `decimal` is the decimal mark. */
typedef bool reader(const char *text, char decimal, double *number);

static bool read_number(const char *text, char decimal, double *number)
{
    return polya_cell_number(text, decimal, number);
}

static bool read_date(const char *text, char, double *year)
{
    return cell_date(text, year);
}

/* Reads each level once. Returns the index of the first label that does not read, or the count. */
static size_t read_all(const polya_labels *labels, reader *read, char decimal, double *by_level,
                       double *numbers)
{
    for (size_t i = 0; i < labels->count; i++) {
        const polya_value level = labels->levels->items[labels->codes[i]];
        const char *text = polya_string(level);
        double *known = &by_level[labels->codes[i]];
        if (!text)
            *known = polya_is_nil(level) ? NAN : level.number;
        else if (*known == 0 && cell_is_missing(text, nullptr, true))
            *known = NAN;
        else if (*known == 0 && !read(text, decimal, known))
            return i;
        numbers[i] = *known;
    }
    return labels->count;
}

/* Gives an array, or else the index of the first label that does not read. */
static polya_status convert(const polya_labels *labels, reader *read, char decimal,
                            polya_value *result)
{
    POLYA_SCRATCH double *by_level = polya_alloc_zeroed(labels->levels->count, sizeof *by_level);
    POLYA_OWNED polya_array *numbers = polya_array_new(labels->count);
    POLYA_NEED(by_level && numbers);
    const size_t index = read_all(labels, read, decimal, by_level, numbers->values);
    *result =
        index < labels->count ? polya_integer((double)index + 1) : polya_wrap(POLYA_STEAL(numbers));
    return POLYA_OK;
}

static polya_status convert_or_refuse(const polya_labels *labels, reader *read, char decimal,
                                      const char *wanted, polya_value *result)
{
    POLYA_TRY(convert(labels, read, decimal, result));
    if (result->object)
        return POLYA_OK;
    const size_t row = (size_t)result->number;
    return POLYA_FAIL(POLYA_INVALID, "row %zu has %s, which is not %s", row,
                      polya_show(labels->levels->items[labels->codes[row - 1]]).text, wanted);
}

static polya_status numbers(void *self, const polya_value *args, polya_value *result)
{
    return convert_or_refuse(self, read_number, polya_string(args[0])[0], "a number", result);
}

static polya_status years(void *self, const polya_value *, polya_value *result)
{
    return convert_or_refuse(self, read_date, '.', "a date such as 2024-01-31", result);
}

static polya_status try_numbers(void *, const polya_value *args, polya_value *result)
{
    return convert(args[0].object, read_number, polya_string(args[1])[0], result);
}

static polya_status try_years(void *, const polya_value *args, polya_value *result)
{
    return convert(args[0].object, read_date, '.', result);
}

static bool is_missing(polya_value column, size_t index)
{
    const polya_labels *labels = polya_as(column, &polya_labels_type);
    return labels ? polya_is_nil(labels->levels->items[labels->codes[index]])
                  : isnan(polya_points_of(column).values[index]);
}

static polya_status find_rows(polya_value column, bool missing, polya_value *result)
{
    const size_t count = polya_sequence_of(column)->count(column.object);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll_every(i, 0));
        total += is_missing(column, i) == missing;
    }
    polya_array *rows = polya_array_new(total);
    POLYA_TRY(polya_give(result, rows));
    for (size_t i = 0, found = 0; found < total; i++) {
        POLYA_TRY(polya_poll_every(i, 0));
        if (is_missing(column, i) == missing)
            rows->values[found++] = (double)i + 1;
    }
    return POLYA_OK;
}

static polya_status missing_rows(void *self, const polya_value *, polya_value *result)
{
    return find_rows(polya_wrap(self), true, result);
}

static polya_status present_rows(void *, const polya_value *args, polya_value *result)
{
    return find_rows(args[0], false, result);
}

/* Numbers come before strings, and those go by their bytes. */
static int compare_levels(const void *first, const void *second)
{
    const polya_value a = **(const polya_value *const *)first;
    const polya_value b = **(const polya_value *const *)second;
    const char *a_text = polya_string(a), *b_text = polya_string(b);
    if (a_text && b_text)
        return strcmp(a_text, b_text);
    return a_text || b_text ? (a_text ? 1 : -1) : (a.number > b.number) - (a.number < b.number);
}

static polya_status rank_levels(const polya_table *levels, double *level_ranks)
{
    POLYA_SCRATCH const polya_value **sorted = polya_alloc(levels->count, sizeof *sorted);
    POLYA_NEED(sorted);
    size_t count = 0;
    for (size_t i = 0; i < levels->count; i++) {
        level_ranks[i] = NAN;
        if (!polya_is_nil(levels->items[i]))
            sorted[count++] = &levels->items[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_levels);
    for (size_t i = 0; i < count; i++)
        level_ranks[sorted[i] - levels->items] = (double)i;
    return POLYA_OK;
}

static polya_status ranks(void *, const polya_value *args, polya_value *result)
{
    const polya_labels *labels = args[0].object;
    POLYA_SCRATCH double *level_ranks = polya_alloc(labels->levels->count, sizeof *level_ranks);
    polya_array *ranked = polya_array_new(labels->count);
    POLYA_TRY(polya_give(result, ranked));
    POLYA_NEED(level_ranks);
    POLYA_TRY(rank_levels(labels->levels, level_ranks));
    for (size_t i = 0; i < labels->count; i++) {
        POLYA_TRY(polya_poll_every(i, labels->count));
        ranked->values[i] = level_ranks[labels->codes[i]];
    }
    return POLYA_OK;
}

#define DECIMAL                                                                                    \
    {"decimal", "the decimal mark", .choices = POLYA_CHOICES(".", ","),                            \
     .fallback = POLYA_DEFAULT(0)}
#define LABELS {"labels", "a text column", POLYA_LABELS | POLYA_UNCHECKED}
#define EXAMPLE(items, code) .example = "local x = frame{{\"x\", {" items "}}}.x\n" code

static const polya_function methods[] = {
    {"distinct",
     {"Each label once, in order of first appearance.",
      EXAMPLE("\"b\", \"a\", \"b\"", "print(x:distinct())")},
     nullptr,
     "labels",
     distinct},
    {"numbers",
     {"Reads the labels as numbers, or names the first row that is none.",
      EXAMPLE("\"007\", \"2.5\"", "print(x:numbers())")},
     POLYA_PARAMS(DECIMAL),
     "array",
     numbers},
    {"years",
     {"Reads dates as decimal years.",
      "A date starts with its year: 2024-01-31, 2024/01/31, 2024-01, or 2024-01-31T09:30:00Z.",
      EXAMPLE("\"2024-01-01\", \"2024-07-02\"", "print(x:years())")},
     nullptr,
     "array",
     years},
    {},
};

static const polya_function of_any_column[] = {
    {"missing",
     {"The indices of the missing values.", .example = "print(array{1, 0 / 0, 3}:missing())"},
     nullptr,
     "array",
     missing_rows},
    {},
};

static const polya_function functions[] = {
    {"core.ranks",
     {.summary = "Numbers that sort as the labels do."},
     POLYA_PARAMS(LABELS),
     "array",
     ranks},
    {"core.present",
     {.summary = "The indices of the values that are not missing."},
     POLYA_PARAMS({"column", "numbers or text", POLYA_ARRAY | POLYA_LABELS | POLYA_UNCHECKED}),
     "array",
     present_rows},
    {"core.try_numbers",
     {.summary = "An array, or the index of the first label that is no number."},
     POLYA_PARAMS(LABELS, DECIMAL),
     "array|integer",
     try_numbers},
    {"core.try_years",
     {.summary = "An array, or the index of the first label that is no date."},
     POLYA_PARAMS(LABELS),
     "array|integer",
     try_years},
    {},
};

POLYA_BUILTIN(labels, .summary = "Text columns.", .functions = functions,
              .extensions = POLYA_EXTENSIONS({&polya_labels_type, .methods = methods},
                                             {&polya_labels_type, .methods = of_any_column},
                                             {&polya_array_type, .methods = of_any_column}));
