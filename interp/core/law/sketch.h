/*
 * Piecewise polynomials for a monotone function that is wanted at many points. Each power of two of
 * the argument is cut into 16 pieces, so that a number's leading bits name its piece. Only pieces
 * that hold many points are fitted, and only fits that reach rounding error are kept.
 */
#ifndef POLYA_CORE_LAW_SKETCH_H
#define POLYA_CORE_LAW_SKETCH_H

#include <stdint.h>
#include <string.h>

#include "polya/calculus.h"

enum { POLYA_SKETCH_TERMS = 12, POLYA_SKETCH_SHIFT = 48, POLYA_SKETCH_PIECES = 1 << 16 };

typedef struct polya_sketch_fit {
    uint32_t piece;
    double powers[POLYA_SKETCH_TERMS]; /* coefficients, for a position in [-1, 1] */
} polya_sketch_fit;

typedef struct polya_sketch {
    /* For each piece: before fitting, its number of points; after, 1 + its fit's index, or 0. */
    uint32_t *slots;
    polya_sketch_fit *fits;
} polya_sketch;

static inline uint64_t polya_sketch_bits(double t)
{
    uint64_t bits;
    memcpy(&bits, &t, sizeof bits);
    return bits;
}

polya_status polya_sketch_open(polya_sketch *sketch);
void polya_sketch_close(polya_sketch *sketch);

/* Notes that the function will be wanted at t. */
static inline void polya_sketch_expect(polya_sketch *sketch, double t)
{
    sketch->slots[polya_sketch_bits(t) >> POLYA_SKETCH_SHIFT]++;
}

/* Calls f from the pool. A function that `jumps` is fitted only where it is constant. */
polya_status polya_sketch_fit_pieces(polya_sketch *sketch, polya_curve *f, void *context,
                                     bool jumps);

/* False if t is in no fitted piece. */
static inline bool polya_sketch_read(const polya_sketch *sketch, double t, double *value)
{
    const uint64_t bits = polya_sketch_bits(t), width = UINT64_C(1) << POLYA_SKETCH_SHIFT;
    const uint32_t slot = sketch->slots[bits / width];
    if (slot == 0)
        return false;
    const double *powers = sketch->fits[slot - 1].powers;
    const double u = (double)(int64_t)(bits % width) * (2 / (double)width) - 1, square = u * u;
    double even = powers[POLYA_SKETCH_TERMS - 2], odd = powers[POLYA_SKETCH_TERMS - 1];
#pragma GCC unroll 8
    for (int k = POLYA_SKETCH_TERMS - 4; k >= 0; k -= 2) {
        even = even * square + powers[k];
        odd = odd * square + powers[k + 1];
    }
    *value = even + u * odd;
    return true;
}

#endif
