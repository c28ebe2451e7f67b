#include "sim/cluster/api/relics.h"

#include <stdio.h>

#include "base/memory.h"
#include "cli/client/answer.h"
#include "sim/cluster/api/shop.h"

struct payload {
    char text[64];
};

static struct payload payload_of(uint64_t serial)
{
    struct payload payload;
    (void)snprintf(payload.text, sizeof payload.text,
                   "{\"relic\":%" PRIu64 ",\"made_of\":\"clay\"}", serial);
    return payload;
}

struct relic *relics_get(const struct relics *relics, uint64_t serial)
{
    return &relics->all.items[serial - 1];
}

void relics_add(struct world *world)
{
    world->relics = NEW(struct relics);
}

void relics_free(struct relics *relics)
{
    if (!relics)
        return;
    ARRAY_FREE(&relics->all);
    ARRAY_FREE(&relics->skips);
    free(relics);
}

bool relics_has_accepted(const struct relics *relics, uint32_t partition)
{
    ARRAY_EACH (relic, &relics->all) {
        if (relic->is_placed && relic->partition == partition)
            return true;
    }
    return false;
}

/* `place` is a receipt or a message. */
static void note_place(struct relic *relic, struct slice place)
{
    uint64_t partition = (uint64_t)answer_number(place, "partition");
    uint64_t offset = (uint64_t)answer_number(place, "offset");
    EXPECT(!relic->is_placed || (relic->partition == partition && relic->offset == offset),
           "a relic is at two offsets");
    relic->is_placed = true;
    relic->partition = partition;
    relic->offset = offset;
}

struct relic *relics_recognize(const struct relics *relics, struct slice payload)
{
    uint64_t serial = (uint64_t)answer_number(payload, "relic");
    EXPECT(serial && serial <= relics->all.count && slice_is(payload, payload_of(serial).text),
           "a damaged relic is served: %.*s", SLICE_PRINT(payload));
    return relics_get(relics, serial);
}

struct relic *relics_identify(const struct relics *relics, struct slice message)
{
    struct relic *relic = relics_recognize(relics, answer_member(message, SLICE("payload")));
    note_place(relic, message);
    return relic;
}

static void on_produced(struct shop_errand *errand)
{
    struct relic *relic = relics_get(errand->site->world->relics, errand->first_serial);
    struct slice receipt = buffer_slice(&errand->request.answer);
    relic->is_accepted = errand->request.status == 202;
    if (relic->is_accepted && !slice_is(answer_member(receipt, SLICE("offset")), "null"))
        note_place(relic, receipt);
}

static void produce(struct site *site)
{
    struct relics *relics = site->world->relics;
    struct shop_errand *errand = shop_errand_new(site, on_produced);
    struct buffer body = {0};
    *ARRAY_PUSH(&relics->all) = (struct relic){0};
    errand->first_serial = relics->all.count;
    buffer_put_text(&body, payload_of(errand->first_serial).text);
    shop_send(errand, FRONT_ROOT_LOGIN, &body, "POST", RELICS_TOPIC "/produce?receipt=true");
}

static void on_consumed(struct shop_errand *errand)
{
    struct world *world = errand->site->world;
    struct json_scanner messages =
        answer_enter_list(buffer_slice(&errand->request.answer), "messages");
    for (struct slice message; answer_next_element(&messages, &message);) {
        relics_identify(world->relics, message)->was_delivered = true;
        if (world->relics->is_draining || world_one_in(world, 2))
            shop_send(shop_errand_new(errand->site, NULL), FRONT_ROOT_LOGIN, NULL, "POST",
                      RELICS_TOPIC "/ack?receipt_handle=%.*s",
                      SLICE_PRINT(answer_text(message, "receipt_handle")));
    }
}

void relics_consume(struct site *site, int count)
{
    shop_send(shop_errand_new(site, on_consumed), FRONT_ROOT_LOGIN, NULL, "GET",
              RELICS_TOPIC "/consume?max=%d&wait=50ms", count);
}

const struct topic_config *relics_find_topic(const struct site *site)
{
    return catalogue_find(&site->machine.node->catalogue, SLICE(RELICS_NAME));
}

void relics_act(struct site *site)
{
    const struct topic_config *topic = relics_find_topic(site);
    struct buffer body = {0};
    if (!topic) {
        buffer_printf(&body,
                      "{\"name\":\"" RELICS_NAME "\",\"partitions\":%d,\"replicas\":1,"
                      "\"retention_ms\":0,\"visibility_timeout_ms\":700}",
                      RELIC_PARTITIONS);
        shop_send(shop_errand_new(site, NULL), FRONT_ROOT_LOGIN, &body, "POST", "/v1/topics");
        return;
    }
    site->world->relics->topic_id = topic->id;
    if (world_one_in(site->world, 5))
        relics_consume(site, 2);
    else
        produce(site);
}
