/* Objects as bytes and back; docs/saving.md gives the format. */
#ifndef POLYA_CORE_CODEC_H
#define POLYA_CORE_CODEC_H

#include "polya/param.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the format is little-endian");

/* Saved files hold these numbers, so they never change. */
typedef enum polya_code {
    POLYA_CODE_NIL = 0,
    POLYA_CODE_FALSE = 1,
    POLYA_CODE_TRUE = 2,
    POLYA_CODE_INTEGER = 3,
    POLYA_CODE_NUMBER = 4,
    POLYA_CODE_TEXT = 5,
    POLYA_CODE_ARRAY = 6,
    POLYA_CODE_MATRIX = 7,
    POLYA_CODE_LABELS = 8,
    POLYA_CODE_TABLE = 9,
    POLYA_CODE_FUNCTION = 10,
    POLYA_CODE_OBJECT = 11
} polya_code;

/* Above the nesting of any model, and far below what the C stack holds. */
enum { POLYA_CODEC_DEPTH = 1000 };

/*
 * Functions are not written. Each is appended to `functions` under the name of the field that held
 * it, and the bytes have only its position there.
 */
polya_status polya_encode(polya_value value, polya_table *functions, polya_text **bytes);
/* `functions` has them as its items. Safe on any bytes. */
polya_status polya_decode(const char *bytes, size_t length, const polya_table *functions,
                          polya_value *value);

#endif
