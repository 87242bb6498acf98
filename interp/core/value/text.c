/* Strings. */
#include "core/value/text.h"

#include <string.h>

/* A word at a time. Each step is one-to-one, so a change within one word always shows. */
uint64_t polya_hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = polya_hash_mix(length), word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = polya_hash_mix(hash ^ word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)bytes[length - 1];
    return polya_hash_mix(hash ^ word);
}

polya_text *polya_text_new(const char *bytes, size_t length)
{
    polya_text *text = polya_object_new(&polya_text_type, sizeof *text + length + 1);
    if (text) {
        text->length = length;
        text->hash = polya_hash_bytes(bytes, length);
        if (length > 0)
            memcpy(text->bytes, bytes, length);
    }
    return text;
}

polya_text *polya_text_from(const char *string)
{
    return polya_text_new(string, strlen(string));
}

const char *polya_string(polya_value value)
{
    const polya_text *text = polya_as(value, &polya_text_type);
    return text ? text->bytes : nullptr;
}

static void describe(const void *object, FILE *out)
{
    const polya_text *text = object;
    fputc('"', out);
    for (size_t i = 0; i < text->length; i++) {
        const unsigned char byte = (unsigned char)text->bytes[i];
        if (byte < ' ' || byte == 0x7f)
            fprintf(out, "\\x%02x", byte);
        else
            fprintf(out, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    fputc('"', out);
}

const polya_type polya_text_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "string",
    .describe = describe,
};
