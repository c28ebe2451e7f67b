/* manifest_settings.c: reads a topic's settings, each by its form. */
#include <inttypes.h>

#include "manifest/check.h"
#include "manifest/keys.h"
#include "manifest/manifest.h"

/* What a server allows unless topic.max_partitions says otherwise. */
#define PARTITIONS_USUAL_MAX 108

#define OFFLOAD_FIX "write offload = { local_bytes = \"10GiB\" }, or offload = false"

static bool read_word(const struct toml_value *value, enum topic_setting setting, int64_t *asked,
                      struct diagnostics *all)
{
    *asked = (int64_t)topic_setting_word(setting, toml_string(value));
    if (*asked)
        return true;
    diagnostics_fault(all, value, "must be %s", topic_setting_choices(setting));
    diagnostics_fix(all, "write one of those in lower case and in quotes");
    return false;
}

static bool read_local_bytes(const struct toml_value *table, int64_t *bytes,
                             struct diagnostics *all)
{
    keys_check(table, (const char *[]){"local_bytes", NULL}, all);
    if (table->count == 0 && !table->may_lack_keys) {
        diagnostics_fault(all, table, "needs the key local_bytes");
        diagnostics_fix(all, OFFLOAD_FIX);
    }
    if (!keys_read_number(table, "local_bytes", bytes, all))
        return false;
    if (*bytes >= 0 && *bytes <= TOPIC_BYTES_MAX)
        return true;
    diagnostics_fault(all, toml_get(table, "local_bytes"), "is out of range");
    diagnostics_fix(all, "choose a size from 0 to %" PRId64, TOPIC_BYTES_MAX);
    return false;
}

static bool read_offload(const struct toml_value *value, int64_t *asked, struct diagnostics *all)
{
    if (value->kind == TOML_KIND_BOOLEAN && !value->integer) {
        *asked = OFFLOAD_OFF;
        return true;
    }
    if (value->kind != TOML_KIND_TABLE) {
        diagnostics_fault(all, value, "must be a table, or false");
        diagnostics_fix(all, OFFLOAD_FIX);
        return false;
    }
    if (!read_local_bytes(value, asked, all))
        return false;
    *asked += OFFLOAD_ON;
    return true;
}

static bool read_value(const struct toml_value *value, enum topic_setting setting, int64_t *asked,
                       struct diagnostics *all)
{
    switch (topic_setting_form(setting)) {
    case FORM_WORD:
        return read_word(value, setting, asked, all);
    case FORM_SWITCH:
        *asked = value->integer ? SWITCH_ON : SWITCH_OFF;
        return keys_expect(value, TOML_KIND_BOOLEAN, all);
    case FORM_OFFLOAD:
        return read_offload(value, asked, all);
    case FORM_NUMBER:
        break;
    }
    return keys_read_number(value->parent, topic_setting_name(setting), asked, all);
}

static bool has_meaning_at_zero(enum topic_setting setting)
{
    return !topic_setting_asks_default(setting, 0) || setting == TOPIC_MAX_ACKED_AHEAD;
}

static void read_setting(struct setup_topic *topic, enum topic_setting setting,
                         struct diagnostics *all)
{
    static const struct topic_policy any_server = {.partitions_max = TOPIC_PARTITIONS_MAX};
    const struct toml_value *source = keys_find(topic->source, topic_setting_name(setting));
    /* One that is at fault reads 0, which no other check objects to. */
    topic->knows[setting] = source;
    int64_t asked;
    struct error error;
    if (!source || !read_value(source, setting, &asked, all))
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

void manifest_read_settings(struct setup_topic *topic, struct diagnostics *all)
{
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++)
        read_setting(topic, setting, all);
    check_floor(topic, all);
    check_compaction(topic, UINT32_MAX, all);
    const struct toml_value *encrypted = toml_get(topic->source, "encrypted");
    if (keys_expect(encrypted, TOML_KIND_BOOLEAN, all))
        topic->is_encrypted = encrypted->integer;
}
