/* printf is exact but slow, so it gets only the numbers that need an exponent. */
#include "core/csv/spell.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "core/csv/cell.h"

static size_t spell_by_printf(double number, char text[SPELLING_SIZE])
{
    if (!isfinite(number))
        return (size_t)(stpcpy(text, isnan(number) ? "NA" : number > 0 ? "Inf" : "-Inf") - text);
    double back;
    int length = snprintf(text, SPELLING_SIZE, "%.*g", DBL_DIG, number);
    if (!polya_cell_number(text, '.', &back) || back != number) /* long integers read as ids */
        length = snprintf(text, SPELLING_SIZE, fabs(number) < 0x1p53 ? "%.17g" : "%.16e", number);
    return (size_t)length;
}

/* The number `digits` / 10^`decimals`, without zeros at the end of its fraction. */
static size_t spell_decimal(bool negative, uint64_t digits, int decimals, char *text)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char backwards[SPELLING_SIZE], *end = backwards + SPELLING_SIZE, *start = end;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (negative)
        *--start = '-';
    memcpy(text, start, (size_t)(end - start));
    return (size_t)(end - start);
}

/*
 * Dividing 15 digits by an exact power of ten rounds as reading them does. A long double gets 17
 * digits to within 0.51 of the last, and 0.55 is near enough to read back.
 */
size_t spell_number(double number, char text[SPELLING_SIZE])
{
    const double size = fabs(number);
    if (!(size == 0 || (size >= 1e-4 && size < 1e15)) || LDBL_MANT_DIG < 64)
        return spell_by_printf(number, text);
    if (size == (double)(int64_t)size)
        return spell_decimal(signbit(number), (uint64_t)size, 0, text);
    int decimals = 0;
    double power = 1;
    for (; size * power < 1e14; decimals++)
        power *= 10;
    const int64_t short_digits = (int64_t)(size * power + 0.5);
    if ((double)short_digits / power == size)
        return spell_decimal(number < 0, (uint64_t)short_digits, decimals, text);
    const long double long_digits = (long double)size * (100 * power);
    return spell_decimal(number < 0, (uint64_t)llrintl(long_digits), decimals + 2, text);
}
