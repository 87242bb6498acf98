/*
 * Random numbers on 64 bits throughout, since accidental ties would make false clusters. Every
 * sampler takes its generator as an argument.
 */
#ifndef POLYA_RANDOM_H
#define POLYA_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* xoshiro256++ (Blackman and Vigna, 2021). */
typedef struct polya_rng {
    uint64_t state[4];
} polya_rng;

/* Independent streams of one seed. A parallel task uses polya_rng_stream(key, its index). */
polya_rng polya_rng_stream(uint64_t seed, uint64_t index);

/* The generator behind `seed`, for the thread that runs Lua. Seeded by the system until set. */
polya_rng *polya_rng_default(void);
void polya_set_seed(uint64_t seed);
uint64_t polya_seed(void);

static inline uint64_t polya_rotate_left(uint64_t bits, int by)
{
    return bits << by | bits >> (64 - by);
}

static inline uint64_t polya_random_bits(polya_rng *rng)
{
    uint64_t *s = rng->state;
    const uint64_t bits = polya_rotate_left(s[0] + s[3], 23) + s[0];
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = polya_rotate_left(s[3], 45);
    return bits;
}

/* Strictly between 0 and 1. */
static inline double polya_random_uniform(polya_rng *rng)
{
    return (double)(int64_t)(polya_random_bits(rng) >> 11) * 0x1p-53 + 0x1p-55;
}

/* Uniform on 0 to bound - 1, to within bound / 2^64. */
static inline uint64_t polya_random_below(polya_rng *rng, uint64_t bound)
{
    return (uint64_t)(__extension__(unsigned __int128) polya_random_bits(rng) * bound >> 64);
}

#endif
