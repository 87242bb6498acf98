/* Numbers, dates and missing values as they are spelled in cells. */
#include "core/csv/cell.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define MINUS_SIGN "\u2212"
#define NARROW_SPACE "\u202f"

enum { MAX_NUMBER_LENGTH = 400, EXACT_DIGITS = 19, EXACT_POWERS = 22, MAX_EXPONENT = 100000 };

/* A number on its way in: its value is `mantissa` times 10^`exponent`, if the digits fit. */
typedef struct scanner {
    const char *next;
    uint64_t mantissa;
    long exponent, digits;
} scanner;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return text[0] == prefix[0] && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool take(scanner *in, const char *prefix)
{
    const bool found = starts_with(in->next, prefix);
    in->next += found ? strlen(prefix) : 0;
    return found;
}

static inline long take_digits(scanner *in)
{
    const char *start = in->next;
    for (; is_digit(*in->next); in->next++)
        in->mantissa = in->mantissa * 10 + (uint64_t)(*in->next - '0');
    in->digits += in->next - start;
    return in->next - start;
}

static inline bool take_group_mark(scanner *in, char decimal)
{
    return take(in, decimal == '.' ? "," : ".") || take(in, NO_BREAK_SPACE) ||
           take(in, NARROW_SPACE);
}

static inline bool take_exponent(scanner *in)
{
    const bool negative = take(in, "-");
    if (!negative)
        take(in, "+");
    const char *start = in->next;
    long power = 0;
    for (; is_digit(*in->next) && power < MAX_EXPONENT; in->next++)
        power = power * 10 + (*in->next - '0');
    in->exponent += negative ? -power : power;
    return in->next > start;
}

/* Hands the bare digits to the C library. */
static double convert_slowly(const char *start, long digits, long exponent)
{
    char plain[MAX_NUMBER_LENGTH + 32];
    for (long length = 0; length < digits; start++)
        if (is_digit(*start))
            plain[length++] = *start;
    snprintf(plain + digits, sizeof plain - (size_t)digits, "e%ld", exponent);
    return strtod(plain, nullptr);
}

/*
 * Clinger (1990): one operation on exact operands rounds correctly. For up to 19 digits that holds
 * in a long double, and rounding it again is safe unless it lies midway between two doubles.
 */
static inline double convert(const scanner *in, const char *start)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (in->digits > EXACT_DIGITS || labs(in->exponent) > EXACT_POWERS)
        return convert_slowly(start, in->digits, in->exponent);
    const double power = powers[labs(in->exponent)];
    if (in->mantissa <= UINT64_C(1) << DBL_MANT_DIG)
        return in->exponent < 0 ? (double)in->mantissa / power : (double)in->mantissa * power;
    const long double mantissa = (long double)in->mantissa;
    const long double wide = in->exponent < 0 ? mantissa / power : mantissa * power;
    const double near = (double)wide;
    const long double mirrored = wide + (wide - near);
    const bool midway = mirrored != near && mirrored == (double)mirrored;
    return LDBL_MANT_DIG < 64 || midway ? convert_slowly(start, in->digits, in->exponent) : near;
}

static unsigned read_unsigned(scanner in, char decimal, double *number)
{
    const char *start = in.next;
    const long leading = take_digits(&in);
    unsigned seen = CELL_NUMBER;
    while (leading >= 1 && leading <= 3 && *start != '0' && take_group_mark(&in, decimal)) {
        if (take_digits(&in) != 3)
            return 0;
        seen |= CELL_GROUPED;
    }
    const bool inexact = in.digits > EXACT_DIGITS || in.mantissa > UINT64_C(1) << DBL_MANT_DIG;
    if (*in.next == '\0' && (inexact || (leading > 1 && *start == '0')))
        seen |= CELL_IDENTIFIER;
    if (take(&in, decimal == '.' ? "." : ","))
        in.exponent = -take_digits(&in);
    if ((take(&in, "e") || take(&in, "E")) && !take_exponent(&in))
        return 0;
    if (*in.next != '\0' || in.digits == 0 || in.digits > MAX_NUMBER_LENGTH)
        return 0;
    *number = convert(&in, start);
    return isfinite(*number) ? seen : 0;
}

unsigned polya_cell_number(const char *cell, char decimal, double *number)
{
    scanner in = {.next = cell};
    const bool negative = take(&in, "-") || take(&in, MINUS_SIGN);
    if (!negative)
        take(&in, "+");
    double size = INFINITY;
    unsigned seen = CELL_NUMBER;
    if (is_digit(*in.next) ||
        (strcasecmp(in.next, "inf") != 0 && strcasecmp(in.next, "infinity") != 0))
        seen = read_unsigned(in, decimal, &size);
    *number = negative ? -size : size;
    return seen;
}

static bool read_calendar(const char *cell, struct tm *date)
{
    static const char *const formats[] = {
        "%Y-%m-%d",          "%Y/%m/%d",           "%Y-%m",
        "%Y-%m-%d %H:%M",    "%Y-%m-%d %H:%M:%S",  "%Y-%m-%dT%H:%M",
        "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"};
    for (size_t i = 0; i < POLYA_COUNT(formats); i++) {
        *date = (struct tm){.tm_mday = 1};
        const char *rest = strptime(cell, formats[i], date);
        if (rest && *rest == '\0')
            return true;
    }
    return false;
}

bool cell_date(const char *cell, double *year)
{
    struct tm date;
    if (strspn(cell, "0123456789") != 4 || !read_calendar(cell, &date))
        return false;
    const int day = date.tm_mday;
    const long offset = date.tm_gmtoff;
    const time_t moment = timegm(&date) - offset;
    const time_t start = timegm(&(struct tm){.tm_year = date.tm_year, .tm_mday = 1});
    const time_t end = timegm(&(struct tm){.tm_year = date.tm_year + 1, .tm_mday = 1});
    *year = 1900 + date.tm_year + (double)(moment - start) / (double)(end - start);
    return date.tm_mday == day; /* timegm turns 30 February into March */
}

static bool is_among(const char *cell, const char *const *words,
                     int (*compare)(const char *, const char *))
{
    for (; *words; words++)
        if (compare(cell, *words) == 0)
            return true;
    return false;
}

bool cell_is_missing(const char *cell, const polya_table *markers, bool among_numbers)
{
    /* In lower case some of these are words, and so are missing only among numbers. */
    static const char *const usual[] = {"NA",    "N/A",     "n/a",     "NaN",   "NULL",
                                        "#N/A",  "#DIV/0!", "#VALUE!", "#REF!", "#NAME?",
                                        "#NUM!", "#NULL!",  "<NA>",    nullptr};
    static const char *const numeric[] = {"-",    ".",      "?",      "-nan",
                                          "none", "\u2013", "\u2014", nullptr};
    if (cell[0] == '\0')
        return true;
    if (!markers)
        return among_numbers
                   ? is_among(cell, usual, strcasecmp) || is_among(cell, numeric, strcasecmp)
                   : is_among(cell, usual, strcmp);
    for (size_t i = 0; i < markers->count; i++)
        if (strcmp(cell, polya_string(markers->items[i])) == 0)
            return true;
    return false;
}

static inline size_t space_at(const char *text, size_t length)
{
    if (length >= 1 && (text[0] == ' ' || text[0] == '\t'))
        return 1;
    return length >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

const char *cell_trim(const char *cell, size_t *length)
{
    size_t end = *length, start = 0;
    while (space_at(cell + start, end - start))
        start += space_at(cell + start, end - start);
    for (;;) {
        if (end - start >= 1 && space_at(cell + end - 1, 1))
            end -= 1;
        else if (end - start >= 2 && space_at(cell + end - 2, 2) == 2)
            end -= 2;
        else
            break;
    }
    *length = end - start;
    return cell + start;
}

bool cell_needs_guard(const char *text)
{
    text += strspn(text, "'");
    double number;
    size_t trimmed = strlen(text);
    cell_trim(text, &trimmed);
    return cell_is_missing(text, nullptr, true) || strchr("=+-@`\r\n", text[0]) ||
           trimmed < strlen(text) || strstr(text, NO_BREAK_SPACE) ||
           polya_cell_number(text, '.', &number) || polya_cell_number(text, ',', &number);
}
