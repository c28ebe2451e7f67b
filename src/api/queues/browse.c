/* browse.c: GET .../messages: a group's unacked messages, one partition after another. */
#include <inttypes.h>

#include "api/call/page.h"
#include "api/call/render.h"
#include "api/call/tour.h"
#include "api/guard/quota.h"
#include "api/handlers.h"
#include "api/queues/queue_query.h"
#include "base/json_put.h"

/* A page ends once it is this large or this old, even if a filter has left it empty. */
#define PAGE_BYTES (4 * MIB)
#define PAGE_US ((uint64_t)TASK_MS * 1000)

static void render_browsed(struct buffer *out, const char *topic, const struct browsed *browsed)
{
    render_message(out, topic, &browsed->message);
    out->size--; /* Its closing brace. */
    render_number(out, ",\"delivery_count\":", browsed->message.deliveries);
    buffer_printf(out, ",\"state\":\"%s\"", message_state_names[browsed->state]);
    render_number(out, ",\"due_at_ms\":", browsed->due_ms);
    buffer_put_text(out, ",\"last_reason\":");
    json_put_string(out, browsed->last_reason);
    buffer_put_char(out, '}');
}

/* Moves `next` past those that it takes. False if the page is full. */
static bool take(struct call *call, const struct topic_config *topic,
                 const struct task_answer *answer, struct task_order *next)
{
    struct buffer *out = &call->exchange->answer;
    struct slice rest = answer->messages;
    for (struct browsed browsed; rest.size && task_take_browsed(&rest, &browsed); next->limit--) {
        size_t size = message_size(&browsed.message);
        next->offset = browsed.message.handle.offset;
        if (!http_answer_may_grow(call->exchange, RENDERED_GROWTH_MAX * size) ||
            (call->browse.count && size > quota_room(call, TRAFFIC_CONSUME, topic)))
            return false;
        buffer_put_text(out, call->browse.count++ ? "," : "");
        render_browsed(out, topic->name, &browsed);
        quota_charge(call, TRAFFIC_CONSUME, topic, size);
    }
    next->offset = answer->is_done ? 0 : answer->offset;
    next->partition.index += answer->is_done;
    return next->limit && out->size < PAGE_BYTES;
}

static void end_page(struct call *call, const struct task_order *next)
{
    struct buffer *out = &call->exchange->answer;
    buffer_put_text(out, "],\"next_page_token\":\"");
    if (next->partition.index < call->browse.end_partition)
        buffer_printf(out, "%" PRIu32 "-%" PRIu64, next->partition.index, next->offset);
    buffer_put_text(out, "\"}");
    call_reply_json(call, 200);
}

/* On a node that is stopping, a task ends without waiting, so the next would get no further. */
static bool has_time(const struct call *call)
{
    return call->api->phase != API_STOPPING &&
           host_steady_us(call->api->host) < call->started_us + PAGE_US;
}

static void on_read(struct call *call, const struct topic *topic, const struct tour *tour)
{
    const struct stop *stop = tour->stops;
    struct task_order next = tour->order;
    bool is_good = stop->result == BROKER_OK;
    bool has_room = is_good && take(call, topic->config, &stop->answer, &next);
    if (!is_good && !call->browse.count)
        tour_refuse(call, stop);
    else if (!has_room && !call->browse.count)
        call_refuse(call, 503, "too many answers are unsent; retry later",
                    "other clients are slow to read what they asked for");
    else if (has_room && next.partition.index < call->browse.end_partition && has_time(call))
        tour_start(call, &next, 1, on_read);
    else
        end_page(call, &next);
}

static bool read_state(struct call *call, struct slice text, uint32_t *states)
{
    for (int state = 0; state < MESSAGE_STATES; state++) {
        if (!text.size || slice_is(text, message_state_names[state]))
            *states |= 1U << state;
    }
    return *states ||
           call_refuse_invalid(
               call, "invalid state: \"%.*s\"; use ready, in_flight, scheduled or blocked",
               EXCERPT(text));
}

static bool read_token(struct call *call, struct slice text, struct task_order *order)
{
    struct slice rest = text;
    int64_t partition;
    int64_t offset;
    if (!text.size)
        return true;
    if (!slice_to_int64(slice_cut(&rest, '-'), &partition) || !slice_to_int64(rest, &offset) ||
        offset < 0 || partition < order->partition.index || partition >= call->browse.end_partition)
        return call_refuse(call, 400, "invalid page_token",
                           "\"%.*s\" is no next_page_token of this listing", EXCERPT(text));
    order->partition.index = (uint32_t)partition;
    order->offset = (uint64_t)offset;
    return true;
}

void handle_list_messages(struct call *call, const struct request *request)
{
    const struct query *query = &request->query;
    const struct topic_config *topic = request->topic->config;
    const struct group_config *group = queue_group(call, request);
    uint32_t partition;
    size_t limit;
    if (!group || !queue_partition(call, request, &partition) || !page_limit(call, query, &limit))
        return;
    bool is_pinned = partition != ANY_PARTITION;
    struct slice key = query_text(query, "key");
    struct task_order order = {TASK_BROWSE, {topic->id, is_pinned ? partition : 0},
                               group->id,   .limit = limit,
                               .key = key,  .has_key = key.size > 0};
    call->browse.count = 0;
    call->browse.end_partition =
        is_pinned ? partition + 1 : (uint32_t)topic->settings[TOPIC_PARTITIONS];
    struct refusal refusal;
    if (!read_state(call, query_text(query, "state"), &order.states) ||
        !read_token(call, query_text(query, "page_token"), &order) ||
        !call_claim(call, TRAFFIC_CONSUME, 1))
        return;
    if (!quota_admits(call, TRAFFIC_CONSUME, topic, 1, &refusal)) {
        call_refuse_as(call, &refusal);
        return;
    }
    buffer_put_text(&call->exchange->answer, "{\"messages\":[");
    tour_start(call, &order, 1, on_read);
}
