/* shop.c: makes the shop's topic and its remote child, and words its messages. */
#include "sim/cluster/api/shop.h"

#include "base/memory.h"
#include "cli/client/answer.h"
#include "sim/cluster/api/ocean.h"
#include "sim/cluster/operator.h"

/* So many make a check too long for the core thread. */
#define LONG_ORDER_LINES 1500
#define LONG_ORDER_ODDS 61

enum step { STEP_TOPIC, STEP_REMOTE, STEP_CHILD, STEPS };

void shop_add(struct world *world)
{
    struct shop *shop = world->shop = NEW(struct shop);
    list_init(&shop->errands);
    shop->grades[0].may_hold = true;
    operator_draw_copies(world_pick(world, site_is_serving), NULL, &shop->topic);
    operator_draw_storage(world, NULL, &shop->topic);
}

void shop_free(struct shop *shop)
{
    if (!shop)
        return;
    ARRAY_FREE(&shop->orders);
    ARRAY_FREE(&shop->leases);
    free(shop);
}

void shop_put_schema(struct buffer *out, uint32_t grade)
{
    buffer_printf(out,
                  "{\"required\":[\"grade\"],\"properties\":{\"grade\":{\"maximum\":%u},"
                  "\"lines\":{\"items\":{\"allOf\":[{\"type\":\"integer\"},{\"minimum\":0},"
                  "{\"maximum\":9},{\"multipleOf\":1},{\"enum\":[5,6,7]}]}}}}",
                  grade);
}

static void put_topic(struct buffer *out, struct world *world)
{
    const struct topic_config *topic = &world->shop->topic;
    buffer_printf(out,
                  "{\"name\":\"" SHOP_NAME
                  "\",\"subjects\":[\"orders.*\"],\"partitions\":%d,\"retention_ms\":0,"
                  "\"visibility_timeout_ms\":700,\"replicas\":%u,\"min_in_sync\":%" PRIu64
                  ",\"encrypted\":%s,\"offload\":%s,\"schema\":",
                  SHOP_PARTITIONS, topic_replicas(topic), topic->settings[TOPIC_MIN_IN_SYNC],
                  topic->is_encrypted ? "true" : "false",
                  topic_is_offloaded(topic) ? "{\"local_bytes\":0}" : "false");
    shop_put_schema(out, 0);
    buffer_put_char(out, '}');
}

/* Whatever the answer was, the catalogue tells whether the step is done. */
static void end_step(struct shop_errand *errand)
{
    unsigned status = errand->request.status;
    EXPECT(status != 400 && status != 401 && status != 403, "the shop cannot be opened: %u %s",
           status, buffer_text(&errand->request.answer));
}

static enum step next_step(const struct site *site)
{
    struct shop *shop = site->world->shop;
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    const struct topic_config *topic = catalogue_find(catalogue, SLICE(SHOP_NAME));
    if (!topic)
        return STEP_TOPIC;
    shop->topic.id = topic->id;
    if (!site->world->ocean || catalogue->stubs.count)
        return STEPS;
    return catalogue->remotes.count ? STEP_CHILD : STEP_REMOTE;
}

bool shop_open(struct site *site)
{
    struct world *world = site->world;
    struct shop *shop = world->shop;
    enum step step = next_step(site);
    shop->is_open |= step == STEPS;
    if (shop->is_open || world->now_ms < shop->step_due_ms)
        return !shop->is_open;
    shop->step_due_ms = world->now_ms + 300;
    struct buffer body = {0};
    if (step == STEP_TOPIC)
        put_topic(&body, world);
    else if (step == STEP_REMOTE)
        buffer_printf(&body,
                      "{\"name\":\"far\",\"url\":\"" OCEAN_URL "\",\"username\":\"" OCEAN_USER
                      "\",\"password\":\"" OCEAN_PASSWORD
                      "\",\"limits\":{\"max_in_flight\":%" PRIu64 ",\"compression\":\"%s\"}}",
                      1 + world_draw(world, 4), world_one_in(world, 4) ? "zstd" : "none");
    else
        buffer_printf(&body,
                      "{\"child\":\"orders-far\",\"remote\":\"far\",\"remote_topic\":\"orders\","
                      "\"from\":\"earliest\","
                      "\"lanes\":%" PRIu64 "}",
                      1 + world_draw(world, 3));
    static const char *const targets[STEPS] = {"/v1/topics", "/v1/remotes", SHOP_TOPIC "/children"};
    shop_send(shop_errand_new(site, end_step), FRONT_ROOT_LOGIN, &body, "POST", "%s",
              targets[step]);
    return true;
}

bool shop_is_open(void *world)
{
    return ((struct world *)world)->shop->is_open;
}

struct shop_order *shop_order(const struct shop *shop, uint64_t serial)
{
    return &shop->orders.items[serial - 1];
}

bool shop_has_accepted(const struct shop *shop, uint32_t partition)
{
    ARRAY_EACH (order, &shop->orders) {
        if (order->is_placed && order->partition == partition)
            return true;
    }
    return false;
}

void shop_put_payload(struct buffer *out, const struct shop *shop, uint64_t serial)
{
    buffer_printf(out, "{\"serial\":%" PRIu64 ",\"grade\":%u,\"lines\":[7", serial,
                  shop_order(shop, serial)->grade);
    for (uint64_t i = serial % LONG_ORDER_ODDS ? serial % 30 : LONG_ORDER_LINES; i > 0; i--)
        buffer_put_text(out, ",7");
    buffer_put_text(out, "]}");
}

uint64_t shop_serial_of(const struct shop *shop, struct slice payload)
{
    uint64_t serial = (uint64_t)answer_number(payload, "serial");
    EXPECT(serial && serial <= shop->orders.count, "an order was never produced");
    struct buffer sent = {0};
    shop_put_payload(&sent, shop, serial);
    bool is_intact = slice_equal(buffer_slice(&sent), payload);
    buffer_free(&sent);
    EXPECT(is_intact, "order %" PRIu64 " has changed", serial);
    EXPECT(shop_order(shop, serial)->verdict != VERDICT_REFUSED,
           "order %" PRIu64 " was refused, and is stored", serial);
    return serial;
}

void shop_place(const struct shop *shop, uint64_t serial, uint64_t partition, uint64_t offset)
{
    struct shop_order *order = shop_order(shop, serial);
    EXPECT(!order->is_placed || (order->partition == partition && order->offset == offset),
           "order %" PRIu64 " is at %u/%" PRIu64 " and at %" PRIu64 "/%" PRIu64, serial,
           order->partition, order->offset, partition, offset);
    order->is_placed = true;
    order->partition = (uint32_t)partition;
    order->offset = offset;
}
