/* Keeping a tally's spectrum. */
#ifndef POLYA_CORE_SPECTRUM_H
#define POLYA_CORE_SPECTRUM_H

#include "polya/tally.h"

/* Makes room for this many classes. */
polya_status spectrum_reserve(polya_tally *tally, size_t size);
/* One label's count goes from `from`, which may be 0, up to `to`. Needs room for one more class. */
void spectrum_move(polya_tally *tally, double from, double to);
/* From classes in any order, which may repeat or be empty. nullptr `labels` are all 1. */
polya_status spectrum_set(polya_tally *tally, const double *times, const double *labels,
                          size_t size);
polya_status spectrum_check_total(double n);

#endif
