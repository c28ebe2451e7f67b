#include "model/topic_config.h"

#include <inttypes.h>

#include "base/fnv.h"

#define HEX_DIGITS "0123456789abcdef"
#define ID_DIGITS 16

static const struct {
    const char *name;
    int64_t least; /* Of the values above 0. */
} rules[TOPIC_SETTING_COUNT] = {
    [TOPIC_PARTITIONS] = {"partitions", 1},
    [TOPIC_RETENTION_MS] = {"retention_ms", TOPIC_RETENTION_MS_MIN},
    [TOPIC_VISIBILITY_MS] = {"visibility_timeout_ms", 1},
    [TOPIC_MAX_IN_FLIGHT] = {"max_in_flight_per_partition", 1},
    [TOPIC_MAX_ACKED_AHEAD] = {"max_acked_ahead_per_partition", 1},
    [TOPIC_MAX_MESSAGE_BYTES] = {"max_message_bytes", 1},
    [TOPIC_REPLICAS] = {"replicas", 1},
    [TOPIC_MIN_IN_SYNC] = {"min_in_sync", 1},
    [TOPIC_ACKS] = {"acks", 1},
    [TOPIC_DEDUP_WINDOW_MS] = {"dedup_window_ms", 1},
};

const char *topic_setting_name(enum topic_setting setting)
{
    return rules[setting].name;
}

bool topic_setting_asks_default(enum topic_setting setting, int64_t asked)
{
    return asked == 0 && setting != TOPIC_RETENTION_MS && setting != TOPIC_MIN_IN_SYNC;
}

bool topic_setting_resolve(const struct topic_policy *policy, enum topic_setting setting,
                           int64_t asked, uint64_t *value, struct error *error)
{
    const char *name = rules[setting].name;
    if (asked == 0) {
        *value = topic_setting_asks_default(setting, asked) ? policy->defaults[setting] : 0;
        return true;
    }
    if (asked < 0)
        return error_set(error, "%s must not be negative", name);
    if (asked < rules[setting].least)
        return error_set(error, "%s must be at least %" PRId64 ", or 0", name,
                         rules[setting].least);
    if (setting == TOPIC_PARTITIONS && (uint64_t)asked > policy->partitions_max)
        return error_set(error, "%s must be at most %" PRIu64, name, policy->partitions_max);
    if (setting == TOPIC_MAX_MESSAGE_BYTES && (uint64_t)asked > TOPIC_MESSAGE_BYTES_MAX)
        return error_set(error, "%s must be at most %zu", name, TOPIC_MESSAGE_BYTES_MAX);
    if ((setting == TOPIC_REPLICAS || setting == TOPIC_MIN_IN_SYNC) && asked > TOPIC_REPLICAS_MAX)
        return error_set(error, "%s must be at most %d", name, TOPIC_REPLICAS_MAX);
    if (setting == TOPIC_ACKS && asked >= ACKS_COUNT)
        return error_set(error, "%s must be " ACKS_CHOICES, name);
    if (setting == TOPIC_DEDUP_WINDOW_MS && asked > TOPIC_DEDUP_WINDOW_MS_MAX)
        return error_set(error, "%s must be at most %d", name, TOPIC_DEDUP_WINDOW_MS_MAX);
    *value = (uint64_t)asked;
    return true;
}

uint64_t topic_setting_in_force(const struct topic_config *topic, enum topic_setting setting)
{
    if (setting == TOPIC_REPLICAS)
        return topic_replicas(topic);
    if (setting == TOPIC_ACKS)
        return topic_acks(topic, ACKS_DEFAULT);
    if (setting == TOPIC_MIN_IN_SYNC && topic->settings[setting] == 0)
        return topic_replicas(topic) / 2 + 1;
    return topic->settings[setting];
}

void topic_setting_put(struct buffer *out, enum topic_setting setting, uint64_t value)
{
    if (setting == TOPIC_ACKS)
        buffer_printf(out, "\"%s\"", acks_name((enum acks)value));
    else
        buffer_put_decimal(out, value);
}

const char *acks_name(enum acks level)
{
    static const char *const names[ACKS_COUNT] = {"", "none", "leader", "majority", "all"};
    return level < ACKS_COUNT ? names[level] : "";
}

enum acks acks_named(struct slice word)
{
    for (enum acks level = ACKS_NONE; level < ACKS_COUNT; level++) {
        if (slice_is(word, acks_name(level)))
            return level;
    }
    return ACKS_DEFAULT;
}

bool topic_name_check(struct slice name, struct error *error)
{
    return name_check(name, "name", TOPIC_NAME_MAX, error);
}

struct topic_id_text topic_id_format(uint64_t id)
{
    struct topic_id_text text = {{0}};
    for (int i = ID_DIGITS - 1; i >= 0; i--, id >>= 4)
        text.digits[i] = HEX_DIGITS[id & 0xf];
    return text;
}

bool topic_id_parse(struct slice text, uint64_t *id)
{
    const char *digits = HEX_DIGITS;
    *id = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof HEX_DIGITS - 1);
        if (!digit)
            return false;
        *id = *id << 4 | (uint64_t)(digit - digits);
    }
    return text.size == ID_DIGITS;
}

uint32_t topic_partition_of_key(struct slice key, uint32_t partition_count)
{
    return fnv1a(FNV_OFFSET_BASIS, key) % partition_count;
}
