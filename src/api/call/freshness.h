/* freshness.h: waits until this node has all the metadata that most voters have applied. A node
 * that is cut off would otherwise give a backup old logins, and too few data keys for its records.
 */
#ifndef LEAT_API_CALL_FRESHNESS_H
#define LEAT_API_CALL_FRESHNESS_H
#include "cluster/rpc.h"

struct call;

struct freshness {
    struct timer timer;
    struct canvass canvass;
    void (*then)(struct call *call);
    unsigned voters; /* That have answered. */
    uint64_t applied;
    uint64_t until_ms;
};

/* Calls `then`, or answers 503. */
void freshness_await(struct call *call, void (*then)(struct call *call));

#endif
