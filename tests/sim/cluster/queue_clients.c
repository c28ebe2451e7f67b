/* queue_clients.c: producers that send again, workers that fail, and an operator who redrives. */
#include "base/memory.h"
#include "broker/produce/packer.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/watch.h"

#define KEYS 9
#define RECORDS_MAX 3
#define SETTLEMENTS_MAX 6
#define SERIAL_PREFIX "{\"serial\":"

struct produce_request {
    struct produce_command command;
    struct site *site;
    size_t count;
    uint64_t serials[RECORDS_MAX];
    struct receipt receipts[RECORDS_MAX];
    uint64_t base_offsets[RECORDS_MAX];
};

struct consume_request {
    struct consume_command command;
    struct site *site;
    size_t group;
    struct instant asked;
};

struct settle_request {
    struct settle_command command;
    struct site *site;
    size_t turns[SETTLEMENTS_MAX];
    struct settlement items[SETTLEMENTS_MAX];
};

struct redrive_request {
    struct task_command command;
    struct world *world;
};

static struct slice key_of(unsigned key)
{
    static const char keys[KEYS + 1] = "-abcdefgh";
    return (struct slice){keys + key, key > 0};
}

uint64_t queue_serial_of(const struct queue *queue, const struct record *record)
{
    struct slice rest = slice_after(record->payload, strlen(SERIAL_PREFIX));
    int64_t serial = 0;
    EXPECT(
        slice_to_int64(slice_cut(&rest, ','), &serial) && serial > 0 &&
            (uint64_t)serial <= queue->history.orders.count &&
            slice_equal(record->key, key_of(history_order(&queue->history, (uint64_t)serial)->key)),
        "a job was never produced");
    return (uint64_t)serial;
}

/* NEVER if the answer does not say. */
static uint64_t read_receipt(const struct produce_request *request, struct receipt receipt,
                             bool *is_duplicate)
{
    uint64_t base = request->base_offsets[receipt.batch];
    uint64_t index = receipt.index;
    ARRAY_EACH (duplicate, &request->command.duplicates) {
        *is_duplicate = duplicate->batch == receipt.batch && duplicate->index == receipt.index;
        if (*is_duplicate)
            return duplicate->offset;
        index -= duplicate->batch == receipt.batch && duplicate->index < receipt.index;
    }
    return base == NEVER ? NEVER : base + index;
}

static void note_accepted(const struct produce_request *request, size_t index)
{
    struct world *world = request->site->world;
    uint64_t serial = request->serials[index];
    struct order *order = history_order(&world->queue->history, serial);
    bool is_duplicate = false;
    uint64_t offset = read_receipt(request, request->receipts[index], &is_duplicate);
    if (!order->accepted_tick)
        order->accepted_tick = world_instant(world).tick;
    watch_add(SIGHT_DUPLICATE, is_duplicate);
    EXPECT(offset != NEVER || !order->has_id, "message %" PRIu64 " gets no offset", serial);
    if (offset == NEVER)
        return;
    order->first_claims += !is_duplicate;
    EXPECT(order->first_claims <= 1 &&
               (order->named_offset == NEVER || order->named_offset == offset),
           "message %" PRIu64 " is stored twice, by its answers", serial);
    order->named_offset = offset;
}

static void on_produced(struct produce_command *command, enum broker_result result)
{
    struct produce_request *request = CONTAINER_OF(command, struct produce_request, command);
    struct queue *queue = request->site->world->queue;
    bool is_heard = !request->site->machine.dying;
    request->site->world->open_requests--;
    for (size_t i = 0; i < request->count; i++) {
        struct order *order = history_order(&queue->history, request->serials[i]);
        order->may_be_stored |= !is_heard || result == BROKER_OK || result == BROKER_NO_ANSWER ||
                                result == BROKER_IN_DOUBT || result == BROKER_FAILED;
        if (is_heard && result == BROKER_OK)
            note_accepted(request, i);
        else if (order->has_id)
            *ARRAY_PUSH(&queue->unanswered) = request->serials[i];
    }
    ARRAY_FREE(&command->duplicates);
    free(request);
}

/* One that got no answer, any that has an id, or a new one. */
static uint64_t draw_serial(const struct site *site)
{
    struct world *world = site->world;
    struct queue *queue = world->queue;
    size_t count = queue->history.orders.count;
    if (queue->unanswered.count && !world_one_in(world, 4))
        return queue->unanswered.items[--queue->unanswered.count];
    if (count && world_one_in(world, 3)) {
        uint64_t serial = count - world_draw(world, world_one_in(world, 2) ? count : MIN(count, 5));
        if (history_order(&queue->history, serial)->has_id)
            return serial;
    }
    struct order order = {.key = (unsigned)world_draw(world, KEYS), .named_offset = NEVER};
    order.partition = order.key ? topic_partition_of_key(key_of(order.key), QUEUE_PARTITIONS)
                                : (uint32_t)(count % QUEUE_PARTITIONS);
    order.has_id = !world_one_in(world, 4);
    if (world_one_in(world, 8)) {
        uint64_t delay_ms = world_draw(world, 2000);
        order.due_ms = clocks_start_ms(world) + delay_ms;
        order.due_wall_ms = machine_wall_ms(&site->machine) + delay_ms;
    }
    order.sent_tick = world_instant(world).tick;
    *ARRAY_PUSH(&queue->history.orders) = order;
    return count + 1;
}

static void add_record(struct site *site, uint64_t serial, struct packer *packer,
                       struct buffer *bytes)
{
    const struct queue *queue = site->world->queue;
    const struct order *order = history_order(&queue->history, serial);
    buffer_printf(bytes, SERIAL_PREFIX "%" PRIu64 ",", serial);
    size_t id_size = order->has_id ? bytes->size : 0;
    buffer_printf(bytes, "\"colour\":%" PRIu64 "%*s}", serial % COLOURS, (int)(serial * 37 % 300),
                  "");
    struct partition_id id = {queue->topics[QUEUE_JOBS].id, order->partition};
    struct record record = {buffer_slice(bytes), key_of(order->key), .id = {bytes->data, id_size},
                            .due_ms = order->due_wall_ms};
    seals_close(site, id.topic_id, &record);
    packer_add(packer, id, &record);
}

static bool has_data_keys(struct site *site)
{
    bool has_all = true;
    for (unsigned key = 0; key < KEYS; key++)
        has_all &= seals_prepare(site, site->world->queue->topics[QUEUE_JOBS].id, key_of(key));
    return has_all;
}

static void produce(struct site *site)
{
    static struct packer packer;
    struct world *world = site->world;
    struct buffer bytes[RECORDS_MAX] = {0};
    if (!has_data_keys(site))
        return;
    struct produce_request *request = NEW(struct produce_request);
    request->site = site;
    request->count = 1 + world_draw(world, RECORDS_MAX);
    for (size_t i = 0; i < request->count; i++)
        add_record(site, request->serials[i] = draw_serial(site), &packer, &bytes[i]);
    packer.salt = (uint32_t)prng_next(&world->prng);
    packer_pack(&packer, NULL, request->receipts);
    seals_release(site);
    request->command = (struct produce_command){
        .batches = &packer.batches, .base_offsets = request->base_offsets, .done = on_produced};
    request->command.timeout_ms = world_one_in(world, 2) ? 1 + world_draw(world, 1500) : 0;
    world->open_requests++;
    gateway_produce(&site_touch(site)->gateway, &request->command);
    packer_free(&packer);
    for (size_t i = 0; i < RECORDS_MAX; i++)
        buffer_free(&bytes[i]);
}

static size_t take(struct consume_command *command, const struct message *messages, size_t count)
{
    struct consume_request *request = CONTAINER_OF(command, struct consume_request, command);
    struct world *world = request->site->world;
    struct queue *queue = world->queue;
    size_t taken = world_one_in(world, 8) ? 1 + world_draw(world, count) : count;
    for (const struct message *message = messages; message < messages + taken; message++) {
        struct place place = {request->group, (uint32_t)message->handle.partition,
                              message->handle.offset};
        *ARRAY_PUSH(&queue->held) = queue->history.turns.count;
        *ARRAY_PUSH(&queue->history.turns) = (struct turn){place,
                                                           queue_serial_of(queue, &message->record),
                                                           message->handle.nonce,
                                                           message->deliveries,
                                                           request->asked,
                                                           .got = world_instant(world),
                                                           .latest_ms = clocks_latest_ms(world)};
        world_trace(world, "%s gives job %u/%" PRIu64 " of group %zu, delivery %u",
                    request->site->name, place.partition, place.offset, place.group,
                    message->deliveries);
    }
    return taken;
}

static void on_consumed(struct consume_command *command, UNUSED enum broker_result result)
{
    struct consume_request *request = CONTAINER_OF(command, struct consume_request, command);
    request->site->world->open_requests--;
    free(request);
}

void queue_consume(struct site *site, size_t group, uint64_t wait_ms)
{
    struct world *world = site->world;
    uint32_t partition = (uint32_t)world_draw(world, 2 * (uint64_t)QUEUE_PARTITIONS);
    struct consume_request *request = NEW(struct consume_request);
    *request = (struct consume_request){{world->queue->topics[QUEUE_JOBS].id,
                                         partition < QUEUE_PARTITIONS ? partition : ANY_PARTITION,
                                         1 + (uint32_t)world_draw(world, 10), wait_ms, take,
                                         on_consumed, .group_id = world->queue->groups[group].id},
                                        site,
                                        group,
                                        world_instant(world)};
    world->open_requests++;
    gateway_consume(&site_touch(site)->gateway, &request->command);
}

static void on_settled(struct settle_command *command)
{
    struct settle_request *request = CONTAINER_OF(command, struct settle_request, command);
    struct world *world = request->site->world;
    world->open_requests--;
    for (size_t i = 0; i < command->count && !request->site->machine.dying; i++) {
        struct turn *turn = &world->queue->history.turns.items[request->turns[i]];
        world_trace(world, "action %d on job %u/%" PRIu64 " of group %zu gives %d", turn->action,
                    turn->place.partition, turn->place.offset, turn->place.group,
                    request->items[i].result);
        if (request->items[i].result == BROKER_OK)
            turn->confirmed = world_instant(world);
    }
    free(request);
}

/* No worker ever gets through these, so each must end as a dead letter. */
static bool is_poison(const struct turn *turn)
{
    return turn->serial % 5 == 0;
}

static struct settle_order draw_order(struct world *world, const struct turn *turn)
{
    struct settle_order order = {world->queue->topics[QUEUE_JOBS].id, SETTLE_ACK,
                                 .group_id = world->queue->groups[turn->place.group].id};
    if (is_poison(turn) || world_one_in(world, 6))
        order.action = world_one_in(world, 6) ? SETTLE_DEAD : SETTLE_NACK;
    order.is_sync = order.action == SETTLE_ACK && world_one_in(world, 4);
    order.has_delay = order.action == SETTLE_NACK && world_one_in(world, 5);
    order.delay_ms = order.has_delay ? world_draw(world, 1500) : 0;
    return order;
}

void queue_settle(struct site *site)
{
    struct world *world = site->world;
    struct queue *queue = world->queue;
    if (queue->held.count == 0)
        return;
    const struct turn *first = &queue->history.turns.items[*ARRAY_LAST(&queue->held)];
    struct instant now = world_instant(world);
    struct settle_request *request = NEW(struct settle_request);
    struct settle_command *command = &request->command;
    *command =
        (struct settle_command){draw_order(world, first), request->items, .done = on_settled};
    request->site = site;
    for (size_t i = queue->held.count; i-- > 0 && command->count < SETTLEMENTS_MAX;) {
        struct turn *turn = &queue->history.turns.items[queue->held.items[i]];
        if (turn->place.group != first->place.group || is_poison(turn) != is_poison(first))
            continue;
        turn->settled = now;
        turn->action = command->order.action;
        turn->is_sync = command->order.is_sync;
        turn->due_ms = clocks_start_ms(world) + command->order.delay_ms;
        request->turns[command->count] = queue->held.items[i];
        request->items[command->count++].handle =
            (struct receipt_handle){turn->place.partition, turn->place.offset, turn->nonce};
        ARRAY_REMOVE(&queue->held, i, 1);
    }
    world->open_requests++;
    gateway_settle(&site_touch(site)->gateway, command);
}

static void on_redriven(struct task_command *command, UNUSED enum broker_result result,
                        UNUSED const struct task_answer *answer)
{
    struct redrive_request *request = CONTAINER_OF(command, struct redrive_request, command);
    request->world->open_requests--;
    free(request);
}

static void redrive(struct site *site)
{
    struct world *world = site->world;
    const struct topic_config *dead = &world->queue->topics[QUEUE_DEAD];
    struct task_order order = {TASK_REDRIVE, .end_offset = OFFSET_LATEST};
    order.partition = (struct partition_id){
        dead->id, (uint32_t)world_draw(world, dead->settings[TOPIC_PARTITIONS])};
    order.limit = 1 + world_draw(world, 6);
    struct redrive_request *request = NEW(struct redrive_request);
    *request = (struct redrive_request){{order, on_redriven}, world};
    world->open_requests++;
    gateway_task(&site_touch(site)->gateway, &request->command);
}

static void pause_a_group(struct site *site)
{
    struct world *world = site->world;
    world->queue->resume_ms = world->now_ms + world_draw(world, 1500);
    queue_pause(site, &world->queue->groups[world_draw(world, QUEUE_GROUPS)], true);
}

void queue_act(struct site *site)
{
    struct world *world = site->world;
    struct queue *queue = world->queue;
    uint64_t choice = world_draw(world, 100);
    if ((choice < 20 && queue_make(site)) ||
        !broker_topic(&site->machine.node->broker, queue->topics[QUEUE_JOBS].id))
        return;
    if (choice < 10 && !queue->is_closed)
        produce(site);
    else if (choice < 50)
        queue_consume(site, world_draw(world, QUEUE_GROUPS), 300 * world_draw(world, 2));
    else if (choice == 96 && world_uses(world, FEATURE_STEERING))
        pause_a_group(site);
    else if (choice < 97)
        queue_settle(site);
    else if (choice < 99 && queue->held.count)
        queue->held.count--; /* Its worker has died. */
    else if (choice == 99 && !queue->is_closed)
        redrive(site);
}
