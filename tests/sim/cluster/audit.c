#include "sim/cluster/audit.h"

#include "meta/placement.h"
#include "sim/cluster/api/backups.h"
#include "sim/cluster/api/ocean.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 60000

static bool have_all_joined(void *context)
{
    struct world *world = context;
    SITES_EACH (site, world) {
        if (!site_is_serving(site) || cluster_unreadiness(&site->machine.node->cluster))
            return false;
    }
    return true;
}

static struct world *enlist_all(uint64_t seed, struct recipe recipe)
{
    struct world *world = world_new(seed, recipe);
    size_t site_count = 3 + world_draw(world, recipe.most_copies ? 3 : 2);
    for (size_t i = world->founder_count; i < site_count; i++)
        site_enlist(&world->sites[i]);
    return world;
}

struct world *world_formed(uint64_t seed, struct recipe recipe)
{
    struct world *world = enlist_all(seed, recipe);
    EXPECT(world_run_until(world, have_all_joined, world, PATIENCE_MS), "no cluster forms");
    world_run(world, 200);
    world->calm_ms = world->now_ms;
    return world;
}

struct world *world_of(uint64_t seed, struct recipe recipe)
{
    struct world *world = (recipe.most_copies ? world_formed : enlist_all)(seed, recipe);
    for (unsigned name = 0, count = 1 + world_one_in(world, 3); name < count; name++)
        operator_add_family(world, name);
    world->pace_ms = 20;
    EXPECT(world_run_until(world, operator_is_done, world, PATIENCE_MS), "no topic can be made");
    world->changes_moves = true;
    world->changes_members = world_one_in(world, 3) && !recipe.founder_count;
    world->changes_copies = recipe.most_copies && world_one_in(world, 2);
    world->pace_ms = 20 << world_draw(world, 3);
    world_run(world, world_draw(world, 2000));
    return world;
}

static struct recipe any_recipe(uint64_t seed, bool has_single_sources)
{
    if (seed % 3 == 0)
        return (struct recipe){0};
    return (struct recipe){seed % 3 == 1 || has_single_sources ? 1 : 2, TOPIC_REPLICAS_MAX,
                           FLOOR_ANY, .has_single_sources = has_single_sources};
}

struct world *world_in_use(uint64_t seed)
{
    return world_of(seed, any_recipe(seed, false));
}

struct world *world_with_single_sources(uint64_t seed)
{
    return world_of(seed, any_recipe(seed, true));
}

void world_heal(struct world *world)
{
    world_trace(world, "all is healed");
    switchboard_heal(&world->board);
    SITES_EACH (site, world) {
        site->is_paused = site->is_disk_full = site->is_disk_hung = site->lacks_descriptors = false;
        site->disk_delay_ms = MIN(site->disk_delay_ms, DISK_DELAY_MS);
        site->disk_due_ms = 0;
        sim_disk_stop_after(site->machine.disk, 0);
        sim_disk_fail_opens(site->machine.disk, 0);
        sim_disk_fail_sync_after(site->machine.disk, 0);
        sim_disk_set_capacity(site->machine.disk, (uint64_t)1 << 40);
        sim_disk_set_foreign_bytes(site->machine.disk, 0);
        site_boot(site);
    }
}

static bool has_all_answers(void *world)
{
    return ((struct world *)world)->open_requests == 0;
}

void audit_await_answers(struct world *world)
{
    EXPECT(world_run_until(world, has_all_answers, world, PATIENCE_MS), "a request is left open");
}

struct partition *audit_owned_partition(struct world *world, struct partition_id id,
                                        struct site **owner)
{
    const struct catalogue *catalogue =
        &world_pick(world, site_is_serving)->machine.node->catalogue;
    const struct placement *placement = placement_of(catalogue, id);
    *owner = placement ? world_member(world, catalogue, placement->owner) : NULL;
    return *owner ? broker_partition(&(*owner)->machine.node->broker, id) : NULL;
}

bool audit_is_drained(struct world *world, uint64_t topic_id, uint32_t partitions)
{
    for (struct partition_id id = {topic_id, 0}; id.index < partitions; id.index++) {
        struct site *owner;
        const struct partition *partition = audit_owned_partition(world, id, &owner);
        if (!partition || !partition_takes_writes(partition) ||
            leases_frontier(&partition_share(partition)->leases) < partition->log.high_watermark)
            return false;
    }
    return true;
}

static void read_topic(struct world *world, struct ledger_topic *topic)
{
    for (struct partition_id id = {topic->id, 0}; id.index < PARTITIONS_MAX; id.index++) {
        struct site *owner;
        const struct partition *partition = audit_owned_partition(world, id, &owner);
        uint64_t end = partition ? partition->log.high_watermark : 0;
        EXPECT(end >= topic->partitions[id.index].serials.count, "%u.%d/%u has lost its end",
               topic->family->name, topic->role, id.index);
        for (uint64_t offset = 0; offset < end; offset++)
            clients_replay(owner, topic, id.index, offset, true);
    }
}

/* Returns whether every message was acked already. */
static bool drain_topic(struct world *world, struct ledger_topic *topic)
{
    bool is_drained = true;
    for (struct partition_id id = {topic->id, 0}; id.index < PARTITIONS_MAX; id.index++) {
        struct site *owner;
        const struct partition *partition = audit_owned_partition(world, id, &owner);
        if (!partition ||
            leases_frontier(&partition_share(partition)->leases) >= partition->log.high_watermark)
            continue;
        is_drained = false;
        uint32_t pin = world_one_in(world, 2) ? id.index : ANY_PARTITION;
        clients_consume(world_pick(world, site_is_serving), topic, pin, 200, 100);
    }
    return is_drained;
}

static void drain(struct world *world, struct family *family)
{
    uint64_t end_ms = world->now_ms + PATIENCE_MS;
    for (bool is_drained = false; !is_drained;) {
        EXPECT(world->now_ms < end_ms, "the messages of family %u cannot be drained", family->name);
        is_drained = true;
        for (int role = 0; role < ROLES; role++)
            is_drained &= drain_topic(world, &family->topics[role]);
        audit_await_answers(world);
        while (world->leases.count)
            clients_settle(world_pick(world, site_is_serving), SETTLE_ACK);
        audit_await_answers(world);
        world_run(world, 1);
    }
}

/* `count` copies are stored in the topics that start with `topic`, and `wanted` should be. */
static void check_count(uint64_t serial, const struct entry *entry,
                        const struct ledger_topic *topic, unsigned count, unsigned wanted)
{
    bool may_lose = false;
    bool may_repeat = false;
    for (int i = 0; i < (topic->role == ROLE_SINK ? SINKS : 1); i++) {
        may_lose |= ledger_may_lose(topic + i);
        may_repeat |= ledger_may_repeat(topic + i);
    }
    EXPECT(count >= wanted || (entry->is_excused && may_lose),
           COPY_FORMAT " is lost; it was sent to partition %u at %" PRIu64 " ms",
           COPY_PRINT(serial, topic), entry->partition, entry->sent_ms);
    EXPECT(count <= wanted || may_repeat, COPY_FORMAT " is stored %u times, and not %u",
           COPY_PRINT(serial, topic), count, wanted);
}

static void check_entry(uint64_t serial, const struct entry *entry)
{
    const struct family *family = entry->family;
    const struct trace *source = &entry->copies[ROLE_SOURCE];
    bool is_owed = entry->verdict == VERDICT_ACCEPTED || source->stored_count;
    unsigned routed = 0;
    EXPECT(entry->verdict != VERDICT_REFUSED || !source->stored_count,
           "message %" PRIu64 " was refused, and is stored", serial);
    for (int role = 0; role < ROLES; role++) {
        const struct ledger_topic *topic = &family->topics[role];
        const struct trace *copy = &entry->copies[role];
        EXPECT(!copy->stored_count || copy->delivered_tick, COPY_FORMAT " was never delivered",
               COPY_PRINT(serial, topic));
        if (role < ROLE_SINK)
            check_count(serial, entry, topic, copy->stored_count, is_owed);
        else
            routed += copy->stored_count;
    }
    check_count(serial, entry, &family->topics[ROLE_SINK], routed,
                is_owed ? 1 + family->clones : 0);
    if (source->is_placed && source->partition != entry->partition)
        watch_count(SIGHT_REROUTE);
}

static void check_erased(uint64_t serial, const struct entry *entry)
{
    for (int role = 0; role < ROLES; role++)
        EXPECT(!entry->copies[role].stored_count, COPY_FORMAT " can be read after its erase",
               COPY_PRINT(serial, &entry->family->topics[role]));
    watch_count(SIGHT_ERASED_MESSAGE);
}

static void restart_all(struct world *world)
{
    SITES_EACH (site, world)
        (world_one_in(world, 4) ? site_kill : site_cut_power)(site);
    world_heal(world);
    audit_convergence(world);
}

static void check_disks(struct world *world)
{
    SITES_EACH (site, world) {
        if (site_excuse_files(site, "set-aside") == 0)
            continue;
        EXPECT(world->may_lose || site->may_be_damaged, "%s has set data aside", site->name);
        watch_count(SIGHT_QUARANTINE);
    }
}

/* A sync that has failed may yet stop its node. */
static bool have_syncs_reported(void *world)
{
    SITES_EACH (site, (struct world *)world) {
        if (site->may_fail_sync &&
            sim_disk_counts(site->machine.disk).failed_syncs != site->failed_syncs)
            return false;
    }
    return true;
}

static void end_faults(struct world *world)
{
    world->board.stall_odds = world->board.lost_answer_odds = world->objects.fault_odds = 0;
    if (world->ocean)
        world->ocean->fault_odds = 0;
    if (world->shop)
        world->shop->bad_clients = 0;
    clocks_agree(world);
    world_heal(world);
    EXPECT(world_run_until(world, have_syncs_reported, world, PATIENCE_MS),
           "a node goes on after a failed sync");
    SITES_EACH (site, world)
        site_boot(site);
}

static void audit_at_rest(struct world *world)
{
    if (world->shop)
        shop_try_facts(world);
    seals_audit(world);
    if (world->shelves)
        shelves_audit(world);
    audit_copies(world);
    if (world->queue)
        queue_drain(world);
}

void audit_and_end(struct world *world)
{
    end_faults(world);
    if (world->relics)
        relics_audit_and_delete(world);
    /* Before the restart too, which would free whatever is stuck. */
    audit_convergence(world);
    audit_at_rest(world);
    restart_all(world);
    audit_await_scrubs(world);
    audit_at_rest(world);
    if (world->queue)
        queue_audit(world);
    if (world->shop)
        shop_audit(world);
    ARRAY_EACH (family, &world->ledger.families) {
        if ((*family)->is_ended)
            continue;
        drain(world, *family);
        for (int role = 0; role < ROLES; role++)
            read_topic(world, &(*family)->topics[role]);
        audit_await_answers(world);
    }
    check_disks(world);
    for (uint64_t serial = 1; serial <= world->ledger.entries.count; serial++) {
        const struct entry *entry = ledger_entry(&world->ledger, serial);
        if (!entry->family->is_ended)
            (seals_is_erased(world, entry->key_id) ? check_erased : check_entry)(serial, entry);
    }
    if (world->backups)
        backups_audit(world);
    watch_add(SIGHT_FALSE_UPLOAD, world->objects.false_successes);
    world_free(world);
}
