/* The CSV reader on any bytes. The first one chooses its options. */
#include "core/csv/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char separators[] = {0, 0, 0, 0, ',', ';', '\t', '\n'};
    if (length == 0)
        return 0;
    const csv_options options = {
        .separator = separators[bytes[0] & 7],
        .header = (csv_header)((bytes[0] >> 3 & 3) % 3),
        .ignore_quotes = (bytes[0] >> 5 & 3) == 3,
        .all_text = bytes[0] >> 7,
    };
    POLYA_OWNED_VALUE table = {};
    (void)polya_csv_read((const char *)bytes + 1, length - 1, &options, &table);
    return 0;
}
