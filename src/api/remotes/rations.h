/* rations.h: when requests about remotes were last let through on this node. */
#ifndef LEAT_API_REMOTES_RATIONS_H
#define LEAT_API_REMOTES_RATIONS_H
#include "base/array.h"
#include "base/pair_heap.h"

#define REMOTE_WRITES_PER_MINUTE 10
#define CHILD_WRITES_PER_MINUTE 60

/* A zeroed one is ready. */
struct remote_rations {
    uint64_t free_ms[2]
                    [CHILD_WRITES_PER_MINUTE]; /* For each kind, a ring of when a place is free. */
    size_t turn[2];
    ARRAY(struct pair) paced; /* (id, until) */
};

#endif
