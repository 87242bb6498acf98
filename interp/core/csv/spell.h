/* Numbers as the text of a cell, which reads back to the same bits. */
#ifndef POLYA_CORE_CSV_SPELL_H
#define POLYA_CORE_CSV_SPELL_H

#include <stddef.h>

enum { SPELLING_SIZE = 32 };

/* With 15 digits if they read back, as they do for typed data, or else 17. Returns the length. */
size_t spell_number(double number, char text[SPELLING_SIZE]);

#endif
