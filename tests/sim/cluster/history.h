/* history.h: all that the clients of a job queue did and were told, to be judged at the end. It
 * knows no node. The queue is an ordered topic with three groups, and a topic for its dead letters.
 */
#ifndef LEAT_TESTS_CLUSTER_HISTORY_H
#define LEAT_TESTS_CLUSTER_HISTORY_H
#include "sim/cluster/ledger.h"

#define QUEUE_PARTITIONS 3
#define QUEUE_GROUPS 3
#define FILTERED_GROUP 1 /* It wants no serial that is a multiple of COLOURS. */
#define COLOURS 3

/* A message, however often it is sent. A tick is 0 for never. */
struct order {
    unsigned key; /* Or 0. */
    uint32_t partition;
    bool has_id;
    uint64_t due_ms; /* As clocks_latest_ms counts; or 0. */
    uint64_t due_wall_ms;
    uint64_t sent_tick;
    uint64_t accepted_tick;
    bool may_be_stored;
    uint64_t named_offset; /* By an answer; or NEVER. */
    unsigned first_claims; /* Answers that gave it an offset as a new message. */
};

/* One message of one group. */
struct place {
    size_t group;
    uint32_t partition;
    uint64_t offset;
};

/* A lease that a client got, and what the client did with it. */
struct turn {
    struct place place;
    uint64_t serial;
    uint64_t nonce;
    uint32_t count;
    struct instant asked;
    struct instant got;
    uint64_t latest_ms; /* By clocks_latest_ms, when it came. */

    struct instant settled; /* When that was sent. The rest is zero until then. */
    struct instant confirmed;
    uint64_t due_ms; /* The end of its delay, as clocks_latest_ms counts. */
    enum settle_action action;
    bool is_sync;
};

/* A lease that a node made, whether or not it reached a client. */
struct issue {
    struct place place;
    uint64_t nonce;
    uint64_t ms;
};

/* The leases of a partition end. */
struct upset {
    uint32_t partition;
    uint64_t ms;
    uint64_t until_ms; /* A leader that has yet to notice may lease until then. */
    bool is_lossy;     /* So may its last acks and counts. */
};

/* These two are what the logs hold at the end. */
struct stored {
    uint64_t serial;
    uint64_t only_group; /* Plus 1, if it was redriven. */
};

struct death {
    struct place place;
    uint64_t serial;
    uint64_t deliveries;
    uint64_t ms;
};

struct history {
    uint64_t visibility_ms;
    uint32_t max_deliveries[QUEUE_GROUPS];
    ARRAY(struct order) orders; /* By serial, from 1. */
    ARRAY(struct turn) turns;
    ARRAY(struct issue) issues;
    ARRAY(struct upset) upsets;
    ARRAY(struct stored) logs[QUEUE_PARTITIONS]; /* By offset. */
    ARRAY(struct death) deaths;
    uint64_t deaths_left; /* That were not redriven. */
};

static inline struct order *history_order(const struct history *history, uint64_t serial)
{
    return &history->orders.items[serial - 1];
}

static inline bool place_equal(struct place a, struct place b)
{
    return a.group == b.group && a.partition == b.partition && a.offset == b.offset;
}

/* Fails the seed unless it could have happened. All groups must have been drained. */
void history_judge(const struct history *history);
void history_free(struct history *history);
#endif
