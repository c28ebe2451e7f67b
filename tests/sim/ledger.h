/* ledger.h: all that the clients were told, and so what the node owes them. Each answer is checked
 * against it as it comes. */
#ifndef LEAT_TESTS_LEDGER_H
#define LEAT_TESTS_LEDGER_H
#include "broker/commands.h"
#include "model/topic_config.h"

#define LEDGER_PARTITIONS_MAX 4
#define LEDGER_PAYLOAD_MIN 18
/* A message's key is its first 0, 5 or 10 bytes. */
#define LEDGER_KEY "key-of-some-size"
/* Every payload starts with this and its serial, so that a scenario can find it on the disk. */
#define LEDGER_PAYLOAD_MARK "\"payload:"

/* Of a topic or a message. */
enum presence {
    PRESENCE_UNSURE, /* Its request has had no answer: either outcome is right. */
    PRESENCE_OWED,
    PRESENCE_BARRED, /* Refused or deleted: it must never show. */
};

struct ledger_topic {
    struct topic_config config; /* As last seen. */
    enum presence presence;
    bool is_changing;
    uint64_t least_retention_ms;                    /* That it may ever have had, or 0. */
    ARRAY(uint64_t) serials[LEDGER_PARTITIONS_MAX]; /* By offset; 0 if unknown. */
};

struct ledger_message {
    struct ledger_topic *topic;
    uint32_t partition;
    uint32_t size;
    uint64_t batch; /* The serial of the first message in its batch. */
    enum presence presence;
    bool excused; /* Damage may have destroyed it. */
    uint64_t sent_wall_ms;
    uint64_t offset;  /* NEVER until it is known. */
    uint64_t time_ms; /* 0 until it is known. */

    /* A crash may take `deliveries` back to `lasting_deliveries`, and an ack that is not lasting.
     */
    uint32_t deliveries;
    uint32_t lasting_deliveries;
    uint32_t least_deliveries;
    bool acked;
    bool ack_lasts;
    bool ever_acked;
    uint64_t nonce;
    uint64_t lease_end_ms;
};

struct ledger {
    ARRAY(struct ledger_topic *) topics;
    ARRAY(struct ledger_message) messages; /* Serials count from 1. */
    uint64_t latest_wall_ms;
    struct buffer scratch;
};

void ledger_free(struct ledger *ledger);
struct ledger_message *ledger_message(const struct ledger *ledger, uint64_t serial);
/* The message's key, headers and payload, which follow from its serial. Valid until the next call.
 */
struct record ledger_record(struct ledger *ledger, uint64_t serial);

/* The node has said that the message is at this offset, so it owes it from now on. */
void ledger_place(struct ledger *ledger, uint64_t serial, uint64_t offset);
/* The serial of a message or of its copy, which must be unchanged. */
uint64_t ledger_identify(struct ledger *ledger, const struct record *record);
/* Checks a message that was read, and returns its serial. */
uint64_t ledger_read(struct ledger *ledger, const struct ledger_topic *topic,
                     const struct message *message);
uint64_t ledger_deliver(struct ledger *ledger, const struct ledger_topic *topic,
                        const struct message *message, uint64_t now_ms);
/* Whether retention may have removed it. */
bool ledger_may_have_aged(const struct ledger *ledger, const struct ledger_message *message);

/* Every ack and delivery so far has had the time to reach the disk. */
void ledger_make_lasting(struct ledger *ledger);
/* Damage may have taken any ack or delivery count. */
void ledger_excuse_acks(struct ledger *ledger);
/* The process has ended. */
void ledger_end_process(struct ledger *ledger);
/* The serial in a payload of at least the least size, or 0 if it is none. */
uint64_t ledger_serial_of(struct slice payload);

/* Such a payload is a JSON string. The others only begin like one. */
static inline bool ledger_is_json(uint64_t serial)
{
    return serial % 4 != 0;
}
#endif
