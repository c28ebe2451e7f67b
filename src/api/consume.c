/* consume.c: GET .../consume: leases, and replay by offset. */
#include <inttypes.h>

#include "api/guard/browser.h"
#include "api/handlers.h"
#include "api/render.h"
#include "base/duration.h"

/* A batch's answer stays within this, unless its first message alone does not. */
#define ANSWER_BYTES_MAX (8 * MIB)
#define BATCH_END "]}"
/* A control character takes six bytes in JSON. */
#define RENDERED_GROWTH_MAX 6

static const char *topic_name(const struct call *call, uint64_t topic_id)
{
    return broker_topic(call->api->broker, topic_id)->config->name;
}

static void reply(struct call *call, enum broker_result result)
{
    if (result == BROKER_OK)
        call_reply_json(call, 200);
    else if (result == BROKER_EMPTY)
        call_reply_empty(call, 204);
    else if (result == BROKER_NO_TOPIC)
        call_refuse_no_topic(call);
    else if (result == BROKER_BUSY)
        call_refuse(call, 503, "too many answers are unsent; retry later",
                    "nothing was leased; other clients are slow to read what they asked for");
    else
        call_refuse(call, 500, "consume failed",
                    "the disk could not be read; see the server's log");
}

static bool has_room_for(const struct call *call, const struct message *message)
{
    const struct record *record = &message->record;
    size_t size = record->payload.size + record->key.size + record->headers.size;
    return http_answer_may_grow(call->exchange, RENDERED_GROWTH_MAX * size);
}

static size_t take_messages(struct consume_command *command, const struct message *messages,
                            size_t count)
{
    struct call *call = CONTAINER_OF(command, struct call, consume.command);
    struct buffer *out = &call->exchange->answer;
    const char *name = topic_name(call, command->topic_id);
    if (!has_room_for(call, messages))
        return 0;
    if (!call->consume.is_batch) {
        render_message(out, name, messages);
        return 1;
    }
    size_t taken = 0;
    for (; taken < count && (taken == 0 || has_room_for(call, &messages[taken])); taken++) {
        size_t size_before = out->size;
        buffer_put_text(out, taken ? "," : "{\"messages\":[");
        render_message(out, name, &messages[taken]);
        if (taken && out->size + sizeof BATCH_END > ANSWER_BYTES_MAX) {
            out->size = size_before;
            break;
        }
    }
    buffer_put_text(out, BATCH_END);
    return taken;
}

static void on_consumed(struct consume_command *command, enum broker_result result)
{
    reply(CONTAINER_OF(command, struct call, consume.command), result);
}

/* One that has closed only its sending side may still read, so it gets what is there. */
static void on_hangup(struct call *call)
{
    if (call->exchange->client_is_gone || call->consume.command.wait_ms)
        broker_cancel_consume(&call->consume.command);
}

static void on_replayed(struct replay_command *command, enum broker_result result,
                        const struct message *message)
{
    struct call *call = CONTAINER_OF(command, struct call, replay);
    struct error error;
    if (result == BROKER_AGED_OUT) {
        error_set(&error, "offset %" PRIu64 " aged out of retention (oldest retained: %" PRIu64 ")",
                  command->offset, command->oldest_offset);
        call_refuse(call, 410, error.text, "go on from offset %" PRIu64, command->oldest_offset);
    } else if (result == BROKER_LOST) {
        error_set(&error, "offset %" PRIu64 " is unreadable", command->offset);
        call_refuse(call, 410, error.text, "it is damaged or missing; go on with the next offset");
    } else if (message && !has_room_for(call, message)) {
        reply(call, BROKER_BUSY);
    } else {
        if (message)
            render_message(&call->exchange->answer, topic_name(call, command->topic_id), message);
        reply(call, result);
    }
}

static bool read_wait(struct call *call, struct slice text, int64_t *wait_ns)
{
    const char *fault = text.size ? duration_parse(text, wait_ns) : NULL;
    return !fault || call_refuse_invalid(call, "invalid wait: \"%.*s\": %s", EXCERPT(text), fault);
}

static uint64_t clamp_wait(struct call *call, int64_t wait_ns)
{
    uint64_t wait_ms = wait_ns > 0 ? (uint64_t)((wait_ns - 1) / NS_PER_MS + 1) : 0;
    uint64_t most_ms = call->api->options.consume_wait_ms_max;
    if (wait_ms <= most_ms)
        return wait_ms;
    struct buffer *used = &call->api->text;
    used->size = 0;
    duration_put(used, (int64_t)most_ms * NS_PER_MS);
    http_add_header(call->exchange, "X-Narad-Wait-Clamped", buffer_slice(used));
    return most_ms;
}

static bool read_partition(struct call *call, const struct request *request, uint32_t *partition)
{
    struct slice text = query_text(&request->query, "partition");
    uint64_t number = ANY_PARTITION;
    if (text.size && !query_count(call, "partition", text, &number))
        return false;
    *partition = (uint32_t)number;
    return !text.size || number < request->topic->partitions.count ||
           call_refuse(call, 400, "invalid argument: partition out of range",
                       "this topic has the partitions 0 to %zu",
                       request->topic->partitions.count - 1);
}

static bool read_max(struct call *call, struct slice text, uint64_t *max)
{
    if (!query_count(call, "max", text, max))
        return false;
    if (*max < 1 || *max > CONSUME_MESSAGES_MAX)
        return call_refuse_invalid(call, "invalid max: it must be 1 to %u", CONSUME_MESSAGES_MAX);
    return browser_may_consume_batch(&call->exchange->request) ||
           call_refuse(call, 400, "a consume with max needs the X-Narad-Client header",
                       "this request came from a browser, where another site could have made it");
}

static void replay(struct call *call, const struct request *request, uint32_t partition,
                   struct slice offset)
{
    call->replay = (struct replay_command){
        .topic_id = request->topic->id, .partition = partition, .done = on_replayed};
    if (!query_count(call, "offset", offset, &call->replay.offset))
        return;
    if (query_get(&request->query, "max"))
        call_refuse_invalid(call, "max cannot be used with offset: a replay reads one message");
    else if (partition == ANY_PARTITION)
        call_refuse(call, 400, "partition required for replay-mode consume",
                    "an offset names a message only within its partition");
    else if (call_claim(call, TRAFFIC_CONSUME, 1))
        broker_replay(call->api->broker, &call->replay);
}

void handle_consume(struct call *call, const struct request *request)
{
    int64_t wait_ns = 0;
    uint32_t partition;
    if (!read_wait(call, query_text(&request->query, "wait"), &wait_ns) ||
        !read_partition(call, request, &partition))
        return;
    const struct slice *offset = query_get(&request->query, "offset");
    if (offset) {
        replay(call, request, partition, *offset);
        return;
    }
    const struct slice *max_text = query_get(&request->query, "max");
    uint64_t max = 1;
    if ((max_text && !read_max(call, *max_text, &max)) || !call_claim(call, TRAFFIC_CONSUME, max))
        return;

    call->consume.is_batch = max_text != NULL;
    call->consume.command = (struct consume_command){
        .topic_id = request->topic->id,
        .partition = partition,
        .max = (uint32_t)max,
        .wait_ms = call->exchange->client_left ? 0 : clamp_wait(call, wait_ns),
        .take = take_messages,
        .done = on_consumed,
    };
    call->on_hangup = on_hangup;
    if (call->exchange->client_is_gone) /* While it waited for the recovery. */
        reply(call, BROKER_EMPTY);
    else
        broker_consume(call->api->broker, &call->consume.command);
}
