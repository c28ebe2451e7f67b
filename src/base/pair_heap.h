/* pair_heap.h: (key, value) pairs, least key first. The least is items[0]. */
#ifndef LEAT_BASE_PAIR_HEAP_H
#define LEAT_BASE_PAIR_HEAP_H
#include <stdint.h>

#include "base/array.h"

struct pair {
    uint64_t key;
    uint64_t value;
};

typedef ARRAY(struct pair) pair_heap;

void pair_heap_push(pair_heap *heap, struct pair pair);
/* The heap must not be empty. */
struct pair pair_heap_pop(pair_heap *heap);
#endif
