/* backups_audit.c: what a restore promises. */
#include "base/memory.h"
#include "cli/client/answer.h"
#include "sim/cluster/api/backups.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/api/stock.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 60000

struct tally {
    struct world *world;
    const struct ledger_topic *topic;
    unsigned (*counts)[ROLES]; /* By serial. All sinks count as the first. */
};

static bool was_before(const struct world *world, uint64_t tick)
{
    return tick && tick < world->backups->began_tick;
}

/* `holder` may have had it in its ingress log, or is NULL. */
static bool is_owed(const struct world *world, uint64_t accepted_tick, const struct site *holder)
{
    const struct backups *backups = world->backups;
    return was_before(world, accepted_tick) && !backups->met_damage &&
           !(holder && backups->was_silent[holder - world->sites]);
}

static void count_copy(void *context, const struct message *message)
{
    struct tally *tally = context;
    const struct ledger_topic *topic = tally->topic;
    uint64_t serial = ledger_identify(&tally->world->ledger, topic, message);
    const struct trace *copy = &ledger_entry(&tally->world->ledger, serial)->copies[ROLE_SOURCE];
    tally->counts[serial][MIN(topic->role, ROLE_SINK)]++;
    EXPECT(topic->role != ROLE_SOURCE || !copy->is_placed || ledger_may_repeat(topic) ||
               (copy->partition == message->handle.partition &&
                copy->offset == message->handle.offset),
           COPY_FORMAT " is restored to another place", COPY_PRINT(serial, topic));
}

static void check_entry(struct world *world, uint64_t serial, const unsigned *counts)
{
    const struct entry *entry = ledger_entry(&world->ledger, serial);
    const struct ledger_topic *topics = entry->family->topics;
    if (seals_may_be_erased(world, entry->key_id))
        return;
    EXPECT(counts[ROLE_SOURCE] || (entry->is_excused && ledger_may_lose(topics)) ||
               !is_owed(world, entry->accepted_tick, topics->was_single ? entry->gateway : NULL),
           COPY_FORMAT " is not in the backup", COPY_PRINT(serial, topics));
    bool has_lost = world->backups->met_damage || entry->is_excused;
    for (int role = 0; role < ROLES; role++)
        has_lost |= ledger_may_repeat(&topics[role]);
    for (int role = 0; role <= ROLE_SINK && !has_lost; role++) {
        unsigned wanted =
            counts[ROLE_SOURCE] ? 1 + (role == ROLE_SINK && entry->family->clones) : 0;
        EXPECT(counts[role] == wanted, COPY_FORMAT " is restored %u times, and not %u",
               COPY_PRINT(serial, &topics[role]), counts[role], wanted);
    }
    watch_add(SIGHT_RESTORED, counts[ROLE_SOURCE]);
}

static void check_family(struct world *world, struct outpost *outpost, const struct family *family)
{
    struct tally tally = {
        world, .counts = memory_zeroed(world->ledger.entries.count + 1, sizeof *tally.counts)};
    for (tally.topic = family->topics; tally.topic < family->topics + ROLES; tally.topic++)
        stock_of_outpost(outpost, tally.topic->id, count_copy, &tally);
    for (uint64_t serial = 1; serial <= world->ledger.entries.count; serial++) {
        if (ledger_entry(&world->ledger, serial)->family == family)
            check_entry(world, serial, tally.counts[serial]);
    }
    free(tally.counts);
}

enum { ORDER_STORED, ORDER_DELIVERED };

static void count_order(void *context, const struct message *message)
{
    struct tally *tally = context;
    uint64_t serial = shop_serial_of(tally->world->shop, message->record.payload);
    shop_place(tally->world->shop, serial, message->handle.partition, message->handle.offset);
    tally->counts[serial][ORDER_STORED]++;
}

static void consume_orders(struct tally *tally, struct outpost *outpost)
{
    struct buffer answer = {0};
    do {
        outpost_order(outpost, "GET", SHOP_TOPIC "/consume?max=1000&wait=300ms&visibility=1h", "",
                      &answer);
        struct json_scanner messages = answer_enter_list(buffer_slice(&answer), "messages");
        for (struct slice message; answer_next_element(&messages, &message);)
            tally->counts[shop_serial_of(
                tally->world->shop, answer_member(message, SLICE("payload")))][ORDER_DELIVERED]++;
    } while (answer.size);
    buffer_free(&answer);
}

static void check_orders(struct world *world, struct outpost *outpost)
{
    struct shop *shop = world->shop;
    struct tally tally = {world,
                          .counts = memory_zeroed(shop->orders.count + 1, sizeof *tally.counts)};
    stock_of_outpost(outpost, shop->topic.id, count_order, &tally);
    if (catalogue_entry(&outpost->machine.node->catalogue, shop->topic.id))
        consume_orders(&tally, outpost);
    for (uint64_t serial = 1; serial <= shop->orders.count; serial++) {
        const struct shop_order *order = shop_order(shop, serial);
        const unsigned *counts = tally.counts[serial];
        bool may_be_acked = order->settled_tick && order->settled_tick < world->backups->ended_tick;
        EXPECT(counts[ORDER_STORED] || !is_owed(world, order->accepted_tick, order->holder),
               "order %" PRIu64 " is not in the backup", serial);
        EXPECT(!counts[ORDER_DELIVERED] || !was_before(world, order->acked_tick),
               "order %" PRIu64 " has lost its ack in the backup", serial);
        EXPECT(may_be_acked || counts[ORDER_DELIVERED] == counts[ORDER_STORED],
               "order %" PRIu64 " is not delivered after the restore", serial);
    }
    free(tally.counts);
}

static void check_badges(struct world *world, struct outpost *outpost)
{
    struct shop *shop = world->shop;
    for (struct badge *badge = shop->badges; badge < shop->badges + shop->badge_count; badge++) {
        if (!was_before(world, badge->given.confirmed_tick))
            continue;
        struct web_request request = {0};
        web_request_write(&request, "GET", SLICE(SHOP_TOPIC "/lag"), badge_show(badge, &request),
                          SLICE(""), SLICE(""));
        outpost_ask(outpost, &request);
        EXPECT(request.status == 200 ? !was_before(world, badge->taken.confirmed_tick)
                                     : badge->taken.may_hold,
               "clerk%td gets %u after the restore", badge - shop->badges, request.status);
        web_request_free(&request);
    }
}

static void await_links(struct outpost *outpost)
{
    uint64_t end_ms = machine_now_ms(&outpost->machine) + PATIENCE_MS;
    for (const char *unrest; (unrest = audit_partitions_unrest(outpost->machine.node));
         outpost_step(outpost))
        EXPECT(machine_now_ms(&outpost->machine) < end_ms, "after the restore, %s", unrest);
}

void backups_audit(struct world *world)
{
    if (!world->backups->began_tick || world_one_in(world, 4))
        backups_run(world, NULL);
    struct outpost *outpost = backups_restore(world);
    await_links(outpost);
    ARRAY_EACH (family, &world->ledger.families) {
        if (!(*family)->is_ended && was_before(world, (*family)->made_tick))
            check_family(world, outpost, *family);
    }
    check_orders(world, outpost);
    check_badges(world, outpost);
    outpost_free(outpost);
}
