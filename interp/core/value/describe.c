/* The short summaries that values print as. */
#include "core/value/describe.h"

#include <string.h>

enum { SHOWN_FIRST = 6, SHOWN_LAST = 2 };

static void describe_number(double number, FILE *out)
{
    if (isnan(number))
        fputs("nan", out);
    else
        fprintf(out, number == trunc(number) && fabs(number) < 1e15 ? "%.0f" : "%.6g", number);
}

static void describe_state(const polya_object *object, FILE *out)
{
    polya_value fields[POLYA_MAX_PARAMS] = {};
    fputs(object->type->name, out);
    if (object->type->write && object->type->write(object, fields) == POLYA_OK)
        polya_describe_fields(object->type->state, fields, out);
    polya_values_clear(fields, POLYA_MAX_PARAMS);
}

void polya_describe(polya_value value, FILE *out)
{
    const polya_object *object = value.object;
    if (object && object->type->describe)
        object->type->describe(object, out);
    else if (object)
        describe_state(object, out);
    else if (polya_is_number(value))
        describe_number(value.number, out);
    else
        fputs(polya_is_nil(value) ? "nil" : value.flag ? "true" : "false", out);
}

void polya_describe_fields(const polya_param *params, const polya_value *values, FILE *out)
{
    const char *separator = "";
    fputc('{', out);
    for (size_t i = 0; i < polya_param_count(params); i++) {
        if (polya_is_nil(values[i]))
            continue;
        fprintf(out, "%s%s = ", separator, params[i].name);
        const polya_matrix *matrix = polya_as(values[i], &polya_matrix_type);
        if (matrix) /* its rows would break the line */
            fprintf(out, "<%zu x %zu matrix>", matrix->rows, matrix->columns);
        else
            polya_describe(values[i], out);
        separator = ", ";
    }
    fputc('}', out);
}

void polya_describe_items(const void *object, FILE *out)
{
    const polya_sequence *sequence = polya_sequence_of(polya_wrap(object));
    const size_t count = sequence->count(object);
    fputc('{', out);
    for (size_t i = 0; i < count; i++) {
        if (i == SHOWN_FIRST && count > SHOWN_FIRST + SHOWN_LAST + 2) {
            fprintf(out, ", ... %zu more ...", count - SHOWN_FIRST - SHOWN_LAST);
            i = count - SHOWN_LAST;
        }
        POLYA_OWNED_VALUE item = {};
        fputs(i > 0 ? ", " : "", out);
        if (sequence->item(object, i, &item) == POLYA_OK)
            polya_describe(item, out);
    }
    fputc('}', out);
}

/* Ends the text with "..." where it fills the buffer or has a second line. */
static void cut_short(polya_shown *shown)
{
    const size_t room = sizeof shown->text - sizeof "...";
    size_t end = strcspn(shown->text, "\n");
    if (end <= room && shown->text[end] == '\0')
        return;
    end = end < room ? end : room;
    while (end > 0 && (shown->text[end] & 0xC0) == 0x80) /* inside a UTF-8 character */
        end--;
    memcpy(shown->text + end, "...", sizeof "...");
}

polya_shown polya_show(polya_value value)
{
    polya_shown shown = {};
    FILE *out = fmemopen(shown.text, sizeof shown.text - 1, "w");
    if (!out)
        return shown;
    if (polya_is_number(value) && !isnan(value.number))
        fprintf(out, "%.15g", value.number); /* a bound may be missed in the last digit */
    else
        polya_describe(value, out);
    fclose(out);
    cut_short(&shown);
    return shown;
}
