/* topic_reads.c: lists topics, and shows one or its schemas. */
#include "api/call/inquest.h"
#include "api/call/page.h"
#include "api/call/render.h"
#include "api/cluster/render_copies.h"
#include "api/handlers.h"
#include "api/produce/mirror.h"
#include "api/topics/render_topic.h"
#include "base/json_put.h"

void handle_list_topics(struct call *call, const struct request *request)
{
    const struct catalogue *catalogue = call->api->catalogue;
    void *const *topics = catalogue->by_name.members.items;
    struct page page;
    if (!page_cut(call, &request->query, &catalogue->by_name, &page))
        return;

    struct buffer *out = &call->exchange->answer;
    const struct topic_config *last = page.has_more ? topics[page.end - 1] : NULL;
    buffer_printf(out, "{\"next_page_token\":\"%s\",\"topics\":[", last ? last->name : "");
    const char *separator = "";
    for (size_t i = page.first; i < page.end; i++) {
        if (!caller_may(&call->caller, ACTION_DESCRIBE, topics[i]))
            continue;
        buffer_put_text(out, separator);
        render_topic_fields(call, topics[i], true);
        buffer_put_char(out, '}');
        separator = ",";
    }
    buffer_put_text(out, "]}");
    call_reply_json(call, 200);
}

static const char *liveness_of(const struct member *owner)
{
    return !owner ? "unknown" : owner->is_dead ? "dead" : "unreachable";
}

static void render_partition(struct call *call, struct partition_id id,
                             const struct partition_census *figures)
{
    struct buffer *out = &call->exchange->answer;
    uint32_t number = gateway_owner(call->api->gateway, id);
    const struct member *owner = members_get(call->api->catalogue, number);
    render_number(out, "{\"index\":", id.index);
    render_number(out, ",\"segments\":", figures->segments);
    render_number(out, ",\"oldest_offset\":", figures->start_offset);
    render_number(out, ",\"next_offset\":", figures->next_offset);
    render_number(out, ",\"high_watermark\":", figures->high_watermark);
    render_number(out, ",\"size_bytes\":", figures->size_bytes);
    if (figures->offloaded_bytes ||
        topic_is_offloaded(broker_topic(call->api->broker, id.topic_id)->config))
        render_number(out, ",\"offloaded_bytes\":", figures->offloaded_bytes);
    if (*figures->offload_fault) {
        buffer_put_text(out, ",\"offload_error\":");
        json_put_string(out, slice_of(figures->offload_fault));
    }
    if (figures->segments)
        render_number(out, ",\"oldest_segment_at\":", figures->oldest_ms / 1000);
    render_copies(out, call->api, id);
    if (figures->is_known)
        buffer_put_text(out, ",\"status\":\"ok\"}");
    else
        buffer_printf(out, ",\"status\":\"owner_unavailable\",\"owner_liveness\":\"%s\"}",
                      liveness_of(owner));
}

static const char *source_of(const struct topic_config *topic, enum topic_setting setting)
{
    /* So that a majority can be told from a floor that was set to the same number. */
    if (setting == TOPIC_MIN_IN_SYNC && topic->settings[setting] == 0)
        return "server";
    return topic->own_mask & 1U << setting    ? "topic"
           : topic->lent_mask & 1U << setting ? "namespace"
                                              : "server";
}

static void render_sources(struct buffer *out, const struct topic_config *topic)
{
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        buffer_printf(out, "%s\"%s\":{\"value\":", setting ? "," : ",\"effective\":{",
                      topic_setting_name(setting));
        topic_setting_put(out, setting, topic_setting_in_force(topic, setting));
        buffer_printf(out, ",\"source\":\"%s\"}", source_of(topic, setting));
    }
    buffer_put_char(out, '}');
}

static void render_version(struct buffer *out, const char *prefix,
                           const struct schema_history *history, size_t version)
{
    render_number(out, prefix, version);
    if (version == 0)
        return;
    buffer_put_text(out, ",\"schema\":");
    buffer_put(out, schema_text(schema_history_at(history, version)));
}

void handle_get_schemas(struct call *call, const struct request *request)
{
    const struct schema_history *history = &topic_entry_of(request->topic->config)->schemas;
    struct buffer *out = &call->exchange->answer;
    buffer_printf(out, "{\"topic\":\"%s\",\"version\":%zu,\"versions\":[",
                  request->topic->config->name, history->versions.count);
    for (size_t version = 1; version <= history->versions.count; version++) {
        render_version(out, version > 1 ? ",{\"version\":" : "{\"version\":", history, version);
        buffer_put_char(out, '}');
    }
    buffer_put_text(out, "]}");
    call_reply_json(call, 200);
}

void handle_get_topic(struct call *call, const struct request *request)
{
    const struct topic *topic = request->topic;
    const struct slice *only = query_get(&request->query, "partition");
    int64_t first = 0;
    if (only && (!slice_to_int64(*only, &first) || (uint64_t)first >= topic->partitions.count)) {
        call_refuse(call, 400, "invalid partition",
                    "the topic has %zu, numbered from 0, and \"%.*s\" is none of them",
                    topic->partitions.count, EXCERPT(*only));
        return;
    }
    size_t end = only ? (size_t)first + 1 : topic->partitions.count;
    const struct slice *view = query_get(&request->query, "view");
    if (view && !slice_is(*view, "effective")) {
        call_refuse_invalid(call, "invalid view: \"%.*s\"; the only one is effective",
                            EXCERPT(*view));
        return;
    }
    const struct census *census = inquest_census(call, topic, false);
    if (!census)
        return;

    const struct schema_history *history = &topic_entry_of(topic->config)->schemas;
    struct buffer *out = &call->exchange->answer;
    render_topic_fields(call, topic->config, true);
    if (view)
        render_sources(out, topic->config);
    render_version(out, ",\"schema_version\":", history, history->versions.count);
    buffer_put_text(out, ",\"partition_stats\":[");
    bool is_partial = false;
    for (size_t i = (size_t)first; i < end; i++) {
        render_partition(call, (struct partition_id){topic->id, (uint32_t)i},
                         census_partition(census, i));
        is_partial |= !census_partition(census, i)->is_known;
        buffer_put_text(out, i + 1 < end ? "," : "");
    }
    buffer_put_text(out, is_partial ? "],\"partial\":true}" : "]}");
    mirror_advertise(call, topic->config);
    call_reply_json(call, 200);
}
