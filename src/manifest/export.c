#include "manifest/export.h"

#include <inttypes.h>

#include "base/memory.h"
#include "manifest/schema_key.h"
#include "manifest/toml_put.h"
#include "model/link_rules.h"

void export_setting(struct buffer *out, enum topic_setting setting, uint64_t value)
{
    if (setting == TOPIC_RETENTION_MS && value == 0) {
        buffer_put_text(out, "retention = \"forever\"");
    } else if (setting == TOPIC_RETENTION_MS || setting == TOPIC_VISIBILITY_MS ||
               setting == TOPIC_DEDUP_WINDOW_MS) {
        toml_put_time_field(out, topic_setting_name(setting), value);
    } else if (topic_setting_form(setting) == FORM_OFFLOAD && value >= OFFLOAD_ON) {
        buffer_printf(out, "%s = { local_bytes = %" PRIu64 " }", topic_setting_name(setting),
                      value - OFFLOAD_ON);
    } else {
        buffer_printf(out, "%s = ", topic_setting_name(setting));
        topic_setting_put(out, setting, value);
    }
}

void export_subjects(struct buffer *out, const struct setup_topic *topic)
{
    buffer_put_text(out, "subjects = [");
    for (size_t i = 0; i < topic->subject_count; i++) {
        buffer_put_text(out, i ? ", " : "");
        toml_put_string(out, slice_of(topic->subjects[i].pattern));
    }
    buffer_put_char(out, ']');
}

void export_mapping(struct buffer *out, const struct setup_mapping *mapping)
{
    toml_put_string(out, slice_of(mapping->pattern));
    buffer_put_text(out, " = ");
    toml_put_string(out, slice_of(mapping->destination));
}

void export_start_header(struct buffer *out, const char *section, const char *name)
{
    buffer_printf(out, "%s[%s.", out->size ? "\n" : "", section);
    toml_put_key(out, slice_of(name));
}

/* What is off is written only where the topic itself says so, perhaps against its namespace. */
static bool is_worth_writing(const struct setup_topic *topic, enum topic_setting setting)
{
    uint64_t value = topic->settings[setting];
    bool is_own = topic->source || topic->own_mask & 1U << setting;
    switch (topic_setting_form(setting)) {
    case FORM_SWITCH:
        return value == SWITCH_ON || is_own;
    case FORM_OFFLOAD:
        return value >= OFFLOAD_ON || is_own;
    case FORM_WORD:
    case FORM_NUMBER:
        break;
    }
    return value || setting == TOPIC_RETENTION_MS || (setting == TOPIC_RETENTION_BYTES && is_own);
}

/* `omitted` has a bit for each setting to leave out. */
static void export_topic(struct buffer *out, const struct setup_topic *topic, uint32_t omitted)
{
    export_start_header(out, "topics", topic->name);
    buffer_put_text(out, "]\n");
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (topic->knows[setting] && !(omitted & 1U << setting) &&
            is_worth_writing(topic, setting)) {
            export_setting(out, setting, topic->settings[setting]);
            buffer_put_char(out, '\n');
        }
    }
    buffer_put_text(out, topic->is_encrypted ? "encrypted = true\n" : "");
    if (topic->parent)
        buffer_printf(out, "parent = \"%s\"\n", topic->parent);
    if (topic->delay_ms) {
        toml_put_time_field(out, "fanout_delay_ms", topic->delay_ms);
        buffer_put_char(out, '\n');
    }
    if (topic->subject_count) {
        export_subjects(out, topic);
        buffer_put_char(out, '\n');
    }
    if (topic->schema && !topic->parent) {
        schema_key_put(out, slice_of(topic->schema));
        buffer_put_char(out, '\n');
    }
    export_queue(out, topic);
}

static void keep_retention_for(uint32_t *omitted, const struct setup *setup, const char *source,
                               uint64_t delay_ms)
{
    const struct setup_topic *topic = setup_topic(setup, source);
    if (topic && !retention_covers_delay(RETENTION_USUAL_MS, delay_ms))
        omitted[topic - setup->topics.items] &= ~(1U << TOPIC_RETENTION_MS);
}

/* What a topic has from its namespace is left out, so that it goes on following that. Partitions
 * and copies never follow, and a long delay is valid only beside its source's retention. */
static void export_topics(struct buffer *out, const struct setup *setup)
{
    uint32_t *omitted = memory_zeroed(setup->topics.count + 1, sizeof *omitted);
    for (size_t i = 0; i < setup->topics.count; i++)
        omitted[i] = setup->topics.items[i].lent_mask & ~TOPIC_LENT_ONCE;
    ARRAY_EACH (topic, &setup->topics)
        keep_retention_for(omitted, setup, topic->parent, topic->delay_ms);
    ARRAY_EACH (step, &setup->steps)
        for (size_t i = 0; i < step->port_count; i++)
            keep_retention_for(omitted, setup, step->from, step->ports[i].delay_ms);
    for (size_t i = 0; i < setup->topics.count; i++)
        export_topic(out, &setup->topics.items[i], omitted[i]);
    free(omitted);
}

void export_setup(struct buffer *out, const struct setup *setup)
{
    export_topics(out, setup);
    ARRAY_EACH (step, &setup->steps)
        export_step(out, step);
    if (setup->mappings.count)
        buffer_printf(out, "%s[mappings]\n", out->size ? "\n" : "");
    ARRAY_EACH (mapping, &setup->mappings) {
        export_mapping(out, mapping);
        buffer_put_char(out, '\n');
    }
}
