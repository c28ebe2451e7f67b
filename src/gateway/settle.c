#include "gateway/settle.h"

#include "broker/lead.h"
#include "gateway/services.h"

#define PATIENCE_MS 2000

static void code_order(struct codec *codec, uint64_t *topic_id, enum settle_action *action)
{
    codec_id(codec, topic_id);
    *action = codec_below(codec, *action, SETTLE_UNDO + 1);
}

static void code_handle(struct codec *codec, struct receipt_handle *handle)
{
    codec_number(codec, &handle->partition);
    codec_number(codec, &handle->offset);
    codec_id(codec, &handle->nonce);
}

static struct partition_id partition_of(uint64_t topic_id, struct receipt_handle handle)
{
    return (struct partition_id){topic_id, (uint32_t)MIN(handle.partition, UINT32_MAX)};
}

static enum broker_result settle_here(struct broker *broker, uint64_t topic_id,
                                      struct receipt_handle handle, enum settle_action action)
{
    const struct partition *partition = broker_partition(broker, partition_of(topic_id, handle));
    if (!broker->catalogue || (partition && action != SETTLE_UNDO && !lead_may_settle(partition)))
        return BROKER_OWNER_DOWN;
    if (broker_settle(broker, topic_id, handle, action))
        return BROKER_OK;
    return partition && !partition_takes_writes(partition) ? BROKER_MOVED : BROKER_EMPTY;
}

bool serve_settle(void *context, const struct rpc_request *request)
{
    struct gateway *gateway = context;
    struct codec in = {.in = request->body};
    struct codec out = gateway_write(gateway);
    uint64_t topic_id = 0;
    enum settle_action action = SETTLE_ACK;
    code_order(&in, &topic_id, &action);
    while (in.in.size) {
        struct receipt_handle handle = {0};
        code_handle(&in, &handle);
        enum broker_result result = settle_here(gateway->broker, topic_id, handle, action);
        gateway_code_result(&out, &result);
    }
    rpc_answer(&gateway->cluster->peers, request->origin, buffer_slice(out.out));
    return !in.failed;
}

void settle_give_back(struct gateway *gateway, uint32_t owner, uint64_t topic_id,
                      const struct message *messages, size_t count)
{
    struct codec codec = gateway_write(gateway);
    code_order(&codec, &topic_id, &(enum settle_action){SETTLE_UNDO});
    for (size_t i = 0; i < count; i++) {
        struct receipt_handle handle = messages[i].handle;
        code_handle(&codec, &handle);
    }
    rpc_tell(cluster_peer(gateway->cluster, owner), TRACK_DATA, WIRE_SETTLE,
             buffer_slice(codec.out));
}

static void on_answer(struct canvass *canvass, const struct peer *peer, struct slice answer)
{
    struct settle_command *command = CONTAINER_OF(canvass, struct settle_command, canvass);
    struct codec codec = {.in = answer};
    for (size_t i = 0; i < command->count; i++) {
        if (command->items[i].asked == peer)
            gateway_code_result(&codec, &command->items[i].result);
    }
}

static bool is_open(const struct settle_command *command, const struct settlement *item)
{
    return gateway_awaits_failover(command->gateway, command->topic_id, item->result,
                                   command->started_ms);
}

static void end_round(struct canvass *canvass)
{
    struct settle_command *command = CONTAINER_OF(canvass, struct settle_command, canvass);
    struct gateway *gateway = command->gateway;
    for (size_t i = 0; i < command->count; i++) {
        if (is_open(command, &command->items[i])) {
            timers_set(&gateway->timers, &command->retry,
                       host_steady_ms(gateway->host) + FAILOVER_RETRY_MS);
            return;
        }
    }
    command->done(command);
}

/* Sends the handle at `first`, and all later ones for the same owner. */
static void ask(struct gateway *gateway, struct settle_command *command, size_t first)
{
    struct peer *peer = command->items[first].asked;
    struct codec codec = gateway_write(gateway);
    code_order(&codec, &command->topic_id, &command->action);
    for (size_t i = first; i < command->count; i++) {
        if (command->items[i].asked != peer)
            continue;
        command->items[i].result = BROKER_NO_ANSWER;
        code_handle(&codec, &command->items[i].handle);
    }
    canvass_ask(&command->canvass, peer, WIRE_SETTLE, buffer_slice(codec.out), PATIENCE_MS);
}

static void run_round(struct settle_command *command, bool is_first)
{
    struct gateway *gateway = command->gateway;
    for (struct settlement *item = command->items; item < command->items + command->count; item++) {
        uint32_t owner = gateway->has_company && item->handle.nonce
                             ? gateway_owner(gateway, partition_of(command->topic_id, item->handle))
                             : gateway->broker->self;
        item->asked = NULL;
        if (!is_first && !is_open(command, item))
            continue;
        if (owner == gateway->broker->self) {
            item->result =
                settle_here(gateway->broker, command->topic_id, item->handle, command->action);
        } else if (cluster_can_reach(gateway->cluster, owner)) {
            item->result = BROKER_OWNER_DOWN;
            item->asked = cluster_peer(gateway->cluster, owner);
        } else if (is_first) {
            item->result = BROKER_OWNER_DOWN;
        }
    }
    for (size_t i = 0; i < command->count; i++) {
        if (command->items[i].asked && command->items[i].result == BROKER_OWNER_DOWN)
            ask(gateway, command, i);
    }
    if (command->canvass.open_count == 0)
        end_round(&command->canvass);
}

static void on_retry(struct timer *timer)
{
    run_round(CONTAINER_OF(timer, struct settle_command, retry), false);
}

void gateway_settle(struct gateway *gateway, struct settle_command *command)
{
    command->gateway = gateway;
    command->canvass = (struct canvass){on_answer, end_round, 0};
    command->retry = (struct timer){.fire = on_retry};
    command->started_ms = gateway->has_company ? host_steady_ms(gateway->host) : 0;
    run_round(command, true);
}
