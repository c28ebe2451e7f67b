/* relics_audit.c: damage may cost the relics that it has hit, and must be reported. */
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 120000
#define REPLAYS_AT_ONCE 8
#define SKIP_WORDS "skipped damaged messages topic=" RELICS_NAME " "

static uint64_t field_of(const char *line, const char *name)
{
    return strtoull(strstr(line, name) + strlen(name), NULL, 10);
}

void relics_note_log(struct site *site)
{
    for (const char *line = buffer_text(&site->machine.log); (line = strstr(line, SKIP_WORDS));
         line++)
        *ARRAY_PUSH(&site->world->relics->skips) = (struct relic_skip){
            field_of(line, "partition="), field_of(line, "offset="), field_of(line, "count=")};
}

/* A skip's count leaves out those that were acked. */
static bool was_reported(const struct relics *relics, const struct relic *lost)
{
    ARRAY_EACH (skip, &relics->skips) {
        if (skip->partition != lost->partition || skip->offset > lost->offset)
            continue;
        uint64_t end = skip->offset + skip->count;
        ARRAY_EACH (relic, &relics->all)
            end += relic->was_delivered && relic->is_damaged &&
                   relic->partition == lost->partition && relic->offset >= skip->offset &&
                   relic->offset < lost->offset;
        if (lost->offset < end)
            return true;
    }
    return false;
}

static void on_replayed(struct shop_errand *errand)
{
    struct relics *relics = errand->site->world->relics;
    struct relic *relic = relics_get(relics, errand->first_serial);
    unsigned status = errand->request.status;
    EXPECT(status != 410 || relic->is_damaged, "relic %" PRIu64 " is gone, and was not damaged",
           errand->first_serial);
    EXPECT(status != 200 || relics_identify(relics, buffer_slice(&errand->request.answer)) == relic,
           "relic %" PRIu64 " has given its offset to another", errand->first_serial);
    relic->was_replayed = status == 200 || status == 410;
    watch_add(SIGHT_LOST_RELIC, status == 410);
}

/* Asks for some of what is still owed, and says what that is. NULL if nothing is. */
static const char *ask_for_the_rest(struct site *site)
{
    struct relics *relics = site->world->relics;
    bool is_drained = audit_is_drained(site->world, relics->topic_id, RELIC_PARTITIONS);
    const char *owed = is_drained ? NULL : "the relics cannot be drained";
    size_t replays = 0;
    for (uint64_t serial = 1; serial <= relics->all.count; serial++) {
        const struct relic *relic = relics_get(relics, serial);
        if (relic->is_accepted && !relic->is_damaged && !relic->was_delivered)
            owed = "a sound relic is never delivered";
        if (!relic->is_placed || relic->was_replayed || replays++ >= REPLAYS_AT_ONCE)
            continue;
        struct shop_errand *errand = shop_errand_new(site, on_replayed);
        errand->first_serial = serial;
        shop_send(errand, FRONT_ROOT_LOGIN, NULL, "GET",
                  RELICS_TOPIC "/consume?partition=%" PRIu64 "&offset=%" PRIu64, relic->partition,
                  relic->offset);
    }
    if (owed)
        relics_consume(site, REPLAYS_AT_ONCE);
    return replays ? "a relic cannot be replayed" : owed;
}

static const char *ask_to_delete(struct site *site)
{
    if (!relics_find_topic(site))
        return NULL;
    shop_send(shop_errand_new(site, NULL), FRONT_ROOT_LOGIN, NULL, "DELETE", RELICS_TOPIC);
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
        EXPECT(!relic->is_placed || relic->was_delivered || was_reported(relics, relic),
               "a damaged relic is skipped without a word");
    ask_until_done(world, ask_to_delete);
}
