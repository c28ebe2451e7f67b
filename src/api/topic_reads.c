/* topic_reads.c: GET /v1/topics and GET /v1/topics/{topic}. */
#include "api/handlers.h"
#include "api/page.h"
#include "api/render.h"
#include "api/render_topic.h"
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
    for (size_t i = page.first; i < page.end; i++) {
        render_topic_fields(out, catalogue, topics[i], true);
        buffer_put_text(out, i + 1 < page.end ? "}," : "}");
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
    render_topic_fields(out, call->api->catalogue, topic->config, true);
    buffer_put_text(out, ",\"schema_version\":0,\"partition_stats\":[");
    for (size_t i = (size_t)first; i < end; i++) {
        render_partition(out, &topic->partitions.items[i]->log, call->api->options.node_id);
        buffer_put_char(out, i + 1 < end ? ',' : ']');
    }
    buffer_put_char(out, '}');
    call_reply_json(call, 200);
}
