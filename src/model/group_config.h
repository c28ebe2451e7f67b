/* group_config.h: a group of consumers, and what becomes of a message that fails. */
#ifndef LEAT_MODEL_GROUP_CONFIG_H
#define LEAT_MODEL_GROUP_CONFIG_H
#include <stdint.h>

#include "base/slice.h"

#define DEFAULT_GROUP_ID 0
#define DEFAULT_GROUP_NAME "default"
#define GROUP_NAME_MAX 200
#define TOPIC_GROUPS_MAX 256
#define REASON_BYTES_MAX 256
#define HOLD_MS_MAX ((uint64_t)365 * 24 * 3600 * 1000)
#define PER_MILLE 1000
#define RETRY_MULTIPLIER_MAX 1000

/* A zeroed one is none. */
struct retry_policy {
    uint64_t initial_ms;
    uint64_t max_ms;
    uint32_t multiplier; /* These two are in thousandths. */
    uint32_t jitter;
};

/* A zeroed one is none. */
struct dead_letter_policy {
    uint64_t topic_id;
    uint32_t max_deliveries;
};

struct failure_policy {
    struct retry_policy retry;
    struct dead_letter_policy dead_letter;
};

/* What it leaves at zero is its topic's. */
struct group_config {
    uint64_t id; /* One life of the name, but for the default group's. */
    struct slice name;
    uint64_t visibility_ms;
    struct failure_policy failure;
    struct slice when; /* A filter, as JSON; or empty. */
    bool is_paused;
};

/* Where a group was last told to stand in one partition. */
struct position {
    uint64_t seek_id; /* 0 if it never was. */
    uint64_t offset;
};

/* How long a message waits after that many deliveries have failed. Jitter only adds or takes its
 * share, and the result is at most `max_ms`. */
uint64_t retry_delay_ms(const struct retry_policy *retry, uint32_t deliveries, uint64_t random);

#endif
