/* clients.c: what the clients do when left to themselves. */
#include "sim/cluster/clients.h"

#include "sim/cluster/api/shop.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/shelves.h"

#define REQUESTS_AT_ONCE 64

struct family *clients_pick_family(struct world *world)
{
    struct family *picked = NULL;
    uint64_t seen = 0;
    ARRAY_EACH (family, &world->ledger.families) {
        if ((*family)->is_made && !(*family)->is_ended && world_draw(world, ++seen) == 0)
            picked = *family;
    }
    return picked;
}

uint32_t clients_partition_count(const struct site *site, const struct ledger_topic *topic)
{
    const struct topic *served = broker_topic(&site->machine.node->broker, topic->id);
    return served ? (uint32_t)served->config->settings[TOPIC_PARTITIONS] : 0;
}

void clients_judge(const struct site *site, const char *request, enum broker_result result)
{
    EXPECT(result == BROKER_OK || result == BROKER_EMPTY || !site->world->forbids_errors ||
               site->is_stopping || site->machine.dying,
           "%s through %s fails with %d", request, site->name, result);
}

static void read_something(struct site *site, struct ledger_topic *topic)
{
    static const uint64_t waits_ms[] = {0, 0, 100, 1500};
    struct world *world = site->world;
    uint32_t count = clients_partition_count(site, topic);
    if (count == 0)
        return;
    uint32_t partition = (uint32_t)world_draw(world, count);
    uint64_t choice = world_draw(world, 8);
    if (choice == 0) {
        clients_replay(site, topic, partition,
                       world_draw(world, topic->partitions[partition].serials.count + 2), false);
        return;
    }
    uint32_t max = 1 + (uint32_t)world_draw(world, 12);
    clients_consume(site, topic, choice < 3 ? partition : ANY_PARTITION, max,
                    waits_ms[world_draw(world, COUNT_OF(waits_ms))]);
}

static void act_on_families(struct site *site)
{
    struct world *world = site->world;
    operator_go_on(site);
    struct family *family = clients_pick_family(world);
    uint32_t count = family ? clients_partition_count(site, &family->topics[ROLE_SOURCE]) : 0;
    uint64_t choice = world_draw(world, 100);
    if (count == 0)
        return;
    if (choice < 40)
        clients_produce(site, family, (uint32_t)world_draw(world, count));
    else if (choice < 68)
        read_something(site, &family->topics[choice % 2 ? ROLE_SOURCE : world_draw(world, ROLES)]);
    else if (choice < 90)
        clients_settle(site, SETTLE_ACK);
    else if (choice < 96)
        clients_settle(site, choice % 2 ? SETTLE_NACK : SETTLE_EXTEND);
    else if (choice < 97)
        clients_hang_up(site);
    else if (choice == 97 && world_uses(world, FEATURE_ERASES))
        seals_erase(site, family->topics[ROLE_SOURCE].id,
                    ledger_key(world_one_in(world, 8) ? 1 : 3 * world_draw(world, 100)));
    else
        operator_act(site, family);
}

void clients_act(struct world *world, struct site *site)
{
    void (*workloads[4])(struct site * site);
    size_t count = 0;
    if (!site || site->is_stopping || world->open_requests >= REQUESTS_AT_ONCE)
        return;
    if (world->queue)
        workloads[count++] = queue_act;
    if (world->shelves)
        workloads[count++] = shelves_act;
    if (world->shop)
        workloads[count++] = shop_act;
    if (world->ledger.families.count || count == 0)
        workloads[count++] = act_on_families;
    workloads[count > 1 ? world_draw(world, count) : 0](site);
}
