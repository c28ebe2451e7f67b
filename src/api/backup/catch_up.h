/* catch_up.h: waits until this node has all the metadata that most voters have applied. A node that
 * is cut off would otherwise give a backup old logins, and too few data keys for its records. */
#ifndef LEAT_API_BACKUP_CATCH_UP_H
#define LEAT_API_BACKUP_CATCH_UP_H
#include "cluster/rpc.h"

struct call;

struct catch_up {
    struct timer timer;
    struct canvass canvass;
    void (*then)(struct call *call);
    unsigned voters; /* That have answered. */
    uint64_t applied;
    uint64_t until_ms;
};

/* Calls `then`, or answers 503. */
void catch_up_await(struct call *call, void (*then)(struct call *call));

#endif
