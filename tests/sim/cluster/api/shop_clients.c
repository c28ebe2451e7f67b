/* shop_clients.c: produces, consumes and acks. */
#include <stdio.h>

#include "cli/client/answer.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/watch.h"

#define BATCH_MAX 4

static const char *login_of(struct shop_errand *errand)
{
    return badge_show(errand->badge, &errand->request);
}

static void judge_grade(struct shop_errand *errand, uint32_t grade)
{
    const struct shop *shop = errand->site->world->shop;
    bool may_fit = false;
    bool must_fit = grade == 0;
    for (uint32_t i = grade; i < SHOP_GRADES; i++) {
        may_fit |= shop->grades[i].may_hold;
        must_fit |= fact_binds(&shop->grades[i], errand);
    }
    EXPECT(errand->request.status != 202 || may_fit, "%s takes an order that fits no schema",
           errand->site->name);
    if (errand->request.status != 400)
        return;
    EXPECT(!must_fit && web_request_says(&errand->request, "jsonschema"),
           "%s refuses an order of grade %u: %s", errand->site->name, grade,
           buffer_text(&errand->request.answer));
    watch_count(SIGHT_MISFIT);
}

static void judge_mapping(const struct shop_errand *errand)
{
    unsigned status = errand->request.status;
    if (!errand->fact)
        return;
    EXPECT(status == 404 ? !fact_binds(errand->fact, errand)
                         : status != 202 || errand->fact->may_hold,
           "%s answers a mapped subject with %u", errand->site->name, status);
    watch_add(SIGHT_MAPPED, status == 202);
}

static void accept(struct site *site, uint64_t serial, struct slice receipt)
{
    struct world *world = site->world;
    struct shop_order *order = shop_order(world->shop, serial);
    order->verdict = VERDICT_ACCEPTED;
    order->accepted_tick = world_instant(world).tick;
    if (slice_is(answer_member(receipt, SLICE("offset")), "null"))
        order->holder = site;
    else
        shop_place(world->shop, serial, (uint64_t)answer_number(receipt, "partition"),
                   (uint64_t)answer_number(receipt, "offset"));
    watch_count(SIGHT_ORDER);
}

static void on_produced(struct shop_errand *errand)
{
    struct world *world = errand->site->world;
    struct slice receipt = buffer_slice(&errand->request.answer);
    struct json_scanner receipts = answer_enter_list(receipt, "receipts");
    /* As the command line reads an error. */
    bool may_be_stored = call_may_have_stored(
        &(struct client_call){.status = errand->request.status, .answer = errand->request.answer});
    if (badges_judge(errand)) {
        judge_grade(errand, shop_order(world->shop, errand->first_serial)->grade);
        judge_mapping(errand);
    }
    watch_add(SIGHT_OVER_QUOTA, web_request_says(&errand->request, "quota exceeded"));
    for (uint64_t serial = errand->first_serial; serial < errand->first_serial + errand->count;
         serial++) {
        struct shop_order *order = shop_order(world->shop, serial);
        if (errand->request.status == 202) {
            EXPECT(errand->count == 1 || answer_next_element(&receipts, &receipt),
                   "a receipt is missing");
            accept(errand->site, serial, receipt);
        } else if (!may_be_stored) {
            EXPECT(!order->is_placed, "order %" PRIu64 " is stored, and then refused", serial);
            order->verdict = VERDICT_REFUSED;
        }
    }
}

void shop_produce(struct site *site, struct badge *badge, uint32_t grade, size_t count)
{
    struct world *world = site->world;
    struct shop *shop = world->shop;
    struct shop_errand *errand = shop_errand_new(site, on_produced);
    struct buffer body = {0};
    uint64_t first = shop->orders.count + 1;
    errand->badge = badge;
    errand->first_serial = first;
    errand->count = count;
    const char *timeout = world_one_in(world, 2) ? "300ms" : "5s";
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(&shop->orders) = (struct shop_order){.grade = grade};
    if (count == 1)
        shop_put_payload(&body, shop, first);
    if (count == 1 && world_one_in(world, 3)) {
        errand->fact = world_one_in(world, 2) ? &shop->mapping : NULL;
        shop_send(errand, login_of(errand), &body, "POST",
                  "/v1/publish/%s.%" PRIu64 "?receipt=true&timeout=%s&key=k%" PRIu64,
                  errand->fact ? "till" : "orders", first, timeout, first % SHOP_KEYS);
        return;
    }
    if (count == 1) {
        shop_send(errand, login_of(errand), &body, "POST",
                  SHOP_TOPIC "/produce?receipt=true&timeout=%s&key=k%" PRIu64, timeout,
                  first % SHOP_KEYS);
        return;
    }
    for (uint64_t serial = first; serial < first + count; serial++) {
        buffer_printf(&body, "%s{\"key\":\"k%" PRIu64 "\",\"payload\":",
                      serial == first ? "{\"messages\":[" : "},", serial % SHOP_KEYS);
        shop_put_payload(&body, shop, serial);
    }
    buffer_put_text(&body, "}]}");
    shop_send(errand, login_of(errand), &body, "POST",
              SHOP_TOPIC "/produce/batch?receipt=true&timeout=%s", timeout);
}

static void take(struct shop_errand *errand, struct slice message)
{
    struct shop *shop = errand->site->world->shop;
    uint64_t serial = shop_serial_of(shop, answer_member(message, SLICE("payload")));
    struct shop_order *order = shop_order(shop, serial);
    struct slice handle = answer_text(message, "receipt_handle");
    shop_place(shop, serial, (uint64_t)answer_number(message, "partition"),
               (uint64_t)answer_number(message, "offset"));
    EXPECT(!order->acked_tick || errand->asked.tick < order->acked_tick,
           "order %" PRIu64 " comes after its sync ack", serial);
    order->was_delivered = true;
    struct shop_lease *lease = ARRAY_PUSH(&shop->leases);
    lease->serial = serial;
    (void)snprintf(lease->handle, sizeof lease->handle, "%.*s", SLICE_PRINT(handle));
}

static void on_consumed(struct shop_errand *errand)
{
    if (!badges_judge(errand) || errand->request.status != 200)
        return;
    const struct fact *taken = errand->badge ? &errand->badge->taken : NULL;
    /* One with acks may hold its leases while it waits for those, and a slow one hears late. */
    EXPECT(!taken || errand->count || errand->request.manner || taken->witness != errand->site,
           "%s leases to a poll whose login has ended meanwhile", errand->site->name);
    struct json_scanner messages =
        answer_enter_list(buffer_slice(&errand->request.answer), "messages");
    for (struct slice message; answer_next_element(&messages, &message);)
        take(errand, message);
}

/* Mostly the newest, which still lives. */
static struct shop_lease settle_one(struct world *world)
{
    struct shop *shop = world->shop;
    size_t index =
        world_one_in(world, 4) ? world_draw(world, shop->leases.count) : shop->leases.count - 1;
    struct shop_lease lease = shop->leases.items[index];
    struct shop_order *order = shop_order(shop, lease.serial);
    ARRAY_REMOVE(&shop->leases, index, 1);
    if (!order->settled_tick)
        order->settled_tick = world_instant(world).tick;
    return lease;
}

void shop_consume(struct site *site, struct badge *badge, uint64_t wait_ms)
{
    struct world *world = site->world;
    struct shop_errand *errand = shop_errand_new(site, on_consumed);
    struct shop_lease acked = {0};
    errand->badge = badge;
    if (world->shop->leases.count && world_one_in(world, 2))
        acked = settle_one(world);
    errand->count = acked.serial != 0;
    shop_send(errand, login_of(errand), NULL, "GET",
              SHOP_TOPIC "/consume?max=%" PRIu64 "&wait=%" PRIu64 "ms%s%s",
              1 + world_draw(world, 2 * BATCH_MAX), wait_ms, acked.serial ? "&ack=" : "",
              acked.handle);
}

static void on_acked(struct shop_errand *errand)
{
    struct world *world = errand->site->world;
    struct shop_order *order = shop_order(world->shop, errand->first_serial);
    if (badges_judge(errand) && errand->request.status == 204 && !order->acked_tick)
        order->acked_tick = world_instant(world).tick;
}

void shop_ack(struct site *site, struct badge *badge)
{
    if (site->world->shop->leases.count == 0)
        return;
    struct shop_lease lease = settle_one(site->world);
    struct shop_errand *errand = shop_errand_new(site, on_acked);
    errand->badge = badge;
    errand->first_serial = lease.serial;
    shop_send(errand, login_of(errand), NULL, "POST", SHOP_TOPIC "/ack?sync=true&receipt_handle=%s",
              lease.handle);
}

void shop_act(struct site *site)
{
    static const uint64_t waits_ms[] = {0, 100, 1500};
    struct world *world = site->world;
    if (world->relics && world_one_in(world, 3)) {
        relics_act(site);
        return;
    }
    if (shop_open(site) && !world->shop->topic.id)
        return;
    struct badge *badge = badges_pick(world);
    uint64_t choice = world_draw(world, 100);
    uint32_t widest = shop_widest_grade(world->shop);
    uint32_t grade = world_one_in(world, 3) ? widest + world_one_in(world, 3)
                                            : (uint32_t)world_draw(world, 1 + widest / 2);
    if (choice < 36)
        shop_produce(site, badge, grade, choice % 3 ? 1 : 1 + world_draw(world, BATCH_MAX));
    else if (choice < 58)
        shop_consume(site, badge, waits_ms[world_draw(world, COUNT_OF(waits_ms))]);
    else if (choice < 82)
        shop_ack(site, badge);
    else if (choice < 90)
        badges_act(site);
    else if (choice < 99)
        shop_manage(site);
    else
        shop_hang_up(site);
}
