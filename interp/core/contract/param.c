/* Reading parameter declarations, and putting them into words. */
#include "polya/param.h"

#include <ctype.h>
#include <string.h>

size_t polya_param_count(const polya_param *params)
{
    size_t count = 0;
    while (params && params[count].name)
        count++;
    return count;
}

int polya_param_index(const polya_param *params, const char *name)
{
    for (int i = 0; params && params[i].name; i++)
        if (strcmp(params[i].name, name) == 0)
            return i;
    return -1;
}

bool polya_range_holds(polya_range range, double x)
{
    if (!range.left)
        return isfinite(x);
    return (range.left == '[' ? x >= range.low : x > range.low) &&
           (range.right == ']' ? x <= range.high : x < range.high);
}

static void describe_range(polya_range range, FILE *out)
{
    if (!range.left)
        return;
    if (isfinite(range.low) && isinf(range.high))
        fprintf(out, range.left == '[' ? " >= %g" : " > %g", range.low);
    else
        fprintf(out, " in %c%g, %g%c", range.left, range.low, range.high, range.right);
}

/* Writes one of the things allowed, after "or" unless it is the first. */
static void alternative(const char *words, size_t *written, FILE *out)
{
    fprintf(out, "%s%s", (*written)++ ? " or " : "", words);
}

static void describe_scalars(const polya_param *param, size_t *written, FILE *out)
{
    if (param->accepts & (POLYA_NUMBER | POLYA_INTEGER)) {
        const char *number = param->range.left ? "a number" : "a finite number";
        alternative(param->accepts & POLYA_NUMBER ? number : "a whole number", written, out);
        describe_range(param->range, out);
    }
    if (param->accepts & POLYA_FLAG)
        alternative("true or false", written, out);
    if (param->accepts & POLYA_TEXT && !param->choices)
        alternative("a string", written, out);
    for (const char *const *choice = param->choices; choice && *choice; choice++) {
        alternative("", written, out);
        fprintf(out, "\"%s\"", *choice);
    }
}

static void describe_containers(const polya_param *param, size_t *written, FILE *out)
{
    if (param->accepts & POLYA_ARRAY) {
        alternative(param->accepts & POLYA_WHOLE ? "a list of whole numbers" : "a list of numbers",
                    written, out);
        describe_range(param->range, out);
    }
    if (param->accepts & POLYA_MATRIX)
        alternative("a matrix", written, out);
    if (param->accepts & POLYA_LABELS)
        alternative("a list of labels", written, out);
    if (param->accepts & POLYA_TABLE || param->fields)
        alternative(param->fields ? "a table of named fields" : "a table", written, out);
}

static void describe_named(const char *name, size_t *written, FILE *out)
{
    alternative(strchr("aeiou", name[0]) ? "an " : "a ", written, out);
    fputs(name, out);
}

void polya_describe_allowed(const polya_param *param, FILE *out)
{
    size_t written = 0;
    describe_scalars(param, &written, out);
    describe_containers(param, &written, out);
    if (param->accepts & POLYA_CALLBACK)
        alternative("a function", &written, out);
    if (param->type)
        describe_named(param->type->name, &written, out);
    if (param->interface)
        describe_named(param->interface->name, &written, out);
    if (param->accepts & POLYA_ANY)
        alternative("any value", &written, out);
}

enum { LONGEST_NAME = 40 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The Damerau-Levenshtein distance, whatever the letter case: a swap of neighbours is one slip. */
static size_t count_slips(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    size_t slips[LONGEST_NAME + 1][LONGEST_NAME + 1] = {};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0)
                best = least(least(slips[i - 1][j], slips[i][j - 1]) + 1,
                             slips[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = least(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = best;
        }
    return slips[rows][columns];
}

const char *polya_nearest_name(const char *name, const char *const *candidates, size_t count)
{
    const size_t length = strlen(name), forgiven = (length + 1) / 3;
    const char *nearest = nullptr;
    size_t fewest = forgiven + 1;
    for (size_t i = 0; i < count; i++) {
        const bool begins_it = length >= 3 && strncmp(name, candidates[i], length) == 0;
        const size_t slips =
            least(count_slips(name, candidates[i]), begins_it ? forgiven : SIZE_MAX);
        if (slips < fewest) {
            fewest = slips;
            nearest = candidates[i];
        }
    }
    return nearest;
}
