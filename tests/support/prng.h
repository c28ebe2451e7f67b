/* prng.h: seeded randomness, so that a failing test replays from its seed. */
#ifndef LEAT_TESTS_PRNG_H
#define LEAT_TESTS_PRNG_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct prng {
    uint64_t state;
};

uint64_t prng_next(struct prng *prng);
/* From 0 to bound - 1. */
uint64_t prng_below(struct prng *prng, uint64_t bound);
bool prng_one_in(struct prng *prng, uint64_t odds);
void prng_fill(struct prng *prng, void *bytes, size_t size);
#endif
