#include "sim/cluster/api/relics.h"

#include <stdio.h>

#include "base/memory.h"
#include "cli/client/answer.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/watch.h"
#include "store/layout.h"

#define TOPIC_NAME "relics"
#define TOPIC "/v1/topics/" TOPIC_NAME
#define PATIENCE_MS 120000
#define REPLAYS_AT_ONCE 8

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

static struct relic *relic_of(const struct relics *relics, uint64_t serial)
{
    return &relics->all.items[serial - 1];
}

void relics_add(struct world *world)
{
    world->relics = NEW(struct relics);
}

void relics_free(struct relics *relics)
{
    if (relics)
        ARRAY_FREE(&relics->all);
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

/* Clients */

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

static struct relic *identify(const struct relics *relics, struct slice message)
{
    struct slice payload = answer_member(message, SLICE("payload"));
    uint64_t serial = (uint64_t)answer_number(payload, "relic");
    EXPECT(serial && serial <= relics->all.count && slice_is(payload, payload_of(serial).text),
           "a damaged relic is served: %.*s", SLICE_PRINT(message));
    note_place(relic_of(relics, serial), message);
    return relic_of(relics, serial);
}

static void ignore(UNUSED struct shop_errand *errand)
{
}

static void on_produced(struct shop_errand *errand)
{
    struct relic *relic = relic_of(errand->site->world->relics, errand->first_serial);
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
    shop_send(errand, FRONT_ROOT_LOGIN, &body, "POST", TOPIC "/produce?receipt=true");
}

static void on_consumed(struct shop_errand *errand)
{
    struct world *world = errand->site->world;
    struct json_scanner messages =
        answer_enter_list(buffer_slice(&errand->request.answer), "messages");
    for (struct slice message; answer_next_element(&messages, &message);) {
        identify(world->relics, message)->was_delivered = true;
        if (world->relics->is_draining || world_one_in(world, 2))
            shop_send(shop_errand_new(errand->site, ignore), FRONT_ROOT_LOGIN, NULL, "POST",
                      TOPIC "/ack?receipt_handle=%.*s",
                      SLICE_PRINT(answer_text(message, "receipt_handle")));
    }
}

static void consume(struct site *site, int count)
{
    shop_send(shop_errand_new(site, on_consumed), FRONT_ROOT_LOGIN, NULL, "GET",
              TOPIC "/consume?max=%d&wait=50ms", count);
}

static const struct topic_config *find_topic(const struct site *site)
{
    return catalogue_find(&site->machine.node->catalogue, SLICE(TOPIC_NAME));
}

void relics_act(struct site *site)
{
    const struct topic_config *topic = find_topic(site);
    struct buffer body = {0};
    if (!topic) {
        buffer_printf(&body,
                      "{\"name\":\"" TOPIC_NAME "\",\"partitions\":%d,\"replicas\":1,"
                      "\"retention_ms\":0,\"visibility_timeout_ms\":700}",
                      RELIC_PARTITIONS);
        shop_send(shop_errand_new(site, ignore), FRONT_ROOT_LOGIN, &body, "POST", "/v1/topics");
        return;
    }
    site->world->relics->topic_id = topic->id;
    if (world_one_in(site->world, 5))
        consume(site, 2);
    else
        produce(site);
}

/* Damage */

static bool damage_segment(struct site *site, const char *path)
{
    struct world *world = site->world;
    struct relics *relics = world->relics;
    struct buffer content = {0};
    const char *found = NULL;
    sim_disk_read_file(site->machine.disk, path, &content);
    for (uint64_t i = 0, first = world_draw(world, relics->all.count);
         i < relics->all.count && !found; i++) {
        uint64_t serial = 1 + (first + i) % relics->all.count;
        struct payload payload = payload_of(serial);
        size_t size = strlen(payload.text);
        found = memmem(buffer_text(&content), content.size, payload.text, size);
        if (!found)
            continue;
        world_trace(world, "relic %" PRIu64 " is damaged in %s on %s", serial, path, site->name);
        sim_disk_flip_byte(site->machine.disk, path,
                           (uint64_t)(found - content.data) + world_draw(world, size));
        relics->has_damage = relic_of(relics, serial)->is_damaged = true;
    }
    buffer_free(&content);
    return found != NULL;
}

bool relics_damage(struct site *site)
{
    const struct relics *relics = site->world->relics;
    struct path folder = layout_topic(relics->topic_id);
    struct buffer paths = {0};
    bool is_found = false;
    sim_disk_list_files(site->machine.disk, &paths);
    for (struct slice rest = buffer_slice(&paths); rest.size && relics->all.count;) {
        const char *path = slice_cut(&rest, '\0').data;
        if (strstr(path, folder.text) && strstr(path, ".segment") &&
            (!is_found || world_one_in(site->world, 2)))
            is_found |= damage_segment(site, path);
    }
    buffer_free(&paths);
    return is_found;
}

void relics_note_log(struct site *site)
{
    site->world->relics->was_reported |= machine_logged(&site->machine, "damaged");
}

/* The audit */

static void on_replayed(struct shop_errand *errand)
{
    struct relics *relics = errand->site->world->relics;
    struct relic *relic = relic_of(relics, errand->first_serial);
    unsigned status = errand->request.status;
    EXPECT(status != 410 || relic->is_damaged, "relic %" PRIu64 " is gone, and was not damaged",
           errand->first_serial);
    EXPECT(status != 200 || identify(relics, buffer_slice(&errand->request.answer)) == relic,
           "relic %" PRIu64 " has given its offset to another", errand->first_serial);
    relic->was_replayed = status == 200 || status == 410;
    watch_add(SIGHT_LOST_RELIC, status == 410);
}

static bool is_drained(struct world *world)
{
    for (struct partition_id id = {world->relics->topic_id, 0}; id.index < RELIC_PARTITIONS;
         id.index++) {
        struct site *owner;
        const struct partition *partition = audit_owned_partition(world, id, &owner);
        if (!partition || !partition_takes_writes(partition) ||
            leases_frontier(&partition_share(partition)->leases) < partition->log.high_watermark)
            return false;
    }
    return true;
}

/* Asks for some of what is still owed, and says what that is. NULL if nothing is. */
static const char *ask_for_the_rest(struct site *site)
{
    struct relics *relics = site->world->relics;
    const char *owed = is_drained(site->world) ? NULL : "the relics cannot be drained";
    size_t replays = 0;
    for (uint64_t serial = 1; serial <= relics->all.count; serial++) {
        const struct relic *relic = relic_of(relics, serial);
        if (relic->is_accepted && !relic->is_damaged && !relic->was_delivered)
            owed = "a sound relic is never delivered";
        if (!relic->is_placed || relic->was_replayed || replays++ >= REPLAYS_AT_ONCE)
            continue;
        struct shop_errand *errand = shop_errand_new(site, on_replayed);
        errand->first_serial = serial;
        shop_send(errand, FRONT_ROOT_LOGIN, NULL, "GET",
                  TOPIC "/consume?partition=%" PRIu64 "&offset=%" PRIu64, relic->partition,
                  relic->offset);
    }
    if (owed)
        consume(site, REPLAYS_AT_ONCE);
    return replays ? "a relic cannot be replayed" : owed;
}

static const char *ask_to_delete(struct site *site)
{
    if (!find_topic(site))
        return NULL;
    shop_send(shop_errand_new(site, ignore), FRONT_ROOT_LOGIN, NULL, "DELETE", TOPIC);
    return "the relics cannot be deleted";
}

static void ask_until_done(struct world *world, const char *(*ask)(struct site *site))
{
    const char *owed = "there is no leader";
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS; owed; world_run(world, 20)) {
        EXPECT(world->now_ms < end_ms, "%s", owed);
        struct site *leader = world_leader(world);
        if (!leader)
            continue;
        operator_promote(leader);
        owed = ask(leader);
        audit_await_answers(world);
    }
}

void relics_audit_and_delete(struct world *world)
{
    struct relics *relics = world->relics;
    world->pace_ms = 0;
    relics->is_draining = true;
    audit_await_answers(world);
    if (relics->topic_id)
        ask_until_done(world, ask_for_the_rest);
    SITES_EACH (site, world)
        relics_note_log(site);
    ARRAY_EACH (relic, &relics->all)
        EXPECT(!relic->is_placed || relic->was_delivered || relics->was_reported,
               "a damaged relic is skipped without a word");
    ask_until_done(world, ask_to_delete);
}
