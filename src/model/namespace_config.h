/* namespace_config.h: the rules for the topics whose names start alike. */
#ifndef LEAT_MODEL_NAMESPACE_CONFIG_H
#define LEAT_MODEL_NAMESPACE_CONFIG_H
#include "model/quota.h"
#include "model/topic_config.h"

#define NAMESPACE_DEFAULT "default"
#define NAMESPACE_TEXT_BYTES_MAX 256 /* Of its team, and of its name pattern. */

/* Stored by number: add new ones at the end. */
enum namespace_limit {
    NAMESPACE_MAX_TOPICS,
    NAMESPACE_MAX_PARTITIONS,
    NAMESPACE_MAX_BYTES,
    NAMESPACE_MIN_RETENTION_MS,
    NAMESPACE_LIMIT_COUNT,
};

/* Their fields in the API. */
#define NAMESPACE_LIMIT_NAMES "max_topics", "max_partitions", "max_bytes", "min_retention_ms"

struct namespace_config {
    uint64_t id; /* One life of the name. */
    struct slice name;
    struct slice team;
    struct slice name_pattern;
    uint64_t limits[NAMESPACE_LIMIT_COUNT]; /* 0 is none. */
    uint32_t default_mask;                  /* Bit n: it has a default for setting n. */
    uint64_t defaults[TOPIC_SETTING_COUNT];
    struct quota quota;
};

struct slice namespace_of_topic(struct slice topic);
bool namespace_name_check(struct slice name, struct error *error);
/* Gives the topic the namespace's default for each setting of `mask` that is not its own. */
void namespace_lend_defaults(const struct namespace_config *space, uint32_t mask,
                             struct topic_config *topic);
#endif
