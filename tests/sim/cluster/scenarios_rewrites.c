/* scenarios_rewrites.c: faults while segments are compacted, compressed and offloaded. */
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"

/* A pack takes seven, and the removal of its sources follows. */
#define OPERATIONS_SWEPT 14
#define ROUNDS 4
#define PATIENCE_MS 20000

static bool is_down(void *site)
{
    return !((struct site *)site)->machine.node;
}

static bool is_packing(void *site)
{
    const struct node *node = ((struct site *)site)->machine.node;
    return !node ||
           (node->store.rewriter.lane.busy && node->store.rewriter.rewrite->kind == REWRITE_PACK);
}

static bool is_uploading(void *site)
{
    const struct node *node = ((struct site *)site)->machine.node;
    return !node || node->store.offloader.lane.busy;
}

static void await_rewrite(struct site *site, bool is_upload)
{
    watch_add(SIGHT_BROKEN_REWRITE,
              world_run_until(site->world, is_upload ? is_uploading : is_packing, site, 1500));
}

static enum shelf_kind draw_shelf(struct world *world)
{
    return (enum shelf_kind)world_draw(world, SHELF_KINDS);
}

static void draw_object_faults(struct world *world)
{
    world->objects.fault_odds = world_one_in(world, 3) ? 0 : 8 << world_draw(world, 3);
}

static void crash_at(struct site *site, uint64_t operation)
{
    struct world *world = site->world;
    site->keeps_power = world_one_in(world, 2);
    sim_disk_stop_after(site->machine.disk, operation);
    world_run_until(world, is_down, site, 1000);
    site_kill(site);
    site_boot(site);
    /* Recovery has seen what was never synced, and may have acted on it. */
    if (site->keeps_power && world_one_in(world, 2)) {
        world_run(world, world_draw(world, 200));
        site_cut_power(site);
        site_boot(site);
    }
}

void a_node_crashes_at_each_step_of_a_rewrite(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){.founder_count = 1});
    struct site *site = world->sites;
    for (uint64_t round = 0; round < 2 * OPERATIONS_SWEPT; round++) {
        draw_object_faults(world);
        world_run(world, world_draw(world, 600));
        await_rewrite(site, round % 2);
        crash_at(site, 1 + round / 2);
    }
    shelves_audit_and_end(world);
}

void copies_fail_over_during_rewrites(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    for (int round = 0; round < ROUNDS; round++) {
        draw_object_faults(world);
        struct site *owner = shelves_owner(world, draw_shelf(world));
        struct site *victim = owner && !world_one_in(world, 3) ? owner : faults_pick_victim(world);
        await_rewrite(victim, victim == owner && world_one_in(world, 2));
        uint64_t choice = world_draw(world, 6);
        if (choice == 0 && round == 0)
            faults_replace_disk(victim);
        else if (choice < 4)
            faults_crash(victim);
        else
            faults_isolate(victim, true, true);
        world_run(world, world_draw(world, 4000));
        faults_recover(world);
    }
    shelves_audit_and_end(world);
}

void partitions_move_during_rewrites(uint64_t seed)
{
    struct world *world = shelves_world(seed, seed % 2 ? (struct recipe){1, 2, .floors = FLOOR_ALL}
                                                       : (struct recipe){0});
    world_run(world, 2000);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        enum shelf_kind kind = draw_shelf(world);
        struct site *source = shelves_owner(world, kind);
        struct site *site = world_pick(world, site_is_serving);
        struct site *target = site ? operator_move(site, shelves_id(world, kind)) : NULL;
        draw_object_faults(world);
        world_run(world, world_draw(world, 1200));
        if (!source || !target || !world_one_in(world, 3))
            continue;
        faults_crash(world_one_in(world, 2) ? source : target);
        faults_recover(world);
    }
    shelves_audit_and_end(world);
}

/* In its middle, since a pack's head and table only save a search. */
static void rot_a_segment(struct site *site, const struct log *log)
{
    const struct segment_summary *rotten =
        &log->segments.items[world_draw(site->world, log->segments.count)].summary;
    struct path path = layout_stored(log->id, rotten);
    uint64_t position = rotten->size / 4 + world_draw(site->world, rotten->size / 2);
    world_trace(site->world, "%s on %s rots at %" PRIu64, path.text, site->name, position);
    sim_disk_flip_byte(site->machine.disk, path.text, position);
}

static bool is_serving(void *site)
{
    return site_is_serving(site);
}

void a_followers_rot_is_found_by_the_scrub(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    enum shelf_kind kind = seed % 2 ? SHELF_COMPACTED : SHELF_PLAIN;
    struct partition_id id = shelves_id(world, kind);
    world_run(world, 3000);
    audit_convergence(world);
    struct site *follower;
    do
        follower = world_pick(world, site_is_serving);
    while (follower == shelves_owner(world, kind) ||
           !placement_has(placement_of(world_catalogue(world), id),
                          follower->machine.node->broker.self));

    /* After a clean stop, no journal can give the bytes back. The scrub follows the start. */
    faults_stop(follower);
    site_boot(follower);
    EXPECT(world_run_until(world, is_serving, follower, PATIENCE_MS), "the follower stays away");
    rot_a_segment(follower, &site_partition(follower, id)->log);
    watch_add(SIGHT_SCRUBBED, !shelves_copy_is_whole(follower, kind));
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS; !shelves_copy_is_whole(follower, kind);
         world_run(world, 100))
        EXPECT(world->now_ms < end_ms, "a follower's rot is not repaired");
    faults_stop(follower);
    shelves_audit_and_end(world);
}
