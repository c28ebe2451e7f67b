/* ledger.h: what the clients were told, and what may therefore happen next. It knows no node.
 * Events are ordered by ticks, since many share a millisecond. */
#ifndef LEAT_TESTS_CLUSTER_LEDGER_H
#define LEAT_TESTS_CLUSTER_LEDGER_H
#include "base/array.h"
#include "broker/commands.h"
#include "model/topic_config.h"

#define PARTITIONS_MAX 6
#define SINKS 3
/* What replication promises. */
#define ACK_WINDOW_MS 100 /* Only so much of a leader's last acks may come again. */
#define FENCE_MS 2000     /* A leader serves for no longer without word from its followers. */

/* The topics of a family. Only the source is produced to; the sinks belong to its route. */
enum role { ROLE_SOURCE, ROLE_REPLICA, ROLE_DELAYED, ROLE_SINK, ROLES = ROLE_SINK + SINKS };

/* A 202 at the level `leader`. */
struct promise {
    uint64_t serial;
    uint64_t offset;
};

struct ledger_partition {
    ARRAY(uint64_t) serials; /* By offset; 0 where none is known. */
    struct site *writer;     /* The last that took writes, until its process ends. */
    uint64_t writer_tick;
    uint64_t reign_tick; /* When all leases last ended. */
    uint64_t crash_tick; /* When acks were last lost. */
    uint32_t lineage;
    uint32_t epoch;
    uint32_t serving_epoch;             /* The latest whose leader has leased, or taken an ack. */
    uint64_t overlap_ms;                /* Until then, the leader before may still have served. */
    uint64_t firm_ms;                   /* Acks before then outlast a failover. */
    uint64_t lone_ms;                   /* So do those before then, unless a disk is lost. */
    uint64_t exposed_ms;                /* Until then, it was single or below the floor. */
    ARRAY(struct promise) provisional;  /* Of this reign, and not committed yet. */
    uint64_t accepted_ms, delivered_ms; /* When the newest such message was sent. */
    bool has_committed;
    bool has_lost;
    uint64_t trusted_end; /* After an accepted loss, offsets from here on were given twice. */
};

struct ledger_topic {
    struct family *family;
    enum role role;
    uint64_t id; /* 0 until it is made. */
    enum acks level;
    /* At any time, if only in a command that may yet be applied. */
    bool was_single;
    bool was_replicated;
    bool had_floor_of_one;
    struct ledger_partition partitions[PARTITIONS_MAX];
};

/* One life of some topics' names. */
struct family {
    size_t index;
    unsigned name;
    struct ledger_topic topics[ROLES];
    uint64_t visibility_ms;
    uint64_t delay_ms;
    bool clones; /* Then the route gives each message to two sinks, and else to one. */
    unsigned route_versions;
    bool may_be_sealed; /* Then a subject repeats the start of the payload, for ledger_excuse. */

    unsigned steps_done; /* Of making it, and then of deleting it. */
    uint64_t orphan_id;  /* Of a topic that has the next one's name, and must go. */
    bool is_changing;
    bool is_made;
    uint64_t made_tick;
    bool is_ended;
};

/* A message in one topic. */
struct trace {
    bool is_placed;
    uint32_t partition;
    uint64_t offset;
    unsigned stored_count; /* By the last audit. */

    uint64_t delivered_tick; /* 0 if it never was. */
    uint64_t asked_tick;     /* When that consume was sent. */
    uint64_t asked_ms;
    uint64_t nonce;
    uint64_t leased_until_ms; /* At least. */
    uint64_t acked_tick;      /* 0 unless an ack must hold. */
    uint64_t acked_ms;
    uint64_t ack_sequence; /* The journal unit that makes it last. */
    bool is_ack_on_one_disk;
};

enum verdict { VERDICT_UNSURE, VERDICT_ACCEPTED, VERDICT_REFUSED };

struct entry {
    struct family *family;
    uint32_t partition;
    uint32_t size;
    uint64_t sent_ms;
    uint64_t due_ms; /* In the delayed child, as clocks_latest_ms counts. */
    uint64_t key_id; /* Of its data key, or 0. */
    enum verdict verdict;
    uint64_t accepted_tick;
    const struct site *gateway; /* That it was sent to. */
    bool is_excused;            /* It was on a disk that is gone, or lies in quarantine. */
    struct trace copies[ROLES];
};

struct ledger {
    ARRAY(struct family *) families;
    ARRAY(struct entry) entries; /* By serial, from 1. */
    uint64_t tick;
    bool has_lost_a_disk; /* Or what one had synced. */
};

/* When a request was sent. */
struct instant {
    uint64_t tick;
    uint64_t ms;
};

#define PAYLOAD_MIN 16

/* Declares `each` as each partition that any family's topic may have. */
#define LEDGER_PARTITIONS_EACH(each, ledger)                                                       \
    ARRAY_EACH (family_, &(ledger)->families)                                                      \
        for (int role_ = 0; role_ < ROLES; role_++)                                                \
            for (struct ledger_partition *first_ = (*family_)->topics[role_].partitions,           \
                                         *(each) = first_;                                         \
                 (each) < first_ + PARTITIONS_MAX; (each)++)

void ledger_free(struct ledger *ledger);
struct entry *ledger_entry(const struct ledger *ledger, uint64_t serial);
/* NULL if no family has it. */
struct ledger_topic *ledger_find_topic(const struct ledger *ledger, uint64_t id);
/* Most messages have none. */
struct slice ledger_key(uint64_t serial);
/* The record points into `bytes`. */
struct record ledger_record(const struct ledger *ledger, uint64_t serial, struct buffer *bytes);
/* Excuses each message whose payload starts in these bytes. */
void ledger_excuse(struct ledger *ledger, struct slice bytes);
/* Whether an excuse counts in this topic: it does not while another copy must have the message. */
bool ledger_may_lose(const struct ledger_topic *topic);
/* Whether a loss was accepted, after which this topic may hold a message twice. */
bool ledger_may_repeat(const struct ledger_topic *topic);

/* These fail the seed if what they are told cannot be. Three return the message's serial.
 * `latest_ms` is clocks_latest_ms. */
void ledger_place(struct ledger *ledger, struct ledger_topic *topic, uint64_t serial,
                  struct receipt_handle handle);
uint64_t ledger_identify(const struct ledger *ledger, const struct ledger_topic *topic,
                         const struct message *message);
uint64_t ledger_read(struct ledger *ledger, struct ledger_topic *topic,
                     const struct message *message, uint64_t latest_ms);
uint64_t ledger_deliver(struct ledger *ledger, struct ledger_topic *topic,
                        const struct message *message, struct instant asked, uint64_t now_ms,
                        uint64_t latest_ms);

/* The message must last from now on. `offset` is NEVER if the answer named none. */
void ledger_accept(struct ledger *ledger, uint64_t serial, uint64_t offset);
/* The same, but only once its leader has committed it. */
void ledger_accept_for_now(struct ledger *ledger, uint64_t serial, uint64_t offset);
void ledger_commit(struct ledger *ledger, struct ledger_partition *partition, uint64_t end);

/* A copy leads that was not handed the leases. Returns how many acks must hold all the same. */
size_t ledger_fail_over(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition);
/* Acks in later journal units than `durable_sequence` need not hold any more. */
void ledger_lose_acks(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                      uint64_t durable_sequence);
/* Or they are left on one follower's disk, and hold only until a disk is lost. */
void ledger_thin_acks(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                      uint64_t durable_sequence);
void ledger_accept_loss(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                        uint64_t kept_end);

#define COPY_FORMAT "message %" PRIu64 " in topic %u.%d"
#define COPY_PRINT(serial, topic) (serial), (topic)->family->name, (topic)->role
#endif
