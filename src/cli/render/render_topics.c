#include "cli/render/render_topics.h"

#include <inttypes.h>

#include "cli/client/answer.h"
#include "cli/client/topic_answer.h"
#include "cli/render/render.h"
#include "cli/terminal/terminal.h"

#define NAME_WIDTH_MIN 32
#define NAME_WIDTH_MAX 200

int render_name_width(struct slice listing)
{
    size_t width = NAME_WIDTH_MIN;
    struct json_scanner topics = answer_enter_list(listing, "topics");
    for (struct slice topic; answer_next_element(&topics, &topic);) {
        size_t size = answer_text(topic, "name").size;
        width = MAX(width, size);
    }
    return (int)MIN(width, NAME_WIDTH_MAX);
}

static void put_name(struct buffer *out, int width, struct slice topic)
{
    size_t start = out->size;
    terminal_escape(out, answer_text(topic, "name"));
    while (out->size - start < (size_t)width)
        buffer_put_char(out, ' ');
}

static void put_role(struct buffer *out, struct slice topic)
{
    struct slice parent = answer_text(topic, "parent");
    if (parent.size == 0) {
        buffer_put_text(out, slice_is(answer_text(topic, "role"), "parent") ? "parent" : "-");
        return;
    }
    buffer_put_text(out, "child of ");
    terminal_escape(out, parent);
    int64_t delay_ms = answer_number(topic, "fanout_delay_ms");
    if (delay_ms) {
        buffer_put_text(out, " (delay ");
        render_milliseconds(out, delay_ms);
        buffer_put_char(out, ')');
    }
    if (topic_answer_is_stub(topic)) {
        buffer_put_text(out, " on remote ");
        terminal_escape(out, answer_text(answer_member(topic, SLICE("remote")), "name"));
    }
}

static bool is_any_replicated(struct slice listing)
{
    struct json_scanner topics = answer_enter_list(listing, "topics");
    for (struct slice topic; answer_next_element(&topics, &topic);) {
        if (answer_number(topic, "replicas") > 1)
            return true;
    }
    return false;
}

static void put_replication(struct buffer *out, struct slice topic)
{
    buffer_printf(out, "%8" PRId64 " %11" PRId64 "  %-8s  ", answer_number(topic, "replicas"),
                  answer_number(topic, "min_in_sync"),
                  acks_name(acks_named(answer_text(topic, "acks"))));
}

static void put_trait(struct buffer *traits, struct slice word)
{
    buffer_printf(traits, "%s%.*s", traits->size ? "," : "", SLICE_PRINT(word));
}

/* Replaces `traits` with what sets the topic's storage apart from the usual, if anything does. */
static void describe_storage(struct buffer *traits, struct slice topic)
{
    static const enum topic_setting shown[] = {TOPIC_PARTITIONS, TOPIC_RETENTION_BYTES,
                                               TOPIC_WHEN_FULL,  TOPIC_CLEANUP,
                                               TOPIC_OFFLOAD,    TOPIC_READ_ONLY};
    struct topic_config config = {0};
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        config.settings[shown[i]] = topic_answer_setting(topic, shown[i]);
    traits->size = 0;
    if (topic_ceiling_bytes(&config)) {
        put_trait(traits, SLICE("max="));
        render_size(traits, config.settings[TOPIC_RETENTION_BYTES]);
    }
    if (topic_refuses_when_full(&config))
        put_trait(traits, SLICE("refuse"));
    if (config.settings[TOPIC_CLEANUP] > CLEANUP_DELETE)
        put_trait(traits, answer_text(topic, "cleanup"));
    if (topic_is_offloaded(&config))
        put_trait(traits, SLICE("offload"));
    if (answer_is_true(topic, "encrypted"))
        put_trait(traits, SLICE("encrypted"));
    if (topic_is_read_only(&config))
        put_trait(traits, SLICE("read-only"));
}

/* With the gap after it, or 0 if no topic needs the column. */
static int storage_width(struct slice listing)
{
    struct buffer traits = {0};
    size_t width = 0;
    struct json_scanner topics = answer_enter_list(listing, "topics");
    for (struct slice topic; answer_next_element(&topics, &topic);) {
        describe_storage(&traits, topic);
        width = MAX(width, traits.size);
    }
    buffer_free(&traits);
    return width ? (int)MAX(width, strlen("STORAGE")) + 2 : 0;
}

static void put_storage(struct buffer *out, int width, struct slice topic)
{
    struct buffer traits = {0};
    describe_storage(&traits, topic);
    buffer_printf(out, "%-*s", width, traits.size ? buffer_text(&traits) : "-");
    buffer_free(&traits);
}

void render_topics(struct buffer *out, struct slice listing)
{
    if (answer_count(listing, "topics") == 0) {
        buffer_put_text(out, "no topics\n");
        return;
    }
    int width = render_name_width(listing);
    struct buffer retention = {0};
    bool shows_copies = is_any_replicated(listing);
    int storage = storage_width(listing);
    buffer_printf(out, "%-*s %10s %12s  %s%-*sROLE\n", width, "NAME", "PARTITIONS", "RETENTION",
                  shows_copies ? "REPLICAS MIN-IN-SYNC  ACKS      " : "", storage,
                  storage ? "STORAGE" : "");
    struct json_scanner topics = answer_enter_list(listing, "topics");
    for (struct slice topic; answer_next_element(&topics, &topic);) {
        int64_t retention_ms = answer_number(topic, "retention_ms");
        retention.size = 0;
        render_milliseconds(&retention, retention_ms);
        put_name(out, width, topic);
        buffer_printf(out, " %10" PRId64 " %12s  ", answer_number(topic, "partitions"),
                      retention_ms ? buffer_text(&retention) : "forever");
        if (shows_copies)
            put_replication(out, topic);
        if (storage)
            put_storage(out, storage, topic);
        put_role(out, topic);
        buffer_put_char(out, '\n');
    }
    buffer_free(&retention);
}

static void put_amounts(struct buffer *out, const struct render_totals *amounts)
{
    struct buffer size = {0};
    render_size(&size, amounts->bytes);
    buffer_printf(out, " %6" PRIu64 " %12" PRIu64 " %10s", amounts->partitions, amounts->messages,
                  buffer_text(&size));
    buffer_free(&size);
}

struct report_row {
    struct render_totals amounts;
    size_t owners;
    size_t unavailable;
    size_t thin;
};

static struct report_row sum_up(struct slice topic)
{
    struct json_scanner partitions = answer_enter_list(topic, "partition_stats");
    struct report_row row = {0};
    json_t *owners = json_object(); /* Used as a set. */
    int64_t replicas = answer_number(topic, "replicas");
    for (struct slice partition; answer_next_element(&partitions, &partition);) {
        row.amounts.partitions++;
        struct error reason;
        row.thin += replicas > 1 && (int64_t)answer_count(partition, "in_sync") < replicas;
        if (!topic_answer_is_available(partition, &reason)) {
            row.unavailable++;
            continue;
        }
        row.amounts.messages += (uint64_t)answer_number(partition, "high_watermark");
        row.amounts.bytes += (uint64_t)answer_number(partition, "size_bytes");
        struct slice owner = answer_text(partition, "owner_node");
        json_object_setn(owners, owner.data, owner.size, json_null());
    }
    row.owners = json_object_size(owners);
    json_decref(owners);
    return row;
}

json_t *render_report_json(struct slice topic)
{
    struct report_row row = sum_up(topic);
    struct slice name = answer_text(topic, "name");
    struct slice role = answer_text(topic, "role");
    return json_pack("{s:s%,s:s%,s:I,s:I,s:I,s:I,s:I,s:I}", "name", name.data, name.size, "role",
                     role.data, role.size, "partitions", (json_int_t)row.amounts.partitions,
                     "messages", (json_int_t)row.amounts.messages, "size_bytes",
                     (json_int_t)row.amounts.bytes, "owners", (json_int_t)row.owners, "unavailable",
                     (json_int_t)row.unavailable, "under_replicated", (json_int_t)row.thin);
}

void render_report_row(struct buffer *out, int name_width, struct slice topic,
                       struct render_totals *totals)
{
    struct report_row row = sum_up(topic);
    if (totals->topics++ == 0)
        buffer_printf(out, "%-*s %6s %12s %10s %7s  ROLE\n", name_width, "TOPIC", "PARTS",
                      "MESSAGES", "SIZE", "OWNERS");
    put_name(out, name_width, topic);
    put_amounts(out, &row.amounts);
    buffer_printf(out, " %7zu  ", row.owners);
    put_role(out, topic);
    if (row.unavailable)
        buffer_printf(out, " [%zu of %" PRIu64 " partitions unavailable]", row.unavailable,
                      row.amounts.partitions);
    if (row.thin)
        buffer_printf(out, " [%zu of %" PRIu64 " partitions under-replicated]", row.thin,
                      row.amounts.partitions);
    buffer_put_char(out, '\n');

    totals->partitions += row.amounts.partitions;
    totals->messages += row.amounts.messages;
    totals->bytes += row.amounts.bytes;
    totals->partial_topics += row.unavailable > 0;
}

void render_report_end(struct buffer *out, int name_width, const struct render_totals *totals)
{
    if (totals->topics == 0) {
        buffer_put_text(out, "no topics\n");
        return;
    }
    buffer_printf(out, "%-*s", name_width, "total");
    put_amounts(out, totals);
    buffer_put_char(out, '\n');
    if (totals->partial_topics)
        buffer_printf(out, "%zu topic(s) have unavailable partitions, which are not counted\n",
                      totals->partial_topics);
}
