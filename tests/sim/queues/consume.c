/* consume.c: consumes, and checks that each partition gives its lowest ready messages. */
#include "sim/queues/trial.h"

/* A batch that has something waits for no more reads than this. */
#define PATIENCE_READS 16
#define LONG_POLL_MS 20000

static size_t take(struct consume_command *command, const struct message *messages, size_t count)
{
    struct consumer *consumer = CONTAINER_OF(command, struct consumer, command);
    EXPECT(count <= command->max, "a consume is offered more than it asked for");
    consumer->offered = count;
    consumer->count =
        trial_one_in(consumer->trial, 8) ? 1 + trial_draw(consumer->trial, count) : count;
    for (size_t i = 0; i < consumer->count; i++) {
        consumer->messages[i] = messages[i];
        record_put(&consumer->bytes[i], &messages[i].record);
        EXPECT(record_parse(buffer_slice(&consumer->bytes[i]), &consumer->messages[i].record),
               "a message is malformed");
    }
    return consumer->count;
}

static void on_done(struct consume_command *command, enum broker_result result)
{
    struct consumer *consumer = CONTAINER_OF(command, struct consumer, command);
    consumer->is_done = true;
    consumer->result = result;
}

static void begin(struct trial *trial, struct consumer *consumer, struct queue_group *group,
                  uint64_t wait_ms)
{
    *consumer = (struct consumer){.trial = trial, .group = group};
    struct consume_command *command = &consumer->command;
    *command = (struct consume_command){
        group->topic->config.id,     ANY_PARTITION, 1, wait_ms, take, on_done,
        .group_id = group->config.id};
    if (trial_one_in(trial, 3))
        command->partition = (uint32_t)trial_draw(trial, group->topic->partition_count);
    if (trial_one_in(trial, 2))
        command->max += (uint32_t)trial_draw(trial, TAKEN_MAX);
    if (trial_one_in(trial, 3))
        command->visibility_ms = 100 + trial_draw(trial, 5000);
    gateway_consume(&trial->machine.node->gateway, command);
}

/* How many it could get, if the group is not paused. */
static uint64_t count_available(struct trial *trial, const struct consumer *consumer)
{
    struct queue_group *group = consumer->group;
    uint64_t cap = group->topic->config.settings[TOPIC_MAX_IN_FLIGHT];
    uint64_t available = 0;
    for (uint32_t i = 0; i < group->topic->partition_count; i++) {
        uint64_t counts[MESSAGE_GONE + 1];
        if (consumer->command.partition != ANY_PARTITION && consumer->command.partition != i)
            continue;
        model_classify(&trial->model, group, i, counts);
        EXPECT(counts[MESSAGE_IN_FLIGHT] <= cap, "too many messages are in flight");
        available += MIN(counts[MESSAGE_READY], cap - counts[MESSAGE_IN_FLIGHT]);
        sights_add(SIGHT_PASSED_BLOCKED, counts[MESSAGE_BLOCKED] && counts[MESSAGE_READY]);
    }
    return available;
}

static void expect_lowest(struct spot spot)
{
    for (struct spot lower = {spot.group, spot.partition, 0}; lower.offset < spot.offset;
         lower.offset++)
        EXPECT(model_item(lower)->state != MESSAGE_READY,
               SPOT_FORMAT " comes before %" PRIu64 ", which is ready", SPOT_PRINT(spot),
               lower.offset);
}

static void lease(struct trial *trial, const struct consumer *consumer,
                  const struct message *message)
{
    struct queue_group *group = consumer->group;
    const struct consume_command *command = &consumer->command;
    struct spot spot = {group, (uint32_t)message->handle.partition, message->handle.offset};
    trial_trace(trial, "leased " SPOT_FORMAT ", delivery %u", SPOT_PRINT(spot),
                message->deliveries);
    /* Retention may come in the same instant as a long poll's message. */
    if (command->wait_ms && spot.offset < group->topic->logs[spot.partition].start)
        return;
    struct item *item = model_item(spot);
    EXPECT(!group->config.is_paused && item->state == MESSAGE_READY &&
               (command->partition == ANY_PARTITION || command->partition == spot.partition),
           SPOT_FORMAT " is delivered in state %d", SPOT_PRINT(spot), item->state);
    EXPECT(message->deliveries == item->lot.deliveries + 1,
           SPOT_FORMAT " has delivery count %u after %u", SPOT_PRINT(spot), message->deliveries,
           item->lot.deliveries);
    letter_expect(spot, message);
    /* A long poll takes what is ready first, though more may be in the same instant. */
    if (!command->wait_ms)
        expect_lowest(spot);

    struct lot *lot = model_change(&trial->model, spot);
    uint64_t span_ms = command->visibility_ms ? command->visibility_ms
                       : group->config.visibility_ms
                           ? group->config.visibility_ms
                           : group->topic->config.settings[TOPIC_VISIBILITY_MS];
    lot->stage = STAGE_LEASED;
    lot->deliveries++;
    lot->until_ms = trial->model.now_ms + span_ms + 1;
    item->state = MESSAGE_IN_FLIGHT;
    item->nonce = message->handle.nonce;
    *ARRAY_PUSH(&trial->tickets) = (struct ticket){spot, group->config.id, item->nonce};
    sights_add(SIGHT_REDELIVERY, lot->deliveries > 1);
    sights_add(SIGHT_CAME_DUE, model_letter(spot)->due_ms > message->time_ms);
}

static void end(struct trial *trial, struct consumer *consumer)
{
    enum broker_result wanted = !consumer->group->exists ? BROKER_NO_GROUP
                                : consumer->count        ? BROKER_OK
                                                         : BROKER_EMPTY;
    EXPECT(consumer->is_done && consumer->result == wanted, "a consume ends with %d, and not %d",
           consumer->result, wanted);
    for (size_t i = 0; i < consumer->count; i++) {
        lease(trial, consumer, &consumer->messages[i]);
        buffer_free(&consumer->bytes[i]);
    }
    consumer->group = NULL;
}

void consume_some(struct trial *trial, struct queue_group *group)
{
    const struct group *served =
        group->exists ? trial_peek_share(trial, (struct spot){group, 0, 0})->group : NULL;
    uint64_t reads = served ? served->reads_done : 0;
    struct consumer consumer;
    begin(trial, &consumer, group, 0);
    trial_work(trial);
    if (served) {
        uint64_t available = count_available(trial, &consumer);
        uint64_t wanted = group->config.is_paused ? 0 : MIN(available, consumer.command.max);
        reads = served->reads_done - reads;
        EXPECT(consumer.offered == wanted ||
                   (consumer.offered && consumer.offered < wanted && reads >= PATIENCE_READS),
               "a consume of %s in group %s is offered %zu messages, and not %" PRIu64,
               group->topic->config.name, group->config.name.data, consumer.offered, wanted);
        sights_add(SIGHT_COLD_CONSUME, reads > 0);
        sights_add(SIGHT_PAUSED, available && !wanted);
    }
    end(trial, &consumer);
    trial_catch_up(trial);
}

void consume_begin_wait(struct trial *trial, struct queue_group *group)
{
    consume_hang_up(trial);
    begin(trial, &trial->waiter, group, LONG_POLL_MS);
    trial_catch_up(trial);
}

void consume_check_wait(struct trial *trial)
{
    struct consumer *waiter = &trial->waiter;
    struct queue_group *group = waiter->group;
    if (!group)
        return;
    uint64_t available = group->exists ? count_available(trial, waiter) : 0;
    EXPECT(waiter->count || !available || group->config.is_paused,
           "a long poll of %s in group %s sleeps, though a message is ready",
           group->topic->config.name, group->config.name.data);
    sights_add(SIGHT_WOKEN, waiter->count > 0);
    if (waiter->is_done || !group->exists)
        end(trial, waiter);
}

void consume_hang_up(struct trial *trial)
{
    if (!trial->waiter.group)
        return;
    gateway_cancel_consume(&trial->waiter.command);
    trial_catch_up(trial);
}
