/* model.h: queues as plainly as they can be written: a list of messages for each partition, and for
 * each group a state for every one. It knows no node. */
#ifndef LEAT_TESTS_QUEUES_MODEL_H
#define LEAT_TESTS_QUEUES_MODEL_H
#include "base/array.h"
#include "base/host.h"
#include "broker/commands.h"
#include "format/change.h"

#define TOPICS 3
#define DEAD_TOPIC (TOPICS - 1)
#define PARTITIONS 3
#define GROUPS 3 /* The first is the default one. */
#define KEYS 6
#define COLOURS 3
#define ACKS_LAST_AFTER_MS 100
#define MESSAGE_GONE MESSAGE_STATES /* Settled, or never that group's. */

struct death {
    const struct queue_topic *topic; /* NULL unless it is a dead letter. */
    size_t group;
    uint32_t partition;
    uint64_t offset;
    uint32_t deliveries;
    const char *reason;
};

/* A field that is 0 is absent. */
struct letter {
    uint64_t serial; /* Its copies share it. */
    unsigned key;
    unsigned id;
    uint64_t due_ms;
    uint64_t only_group; /* Plus 1. */
    struct death death;
    uint64_t time_ms;
};

enum stage { STAGE_FRESH, STAGE_READY, STAGE_LEASED, STAGE_HELD_BACK, STAGE_LEAVING, STAGE_GONE };

struct lot {
    enum stage stage;
    uint32_t deliveries;
    uint64_t until_ms; /* The end of its lease, or of the delay since. */
    uint64_t drift_ms; /* The model's, when that delay began. */
    const char *reason;
    struct parting parting; /* Without a number. */
    bool has_left;
    uint64_t ended_ms;
};

/* One message, as one group has it. */
struct item {
    struct lot lot;
    ARRAY(struct lot) past; /* What a crash may bring back. */
    uint64_t nonce;
    enum message_state state; /* By the last model_classify. */
};

struct queue_share {
    ARRAY(struct item) items; /* By offset. */
    uint64_t expired;
    uint64_t expired_unwanted; /* These count too, if nobody had looked at them. */
};

struct queue_group {
    struct queue_topic *topic;
    bool exists;
    bool has_filter;
    struct group_config config;
    struct queue_share shares[PARTITIONS];
};

struct queue_log {
    ARRAY(struct letter) letters; /* By offset. */
    uint64_t start;
};

struct queue_topic {
    struct topic_config config;
    uint32_t partition_count;
    struct queue_log logs[PARTITIONS];
    struct queue_group groups[GROUPS];
};

struct model {
    struct queue_topic topics[TOPICS];
    uint64_t now_ms;
    uint64_t wall_ms;
    uint64_t highest_wall_ms;
    uint64_t drift_ms; /* All steps of the wall clock together, which a restart passes to delays. */
};

/* One message of one group. */
struct spot {
    struct queue_group *group;
    uint32_t partition;
    uint64_t offset;
};

#define SPOT_FORMAT "%s/%u/%" PRIu64 " in group %s"
#define SPOT_PRINT(spot)                                                                           \
    (spot).group->topic->config.name, (spot).partition, (spot).offset,                             \
        (spot).group->config.name.data

#define SPOTS_EACH(spot, model) for (struct spot spot = {0}; model_next_spot(model, &(spot));)

void model_free(struct model *model);
/* Start with a zeroed one. */
bool model_next_spot(struct model *model, struct spot *spot);
struct item *model_item(struct spot spot);
const struct letter *model_letter(struct spot spot);
bool model_wants(struct spot spot);
struct failure_policy model_policy(const struct queue_group *group);
bool model_is_spent(const struct queue_group *group, const struct lot *lot);
/* Sets the `state` of each item, and counts them. */
void model_classify(const struct model *model, struct queue_group *group, uint32_t partition,
                    uint64_t counts[static MESSAGE_GONE + 1]);
/* The offset of the last message with that id and key, or NEVER. */
uint64_t model_original(const struct queue_log *log, const struct letter *letter);

/* Gives it its time. */
void model_append(struct model *model, struct queue_topic *topic, uint32_t partition,
                  struct letter letter);
void model_seek(struct queue_group *group, uint32_t partition, uint64_t offset);
void model_trim(struct queue_topic *topic, uint32_t partition, uint64_t start);
/* The lot, to be changed. A crash may undo that for a while. */
struct lot *model_change(const struct model *model, struct spot spot);
void model_bury(const struct queue_group *group, struct lot *lot, const char *reason);
/* The reason that it has, or else that one. */
const char *model_reason(const struct lot *lot, const char *fallback);
#endif
