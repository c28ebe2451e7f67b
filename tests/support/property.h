/* property.h: a test that runs once for each seed, and names the seed that fails it. */
#ifndef LEAT_TESTS_PROPERTY_H
#define LEAT_TESTS_PROPERTY_H
#include "support/prng.h"
#include "support/unit.h"

struct property {
    void (*check)(struct prng *prng);
    uint64_t seed_count;
};

#define PROPERTY(name) static void name(struct prng *prng)
/* Its entry in a list of tests. */
#define PROPERTY_TEST(name, seed_count) property_test(#name, &(struct property){name, seed_count})

struct CMUnitTest property_test(const char *name, struct property *property);
#endif
