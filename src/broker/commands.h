/* commands.h: what clients ask of the broker. A command names its topic by id, and is borrowed
 * until its `done`, which is called exactly once: during the call that takes it, or later.
 * A callback must not call the broker. */
#ifndef LEAT_BROKER_COMMANDS_H
#define LEAT_BROKER_COMMANDS_H
#include "base/list.h"
#include "base/timers.h"
#include "format/batch.h"
#include "model/receipt_handle.h"
#include "model/topic_config.h"

#define CONSUME_MESSAGES_MAX 1000U
/* A consume stops gathering messages once it has this many bytes of them. */
#define CONSUME_FILL_BYTES (4 * MIB)
#define PRODUCE_TIMEOUT_MS 5000
#define ANY_PARTITION UINT32_MAX

struct broker;

/* Sent between nodes by number. */
enum broker_result {
    BROKER_OK,
    BROKER_EMPTY,    /* No message. */
    BROKER_NO_TOPIC, /* It was deleted meanwhile. */
    BROKER_NO_SPACE, /* The disk is full, and nothing was stored. */
    BROKER_BUSY,     /* Too much is held already, and nothing was stored or leased. */
    BROKER_AGED_OUT, /* Retention removed that offset. */
    BROKER_LOST,     /* That offset is damaged or missing. */
    BROKER_GONE,     /* Compaction removed that message, or its key was erased. */
    BROKER_NO_GROUP, /* It was deleted meanwhile. */
    BROKER_REFUSED,  /* The message's state or the group's settings stand against it. */
    BROKER_IDS_FULL, /* The partition remembers all the ids that it may, and nothing was stored. */
    BROKER_FULL,     /* It has reached its ceiling with unacked messages, and nothing was stored. */
    BROKER_MOVED,    /* The partition is not on this node, or is leaving it. Nothing was done. */
    BROKER_TOO_FEW,  /* Fewer copies are in sync than the floor, and nothing was stored. */
    /* These four come only from the gateway. */
    BROKER_NO_LEADER,  /* None took it in time, and nothing was stored. */
    BROKER_OWNER_DOWN, /* Nothing was sent. */
    BROKER_NO_ANSWER,  /* The owner may have carried it out. */
    BROKER_DRAINING,   /* This node takes no more produces. */
    BROKER_IN_DOUBT,   /* A replicated partition may have it, and may yet commit it. */
    BROKER_FAILED,     /* The disk failed. A produce may have been stored. */
};

/* Of one that is unacked. Sent between nodes by number. */
enum message_state {
    MESSAGE_READY,
    MESSAGE_IN_FLIGHT, /* Leased, or on its way to another topic. */
    MESSAGE_SCHEDULED, /* Not due, or in a delay after a failure. */
    MESSAGE_BLOCKED,   /* Behind its key. */
    MESSAGE_STATES,
};

struct message {
    struct receipt_handle handle; /* The nonce is 0 for a replay. */
    uint64_t time_ms;
    uint32_t deliveries; /* This one included; 0 for a replay. */
    struct record record;
};

/* The place of a command's records in a stream: see marks.h. */
struct numbering {
    uint64_t stream; /* 0 if they have none. */
    uint64_t end;    /* Above the last one's number. */
    /* A varint for each: how far its number is below the end. Empty if they have no gaps. */
    struct slice distances;
};

/* A record that was not stored, as its id was known. */
struct duplicate {
    uint32_t batch;
    uint32_t index;  /* In that batch. */
    uint64_t offset; /* Of the original. */
};

typedef ARRAY(struct duplicate) duplicate_list;

struct produce_command {
    /* As packer.h makes them. Borrowed only for the call, which stamps them in place. All are
     * stored, or none. */
    struct buffer *batches;
    uint64_t *base_offsets; /* Optional: gets each batch's first offset, or NEVER if not known. */
    /* Starts empty, and is the caller's to free. Those of one batch are in order, and take no
     * offset. */
    duplicate_list duplicates;
    struct numbering numbering; /* With one, all batches are for one partition. */
    uint64_t first_offset;      /* Then this gets the first one's offset, or NEVER if not known. */
    /* For replicated partitions. With ACKS_NONE it is the caller who answers early. */
    enum acks level;
    uint64_t timeout_ms; /* 0 is PRODUCE_TIMEOUT_MS. */
    void (*done)(struct produce_command *command, enum broker_result result);

    /* The gateway's own. */
    size_t parts_left;
    enum broker_result worst_result;
    bool has_stored_part;

    /* The broker's own. */
    struct list link;
    struct broker *broker;
    struct buffer held_batches;
    size_t size;
    uint64_t sequence;
    uint64_t end_offset;
};

struct consume_command {
    uint64_t topic_id;
    uint32_t partition; /* One that exists, or ANY_PARTITION. */
    uint32_t max;
    uint64_t wait_ms;
    /* Gets the messages on offer, borrowed for the call. Returns how many it takes, from the first
     * on. Only those are leased, and taking none ends it with BROKER_BUSY. */
    size_t (*take)(struct consume_command *command, const struct message *messages, size_t count);
    void (*done)(struct consume_command *command, enum broker_result result);
    uint64_t group_id;
    uint64_t visibility_ms; /* 0 is the group's. */
    bool is_errand;         /* It is part of a consume that is counted elsewhere. */
    struct seeker *seeker;  /* The gateway's own. */

    /* The broker's own. */
    struct list link;
    struct list overdue_link;
    struct timer timer;
    struct group *group;
    uint64_t started_us;
    uint64_t patience; /* The group's count of reads at which it stops waiting for more of them. */
};

struct replay_command {
    uint64_t topic_id;
    uint32_t partition; /* One that exists. */
    uint64_t offset;
    /* `message` comes with BROKER_OK, and is borrowed for the call. */
    void (*done)(struct replay_command *command, enum broker_result result,
                 const struct message *message);
    uint64_t oldest_offset; /* Set with BROKER_AGED_OUT. */

    /* The broker's own. */
    struct list link;
};

/* Sent between nodes by number. */
enum settle_action {
    SETTLE_ACK,
    SETTLE_EXTEND,
    SETTLE_NACK,
    SETTLE_DEAD, /* To the dead letters, at once. */
    SETTLE_UNDO, /* No client has seen it, so it does not count as a delivery. */
};

struct settle_order {
    uint64_t topic_id;
    enum settle_action action;
    uint64_t group_id;
    uint64_t visibility_ms; /* For an extend; 0 is the group's. */
    bool has_delay;         /* For a nack, in place of the group's retry. */
    uint64_t delay_ms;
    struct slice reason; /* Of at most REASON_BYTES_MAX. */
    uint32_t deliveries; /* For an undo: the count that its lease made. */
    bool is_sync;        /* The gateway answers once it is on every copy in sync. */
};

/* BROKER_OK means that every record is synced to disk, and can be consumed. */
void broker_produce(struct broker *broker, struct produce_command *command);
/* It is served by the next broker_poll, so a hang-up that is noticed before then takes nothing. */
void broker_consume(struct broker *broker, struct consume_command *command);
/* Ends a consume that is not done yet with BROKER_EMPTY. */
void broker_cancel_consume(struct consume_command *command);
void broker_replay(struct broker *broker, struct replay_command *command);
/* BROKER_EMPTY if the handle names no live lease, and BROKER_REFUSED for SETTLE_DEAD without a
 * dead-letter topic. */
enum broker_result broker_settle(struct broker *broker, const struct settle_order *order,
                                 struct receipt_handle handle, uint64_t now_ms);

#endif
