/* Turns a file's bytes into text in one form, so that equal labels have equal bytes. */
#include <stdlib.h>
#include <string.h>
#include <uniconv.h>
#include <uninorm.h>
#include <unistr.h>

#include "core/csv/grid.h"
#include "polya/work.h"

#define BYTE_ORDER_MARK "\ufeff"

static void replace_text(csv_text *text, char *bytes, size_t length)
{
    polya_free(text->owned);
    *text = (csv_text){bytes, length, 1, bytes};
}

/* Takes over what libunistring allocated. */
static polya_status adopt(csv_text *text, uint8_t *converted, size_t length)
{
    char *copy = polya_duplicate(converted, length, 1);
    free(converted);
    POLYA_NEED(copy);
    replace_text(text, copy, length);
    return POLYA_OK;
}

static polya_status convert(csv_text *text, const char *encoding)
{
    size_t length = 0;
    uint8_t *converted = u8_conv_from_encoding(encoding, iconveh_error, text->bytes, text->length,
                                               nullptr, nullptr, &length);
    if (!converted)
        return POLYA_FAIL(POLYA_INVALID, "it cannot be read in the encoding '%s'", encoding);
    return adopt(text, converted, length);
}

static polya_status unify_line_ends(csv_text *text)
{
    const char *from = text->bytes, *end = from + text->length;
    if (!memchr(from, '\r', text->length))
        return POLYA_OK;
    char *unified = polya_alloc(text->length, 1), *to = unified;
    POLYA_NEED(unified);
    for (const char *found; (found = memchr(from, '\r', (size_t)(end - from))); from = found + 1) {
        to = mempcpy(to, from, (size_t)(found - from));
        if (found + 1 == end || found[1] != '\n')
            *to++ = '\n';
    }
    to = mempcpy(to, from, (size_t)(end - from));
    replace_text(text, unified, (size_t)(to - unified));
    return POLYA_OK;
}

POLYA_VECTORIZED static unsigned char largest_byte(const unsigned char *bytes, size_t length)
{
    unsigned char largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < length; i++)
        largest = bytes[i] > largest ? bytes[i] : largest;
    return largest;
}

static polya_status not_text(const csv_text *text, const char *fault)
{
    size_t line = 1;
    for (const char *c = text->bytes; c < fault; c++)
        line += *c == '\n';
    return POLYA_FAIL(POLYA_INVALID,
                      "line %zu is not UTF-8 text (it has the byte 0x%02X): save the table as "
                      "\"CSV UTF-8\", or set the option encoding, as to \"cp1252\" or \"UTF-16\"",
                      line, (unsigned char)*fault);
}

static polya_status check_and_compose(csv_text *text)
{
    enum { FIRST_NON_ASCII = 0x80, FIRST_COMBINING = 0xCC }; /* the lead byte of U+0300 */
    const uint8_t *bytes = (const uint8_t *)text->bytes;
    const unsigned char largest = largest_byte(bytes, text->length);
    const void *fault = memchr(bytes, '\0', text->length);
    if (!fault && largest >= FIRST_NON_ASCII)
        fault = u8_check(bytes, text->length);
    if (fault)
        return not_text(text, fault);
    if (largest < FIRST_COMBINING)
        return POLYA_OK;
    size_t length = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, bytes, text->length, nullptr, &length);
    return composed ? adopt(text, composed, length) : POLYA_FAIL(POLYA_NO_MEMORY, "out of memory");
}

polya_status csv_decode(const char *bytes, size_t length, const char *encoding, csv_text *text)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    *text = (csv_text){bytes, length, 1, nullptr};
    if (encoding && length > 0)
        POLYA_TRY(convert(text, encoding));
    if (text->length >= mark && memcmp(text->bytes, BYTE_ORDER_MARK, mark) == 0) {
        text->bytes += mark;
        text->length -= mark;
    }
    POLYA_TRY(unify_line_ends(text));
    return check_and_compose(text);
}
