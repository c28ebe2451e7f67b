/* topic.h: the broker's state for one topic: a log for each partition, and groups that have a share
 * in each. Layers above may read it; only the broker changes it. */
#ifndef LEAT_BROKER_TOPIC_H
#define LEAT_BROKER_TOPIC_H
#include "base/histogram.h"
#include "base/list.h"
#include "base/rate.h"
#include "base/sorted_set.h"
#include "base/timers.h"
#include "broker/groups/keys.h"
#include "broker/groups/leases.h"
#include "broker/log/log.h"
#include "model/member_config.h"

#define CHECKPOINT_SLOTS 2

struct broker;

enum tenure {
    TENURE_NONE, /* Another node owns it. A copy here is old, or on its way. */
    TENURE_OWNED,
    TENURE_QUIET,  /* It is about to move, and leases nothing. */
    TENURE_SEALED, /* Nor does anything else change it. */
};

/* See succession.h. */
struct succession {
    uint32_t epoch; /* These three are as the catalogue last had them. */
    uint32_t leader;
    bool was_in_sync;
    uint64_t quiet_until_ms;
    struct slice leases;
    struct list unreported; /* A link in the broker's list. */
    uint64_t tip_sequence;  /* The journal unit that must be durable before it reports. */
};

/* See upkeep.h. */
struct chores {
    uint64_t held_bytes;  /* Under a ceiling: no less than its segments have. */
    struct list untended; /* Links in the upkeep's lists. */
    struct list untidy;
    struct list outgrown;
    struct rewrite *rewrite; /* Under way, or NULL. */
    uint64_t rest_ms;        /* After one has failed. */
    struct slice offload_fault;
    bool has_offloaded;
    uint64_t shed_sequence;  /* The journal unit of its last trim or upload. */
    uint64_t vouched_ms;     /* When a leader last began to copy here, on the wall clock. */
    uint64_t swept_offset;   /* No object ends at or below it. */
    uint64_t swept_until_ms; /* How long that is believed. */
    struct {
        uint64_t offset; /* 0 if none is planned. */
        uint64_t sequence;
        uint64_t due_ms;
    } sweep;
};

struct partition {
    struct topic *topic;
    enum tenure tenure;
    uint64_t fence_ms;      /* From then on it takes no produce, if that is not 0. */
    uint32_t lineage;       /* Of this node's copy. */
    uint32_t first_lineage; /* In which that was last empty. */
    bool is_being_set_aside;
    ARRAY(struct mark) marks;           /* By stream. */
    ARRAY(struct mark) tentative_marks; /* By offset. */
    struct lead *lead;                  /* NULL unless it is replicated, and led here. */
    struct repair *repair;              /* Or NULL. */
    struct dedup *dedup;                /* NULL while it knows no id. */
    struct succession succession;
    struct revision revision;
    /* A bit for each slot whose checkpoint lacks a change to its leases that the journal missed. It
     * falls at the cut: until that is written, the other slot has the change, unless damaged. */
    unsigned journal_gaps;
    uint64_t chunk_id; /* The last that it took from this epoch's leader. */
    bool is_damaged;   /* Recovery could not account for all of it. */
    bool was_cleared;  /* As far as recovery has read. */
    struct log log;
    struct timer retention; /* On the wall clock. */
    struct chores chores;
    struct sorted_set cursors; /* Of the ports that read it, by port id. */
    /* Those that have a link, one link after another: neighbours share a route's decisions. */
    ARRAY(struct cursor *) linked_cursors;

    struct list spans;   /* Cold batches in memory, newest last. */
    struct list reads;   /* Cold reads that are asked for. */
    struct list replays; /* Waiting for those. */
    struct batch_place after_last_read;
    uint64_t offset_after_last_read;
    enum segment_form form_of_last_read;
    uint64_t unreadable_until_ms;
    uint64_t unreachable_until_ms; /* The same for the object store. */
    uint64_t patient_until_ms;     /* An ingress log waits so long for a missing segment; or 0. */

    /* Links in the broker's lists. */
    struct list stray;
    struct list recalling;
    struct list uncommitted;
    struct list unflushed;
    struct list changed[CHECKPOINT_SLOTS];

    uint64_t produced_messages;
    uint64_t produced_bytes;
    uint64_t duplicates;
    struct rate produce_rate;
    uint64_t last_replay_ms;
    struct histogram sync_time;
};

struct waiters {
    struct list commands; /* Oldest first. */
    bool awaits_read; /* There are messages for the first, but not in memory yet, or not looked at.
                       */
};

/* One group's part of one partition. */
struct share {
    struct group *group;
    struct partition *partition;
    struct leases leases;
    struct timer expiry;
    struct waiters pinned; /* Consumers that want only this partition. */
    uint64_t seek_id;

    /* See triage.h. */
    struct keys keys;
    pair_heap schedule; /* (due time, offset) */
    struct timer due;
    uint64_t keyed_end;  /* Entries below it have claimed their keys; NEVER once all have. */
    uint64_t judged_end; /* Of looking ahead. */

    /* See dead_letters.h. */
    uint64_t parting_number; /* The last that was given. */
    pair_heap partings;      /* (number, offset) */
    struct shipment *shipment;
    struct list parting; /* A link in the broker's list. */

    uint64_t oldest_offset; /* The last frontier whose time was learnt, plus 1. */
    uint64_t oldest_time_ms;
    uint64_t consumed_messages;
    uint64_t consumed_bytes;
    uint64_t skipped_damaged;
    uint64_t expired_unacked;
    uint64_t dead_letters;
    struct rate lease_rate;
    struct rate ack_rate;
};

enum wait_outcome { WAIT_HIT, WAIT_TIMEOUT, WAIT_CANCELLED, WAIT_NONE, WAIT_OUTCOME_COUNT };

struct group {
    struct topic *topic;
    uint64_t id;
    const struct group_entry *entry;   /* The catalogue's. NULL while it is not served. */
    const struct group_entry *listing; /* Scratch. */
    uint64_t told_ms;                  /* When it last got state while it had no entry. */
    struct failure_policy failure;     /* These two are as they are in force. */
    uint64_t visibility_ms;
    uint64_t filter_digest;       /* 0 without one. */
    ARRAY(struct share *) shares; /* By partition. */
    struct waiters unpinned;
    struct list overdue; /* Waiters whose time is up. */
    size_t waiter_count;
    size_t pinned_count; /* Those of them that named a partition. */
    struct list woken;   /* Links in the broker's lists. */
    struct list tired;
    uint32_t turn; /* The partition that is asked first. */
    uint64_t reads_done;

    uint64_t empty_consumes;
    uint64_t extends;
    uint64_t nacks;
    uint64_t last_consume_ms; /* On the steady clock, plus 1. */
    struct histogram delivery_time;
    struct histogram wait_time[WAIT_OUTCOME_COUNT];
};

struct topic {
    struct broker *broker;
    uint64_t id;
    /* The catalogue's. NULL while only the disk knows the topic. */
    const struct topic_config *config;
    bool is_ingress; /* It never has one: see ingress.h. */
    /* At least as many as `config` says: stale metadata must not hide data. */
    ARRAY(struct partition *) partitions;
    struct group group;           /* The default one, even while it is deleted. */
    ARRAY(struct group *) groups; /* By id, with that one first. */
    uint32_t turn;                /* For messages without a key. */
    uint64_t refused_produces;    /* For being a delay child. */
    uint64_t schema_refusals;
};

/* Declares `partition` as a pointer to each of the topic's that this node owns. */
#define OWNED_EACH(partition, topic)                                                               \
    ARRAY_EACH (partition, &(topic)->partitions)                                                   \
        if (partition_is_owned(*(partition)))

struct topic *topic_new(struct broker *broker, uint64_t id);
/* Its waiters and replays must be gone. */
void topic_free(struct topic *topic);
/* Adds empty partitions until it has `count`. */
void topic_grow(struct topic *topic, size_t count);
/* Where the next message without a key goes. */
uint32_t topic_take_turn(struct topic *topic);
uint64_t topic_size_bytes(const struct topic *topic);

static inline void topic_count_refusal(struct topic *topic)
{
    topic->refused_produces++;
}

static inline bool partition_is_blank(const struct partition *partition)
{
    return partition->log.next_offset == 0 && partition->log.start_offset == 0 &&
           partition->cursors.members.count == 0 && partition->marks.count == 0;
}

static inline bool partition_is_owned(const struct partition *partition)
{
    return partition->tenure != TENURE_NONE;
}

static inline bool partition_takes_writes(const struct partition *partition)
{
    return partition->tenure == TENURE_OWNED || partition->tenure == TENURE_QUIET;
}

/* The default group's. */
static inline struct share *partition_share(const struct partition *partition)
{
    return partition->topic->group.shares.items[partition->log.id.index];
}
#endif
