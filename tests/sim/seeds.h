/* seeds.h: runs a scenario once for each seed, and names the seed that fails.
 * LEAT_SIM_SEEDS is how many, from LEAT_SIM_FIRST_SEED on. LEAT_SIM_SEED runs only that one, and
 * prints the nodes' warnings. */
#ifndef LEAT_TESTS_SEEDS_H
#define LEAT_TESTS_SEEDS_H
#include <inttypes.h>
#include <stdbool.h>

#include "base/macros.h"
#include "support/unit.h"

#define EXPECT(condition, ...) ((condition) ? (void)0 : seed_fails(__FILE__, __LINE__, __VA_ARGS__))

struct scenario {
    const char *name;
    void (*run)(uint64_t seed);
};

#define SCENARIO(function) ((struct scenario){#function, function})

/* Returns the number of scenarios that failed. */
int seeds_run(const char *program, const struct scenario *scenarios, size_t count);
bool seeds_are_traced(void);
PRINTF_LIKE(3) _Noreturn void seed_fails(const char *file, int line, const char *format, ...);
#endif
