/* damage.h: walks over damaged copies of some bytes. Each copy is an allocation of its exact size,
 * so that a sanitizer sees a read past its end.
 *
 *     for (struct damage damage = {.intact = bytes}; damage_next_flip(&damage);)
 */
#ifndef LEAT_TESTS_DAMAGE_H
#define LEAT_TESTS_DAMAGE_H
#include "base/slice.h"

struct damage {
    struct slice intact;
    struct slice bytes; /* The copy, valid until the next step. */
    size_t position;    /* Of the first byte that is wrong or missing. */
    size_t step;
};

/* Every wrong value of every byte, one at a time. */
bool damage_next_flip(struct damage *damage);
/* Every proper prefix. */
bool damage_next_cut(struct damage *damage);
#endif
