/* manifest_topic.c: reads a table [topics.NAME]. */
#include "manifest/check.h"
#include "manifest/keys.h"
#include "manifest/manifest.h"
#include "manifest/schema_key.h"
#include "model/link_rules.h"
#include "routing/subject.h"

/* What a server allows unless topic.max_partitions says otherwise. */
#define PARTITIONS_USUAL_MAX 108

static const char *const topic_keys[] = {
    "partitions",
    "retention",
    "retention_ms",
    "visibility_timeout",
    "visibility_timeout_ms",
    "max_in_flight_per_partition",
    "max_acked_ahead_per_partition",
    "max_message_bytes",
    "replicas",
    "min_in_sync",
    "acks",
    "dedup_window",
    "dedup_window_ms",
    "schema",
    "parent",
    "fanout_delay",
    "fanout_delay_ms",
    "subjects",
    "ordered",
    "retry",
    "dead_letter",
    "groups",
    NULL,
};

static bool read_level(const struct toml_value *value, int64_t *level, struct diagnostics *all)
{
    if (!value)
        return false;
    *level = value->kind == TOML_KIND_STRING ? acks_named(toml_string(value)) : ACKS_DEFAULT;
    if (*level != ACKS_DEFAULT)
        return true;
    diagnostics_fault(all, value, "must be " ACKS_CHOICES);
    diagnostics_fix(all, "write one of those in lower case and in quotes, as in \"all\"");
    return false;
}

static bool has_meaning_at_zero(enum topic_setting setting)
{
    return setting == TOPIC_RETENTION_MS || setting == TOPIC_MAX_ACKED_AHEAD ||
           setting == TOPIC_MIN_IN_SYNC;
}

static void read_setting(struct setup_topic *topic, enum topic_setting setting,
                         struct diagnostics *all)
{
    static const struct topic_policy any_server = {.partitions_max = TOPIC_PARTITIONS_MAX};
    const char *field = topic_setting_name(setting);
    const struct toml_value *source = keys_find(topic->source, field);
    /* One that is at fault reads 0, which no other check objects to. */
    topic->knows[setting] = source;
    int64_t asked;
    struct error error;
    if (setting == TOPIC_ACKS ? !read_level(source, &asked, all)
                              : !keys_read_number(topic->source, field, &asked, all))
        return;
    if (!topic_setting_resolve(&any_server, setting, asked, &topic->settings[setting], &error)) {
        diagnostics_fault(all, source, "%s", error.text);
        diagnostics_fix(all, setting == TOPIC_RETENTION_MS
                                 ? "keep messages for \"1h\" or longer, or \"forever\""
                                 : "choose a value in range, or leave the key out");
    } else if (asked == 0 && !has_meaning_at_zero(setting)) {
        topic->knows[setting] = false;
        diagnostics_warn(all, source, "0 leaves this setting to the server");
        diagnostics_fix(all, "leave the key out, or give the value that you want");
    } else if (setting == TOPIC_PARTITIONS && asked > PARTITIONS_USUAL_MAX) {
        diagnostics_warn(all, source, "by default, a server allows %d", PARTITIONS_USUAL_MAX);
        diagnostics_fix(all, "choose fewer, or raise the server's topic.max_partitions");
    }
}

static void read_parent(struct setup_topic *topic, struct diagnostics *all)
{
    const struct toml_value *parent = toml_get(topic->source, "parent");
    topic->delay_ms = keys_read_delay(topic->source, "fanout_delay_ms", all);
    if (keys_expect(parent, TOML_KIND_STRING, all) &&
        keys_check_name(parent, toml_string(parent), all))
        topic->parent = parent->string.data;
    if (!parent && topic->delay_ms && !topic->source->may_lack_keys) {
        diagnostics_fault(all, keys_find(topic->source, "fanout_delay_ms"),
                          "only a child can be delayed");
        diagnostics_fix(all, "add parent = \"...\", or remove the delay");
    }
    if (!topic->parent)
        topic->delay_ms = 0;
}

static void read_subjects(struct setup *setup, struct setup_topic *topic, struct diagnostics *all)
{
    const struct toml_value *list =
        keys_expect(toml_get(topic->source, "subjects"), TOML_KIND_ARRAY, all);
    if (!list)
        return;
    if (list->count > TOPIC_SUBJECTS_MAX) {
        diagnostics_fault(all, list, "a topic has at most %d subjects", TOPIC_SUBJECTS_MAX);
        diagnostics_fix(all, "let a pattern with * or > stand for many");
    }
    topic->subjects = setup_alloc(setup, list->count, sizeof *topic->subjects);
    TOML_EACH (pattern, list) {
        struct error error;
        if (!keys_expect(pattern, TOML_KIND_STRING, all))
            continue;
        if (subject_pattern_check(toml_string(pattern), &error)) {
            topic->subjects[topic->subject_count++] =
                (struct setup_subject){pattern->string.data, pattern};
        } else {
            diagnostics_fault(all, pattern, "%s", error.text);
            diagnostics_fix(all, "write it like \"orders.*.eu\" or \"logs.>\"");
        }
    }
}

static void read_schema(struct setup *setup, struct setup_topic *topic, struct diagnostics *all)
{
    const struct toml_value *schema = toml_get(topic->source, "schema");
    if (schema && topic->parent) {
        diagnostics_fault(all, schema, "a child takes its parent's schema");
        diagnostics_fix(all, "move it to \"%s\"", topic->parent);
    } else {
        topic->schema = schema_key_read(setup, schema, all);
    }
}

void manifest_read_topic(struct setup *setup, const struct toml_value *table,
                         struct diagnostics *all)
{
    struct setup_topic topic = {.name = table->key.data, .source = table};
    keys_check(keys_expect(table, TOML_KIND_TABLE, all), topic_keys, all);
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++)
        read_setting(&topic, setting, all);
    check_floor(&topic, all);
    read_parent(&topic, all);
    read_subjects(setup, &topic, all);
    read_schema(setup, &topic, all);
    manifest_read_queue(setup, &topic, all);
    if (keys_check_name(table, toml_slice(table->key), all))
        *ARRAY_PUSH(&setup->topics) = topic;
}
