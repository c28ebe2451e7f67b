/* replay.c: reads by offset, on the partition's owner. */
#include "base/memory.h"
#include "gateway/services.h"

#define PATIENCE_MS 5000

struct asking {
    struct rpc rpc;
    struct gateway *gateway;
    struct replay_command *command;
    struct replay_command own;
    struct timer retry;
    uint64_t started_ms;
};

struct serving {
    struct replay_command command;
    struct gateway *gateway;
    struct rpc_origin origin;
};

static void end_try(struct asking *asking, enum broker_result result, const struct message *message)
{
    struct gateway *gateway = asking->gateway;
    struct replay_command *command = asking->command;
    if (gateway_awaits_failover(gateway, command->topic_id, result, asking->started_ms)) {
        timers_set(&gateway->timers, &asking->retry,
                   host_steady_ms(gateway->host) + FAILOVER_RETRY_MS);
        return;
    }
    free(asking);
    command->done(command, result, message);
}

static void on_own(struct replay_command *own, enum broker_result result,
                   const struct message *message)
{
    struct asking *asking = CONTAINER_OF(own, struct asking, own);
    asking->command->oldest_offset = own->oldest_offset;
    end_try(asking, result, message);
}

static void on_answer(struct rpc *rpc, const struct slice *answer)
{
    struct asking *asking = CONTAINER_OF(rpc, struct asking, rpc);
    struct replay_command *command = asking->command;
    struct codec codec = {.in = answer ? *answer : SLICE("")};
    enum broker_result result = BROKER_OK;
    struct message message;
    codec_number(&codec, &command->oldest_offset);
    gateway_code_result(&codec, &result);
    if (!broker_topic(asking->gateway->broker, command->topic_id))
        result = BROKER_NO_TOPIC;
    else if (result == BROKER_NO_TOPIC)
        result = BROKER_OWNER_DOWN;
    else if (result == BROKER_OK && !delivery_take(&codec, &message))
        result = BROKER_NO_ANSWER;
    end_try(asking, result, result == BROKER_OK ? &message : NULL);
}

static void ask(struct timer *timer)
{
    struct asking *asking = CONTAINER_OF(timer, struct asking, retry);
    struct gateway *gateway = asking->gateway;
    struct replay_command *command = asking->command;
    struct partition_id id = {command->topic_id, command->partition};
    uint32_t owner = gateway_owner(gateway, id);
    if (owner == gateway->broker->self) {
        asking->own =
            (struct replay_command){id.topic_id, id.index, command->offset, .done = on_own};
        broker_replay(gateway->broker, &asking->own);
        return;
    }
    struct codec codec = gateway_write(gateway);
    codec_partition(&codec, &id);
    codec_number(&codec, &command->offset);
    uint64_t transit_ms = rpc_transit_ms(gateway_largest_message(gateway, id.topic_id));
    if (!rpc_call(&asking->rpc, cluster_peer(gateway->cluster, owner), WIRE_REPLAY,
                  buffer_slice(codec.out), PATIENCE_MS + transit_ms))
        end_try(asking, BROKER_OWNER_DOWN, NULL);
}

void gateway_replay(struct gateway *gateway, struct replay_command *command)
{
    struct asking *asking = NEW(struct asking);
    *asking = (struct asking){{.done = on_answer},
                              gateway,
                              command,
                              .retry.fire = ask,
                              .started_ms = host_steady_ms(gateway->host)};
    ask(&asking->retry);
}

static void on_replayed(struct replay_command *command, enum broker_result result,
                        const struct message *message)
{
    struct serving *serving = CONTAINER_OF(command, struct serving, command);
    struct codec codec = gateway_write(serving->gateway);
    codec_number(&codec, &command->oldest_offset);
    gateway_code_result(&codec, &result);
    if (message)
        delivery_put(&codec, message);
    rpc_answer(&serving->gateway->cluster->peers, serving->origin, buffer_slice(codec.out));
    free(serving);
}

bool serve_replay(void *context, const struct rpc_request *request)
{
    struct gateway *gateway = context;
    struct codec codec = {.in = request->body};
    struct partition_id id = {0};
    uint64_t offset = 0;
    codec_partition(&codec, &id);
    codec_number(&codec, &offset);
    if (codec.failed)
        return false;
    struct serving *serving = NEW(struct serving);
    *serving = (struct serving){
        {id.topic_id, id.index, offset, .done = on_replayed}, gateway, request->origin};
    if (broker_partition(gateway->broker, id))
        broker_replay(gateway->broker, &serving->command);
    else
        on_replayed(&serving->command, BROKER_NO_TOPIC, NULL);
    return true;
}
