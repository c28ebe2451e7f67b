/* sorted_set.h: borrowed pointers in key order. No input can make a look-up slow, and a walk is
 * in the same order on every run. A change moves memory, so it suits sets that are mostly read. */
#ifndef LEAT_BASE_SORTED_SET_H
#define LEAT_BASE_SORTED_SET_H
#include "base/array.h"

/* Start with {.compare = ...}. */
struct sorted_set {
    int (*compare)(const void *key, const void *member);
    ARRAY(void *) members;
};

/* The index of the first member that is not below `key`. */
size_t sorted_set_seek(const struct sorted_set *set, const void *key);
void *sorted_set_find(const struct sorted_set *set, const void *key);
/* Adds `member`, or puts it in the place of the one with that key. */
void sorted_set_put(struct sorted_set *set, const void *key, void *member);
void sorted_set_remove(struct sorted_set *set, const void *key);
void sorted_set_free(struct sorted_set *set);
#endif
