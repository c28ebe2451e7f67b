#include "base/memory.h"

#include "base/invariant.h"
#include "base/macros.h"

static void *checked(void *allocated_memory)
{
    INVARIANT(allocated_memory != NULL);
    return allocated_memory;
}

void *memory_alloc(size_t size)
{
    return checked(malloc(MAX(size, 1)));
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *memory_resize(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, MAX(count, 1), MAX(size, 1)));
}

void *memory_aligned(size_t alignment, size_t size)
{
    return checked(aligned_alloc(alignment, ROUND_UP(size, alignment)));
}
