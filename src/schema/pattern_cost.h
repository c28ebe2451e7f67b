/* pattern_cost.h: the worst that a search with a pattern can cost, whatever the text. */
#ifndef LEAT_SCHEMA_PATTERN_COST_H
#define LEAT_SCHEMA_PATTERN_COST_H
#include "base/slice.h"

#define PATTERN_WIDTH_MAX 32

struct pattern_cost {
    /* For one byte: the live partial matches, and the steps to reach them. It is over
     * PATTERN_WIDTH_MAX, and not exact, for a pattern too wide to allow or to measure. */
    unsigned width;
    uint32_t steps_to_start;
    uint32_t steps_per_byte;
};

/* `source` is one that RE2 accepts. */
struct pattern_cost pattern_cost(struct slice source, int64_t *steps);
/* What RE2 may take to parse it. */
uint64_t pattern_cost_of_parsing(struct slice source);
#endif
