/* number_map.h: a hash table from numbers to numbers. The keys must be hashes that nobody can
 * predict, and are never 0. A zeroed one is empty. */
#ifndef LEAT_BASE_NUMBER_MAP_H
#define LEAT_BASE_NUMBER_MAP_H
#include <stddef.h>

#include "base/pair_heap.h"

struct number_map {
    struct pair *slots;
    size_t capacity; /* A power of two. */
    size_t count;
};

/* These point to the value, until the next change. The first gives NULL if there is none. */
uint64_t *number_map_find(const struct number_map *map, uint64_t key);
uint64_t *number_map_ensure(struct number_map *map, uint64_t key, uint64_t value);
void number_map_remove(struct number_map *map, uint64_t key);
void number_map_free(struct number_map *map);

#endif
