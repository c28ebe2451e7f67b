/* steps.h: an allowance of work. A step stands for about a nanosecond, but is counted from sizes
 * alone, so the same input runs out at the same point on every machine. */
#ifndef LEAT_SCHEMA_STEPS_H
#define LEAT_SCHEMA_STEPS_H
#include <stdbool.h>
#include <stdint.h>

/* For one check of a payload, one vetting of a document, or one comparison of two. */
#define STEPS_MAX INT64_C(1000000000)

/* False once the allowance is overdrawn, which it then stays. */
static inline bool steps_spend(int64_t *left, uint64_t cost)
{
    *left -= (int64_t)cost;
    return *left >= 0;
}

/* How many comparisons it takes to find one of `count` sorted things. */
static inline uint64_t steps_to_search(uint64_t count)
{
    return 64 - (uint64_t)__builtin_clzll(count | 1);
}
#endif
