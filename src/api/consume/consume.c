/* consume.c: GET .../consume: leases, and replay by offset. */
#include "api/consume/consume.h"

#include <inttypes.h>

#include "api/call/render.h"
#include "api/consume/consume_acks.h"
#include "api/guard/browser.h"
#include "api/guard/gate.h"
#include "api/guard/quota.h"
#include "api/guard/session.h"
#include "api/handlers.h"
#include "api/queues/queue_query.h"
#include "base/duration.h"

/* A batch's answer stays within this, unless its first message alone does not. */
#define ANSWER_BYTES_MAX (8 * MIB)
#define BATCH_END "]}"

static const struct topic_config *topic_of(const struct call *call)
{
    return broker_topic(call->api->broker, call->consume.topic_id)->config;
}

/* It may have waited since it was let in. */
static bool still_has_right(struct call *call)
{
    /* One that waits for another node outlasts its topic, and then ends by itself. */
    if (!broker_topic(call->api->broker, call->consume.topic_id))
        return true;
    const struct topic_config *topic = topic_of(call);
    struct refusal *refusal = &call->api->late_refusal;
    call->consume.is_refused =
        !gate_renew(call, refusal) ||
        !access_judge(call, ACTION_CONSUME, slice_of(topic->name), topic, refusal);
    return !call->consume.is_refused;
}

static bool may_take(struct call *call)
{
    call->consume.is_refused =
        !still_has_right(call) ||
        !quota_admits(call, TRAFFIC_CONSUME, topic_of(call), 1, &call->api->late_refusal);
    return !call->consume.is_refused;
}

void consume_review_waiting(struct meter *user)
{
    LIST_EACH (link, &user->consumes) {
        struct call *call = CONTAINER_OF(link, struct call, link);
        if (!still_has_right(call))
            gateway_cancel_consume(&call->consume.command);
    }
}

static void reply(struct call *call, enum broker_result result)
{
    if (call->consume.is_refused)
        call_refuse_as(call, &call->api->late_refusal);
    else if (result == BROKER_OK)
        call_reply_json(call, 200);
    else if (result == BROKER_EMPTY)
        call_reply_empty(call, 204);
    else if (result == BROKER_NO_TOPIC)
        call_refuse_no_topic(call);
    else if (result == BROKER_NO_GROUP)
        call_refuse_gone_group(call);
    else if (result >= BROKER_MOVED && result <= BROKER_NO_ANSWER)
        call_refuse_for_owner(call, result);
    else if (result == BROKER_BUSY)
        call_refuse(call, 503, "too many answers are unsent; retry later",
                    "nothing was leased; other clients are slow to read what they asked for");
    else
        call_refuse(call, 500, "consume failed",
                    "the disk or the object store could not be read, or a data key is not at hand; "
                    "see the server's log");
}

static bool has_room_for(const struct call *call, const struct message *message)
{
    return http_answer_may_grow(call->exchange, RENDERED_GROWTH_MAX * message_size(message));
}

static void render_one(struct call *call, const struct message *message)
{
    const struct topic_config *topic = topic_of(call);
    render_message(&call->exchange->answer, topic->name, message);
    quota_charge(call, TRAFFIC_CONSUME, topic, message_size(message));
}

/* It takes the first, whatever its size. */
static size_t render_batch(struct call *call, const struct message *messages, size_t count)
{
    struct buffer *out = &call->exchange->answer;
    const struct topic_config *topic = topic_of(call);
    uint64_t quota_bytes = quota_room(call, TRAFFIC_CONSUME, topic);
    uint64_t bytes = 0;
    size_t taken = 0;
    for (const struct message *message = messages; taken < count; message++, taken++) {
        if (taken && (bytes + message_size(message) > quota_bytes || !has_room_for(call, message)))
            break;
        size_t size_before = out->size;
        buffer_put_text(out, taken ? "," : "{\"messages\":[");
        render_message(out, topic->name, message);
        if (taken && out->size + sizeof BATCH_END > ANSWER_BYTES_MAX) {
            out->size = size_before;
            break;
        }
        bytes += message_size(message);
    }
    buffer_put_text(out, BATCH_END);
    quota_charge(call, TRAFFIC_CONSUME, topic, bytes);
    return taken;
}

static size_t take_messages(struct consume_command *command, const struct message *messages,
                            size_t count)
{
    struct call *call = CONTAINER_OF(command, struct call, consume.command);
    if (!may_take(call) || !has_room_for(call, messages))
        return 0;
    if (call->consume.is_batch)
        return render_batch(call, messages, count);
    render_one(call, messages);
    return 1;
}

static void on_consumed(struct consume_command *command, enum broker_result result)
{
    struct call *call = CONTAINER_OF(command, struct call, consume.command);
    if (result == BROKER_EMPTY && !call->consume.is_refused && call->attempt.login.expires_at_ms)
        still_has_right(call);
    reply(call, result);
}

/* One that has closed only its sending side may still read, so it gets what is there. */
static void on_hangup(struct call *call)
{
    if (call->exchange->client_is_gone || call->consume.command.wait_ms)
        gateway_cancel_consume(&call->consume.command);
}

static void on_replayed(struct replay_command *command, enum broker_result result,
                        const struct message *message)
{
    struct call *call = CONTAINER_OF(command, struct call, consume.replay);
    struct error error;
    if (result == BROKER_AGED_OUT) {
        error_set(&error, "offset %" PRIu64 " aged out of retention (oldest retained: %" PRIu64 ")",
                  command->offset, command->oldest_offset);
        call_refuse(call, 410, error.text, "go on from offset %" PRIu64, command->oldest_offset);
    } else if (result == BROKER_GONE) {
        error_set(&error, "offset %" PRIu64 " was compacted or erased", command->offset);
        call_refuse(call, 410, error.text, "go on with the next offset");
    } else if (result == BROKER_LOST) {
        error_set(&error, "offset %" PRIu64 " is unreadable", command->offset);
        call_refuse(call, 410, error.text, "it is damaged or missing; go on with the next offset");
    } else if (message && (!may_take(call) || !has_room_for(call, message))) {
        reply(call, BROKER_BUSY);
    } else {
        if (message)
            render_one(call, message);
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
    uint64_t wait_ms = duration_ceiling_ms(wait_ns);
    uint64_t most_ms = call->api->options.consume_wait_ms_max;
    if (wait_ms <= most_ms)
        return wait_ms;
    struct buffer *used = &call->api->text;
    used->size = 0;
    duration_put(used, (int64_t)most_ms * NS_PER_MS);
    http_add_header(call->exchange, "X-Narad-Wait-Clamped", buffer_slice(used));
    return most_ms;
}

/* A poll ends with its login: a millisecond after, as the two clocks do not tick together. */
static uint64_t cut_at_expiry(const struct call *call, uint64_t wait_ms)
{
    uint64_t expires_at_ms = call->attempt.login.expires_at_ms;
    if (!expires_at_ms)
        return wait_ms;
    uint64_t now_ms = host_wall_ms(call->api->host);
    return MIN(wait_ms, expires_at_ms - MIN(now_ms, expires_at_ms) + 1);
}

static bool admit(struct call *call, uint64_t weight)
{
    struct refusal refusal;
    return call_claim(call, TRAFFIC_CONSUME, weight) &&
           (quota_admits(call, TRAFFIC_CONSUME, topic_of(call), 1, &refusal) ||
            call_refuse_as(call, &refusal));
}

static bool refuse_browser(struct call *call, const char *parameter)
{
    struct error error;
    error_set(&error, "a consume with %s needs the X-Narad-Client header", parameter);
    return call_refuse(call, 400, error.text,
                       "this request came from a browser, where another site could have made it");
}

static bool read_max(struct call *call, struct slice text, uint64_t *max)
{
    if (!query_count(call, "max", text, max))
        return false;
    if (*max < 1 || *max > CONSUME_MESSAGES_MAX)
        return call_refuse_invalid(call, "invalid max: it must be 1 to %u", CONSUME_MESSAGES_MAX);
    return browser_may_consume_batch(&call->exchange->request) || refuse_browser(call, "max");
}

static void replay(struct call *call, const struct request *request, uint32_t partition,
                   struct slice offset)
{
    call->consume.replay = (struct replay_command){
        .topic_id = request->topic->id, .partition = partition, .done = on_replayed};
    if (!query_count(call, "offset", offset, &call->consume.replay.offset) ||
        (query_get(&request->query, "group") && !queue_group(call, request)))
        return;
    if (query_get(&request->query, "max"))
        call_refuse_invalid(call, "max cannot be used with offset: a replay reads one message");
    else if (query_get(&request->query, "visibility") || query_text(&request->query, "ack").size)
        call_refuse_invalid(call,
                            "visibility and ack cannot be used with offset: a replay has no lease");
    else if (partition == ANY_PARTITION)
        call_refuse(call, 400, "partition required for replay-mode consume",
                    "an offset names a message only within its partition");
    else if (admit(call, 1))
        gateway_replay(call->api->gateway, &call->consume.replay);
}

static void start(struct call *call)
{
    struct consume_command *command = &call->consume.command;
    command->wait_ms = call->exchange->client_left ? 0 : cut_at_expiry(call, command->wait_ms);
    call->on_hangup = on_hangup;
    if (call->caller.user)
        list_append(&session_of(call->exchange)->user->consumes, &call->link);
    if (call->exchange->client_is_gone) /* While it waited for the recovery, its login or acks. */
        reply(call, BROKER_EMPTY);
    else
        gateway_consume(call->api->gateway, command);
}

/* Those may have gone to other nodes. Their time counts as waited, or the write timeout could pass.
 */
static void start_after_acks(struct call *call)
{
    struct consume_command *command = &call->consume.command;
    struct host *host = call->api->host;
    command->wait_ms -= MIN(command->wait_ms, (host_steady_us(host) - call->started_us) / 1000);
    if (broker_topic(call->api->broker, command->topic_id) && still_has_right(call))
        start(call);
    else
        reply(call, BROKER_NO_TOPIC);
}

void handle_consume(struct call *call, const struct request *request)
{
    int64_t wait_ns = 0;
    uint32_t partition;
    if (!read_wait(call, query_text(&request->query, "wait"), &wait_ns) ||
        !queue_partition(call, request, &partition))
        return;
    call->consume.topic_id = request->topic->id;
    call->consume.is_refused = false;
    const struct slice *offset = query_get(&request->query, "offset");
    if (offset) {
        replay(call, request, partition, *offset);
        return;
    }
    const struct slice *max_text = query_get(&request->query, "max");
    uint64_t max = 1;
    uint64_t visibility_ms;
    if ((max_text && !read_max(call, *max_text, &max)) ||
        !queue_visibility(call, &request->query, &visibility_ms))
        return;
    const struct group_config *group = queue_group(call, request);
    if (!group || !admit(call, max))
        return;

    call->consume.is_batch = max_text != NULL;
    call->consume.command = (struct consume_command){
        .topic_id = request->topic->id,
        .partition = partition,
        .max = (uint32_t)max,
        .wait_ms = clamp_wait(call, wait_ns),
        .take = take_messages,
        .done = on_consumed,
        .group_id = group->id,
        .visibility_ms = visibility_ms,
    };
    struct slice handles = query_text(&request->query, "ack");
    if (handles.size == 0)
        start(call);
    else if (browser_may_consume_batch(request->http))
        consume_acks_settle(call, handles, start_after_acks);
    else
        refuse_browser(call, "ack");
}
