/* topic_reads.c: GET /v1/topics and GET /v1/topics/{topic}. */
#include "api/handlers.h"
#include "api/render.h"
#include "base/json_put.h"

#define PAGE_SIZE_DEFAULT 100
#define PAGE_SIZE_MAX 1000

void handle_list_topics(struct call *call, const struct request *request)
{
    const struct slice *limit_text = query_get(&request->query, "limit");
    int64_t limit = PAGE_SIZE_DEFAULT;
    if (limit_text && (!slice_to_int64(*limit_text, &limit) || limit <= 0)) {
        call_refuse(call, 400, "limit must be a positive integer", "it is \"%.*s\"",
                    EXCERPT(*limit_text));
        return;
    }
    const struct sorted_set *topics = &call->api->catalogue->by_name;
    struct slice after = query_text(&request->query, "page_token");
    size_t first = sorted_set_seek(topics, &after) + (sorted_set_find(topics, &after) != NULL);
    size_t end = MIN(first + MIN((size_t)limit, PAGE_SIZE_MAX), topics->members.count);

    struct buffer *out = &call->exchange->answer;
    const struct topic_config *last =
        end < topics->members.count ? topics->members.items[end - 1] : NULL;
    buffer_printf(out, "{\"next_page_token\":\"%s\",\"topics\":[", last ? last->name : "");
    for (size_t i = first; i < end; i++) {
        render_topic_fields(out, topics->members.items[i], true);
        buffer_put_text(out, i + 1 < end ? "}," : "}");
    }
    buffer_put_text(out, "]}");
    call_reply_json(call, 200);
}

static void render_partition(struct buffer *out, const struct log *log, const char *node_id)
{
    render_number(out, "{\"index\":", log->id.index);
    render_number(out, ",\"segments\":", log->segments.count);
    render_number(out, ",\"oldest_offset\":", log->start_offset);
    render_number(out, ",\"next_offset\":", log->next_offset);
    render_number(out, ",\"high_watermark\":", log->high_watermark);
    render_number(out, ",\"size_bytes\":", log_size_bytes(log));
    if (log->segments.count)
        render_number(
            out, ",\"oldest_segment_at\":", log->segments.items[0].summary.first_time_ms / 1000);
    buffer_put_text(out, ",\"owner_node\":");
    json_put_string(out, slice_of(node_id));
    buffer_put_text(out, ",\"status\":\"ok\"}");
}

void handle_get_topic(struct call *call, const struct request *request)
{
    const struct topic *topic = request->topic;
    const struct slice *only = query_get(&request->query, "partition");
    int64_t first = 0;
    if (only && (!slice_to_int64(*only, &first) || (uint64_t)first >= topic->partitions.count)) {
        call_refuse(call, 400, "invalid partition", "\"%.*s\" is not one of 0 to %zu",
                    EXCERPT(*only), topic->partitions.count - 1);
        return;
    }
    size_t end = only ? (size_t)first + 1 : topic->partitions.count;

    struct buffer *out = &call->exchange->answer;
    render_topic_fields(out, topic->config, true);
    buffer_put_text(out, ",\"schema_version\":0,\"partition_stats\":[");
    for (size_t i = (size_t)first; i < end; i++) {
        render_partition(out, &topic->partitions.items[i]->log, call->api->options.node_id);
        buffer_put_char(out, i + 1 < end ? ',' : ']');
    }
    buffer_put_char(out, '}');
    call_reply_json(call, 200);
}
