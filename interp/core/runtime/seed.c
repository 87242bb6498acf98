/* Seeds, streams and the default generator. */
#include "polya/random.h"

#include <sys/random.h>
#include <time.h>

#include "polya/value.h"

static bool seeded;
static uint64_t current_seed;
static polya_rng default_rng;

polya_rng polya_rng_stream(uint64_t seed, uint64_t index)
{
    polya_rng rng;
    uint64_t bits = polya_hash_mix(seed);
    for (size_t word = 0; word < POLYA_COUNT(rng.state); word++) {
        bits = polya_hash_mix(bits ^ polya_hash_mix(index + word));
        rng.state[word] = bits;
        bits += seed;
    }
    return rng;
}

void polya_set_seed(uint64_t seed)
{
    seeded = true;
    current_seed = seed;
    default_rng = polya_rng_stream(seed, 0);
}

/* 48 bits, so that a seed survives being printed, or read into R as a double. */
static uint64_t system_seed(void)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        bits = polya_hash_mix((uint64_t)time(nullptr));
    return bits >> 16;
}

uint64_t polya_seed(void)
{
    if (!seeded)
        polya_set_seed(system_seed());
    return current_seed;
}

polya_rng *polya_rng_default(void)
{
    polya_seed();
    return &default_rng;
}
