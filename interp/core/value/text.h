#ifndef POLYA_CORE_TEXT_H
#define POLYA_CORE_TEXT_H

#include "polya/data.h"

/* The hash that a text of these bytes has. Saved fingerprints depend on it, so it never changes. */
uint64_t polya_hash_bytes(const char *bytes, size_t length);

#endif
