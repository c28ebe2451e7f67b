#include "base/array.h"

#include <string.h>

#include "base/invariant.h"
#include "base/memory.h"

void *array_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? *capacity * 2 : 2;
    return memory_resize(items, *capacity, item_size);
}

void array_open_gap(void *items, size_t count, size_t index, size_t item_size)
{
    INVARIANT(index < count);
    char *gap = (char *)items + index * item_size;
    memmove(gap + item_size, gap, (count - 1 - index) * item_size);
}

void array_close_gap(void *items, size_t *count, size_t index, size_t removed, size_t item_size)
{
    INVARIANT(index + removed <= *count);
    if (removed == 0)
        return;
    char *gap = (char *)items + index * item_size;
    *count -= removed;
    memmove(gap, gap + removed * item_size, (*count - index) * item_size);
}
