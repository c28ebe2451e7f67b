#include "support/prng.h"

uint64_t prng_next(struct prng *prng)
{
    /* SplitMix64: any seed, 0 included, gives a good sequence. */
    uint64_t value = prng->state += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

uint64_t prng_below(struct prng *prng, uint64_t bound)
{
    return prng_next(prng) % bound;
}

bool prng_one_in(struct prng *prng, uint64_t odds)
{
    return prng_below(prng, odds) == 0;
}

void prng_fill(struct prng *prng, void *bytes, size_t size)
{
    unsigned char *out = bytes;
    for (size_t i = 0; i < size; i++)
        out[i] = (unsigned char)prng_next(prng);
}
