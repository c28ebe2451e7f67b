/* memory.h: allocation that never returns NULL. Every queue is bounded, so running out is a bug
 * or a dying machine, and stopping is safe: all that was promised is on disk. Release with free. */
#ifndef LEAT_BASE_MEMORY_H
#define LEAT_BASE_MEMORY_H
#include <stdlib.h>

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* One zeroed object. */
#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))

NEVER_NULL void *memory_alloc(size_t size);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *old, size_t count, size_t size);
NEVER_NULL void *memory_aligned(size_t alignment, size_t size);
#endif
