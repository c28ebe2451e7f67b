/* clients_consume.c: consumes, settles and replays. */
#include "base/memory.h"
#include "sim/clients.h"

struct consume_request {
    struct consume_command command;
    struct list link;
    struct world *world;
    struct ledger_topic *topic;
};

struct replay_request {
    struct replay_command command;
    struct world *world;
    struct ledger_topic *topic;
    uint64_t owed; /* The serial that was known to be there when it was sent, or 0. */
};

static size_t take(struct consume_command *command, const struct message *messages, size_t count)
{
    struct consume_request *request = CONTAINER_OF(command, struct consume_request, command);
    struct world *world = request->world;
    size_t taken = prng_one_in(&world->prng, 8) ? 1 + world_draw(world, count) : count;
    for (size_t i = 0; i < taken; i++) {
        uint64_t serial = ledger_deliver(&world->ledger, request->topic, &messages[i],
                                         machine_now_ms(&world->machine));
        *ARRAY_PUSH(&world->leased) = serial;
    }
    world->deliveries += taken;
    return taken;
}

static void on_consumed(struct consume_command *command, UNUSED enum broker_result result)
{
    struct consume_request *request = CONTAINER_OF(command, struct consume_request, command);
    request->world->open_requests--;
    list_remove(&request->link);
    free(request);
}

void clients_consume(struct world *world, struct ledger_topic *topic, uint32_t partition,
                     uint32_t max, uint64_t wait_ms)
{
    struct consume_request *request = NEW(struct consume_request);
    *request = (struct consume_request){
        .command = {topic->config.id, partition, max, wait_ms, take, .done = on_consumed},
        .world = world,
        .topic = topic,
    };
    list_append(&world->consumes, &request->link);
    world->open_requests++;
    broker_consume(&world->machine.node->broker, &request->command);
}

void clients_hang_up(struct world *world)
{
    LIST_EACH (link, &world->consumes)
        broker_cancel_consume(&CONTAINER_OF(link, struct consume_request, link)->command);
}

void clients_settle(struct world *world, size_t index, enum settle_action action)
{
    uint64_t serial = world->leased.items[index];
    struct ledger_message *message = ledger_message(&world->ledger, serial);
    const struct topic_config *config = &message->topic->config;
    uint64_t now_ms = machine_now_ms(&world->machine);
    struct receipt_handle handle = {message->partition, message->offset, message->nonce};
    bool settled = broker_settle(&world->machine.node->broker,
                                 &(struct settle_order){config->id, .action = action}, handle,
                                 host_steady_ms(world->machine.node->broker.host)) == BROKER_OK;

    bool is_live = message->nonce && now_ms <= message->lease_end_ms;
    bool may_be_gone = message->topic->presence != PRESENCE_OWED || message->excused ||
                       ledger_may_have_aged(&world->ledger, message);
    EXPECT(settled == is_live || (!settled && may_be_gone), "the lease of message %" PRIu64 " %s",
           serial, settled ? "outlived its end" : "ended early");

    if (settled && action == SETTLE_EXTEND) {
        message->lease_end_ms = now_ms + config->settings[TOPIC_VISIBILITY_MS];
        return;
    }
    message->nonce = 0;
    if (settled && action == SETTLE_ACK)
        message->acked = message->ever_acked = true;
    world->leased.items[index] = world->leased.items[--world->leased.count];
}

static void check_absence(const struct replay_request *request, enum broker_result result)
{
    const struct ledger *ledger = &request->world->ledger;
    const struct ledger_message *message = ledger_message(ledger, request->owed);
    bool has_reason = result == BROKER_FAILED ||
                      (result == BROKER_NO_TOPIC && request->topic->presence != PRESENCE_OWED) ||
                      (result == BROKER_AGED_OUT && ledger_may_have_aged(ledger, message)) ||
                      (result != BROKER_EMPTY && message->excused);
    EXPECT(has_reason, "message %" PRIu64 " at %016" PRIx64 "/%u/%" PRIu64 " is gone: result %d",
           request->owed, request->command.topic_id, message->partition, message->offset, result);
}

static void on_replayed(struct replay_command *command, enum broker_result result,
                        const struct message *message)
{
    struct replay_request *request = CONTAINER_OF(command, struct replay_request, command);
    struct world *world = request->world;
    world->open_requests--;
    if (!world->machine.dying && message)
        ledger_read(&world->ledger, request->topic, message);
    else if (!world->machine.dying && request->owed)
        check_absence(request, result);
    free(request);
}

void clients_replay(struct world *world, struct ledger_topic *topic, uint32_t partition,
                    uint64_t offset)
{
    struct replay_request *request = NEW(struct replay_request);
    *request = (struct replay_request){
        .command = {topic->config.id, partition, offset, .done = on_replayed},
        .world = world,
        .topic = topic,
        .owed =
            offset < topic->serials[partition].count ? topic->serials[partition].items[offset] : 0,
    };
    world->open_requests++;
    broker_replay(&world->machine.node->broker, &request->command);
}
