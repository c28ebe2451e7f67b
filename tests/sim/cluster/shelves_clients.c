/* shelves_clients.c: produces to the shelves, and consumes while they are rewritten. */
#include "base/memory.h"
#include "broker/produce/ingress.h"
#include "broker/produce/packer.h"
#include "meta/groups.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"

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

struct seek_request {
    struct proposal proposal;
    struct world *world;
    struct shelf *shelf;
    uint64_t tick;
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
    watch_add(SIGHT_CEILING, result == BROKER_FULL);
    for (size_t i = request->first; i < request->end && !request->site->machine.dying;
         i++, offset += offset != NEVER)
        note_produced(world->shelves, &world->shelves->wares.items[i], offset, result);
    free(request);
}

/* Some keys are so rare that their latest message goes through many rewrites. */
static struct ware draw_ware(struct world *world, enum shelf_kind kind)
{
    struct ware ware = {kind, (unsigned)world_draw(world, world_one_in(world, 5) ? SHELF_KEYS : 6),
                        .sent_ms = clocks_start_ms(world),
                        .offset = world->shelves->items[kind].known_end};
    ware.is_tombstone = kind == SHELF_COMPACTED && world_one_in(world, 6);
    if (!ware.is_tombstone)
        ware.size = 1 + (uint32_t)world_draw(world, world_one_in(world, 40) ? 6 * KIB : 300);
    return ware;
}

static bool has_data_keys(struct site *site, const struct shelf *shelf)
{
    bool has_all = true;
    for (unsigned key = 0; key < SHELF_KEYS && shelf->config.is_encrypted; key++)
        has_all &= seals_prepare(site, shelf->config.id, slice_of(shelves_key(key).text));
    return has_all;
}

static void produce(struct site *site, enum shelf_kind kind)
{
    static struct packer packer;
    struct world *world = site->world;
    struct shelves *shelves = world->shelves;
    struct buffer texts[RECORDS_MAX] = {0};
    if (!has_data_keys(site, &shelves->items[kind]))
        return;
    struct produce_request *request = NEW(struct produce_request);
    request->site = site;
    request->first = shelves->wares.count;
    for (uint64_t i = 1 + world_draw(world, RECORDS_MAX); i-- > 0;) {
        *ARRAY_PUSH(&shelves->wares) = draw_ware(world, kind);
        struct record record = shelves_record(shelves, shelves->wares.count - 1, &texts[i]);
        ARRAY_LAST(&shelves->wares)->key_id =
            seals_close(site, shelves_id(world, kind).topic_id, &record);
        packer_add(&packer, shelves_id(world, kind), &record);
    }
    request->end = shelves->wares.count;
    packer.salt = (uint32_t)prng_next(&world->prng);
    packer_pack(&packer, NULL, NULL);
    seals_release(site);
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
        EXPECT(!message->record.is_sealed, "a message is delivered in its seal");
        shelves_recognize(shelves, request->kind, message->handle.offset, &message->record)
            ->delivered_tick = world_instant(request->world).tick;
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

void shelves_make_room(struct site *site)
{
    if (!topic_refuses_when_full(&site->world->shelves->items[SHELF_BOUNDED].config))
        return;
    SITES_EACH (other, site->world) {
        if (site_is_serving(other) && ingress_backlog(&other->machine.node->broker)) {
            shelves_consume(site, SHELF_BOUNDED);
            return;
        }
    }
}

static void on_sought(struct proposal *proposal, enum meta_result result,
                      UNUSED const struct topic_config *config)
{
    struct seek_request *request = CONTAINER_OF(proposal, struct seek_request, proposal);
    request->world->open_requests--;
    if (result == META_OK)
        request->shelf->seek_tick = MAX(request->shelf->seek_tick, request->tick);
    watch_add(SIGHT_SEEK, result == META_OK);
    free(request);
}

static void seek_to_start(struct site *site, struct shelf *shelf)
{
    struct world *world = site->world;
    struct buffer positions = {0};
    struct seek_request *request = NEW(struct seek_request);
    *request = (struct seek_request){{.done = on_sought}, world, shelf, world_instant(world).tick};
    world_trace(world, "%s seeks in %s", site->name, shelf->config.name);
    group_command_put_position(&positions, 0, (struct position){prng_next(&world->prng) | 1, 0});
    world->open_requests++;
    consensus_propose(site_touch(site)->consensus,
                      &(struct meta_command){
                          META_SEEK_GROUP,
                          {.id = shelf->config.id},
                          .group = {{DEFAULT_GROUP_ID}, .positions = buffer_slice(&positions)}},
                      &request->proposal);
    buffer_free(&positions);
}

void shelves_act(struct site *site)
{
    struct world *world = site->world;
    enum shelf_kind kind = (enum shelf_kind)world_draw(world, SHELF_KINDS);
    if (!broker_topic(&site->machine.node->broker, shelves_id(world, kind).topic_id))
        return;
    struct shelf *shelf = &world->shelves->items[kind];
    if (world_uses(world, FEATURE_STEERING) && world_one_in(world, 60))
        seek_to_start(site, shelf);
    else if (world_uses(world, FEATURE_ERASES) && world_one_in(world, 40))
        seals_erase(site, shelf->config.id, slice_of(shelves_key(draw_ware(world, kind).key).text));
    /* So seldom that the reader falls behind, into packs and objects. */
    else if (world_one_in(world, world->recipe.features ? 4 : 16))
        shelves_consume(site, kind);
    else
        produce(site, kind);
}
