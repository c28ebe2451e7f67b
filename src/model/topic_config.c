#include "model/topic_config.h"

#include <inttypes.h>

#include "base/fnv.h"

#define HEX_DIGITS "0123456789abcdef"
#define ID_DIGITS 16

#define WORDS(text, ...)                                                                           \
    .form = FORM_WORD, .choices = (text), .words = (const char *const[]){__VA_ARGS__},             \
    .most = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)

static const struct {
    const char *name;
    int64_t least; /* Of the values above 0. */
    int64_t most;  /* 0 if there is no limit. */
    enum setting_form form;
    const char *const *words;
    const char *choices;
} rules[TOPIC_SETTING_COUNT] = {
    [TOPIC_PARTITIONS] = {"partitions", .most = TOPIC_PARTITIONS_MAX},
    [TOPIC_RETENTION_MS] = {"retention_ms", .least = TOPIC_RETENTION_MS_MIN},
    [TOPIC_VISIBILITY_MS] = {.name = "visibility_timeout_ms"},
    [TOPIC_MAX_IN_FLIGHT] = {.name = "max_in_flight_per_partition"},
    [TOPIC_MAX_ACKED_AHEAD] = {.name = "max_acked_ahead_per_partition"},
    [TOPIC_MAX_MESSAGE_BYTES] = {"max_message_bytes", .most = TOPIC_MESSAGE_BYTES_MAX},
    [TOPIC_REPLICAS] = {"replicas", .most = TOPIC_REPLICAS_MAX},
    [TOPIC_MIN_IN_SYNC] = {"min_in_sync", .most = TOPIC_REPLICAS_MAX},
    [TOPIC_ACKS] = {"acks", WORDS(ACKS_CHOICES, "none", "leader", "majority", "all")},
    [TOPIC_DEDUP_WINDOW_MS] = {"dedup_window_ms", .most = TOPIC_DEDUP_WINDOW_MS_MAX},
    [TOPIC_RETENTION_BYTES] = {"retention_bytes", .most = TOPIC_BYTES_MAX},
    [TOPIC_WHEN_FULL] = {"when_full", WORDS("drop_oldest or refuse", "drop_oldest", "refuse")},
    [TOPIC_CLEANUP] = {"cleanup", WORDS("delete, acked or compact", "delete", "acked", "compact")},
    [TOPIC_SEGMENT_BYTES] = {"segment_bytes", TOPIC_SEGMENT_BYTES_MIN,
                             .most = TOPIC_SEGMENT_BYTES_MAX},
    [TOPIC_OFFLOAD] = {"offload", .most = OFFLOAD_ON + TOPIC_BYTES_MAX, .form = FORM_OFFLOAD},
    [TOPIC_READ_ONLY] = {"read_only", .most = SWITCH_ON, .form = FORM_SWITCH},
};

const char *topic_setting_name(enum topic_setting setting)
{
    return rules[setting].name;
}

enum setting_form topic_setting_form(enum topic_setting setting)
{
    return rules[setting].form;
}

uint64_t topic_setting_word(enum topic_setting setting, struct slice word)
{
    for (int64_t i = 0; i < rules[setting].most; i++) {
        if (slice_is(word, rules[setting].words[i]))
            return (uint64_t)i + 1;
    }
    return 0;
}

const char *topic_setting_choices(enum topic_setting setting)
{
    return rules[setting].choices;
}

bool topic_setting_is_known(enum topic_setting setting, uint64_t value)
{
    bool has_table = rules[setting].form != FORM_NUMBER || setting == TOPIC_PARTITIONS ||
                     setting == TOPIC_REPLICAS;
    return !has_table || value <= (uint64_t)rules[setting].most;
}

bool topic_setting_asks_default(enum topic_setting setting, int64_t asked)
{
    return asked == 0 && setting != TOPIC_RETENTION_MS && setting != TOPIC_MIN_IN_SYNC &&
           setting != TOPIC_RETENTION_BYTES;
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
    if (rules[setting].form == FORM_WORD && asked > rules[setting].most)
        return error_set(error, "%s must be %s", name, rules[setting].choices);
    if (rules[setting].most && asked > rules[setting].most)
        return error_set(error, "%s must be at most %" PRId64, name, rules[setting].most);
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
    return rules[setting].form == FORM_NUMBER ? topic->settings[setting]
                                              : MAX(topic->settings[setting], 1);
}

void topic_setting_put(struct buffer *out, enum topic_setting setting, uint64_t value)
{
    enum setting_form form = rules[setting].form;
    if (form == FORM_NUMBER)
        buffer_put_decimal(out, value);
    else if (form == FORM_WORD)
        buffer_printf(out, "\"%s\"", value ? rules[setting].words[value - 1] : "");
    else if (form == FORM_OFFLOAD && value >= OFFLOAD_ON)
        buffer_printf(out, "{\"local_bytes\":%" PRIu64 "}", value - OFFLOAD_ON);
    else
        buffer_put_text(out, form == FORM_SWITCH && value == SWITCH_ON ? "true" : "false");
}

const char *acks_name(enum acks level)
{
    return level && level < ACKS_COUNT ? rules[TOPIC_ACKS].words[level - 1] : "";
}

enum acks acks_named(struct slice word)
{
    return (enum acks)topic_setting_word(TOPIC_ACKS, word);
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
