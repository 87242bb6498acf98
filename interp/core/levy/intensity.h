/* The spaces on which intensities live. */
#ifndef POLYA_CORE_LEVY_INTENSITY_H
#define POLYA_CORE_LEVY_INTENSITY_H

#include "polya/levy.h"

/* A nullptr base stands for labels. */
bool levy_same_base(const polya_law *a, const polya_law *b);
polya_status levy_check_spaces(const polya_law *first, const polya_law *second);

#endif
