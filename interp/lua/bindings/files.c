/* Files for the standard library: CSV in and out, and whole texts. */
#include <string.h>

#include "core/csv/table.h"
#include "lua/builtin.h"
#include "polya/file.h"

enum { SEPARATOR, DECIMAL, HEADER, SKIP, ROWS, MISSING, TEXT, QUOTES, ENCODING };

static const polya_param reading_options[] = {
    [SEPARATOR] = {"separator", "between cells", .optional = true,
                   .choices = POLYA_CHOICES(",", ";", "\t", "tab", "|", " ", "space", "none")},
    [DECIMAL] = {"decimal", "the decimal mark", .choices = POLYA_CHOICES(".", ","),
                 .optional = true},
    [HEADER] = {"header", "whether the first row has the names", POLYA_FLAG, .optional = true},
    [SKIP] = {"skip", "lines to pass over", POLYA_INTEGER, .range = POLYA_AT_LEAST(0),
              .optional = true},
    [ROWS] = {"rows", "the most rows to read", POLYA_INTEGER, .range = POLYA_AT_LEAST(1),
              .optional = true},
    [MISSING] = {"missing", "the marks of a missing value", POLYA_TABLE | POLYA_OR_ONE,
                 .optional = true},
    [TEXT] = {"text", "keep every cell as text", POLYA_FLAG, .optional = true},
    [QUOTES] = {"quotes", "whether quotes enclose cells", POLYA_FLAG,
                .fallback = POLYA_DEFAULT_FLAG(true)},
    [ENCODING] = {"encoding", "the file's encoding", POLYA_TEXT, .optional = true},
    {},
};

static csv_options options_from(const polya_value *given)
{
    static const char separators[] = ",;\t\t|  \n"; /* as in the choices */
    const csv_header header = given[HEADER].flag ? CSV_HEADER_YES : CSV_HEADER_NO;
    return (csv_options){
        .separator = (char)(given[SEPARATOR].object ? separators[(int)given[SEPARATOR].number] : 0),
        .decimal = (char)(given[DECIMAL].object ? polya_string(given[DECIMAL])[0] : 0),
        .header = polya_is_nil(given[HEADER]) ? CSV_HEADER_UNKNOWN : header,
        .ignore_quotes = !given[QUOTES].flag,
        .all_text = given[TEXT].flag,
        .skip = (size_t)given[SKIP].number,
        .max_rows = (size_t)given[ROWS].number,
        .encoding = polya_string(given[ENCODING]),
        .missing = given[MISSING].object,
    };
}

/* A mark may be given as a number, such as -99. */
static polya_status spell_markers(const polya_table *given, polya_table **markers)
{
    POLYA_NEED(*markers = polya_table_new(given->count));
    for (size_t i = 0; i < given->count; i++) {
        const polya_value mark = given->items[i];
        const polya_shown shown = polya_show(mark);
        const char *text = polya_string(mark) ? polya_string(mark) : shown.text;
        POLYA_TRY(polya_give(&(*markers)->items[i], polya_text_from(text)));
    }
    return POLYA_OK;
}

static polya_status read_csv(void *, const polya_value *args, polya_value *result)
{
    const char *path = polya_string(args[0]);
    csv_options options = options_from(polya_options(args[1]));
    POLYA_OWNED polya_table *markers = nullptr;
    if (options.missing)
        POLYA_TRY(spell_markers(options.missing, &markers));
    options.missing = markers;
    POLYA_SCRATCH char *bytes = nullptr;
    size_t length;
    POLYA_TRY(polya_read_file(path, &bytes, &length));
    const polya_status status = polya_csv_read(bytes, length, &options, result);
    if (status != POLYA_INVALID && status != POLYA_LIMIT)
        return status;
    return POLYA_FAIL(status, "%s: %s", strcmp(path, "-") ? path : "standard input",
                      polya_message());
}

static polya_status write_table(FILE *out, void *context)
{
    const polya_value *args = context;
    return polya_csv_write(out, args[1].object, args[2].object, (size_t)args[3].number);
}

static polya_status write_csv(void *, const polya_value *args, polya_value *)
{
    const polya_table *names = args[1].object, *columns = args[2].object;
    bool fit = names->count == columns->count;
    for (size_t j = 0; fit && j < columns->count; j++) {
        const polya_value column = columns->items[j];
        fit = (polya_as(column, &polya_array_type) || polya_as(column, &polya_labels_type)) &&
              (double)polya_sequence_of(column)->count(column.object) == args[3].number;
    }
    if (!fit)
        return POLYA_FAIL(POLYA_INVALID, "needs a name and %.0f rows for each column",
                          args[3].number);
    return polya_write_file(polya_string(args[0]), write_table, (void *)args);
}

static polya_status write_text(FILE *out, void *context)
{
    const polya_text *text = context;
    fwrite(text->bytes, 1, text->length, out);
    return POLYA_OK;
}

static polya_status write_file(void *, const polya_value *args, polya_value *)
{
    return polya_write_file(polya_string(args[0]), write_text, args[1].object);
}

static polya_status make_folder(void *, const polya_value *args, polya_value *)
{
    return polya_make_folder(polya_string(args[0]));
}

#define PATH {"path", "a file's path", POLYA_TEXT}

static const polya_function functions[] = {
    {"core.read_csv",
     {.summary = "The columns of a CSV file, with their names and lines."},
     POLYA_PARAMS(PATH, {"options", "how to read it", .fields = reading_options}),
     "table",
     read_csv},
    {"core.write_csv",
     {.summary = "Writes columns as CSV, atomically."},
     POLYA_PARAMS(PATH, {"names", "one for each column", POLYA_TABLE},
                  {"columns", "arrays or labels", POLYA_TABLE},
                  {"rows", "their length", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     nullptr,
     write_csv},
    {"core.write_file",
     {.summary = "Writes a text, atomically."},
     POLYA_PARAMS(PATH, {"text", "the contents", POLYA_TEXT}),
     nullptr,
     write_file},
    {"core.make_folder",
     {.summary = "Makes a folder and its parents."},
     POLYA_PARAMS(PATH),
     nullptr,
     make_folder},
    {},
};

POLYA_BUILTIN(files, .summary = "CSV and whole files.", .functions = functions);
