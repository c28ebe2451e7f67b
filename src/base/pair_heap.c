#include "base/pair_heap.h"

#include "base/invariant.h"

void pair_heap_push(pair_heap *heap, struct pair pair)
{
    size_t hole = heap->count;
    (void)ARRAY_PUSH(heap);
    for (; hole > 0 && heap->items[(hole - 1) / 2].key > pair.key; hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = pair;
}

struct pair pair_heap_pop(pair_heap *heap)
{
    INVARIANT(heap->count > 0);
    struct pair least = heap->items[0];
    struct pair moved = heap->items[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        if (child + 1 < heap->count && heap->items[child + 1].key < heap->items[child].key)
            child++;
        if (heap->items[child].key >= moved.key)
            break;
        heap->items[hole] = heap->items[child];
        hole = child;
    }
    heap->items[hole] = moved;
    return least;
}
