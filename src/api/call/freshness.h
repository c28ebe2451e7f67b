/* freshness.h: a call's wait until this node has every change of the metadata that was committed
 * before it. Most reads need none. Those do whose stale answer would be acted on for good. */
#ifndef LEAT_API_CALL_FRESHNESS_H
#define LEAT_API_CALL_FRESHNESS_H
#include "cluster/rpc.h"

struct call;
struct query;

struct freshness {
    struct timer timer;
    struct canvass canvass;
    unsigned voters;     /* That have answered. One of a majority has each committed entry. */
    uint64_t last_index; /* Of their logs. */
    uint64_t until_ms;
};

/* False if the call waits. It is then served anew, or answered with 503. */
bool freshness_ensure(struct call *call);
/* The same, if the query has `fresh=true`. */
bool freshness_ensure_if_asked(struct call *call, const struct query *query);

#endif
