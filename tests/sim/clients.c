/* clients.c: what the clients do when left to themselves. */
#include "sim/clients.h"

#include "sim/copies.h"

#define TOPICS_AT_ONCE 4
#define REQUESTS_AT_ONCE 24

static size_t count_topics(const struct world *world)
{
    size_t count = 0;
    ARRAY_EACH (topic, &world->ledger.topics)
        count += (*topic)->presence != PRESENCE_BARRED;
    return count;
}

struct ledger_topic *clients_pick_topic(struct world *world)
{
    struct ledger_topic *picked = NULL;
    uint64_t seen = 0;
    ARRAY_EACH (topic, &world->ledger.topics) {
        /* One that is being deleted still gets requests. */
        if (broker_topic(&world->machine.node->broker, (*topic)->config.id) &&
            world_draw(world, ++seen) == 0)
            picked = *topic;
    }
    return picked;
}

static uint64_t draw_retention_ms(struct world *world)
{
    return world_draw(world, 3) * HOUR_MS;
}

static void change_topics(struct world *world, struct ledger_topic *topic)
{
    uint64_t choice = world_draw(world, 8);
    uint64_t partitions = topic->config.settings[TOPIC_PARTITIONS];
    if (choice < 3 && count_topics(world) < TOPICS_AT_ONCE)
        clients_create_topic(world, draw_retention_ms(world));
    else if (topic->is_changing)
        return;
    else if (choice == 3)
        clients_delete_topic(world, topic);
    else if (choice == 4 && partitions < LEDGER_PARTITIONS_MAX)
        clients_update_topic(world, topic, TOPIC_PARTITIONS, partitions + 1);
    else if (choice == 5)
        clients_update_topic(world, topic, TOPIC_RETENTION_MS, draw_retention_ms(world));
    else
        clients_update_topic(world, topic, TOPIC_VISIBILITY_MS, 50 + world_draw(world, 3000));
}

static void read_something(struct world *world, struct ledger_topic *topic)
{
    uint32_t partition = (uint32_t)world_draw(world, topic->config.settings[TOPIC_PARTITIONS]);
    uint64_t choice = world_draw(world, 8);
    if (choice < 2) {
        clients_replay(world, topic, partition,
                       world_draw(world, topic->serials[partition].count + 2));
        return;
    }
    uint32_t max = 1 + (uint32_t)world_draw(world, 6);
    clients_consume(world, topic, choice == 2 ? partition : ANY_PARTITION, max,
                    world_draw(world, 3) * 100);
}

static void settle_something(struct world *world)
{
    static const enum settle_action actions[] = {SETTLE_ACK, SETTLE_ACK,  SETTLE_ACK,
                                                 SETTLE_ACK, SETTLE_NACK, SETTLE_EXTEND};
    for (uint64_t count = 1 + world_draw(world, 4); count && world->leased.count; count--) {
        size_t index = world_draw(world, world->leased.count);
        clients_settle(world, index, actions[world_draw(world, COUNT_OF(actions))]);
    }
}

void clients_act(struct world *world)
{
    if (world->open_requests >= REQUESTS_AT_ONCE)
        return;
    struct ledger_topic *topic = clients_pick_topic(world);
    uint64_t choice = world_draw(world, 100);
    if (count_topics(world) == 0)
        clients_create_topic(world, draw_retention_ms(world));
    else if (!topic)
        return;
    else if (choice < 45)
        clients_produce(world, topic);
    else if (choice < 70)
        read_something(world, topic);
    else if (choice < 89)
        settle_something(world);
    else if (choice < 94)
        clients_change_links(world, topic);
    else if (choice < 95)
        clients_hang_up(world);
    else if (world->changes_topics)
        change_topics(world, topic);
}
