#include "sim/audit.h"

#include "sim/clients.h"
#include "sim/copies.h"

/* Longer than any lease in the simulation. */
#define LEASES_END_MS 4000

void audit_catalogue(struct world *world)
{
    ARRAY_EACH (member, &world->ledger.topics) {
        struct ledger_topic *topic = *member;
        const char *name = topic->config.name;
        const struct topic_config *found =
            catalogue_find(&world->machine.node->catalogue, slice_of(name));
        EXPECT(found || topic->presence != PRESENCE_OWED, "%s is gone", name);
        EXPECT(!found || topic->presence != PRESENCE_BARRED, "%s has come back", name);
        EXPECT(!found || topic->is_changing ||
                   memcmp(found->settings, topic->config.settings, sizeof found->settings) == 0,
               "the settings of %s have changed", name);
        if (found)
            topic->config = *found;
        topic->presence = found ? PRESENCE_OWED : PRESENCE_BARRED;
        topic->is_changing = false;
    }
    audit_links(world);
}

static void audit_partition(struct world *world, struct ledger_topic *topic, uint32_t partition)
{
    const struct topic *served = broker_topic(&world->machine.node->broker, topic->config.id);
    __auto_type serials = &topic->serials[partition];
    uint64_t end = MAX(served->partitions.items[partition]->log.next_offset, serials->count);
    for (uint64_t offset = 0; offset < end; offset++) {
        clients_replay(world, topic, partition, offset);
        if (world->open_requests)
            world_await_answers(world);
    }
    uint64_t time_ms = 0;
    ARRAY_EACH (serial, serials) {
        uint64_t next_ms = *serial ? ledger_message(&world->ledger, *serial)->time_ms : 0;
        EXPECT(next_ms == 0 || next_ms >= time_ms, "time goes back at message %" PRIu64, *serial);
        time_ms = MAX(time_ms, next_ms);
    }
}

static void quieten(struct world *world)
{
    clients_hang_up(world);
    world_await_answers(world);
    EXPECT(machine_is_well(&world->machine), "the node has stopped: %s",
           world->machine.node->store.failure.text);
}

void audit_logs(struct world *world)
{
    quieten(world);
    ARRAY_EACH (topic, &world->ledger.topics) {
        uint64_t count =
            (*topic)->presence == PRESENCE_OWED ? (*topic)->config.settings[TOPIC_PARTITIONS] : 0;
        for (uint32_t partition = 0; partition < count; partition++)
            audit_partition(world, *topic, partition);
    }
    quieten(world);
}

static void drain(struct world *world, struct ledger_topic *topic)
{
    uint64_t before;
    do {
        while (world->leased.count)
            clients_settle(world, 0, SETTLE_ACK);
        before = world->deliveries;
        clients_consume(world, topic, ANY_PARTITION, CONSUME_MESSAGES_MAX, 0);
        world_await_answers(world);
    } while (world->deliveries > before);
}

void audit_deliveries(struct world *world)
{
    quieten(world);
    world_rest(world, LEASES_END_MS);
    ARRAY_EACH (topic, &world->ledger.topics) {
        if ((*topic)->presence == PRESENCE_OWED)
            drain(world, *topic);
    }
    for (uint64_t serial = 1; serial <= world->ledger.messages.count; serial++) {
        const struct ledger_message *message = ledger_message(&world->ledger, serial);
        EXPECT(message->presence != PRESENCE_OWED || message->topic->presence != PRESENCE_OWED ||
                   message->ever_acked || message->excused ||
                   ledger_may_have_aged(&world->ledger, message),
               "message %" PRIu64 " is not delivered", serial);
    }
}

void audit_and_end(struct world *world)
{
    audit_logs(world);
    audit_copies(world);
    audit_deliveries(world);
    world_free(world);
}

void audit_silence(struct world *world)
{
    EXPECT(world->machine.error_count == 0, "errors were logged:\n%s",
           buffer_text(&world->machine.log));
}

void audit_silence_and_end(struct world *world)
{
    audit_logs(world);
    audit_copies(world);
    audit_deliveries(world);
    audit_silence(world);
    world_free(world);
}
