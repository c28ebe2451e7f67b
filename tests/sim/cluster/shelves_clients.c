/* shelves_clients.c: produces to the shelves, and consumes while they are rewritten. */
#include "base/memory.h"
#include "broker/packer.h"
#include "sim/cluster/shelves.h"

#define RECORDS_MAX 6
#define SETTLEMENTS_MAX 64

struct produce_request {
    struct produce_command command;
    struct site *site;
    size_t first;
    size_t end;
    uint64_t base_offset;
};

struct consume_request {
    struct consume_command command;
    struct world *world;
    enum shelf_kind kind;
};

struct settle_request {
    struct settle_command command;
    struct world *world;
    struct settlement items[SETTLEMENTS_MAX];
};

static void note_produced(struct shelves *shelves, struct ware *ware, uint64_t offset,
                          enum broker_result result)
{
    struct shelf *shelf = &shelves->items[ware->shelf];
    ware->is_accepted |= result == BROKER_OK;
    ware->is_refused = result != BROKER_OK && result != BROKER_NO_ANSWER &&
                       result != BROKER_FAILED && result != BROKER_IN_DOUBT;
    if (result != BROKER_OK || offset == NEVER)
        return;
    EXPECT(!ware->is_placed || ware->offset == offset, "a produce names a wrong offset");
    ware->is_placed = true;
    ware->offset = offset;
    shelf->known_end = MAX(shelf->known_end, offset + 1);
}

static void on_produced(struct produce_command *command, enum broker_result result)
{
    struct produce_request *request = CONTAINER_OF(command, struct produce_request, command);
    struct world *world = request->site->world;
    uint64_t offset = request->base_offset;
    world->open_requests--;
    for (size_t i = request->first; i < request->end && !request->site->machine.dying;
         i++, offset += offset != NEVER)
        note_produced(world->shelves, &world->shelves->wares.items[i], offset, result);
    free(request);
}

/* Some keys are so rare that their latest message goes through many rewrites. */
static struct ware draw_ware(struct world *world, enum shelf_kind kind)
{
    struct ware ware = {kind, (unsigned)world_draw(world, world_one_in(world, 5) ? SHELF_KEYS : 6),
                        .offset = world->shelves->items[kind].known_end};
    ware.is_tombstone = kind == SHELF_COMPACTED && world_one_in(world, 6);
    if (!ware.is_tombstone)
        ware.size = 1 + (uint32_t)world_draw(world, world_one_in(world, 40) ? 6 * KIB : 300);
    return ware;
}

static void produce(struct site *site, enum shelf_kind kind)
{
    static struct packer packer;
    struct world *world = site->world;
    struct shelves *shelves = world->shelves;
    struct buffer texts[RECORDS_MAX] = {0};
    struct produce_request *request = NEW(struct produce_request);
    request->site = site;
    request->first = shelves->wares.count;
    for (uint64_t i = 1 + world_draw(world, RECORDS_MAX); i-- > 0;) {
        *ARRAY_PUSH(&shelves->wares) = draw_ware(world, kind);
        struct record record = shelves_record(shelves, shelves->wares.count - 1, &texts[i]);
        packer_add(&packer, shelves_id(world, kind), &record);
    }
    request->end = shelves->wares.count;
    packer.salt = (uint32_t)prng_next(&world->prng);
    packer_pack(&packer, NULL, NULL);
    request->command = (struct produce_command){&packer.batches, &request->base_offset,
                                                .level = ACKS_ALL, .done = on_produced};
    world->open_requests++;
    gateway_produce(&site_touch(site)->gateway, &request->command);
    packer_free(&packer);
    for (size_t i = 0; i < RECORDS_MAX; i++)
        buffer_free(&texts[i]);
}

static size_t take(struct consume_command *command, const struct message *messages, size_t count)
{
    struct consume_request *request = CONTAINER_OF(command, struct consume_request, command);
    struct shelves *shelves = request->world->shelves;
    for (const struct message *message = messages; message < messages + count; message++) {
        shelves_recognize(shelves, request->kind, message->handle.offset, &message->record)
            ->was_delivered = true;
        *ARRAY_PUSH(&shelves->items[request->kind].handles) = message->handle;
    }
    return count;
}

static void on_consumed(struct consume_command *command, UNUSED enum broker_result result)
{
    struct consume_request *request = CONTAINER_OF(command, struct consume_request, command);
    request->world->open_requests--;
    free(request);
}

static void on_settled(struct settle_command *command)
{
    struct settle_request *request = CONTAINER_OF(command, struct settle_request, command);
    request->world->open_requests--;
    free(request);
}

static void ack_some(struct site *site, struct shelf *shelf)
{
    struct settle_request *request = NEW(struct settle_request);
    request->world = site->world;
    request->command = (struct settle_command){
        {shelf->config.id, .action = SETTLE_ACK}, request->items, .done = on_settled};
    while (shelf->handles.count && request->command.count < SETTLEMENTS_MAX)
        request->items[request->command.count++].handle =
            shelf->handles.items[--shelf->handles.count];
    site->world->open_requests++;
    gateway_settle(&site_touch(site)->gateway, &request->command);
}

void shelves_consume(struct site *site, enum shelf_kind kind)
{
    struct world *world = site->world;
    struct shelf *shelf = &world->shelves->items[kind];
    if (shelf->handles.count)
        ack_some(site, shelf);
    struct consume_request *request = NEW(struct consume_request);
    *request = (struct consume_request){{shelf->config.id, 0,
                                         1 + (uint32_t)world_draw(world, SETTLEMENTS_MAX), 100,
                                         take, .done = on_consumed},
                                        world,
                                        kind};
    world->open_requests++;
    gateway_consume(&site_touch(site)->gateway, &request->command);
}

void shelves_act(struct site *site)
{
    struct world *world = site->world;
    enum shelf_kind kind = (enum shelf_kind)world_draw(world, SHELF_KINDS);
    if (!broker_topic(&site->machine.node->broker, shelves_id(world, kind).topic_id))
        return;
    /* So seldom that the reader falls behind, into packs and objects. */
    if (world_one_in(world, 16))
        shelves_consume(site, kind);
    else
        produce(site, kind);
}
