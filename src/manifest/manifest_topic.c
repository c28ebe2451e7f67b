/* manifest_topic.c: reads a table [topics.NAME]. */
#include "manifest/keys.h"
#include "manifest/manifest.h"
#include "manifest/schema_key.h"
#include "model/link_rules.h"
#include "routing/subject.h"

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
    "retention_bytes",
    "when_full",
    "cleanup",
    "segment_bytes",
    "offload",
    "read_only",
    "encrypted",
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
    manifest_read_settings(&topic, all);
    read_parent(&topic, all);
    read_subjects(setup, &topic, all);
    read_schema(setup, &topic, all);
    manifest_read_queue(setup, &topic, all);
    if (keys_check_name(table, toml_slice(table->key), all))
        *ARRAY_PUSH(&setup->topics) = topic;
}
