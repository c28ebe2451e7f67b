/* replicator.h: carries replicated partitions between this node and the others, and tells the
 * catalogue how their copies stand. The broker holds each partition's state (lead.h). */
#ifndef LEAT_REPLICATION_REPLICATOR_H
#define LEAT_REPLICATION_REPLICATOR_H
#include "broker/broker.h"
#include "broker/copies/contact.h"
#include "cluster/cluster.h"

/* One other member. */
struct partner {
    struct replicator *replicator;
    struct contact *contact;
    unsigned frames_out[LANE_KINDS];
    uint64_t pause_until_ms; /* These two are its cap on the bulk lane. */
    uint64_t bytes_wanted;   /* 0 is none. */
    bool is_leaving;
    bool is_away;        /* At the last tick. */
    uint64_t reached_ms; /* When it was last in reach. */

    struct rpc heartbeat;
    uint64_t sent_ms;
    uint64_t unanswered_ms; /* When the oldest such heartbeat was sent, or NEVER. */
    /* An answer counts once this node has the metadata that the other had. */
    uint64_t promise_applied;
    uint64_t promise_ms; /* 0 if there is none. */
};

struct reporter {
    struct proposal proposal;
    bool is_proposing;
    uint64_t proposed_ms;
    uint64_t tended_ms;
};

struct mender {
    struct rpc rpc;
    uint64_t repair_id;
    uint64_t offset;
    size_t turn;       /* Among the partition's copies. */
    uint64_t asked_ms; /* For that offset, first. */
    uint64_t rest_ms;
    bool has_missed_one;
    bool is_early; /* One of them has not been told that it is committed. */
    bool is_busy;
    struct list requests; /* Other nodes', which wait for a read. */
};

struct replicator {
    struct broker *broker;
    struct cluster *cluster;
    ARRAY(struct partner *) partners;
    struct list receipts; /* That wait for the journal. */
    struct reporter reporter;
    struct mender mender;
    uint64_t heartbeat_ms;
    struct buffer bytes; /* Scratch. */
};

void replicator_init(struct replicator *replicator, struct broker *broker, struct cluster *cluster);
/* Call it before broker_poll. Both return when to call again. */
uint64_t replicator_poll(struct replicator *replicator);
/* Call it after all that can write. */
uint64_t replicator_push(struct replicator *replicator);
/* For a node that is leaving: whether it leads a partition that another could. */
bool replicator_must_hand_over(const struct replicator *replicator);
/* No call or proposal may be open. */
void replicator_free(struct replicator *replicator);

#endif
