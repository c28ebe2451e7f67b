/* guests.c: other nodes' claims and tokens, which stand in the owner's line like any consumer. */
#include "base/memory.h"
#include "gateway/demand.h"
#include "gateway/services.h"

struct guest {
    struct consume_command command;
    struct gateway *gateway;
    struct rpc_origin origin;
    uint64_t offered;
};

void wish_code(struct codec *codec, struct wish *wish)
{
    codec_id(codec, &wish->source.id.topic_id);
    codec_small(codec, &wish->source.id.index);
    codec_number(codec, &wish->source.group_id);
    codec_number(codec, &wish->visibility_ms);
    wish->max = codec_below(codec, wish->max, CONSUME_MESSAGES_MAX + 1);
    codec->failed |= wish->max == 0 || wish->visibility_ms > INT64_MAX;
}

static size_t take_for_claim(struct consume_command *command, const struct message *messages,
                             size_t count)
{
    struct guest *guest = CONTAINER_OF(command, struct guest, command);
    struct codec codec = gateway_write(guest->gateway);
    gateway_code_result(&codec, &(enum broker_result){BROKER_OK});
    for (size_t i = 0; i < count; i++)
        delivery_put(&codec, &messages[i]);
    rpc_answer(&guest->gateway->cluster->peers, guest->origin, buffer_slice(codec.out));
    return count;
}

static void end_claim(struct consume_command *command, enum broker_result result)
{
    struct guest *guest = CONTAINER_OF(command, struct guest, command);
    /* Whether the topic or the group is gone, the asker knows from its own metadata. */
    if (result != BROKER_OK)
        gateway_answer_result(
            guest->gateway, guest->origin,
            result == BROKER_NO_TOPIC || result == BROKER_NO_GROUP ? BROKER_OWNER_DOWN : result);
    free(guest);
}

static size_t take_for_token(struct consume_command *command, UNUSED const struct message *messages,
                             size_t count)
{
    CONTAINER_OF(command, struct guest, command)->offered = count;
    return 0;
}

static void end_token(struct consume_command *command, UNUSED enum broker_result result)
{
    struct guest *guest = CONTAINER_OF(command, struct guest, command);
    struct codec codec = gateway_write(guest->gateway);
    codec_number(&codec, &guest->offered);
    rpc_answer(&guest->gateway->cluster->peers, guest->origin, buffer_slice(codec.out));
    free(guest);
}

static bool serve(struct gateway *gateway, const struct rpc_request *request,
                  struct consume_command command)
{
    struct codec codec = {.in = request->body};
    struct wish wish = {0};
    wish_code(&codec, &wish);
    if (codec.failed)
        return false;
    command.topic_id = wish.source.id.topic_id;
    command.partition = wish.source.id.index;
    command.max = wish.max;
    command.group_id = wish.source.group_id;
    command.visibility_ms = wish.visibility_ms;
    command.is_errand = true;
    struct guest *guest = NEW(struct guest);
    *guest = (struct guest){command, gateway, request->origin, 0};

    const struct partition *pinned = broker_partition(gateway->broker, wish.source.id);
    if (wish.source.id.index == ANY_PARTITION || (pinned && partition_is_owned(pinned)))
        broker_consume(gateway->broker, &guest->command);
    else
        command.done(&guest->command, pinned ? BROKER_MOVED : BROKER_NO_TOPIC);
    return true;
}

bool serve_claim(void *gateway, const struct rpc_request *request)
{
    return serve(gateway, request,
                 (struct consume_command){.take = take_for_claim, .done = end_claim});
}

bool serve_token(void *gateway, const struct rpc_request *request)
{
    return serve(gateway, request,
                 (struct consume_command){
                     .wait_ms = TOKEN_LIFE_MS, .take = take_for_token, .done = end_token});
}
