/* objects.h: the object store that segments are offloaded to, so that a test can put a simulated
 * one behind it. Calls block, may come from several threads, and end within a bounded time. */
#ifndef LEAT_STORE_OBJECTS_H
#define LEAT_STORE_OBJECTS_H
#include "base/buffer.h"
#include "base/error.h"
#include "format/change.h"
#include "store/layout.h"

/* Start with a zeroed one, and `prefix`. */
struct object_listing {
    struct path prefix;
    bool wants_folders;  /* Names end before their next slash, and each is listed once. */
    struct buffer names; /* Of one page, in byte order, without the prefix. Each ends with NUL. */
    struct buffer token; /* For the next page; empty after the last. */
};

struct objects {
    bool (*put)(struct objects *objects, const char *name, struct slice bytes, struct error *error);
    /* Appends up to `size` bytes: fewer only at the object's end. */
    bool (*get)(struct objects *objects, const char *name, uint64_t position, size_t size,
                struct buffer *out, struct error *error);
    bool (*list)(struct objects *objects, struct object_listing *listing, struct error *error);
    /* Succeeds if it is not there. */
    bool (*remove)(struct objects *objects, const char *name, struct error *error);
};

/* One cluster's part of a store. */
struct archive {
    struct objects *objects; /* NULL if this node has none. */
    uint64_t cluster_id;
};

#define NO_ARCHIVE_WORDS "this node has no LEAT_OFFLOAD_URL"

#endif
