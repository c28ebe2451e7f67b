#include "gateway/settle.h"

#include "base/memory.h"
#include "gateway/services.h"

#define PATIENCE_MS 2000
/* It may have to wait for a follower to be dropped. */
#define SYNC_PATIENCE_MS 5000

static void code_order(struct codec *codec, struct settle_order *order)
{
    codec_id(codec, &order->topic_id);
    order->action = codec_below(codec, order->action, SETTLE_UNDO + 1);
    codec_number(codec, &order->group_id);
    codec_number(codec, &order->visibility_ms);
    codec_flag(codec, &order->has_delay);
    codec_number(codec, &order->delay_ms);
    codec_bytes(codec, &order->reason);
    codec_small(codec, &order->deliveries);
    codec_flag(codec, &order->is_sync);
    codec->failed |= order->reason.size > REASON_BYTES_MAX || order->visibility_ms > INT64_MAX;
}

static void code_handle(struct codec *codec, struct receipt_handle *handle)
{
    codec_number(codec, &handle->partition);
    codec_number(codec, &handle->offset);
    codec_id(codec, &handle->nonce);
}

static struct partition_id partition_of(const struct settle_order *order,
                                        struct receipt_handle handle)
{
    return (struct partition_id){order->topic_id, (uint32_t)MIN(handle.partition, UINT32_MAX)};
}

static enum broker_result settle_here(struct broker *broker, const struct settle_order *order,
                                      struct receipt_handle handle, struct barrier *barrier,
                                      uint64_t now_ms)
{
    enum broker_result result = broker_settle(broker, order, handle, now_ms);
    if (result == BROKER_OK && order->is_sync)
        barrier_add(barrier, broker_partition(broker, partition_of(order, handle)));
    return result;
}

struct held_answer {
    struct barrier barrier;
    struct gateway *gateway;
    struct rpc_origin origin;
    struct slice results; /* A byte each. */
};

static void on_synced_for_guest(struct barrier *barrier, enum broker_result result)
{
    struct held_answer *held = CONTAINER_OF(barrier, struct held_answer, barrier);
    for (size_t i = 0; i < held->results.size; i++) {
        if (held->results.data[i] == BROKER_OK)
            ((char *)held->results.data)[i] = (char)result;
    }
    rpc_answer(&held->gateway->cluster->peers, held->origin, held->results);
    slice_free(held->results);
    free(held);
}

bool serve_settle(void *context, const struct rpc_request *request)
{
    struct gateway *gateway = context;
    struct codec in = {.in = request->body};
    struct codec out = gateway_write(gateway);
    struct barrier barrier = {.done = on_synced_for_guest};
    struct settle_order order = {0};
    uint64_t now_ms = host_steady_ms(gateway->host);
    code_order(&in, &order);
    while (in.in.size && !in.failed) {
        struct receipt_handle handle = {0};
        code_handle(&in, &handle);
        enum broker_result result = settle_here(gateway->broker, &order, handle, &barrier, now_ms);
        gateway_code_result(&out, &result);
    }
    if (order.is_sync) {
        struct held_answer *held = NEW(struct held_answer);
        *held = (struct held_answer){barrier, gateway, request->origin,
                                     slice_copy(buffer_slice(out.out))};
        barrier_wait(gateway->broker, &held->barrier);
    } else {
        rpc_answer(&gateway->cluster->peers, request->origin, buffer_slice(out.out));
    }
    return !in.failed;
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
    /* No client waits for an undo, so it can wait for a single copy's next owner too. */
    return command->order.action == SETTLE_UNDO
               ? gateway_awaits_owner(command->gateway, item->result, command->started_ms)
               : gateway_awaits_failover(command->gateway, command->order.topic_id, item->result,
                                         command->started_ms);
}

static void end_round(struct canvass *canvass)
{
    struct settle_command *command = CONTAINER_OF(canvass, struct settle_command, canvass);
    struct gateway *gateway = command->gateway;
    /* An undo that may have been applied goes by its nonce alone, or it could undo a later lease.
     */
    for (size_t i = 0; i < command->count; i++) {
        if (command->items[i].result == BROKER_NO_ANSWER)
            command->order.deliveries = 0;
    }
    for (size_t i = 0; i < command->count; i++) {
        if (is_open(command, &command->items[i])) {
            timers_set(&gateway->timers, &command->retry,
                       host_steady_ms(gateway->host) + FAILOVER_RETRY_MS);
            return;
        }
    }
    command->done(command);
}

/* The round counts it as one more question. */
static void on_synced_here(struct barrier *barrier, enum broker_result result)
{
    struct settle_command *command = CONTAINER_OF(barrier, struct settle_command, barrier);
    for (struct settlement *item = command->items; item < command->items + command->count; item++) {
        if (item->is_unsynced)
            item->result = result;
    }
    if (--command->canvass.open_count == 0)
        end_round(&command->canvass);
}

/* Sends the handle at `first`, and all later ones for the same owner. */
static void ask(struct gateway *gateway, struct settle_command *command, size_t first)
{
    struct peer *peer = command->items[first].asked;
    struct codec codec = gateway_write(gateway);
    code_order(&codec, &command->order);
    for (size_t i = first; i < command->count; i++) {
        if (command->items[i].asked != peer)
            continue;
        command->items[i].result = BROKER_NO_ANSWER;
        code_handle(&codec, &command->items[i].handle);
    }
    canvass_ask(&command->canvass, peer, WIRE_SETTLE, buffer_slice(codec.out),
                command->order.is_sync ? SYNC_PATIENCE_MS : PATIENCE_MS);
}

static void direct(struct settle_command *command, struct settlement *item, bool is_first,
                   uint64_t now_ms)
{
    struct gateway *gateway = command->gateway;
    uint32_t owner = gateway->has_company && item->handle.nonce
                         ? gateway_owner(gateway, partition_of(&command->order, item->handle))
                         : gateway->broker->self;
    if (owner == gateway->broker->self) {
        item->result =
            settle_here(gateway->broker, &command->order, item->handle, &command->barrier, now_ms);
        item->is_unsynced = item->result == BROKER_OK && command->order.is_sync;
    } else if (cluster_can_reach(gateway->cluster, owner)) {
        item->result = BROKER_OWNER_DOWN;
        item->asked = cluster_peer(gateway->cluster, owner);
    } else if (is_first) {
        item->result = BROKER_OWNER_DOWN;
    }
}

static void run_round(struct settle_command *command, bool is_first)
{
    uint64_t now_ms = host_steady_ms(command->gateway->host);
    bool must_sync = false;
    command->barrier = (struct barrier){.done = on_synced_here};
    for (struct settlement *item = command->items; item < command->items + command->count; item++) {
        item->asked = NULL;
        item->is_unsynced = false;
        if (is_first || is_open(command, item))
            direct(command, item, is_first, now_ms);
        must_sync |= item->is_unsynced;
    }
    if (must_sync) {
        command->canvass.open_count++;
        barrier_wait(command->gateway->broker, &command->barrier);
    }
    for (size_t i = 0; i < command->count; i++) {
        if (command->items[i].asked && command->items[i].result == BROKER_OWNER_DOWN)
            ask(command->gateway, command, i);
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

struct give_back {
    struct settle_command command;
    struct settlement items[];
};

static void on_given_back(struct settle_command *command)
{
    free(CONTAINER_OF(command, struct give_back, command));
}

void settle_give_back(struct gateway *gateway, struct source source, const struct message *messages,
                      size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && messages[end].deliveries == messages[first].deliveries)
            end++;
        struct give_back *back =
            memory_zeroed(1, sizeof *back + (end - first) * sizeof *back->items);
        for (size_t i = first; i < end; i++)
            back->items[i - first].handle = messages[i].handle;
        back->command = (struct settle_command){{source.id.topic_id, SETTLE_UNDO, source.group_id,
                                                 .deliveries = messages[first].deliveries},
                                                back->items,
                                                end - first,
                                                .done = on_given_back};
        gateway_settle(gateway, &back->command);
    }
}
