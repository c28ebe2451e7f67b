/* shop_audit.c: what the shop's topic, its remote child and every node must have come to. */
#include "base/memory.h"
#include "sim/cluster/api/ocean.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/api/stock.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 60000

struct tally {
    struct shop *shop;
    unsigned *stored; /* By serial, as is the next. */
    unsigned *exported;
    uint64_t next_offsets[SHOP_KEYS][SHOP_PARTITIONS]; /* In the parent, as the target has them. */
};

static void count_stored(void *context, const struct message *message)
{
    struct tally *tally = context;
    uint64_t serial = shop_serial_of(tally->shop, message->record.payload);
    shop_place(tally->shop, serial, message->handle.partition, message->handle.offset);
    tally->stored[serial]++;
}

static void count_exported(void *context, const struct message *message)
{
    struct tally *tally = context;
    uint64_t serial = shop_serial_of(tally->shop, message->record.payload);
    const struct shop_order *order = shop_order(tally->shop, serial);
    uint64_t *next = &tally->next_offsets[serial % SHOP_KEYS][order->partition];
    EXPECT(tally->stored[serial], "order %" PRIu64 " is only at the remote", serial);
    EXPECT(++tally->exported[serial] == 1, "order %" PRIu64 " is at the remote twice", serial);
    EXPECT(order->offset >= *next, "order %" PRIu64 " has left its key's order", serial);
    *next = order->offset + 1;
    watch_count(SIGHT_EXPORTED);
}

static void check_orders(struct world *world)
{
    struct shop *shop = world->shop;
    struct tally tally = {shop, memory_zeroed(shop->orders.count + 1, sizeof(unsigned)),
                          .exported = memory_zeroed(shop->orders.count + 1, sizeof(unsigned))};
    stock_of_world(world, shop->topic.id, count_stored, &tally);
    if (world->ocean) {
        struct outpost *remote = world->ocean->remote;
        outpost_restart(remote);
        stock_of_outpost(remote,
                         catalogue_find(&remote->machine.node->catalogue, SLICE("orders"))->id,
                         count_exported, &tally);
    }
    for (uint64_t serial = 1; serial <= shop->orders.count; serial++) {
        const struct shop_order *order = shop_order(shop, serial);
        EXPECT(tally.stored[serial] || (order->verdict != VERDICT_ACCEPTED && !order->is_placed),
               "order %" PRIu64 " is lost", serial);
        EXPECT(!tally.stored[serial] || order->was_delivered,
               "order %" PRIu64 " was never delivered", serial);
        EXPECT(!world->ocean || tally.exported[serial] == tally.stored[serial],
               "order %" PRIu64 " has not reached the remote", serial);
    }
    free(tally.stored);
    free(tally.exported);
}

static void drain(struct world *world)
{
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS;
         !audit_is_drained(world, world->shop->topic.id, SHOP_PARTITIONS); world_run(world, 1)) {
        EXPECT(world->now_ms < end_ms, "the orders cannot be drained");
        for (int i = 0; i < 4; i++)
            shop_consume(world_pick(world, site_is_serving), NULL, 20);
        audit_await_answers(world);
        while (world->shop->leases.count)
            shop_ack(world_pick(world, site_is_serving), NULL);
        audit_await_answers(world);
    }
}

void shop_try_facts(struct world *world)
{
    struct shop *shop = world->shop;
    badges_confirm_lapses(world);
    shop->rest_tick = world_instant(world).tick;
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++) {
        SITES_EACH (site, world) {
            if (badge->given.confirmed_tick &&
                (badge->taken.confirmed_tick || world_one_in(world, 4)))
                shop_produce(site, badge, 0, 1);
        }
    }
    for (uint32_t grade = 1; grade < SHOP_GRADES && shop->grades[grade - 1].may_hold; grade++)
        shop_produce(world_pick(world, site_is_serving), NULL, grade, 1);
    audit_convergence(world);
}

void shop_audit(struct world *world)
{
    drain(world);
    check_orders(world);
}
