/* ledger.h: what the clients were told, and what may therefore happen next. It knows no node.
 * Events are ordered by ticks, since many share a millisecond. */
#ifndef LEAT_TESTS_CLUSTER_LEDGER_H
#define LEAT_TESTS_CLUSTER_LEDGER_H
#include "base/array.h"
#include "broker/commands.h"
#include "model/topic_config.h"

#define PARTITIONS_MAX 6
#define SINKS 3

/* The topics of a family. Only the source is produced to; the sinks belong to its route. */
enum role { ROLE_SOURCE, ROLE_REPLICA, ROLE_DELAYED, ROLE_SINK, ROLES = ROLE_SINK + SINKS };

struct ledger_partition {
    ARRAY(uint64_t) serials; /* By offset; 0 where none is known. */
    struct site *writer;     /* The last that took writes, until its process ends. */
    uint64_t reign_tick;     /* When that began or ended, and all leases with it. */
    uint64_t crash_tick;     /* When acks were last lost. */
    uint32_t lineage;
    bool has_lost;
    uint64_t trusted_end; /* After an accepted loss, offsets from here on were given twice. */
};

struct ledger_topic {
    struct family *family;
    enum role role;
    uint64_t id; /* 0 until it is made. */
    struct ledger_partition partitions[PARTITIONS_MAX];
};

/* One life of some topics' names. */
struct family {
    unsigned name;
    struct ledger_topic topics[ROLES];
    uint64_t visibility_ms;
    uint64_t delay_ms;
    bool clones; /* Then the route gives each message to two sinks, and else to one. */
    unsigned route_versions;

    unsigned steps_done; /* Of making it, and then of deleting it. */
    bool is_changing;
    bool is_made;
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
    uint64_t nonce;
    uint64_t leased_until_ms; /* At least. */
    uint64_t acked_tick;      /* 0 unless an ack must hold. */
    uint64_t ack_sequence;    /* The journal unit that makes it last. */
};

enum verdict { VERDICT_UNSURE, VERDICT_ACCEPTED, VERDICT_REFUSED };

struct entry {
    struct family *family;
    uint32_t partition;
    uint32_t size;
    uint64_t sent_ms;
    enum verdict verdict;
    bool is_excused; /* It was on a disk that is gone, or lies in quarantine. */
    struct trace copies[ROLES];
};

struct ledger {
    ARRAY(struct family *) families;
    ARRAY(struct entry) entries; /* By serial, from 1. */
    uint64_t tick;
};

/* When a request was sent. */
struct instant {
    uint64_t tick;
    uint64_t ms;
};

#define PAYLOAD_MIN 16

void ledger_free(struct ledger *ledger);
struct entry *ledger_entry(const struct ledger *ledger, uint64_t serial);
/* The record points into `bytes`. */
struct record ledger_record(const struct ledger *ledger, uint64_t serial, struct buffer *bytes);
/* Excuses each message whose payload starts in these bytes. */
void ledger_excuse(struct ledger *ledger, struct slice bytes);
/* Whether a loss was accepted, after which this topic may hold a message twice. */
bool ledger_may_repeat(const struct ledger_topic *topic);

/* These fail the seed if what they are told cannot be. Two return the message's serial. */
void ledger_place(struct ledger *ledger, struct ledger_topic *topic, uint64_t serial,
                  struct receipt_handle handle);
uint64_t ledger_read(struct ledger *ledger, struct ledger_topic *topic,
                     const struct message *message, uint64_t now_ms);
uint64_t ledger_deliver(struct ledger *ledger, struct ledger_topic *topic,
                        const struct message *message, struct instant asked, uint64_t now_ms);

/* Acks in later journal units than `durable_sequence` need not hold any more. */
void ledger_lose_acks(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                      uint64_t durable_sequence);
void ledger_accept_loss(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                        uint64_t kept_end);

#define COPY_FORMAT "message %" PRIu64 " in topic %u.%d"
#define COPY_PRINT(serial, topic) (serial), (topic)->family->name, (topic)->role
#endif
