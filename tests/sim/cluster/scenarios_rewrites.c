/* scenarios_rewrites.c: faults while segments are compacted, compressed and offloaded. */
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/copy_walk.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/watch.h"

#define STAGES 3
#define OPERATIONS_SWEPT 10 /* A pack takes seven, and a removal three. */
#define ROUNDS 4
#define PATIENCE_MS 20000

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

/* The sources of a compaction. */
static bool is_removing(void *site)
{
    const struct node *node = ((struct site *)site)->machine.node;
    const struct flusher *flusher = node ? &node->store.flusher : NULL;
    return !flusher || (flusher->parts_left && flusher->plan.disposals.count &&
                        flusher->plan.disposals.items[0].segment.partition.topic_id ==
                            shelves_id(((struct site *)site)->world, SHELF_COMPACTED).topic_id);
}

static void await_stage(struct site *site, uint64_t stage)
{
    static bool (*const stages[STAGES])(void *site) = {is_packing, is_removing, is_uploading};
    watch_add(SIGHT_BROKEN_REWRITE, world_run_until(site->world, stages[stage], site, 1500));
}

static enum shelf_kind draw_shelf(struct world *world)
{
    return (enum shelf_kind)world_draw(world, SHELF_KINDS);
}

static struct site *pick_follower(struct world *world, enum shelf_kind kind)
{
    struct site *follower;
    do
        follower = world_pick(world, site_is_serving);
    while (follower == shelves_owner(world, kind) ||
           !placement_has(placement_of(world_catalogue(world), shelves_id(world, kind)),
                          follower->machine.node->broker.self));
    return follower;
}

static void draw_object_faults(struct world *world)
{
    world->objects.fault_odds = world_one_in(world, 3) ? 0 : 8 << world_draw(world, 3);
}

static void crash_at(struct site *site, uint64_t operation)
{
    struct world *world = site->world;
    site->keeps_power = world_one_in(world, 2);
    faults_stop_disk(site, operation, 1000);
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
    static const uint64_t operations[STAGES] = {OPERATIONS_SWEPT, 3, OPERATIONS_SWEPT};
    for (uint64_t round = 0; round < (uint64_t)STAGES * OPERATIONS_SWEPT; round++) {
        draw_object_faults(world);
        world_run(world, world_draw(world, 600));
        await_stage(site, round % STAGES);
        crash_at(site, 1 + round / STAGES % operations[round % STAGES]);
    }
    audit_and_end(world);
}

/* Packs that no checkpoint knows are synced as they are found. */
void a_sync_fails_at_each_step_of_a_recovery(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){.founder_count = 1});
    struct site *site = world->sites;
    for (uint64_t sync = 1; sync <= OPERATIONS_SWEPT; sync++) {
        world_run(world, 300);
        await_stage(site, 0);
        world_run(world, 20);
        site_kill(site);
        faults_fail_sync(site, sync);
        site_boot(site);
        world_run(world, 50);
        world_heal(world);
    }
    audit_and_end(world);
}

void copies_fail_over_during_rewrites(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    for (int round = 0; round < ROUNDS; round++) {
        draw_object_faults(world);
        struct site *owner = shelves_owner(world, draw_shelf(world));
        struct site *victim = owner && !world_one_in(world, 3) ? owner : faults_pick_victim(world);
        await_stage(victim, world_draw(world, STAGES));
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
    audit_and_end(world);
}

/* Had it trimmed them, its next start would take them for committed. */
void messages_grow_old_before_they_are_committed(uint64_t seed)
{
    struct world *world = shelves_world(
        seed, (struct recipe){2, 2, FLOOR_ALL, .features = FEATURE_SHELVES | FEATURE_AGE});
    const struct topic_config *topic = &world->shelves->items[SHELF_BOUNDED].config;
    world_run(world, 1000);
    struct site *owner = shelves_owner(world, SHELF_BOUNDED);
    faults_isolate(owner, false, true);
    for (int i = 0; i < 30; i++)
        shelves_act(owner);
    world->pace_ms = 0;
    world_run(world, 2 * topic->settings[TOPIC_RETENTION_MS] + 1000);
    const struct log *log = &site_partition(owner, shelves_id(world, SHELF_BOUNDED))->log;
    EXPECT(log->start_offset <= log->high_watermark, "%s has trimmed what is not committed",
           owner->name);
    site_cut_power(owner);
    audit_and_end(world);
}

/* Its journal gives it back the files that it had packed, and the owner's objects end within those.
 */
void a_follower_with_larger_segments_restarts(uint64_t seed)
{
    struct world *world =
        shelves_world(seed, (struct recipe){3, 3, FLOOR_MAJORITY, .founder_count = 3});
    struct site *follower = pick_follower(world, SHELF_OFFLOADED);
    SITES_EACH (site, world) {
        struct store_limits *limits = &site->machine.parts.limits;
        limits->broker.segment_bytes = site == follower ? 3 * KIB : KIB;
        limits->broker.compression = site == follower;
        limits->checkpoint_bytes = 4 * MIB;
        site_kill(site);
    }
    world_heal(world);
    for (int round = 0; round < 2; round++) {
        world_run(world, 1500 + world_draw(world, 1000));
        site_kill(follower);
        site_boot(follower);
    }
    audit_and_end(world);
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
        /* So that its partition stays frozen for long. */
        if (target && world_one_in(world, 3))
            faults_slow_disk(target);
        world_run(world, world_draw(world, 1200));
        if (!source || !target || !world_one_in(world, 3))
            continue;
        faults_crash(world_one_in(world, 2) ? source : target);
        faults_recover(world);
    }
    audit_and_end(world);
}

static void rot(struct site *site, struct partition_id id, const struct segment_summary *segment)
{
    struct path path = layout_stored(id, segment);
    uint64_t position = world_draw(site->world, segment->size);
    world_trace(site->world, "%s on %s rots at %" PRIu64, path.text, site->name, position);
    sim_disk_flip_byte(site->machine.disk, path.text, position);
}

static bool is_serving(void *site)
{
    return site_is_serving(site);
}

/* No journal can give a segment's bytes back after that, and the scrub begins. */
static void restart_cleanly(struct site *site)
{
    faults_stop(site);
    site_boot(site);
    EXPECT(world_run_until(site->world, is_serving, site, PATIENCE_MS), "%s stays away",
           site->name);
}

static void await_repair(struct site *site, enum shelf_kind kind)
{
    struct world *world = site->world;
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS;
         !copy_is_whole(site, shelves_id(world, kind)); world_run(world, 100))
        EXPECT(world->now_ms < end_ms, "the rot on %s is not repaired", site->name);
    /* Only a checkpoint syncs a patch. */
    faults_stop(site);
}

void a_followers_rot_is_found_by_the_scrub(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    enum shelf_kind kind = seed % 2 ? SHELF_COMPACTED : SHELF_PLAIN;
    struct partition_id id = shelves_id(world, kind);
    world_run(world, 3000);
    audit_convergence(world);
    struct site *follower = pick_follower(world, kind);
    restart_cleanly(follower);
    const struct log *log = &site_partition(follower, id)->log;
    rot(follower, id, &log->segments.items[world_draw(world, log->segments.count)].summary);
    watch_add(SIGHT_SCRUBBED, !copy_is_whole(follower, id));
    await_repair(follower, kind);
    audit_and_end(world);
}

static bool has_sources(const struct lane *lane, const struct rewrite *rewrite)
{
    return lane->busy && rewrite && rewrite->partition && rewrite->sources.count &&
           log_local_segment(&rewrite->partition->log, rewrite->sources.items[0].base_offset);
}

static bool packs_a_file(void *site)
{
    const struct rewriter *rewriter = &((struct site *)site)->machine.node->store.rewriter;
    return has_sources(&rewriter->lane, rewriter->rewrite);
}

static bool uploads_a_file(void *site)
{
    const struct offloader *offloader = &((struct site *)site)->machine.node->store.offloader;
    return has_sources(&offloader->lane, offloader->rewrite);
}

/* An object serves all copies, so one that was made of rot would cost them all the message. */
void the_source_of_a_rewrite_rots(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    bool is_upload = seed % 2;
    world_run(world, 1000 + world_draw(world, 1500));
    struct site *site = shelves_owner(world, is_upload ? SHELF_OFFLOADED : SHELF_COMPACTED);
    const struct store *store = &site->machine.node->store;
    if (world_run_until(world, is_upload ? uploads_a_file : packs_a_file, site, 3000)) {
        const struct rewrite *rewrite =
            is_upload ? store->offloader.rewrite : store->rewriter.rewrite;
        rot(site, rewrite->id, rewrite->sources.items);
        watch_count(SIGHT_ROTTEN_SOURCE);
    }
    world_run(world, 2000);
    audit_and_end(world);
}

static size_t count_objects(struct world *world, enum shelf_kind kind)
{
    struct topic_id_text folder = topic_id_format(shelves_id(world, kind).topic_id);
    size_t count = 0;
    ARRAY_EACH (object, &world->objects.stored)
        count += strstr(object->name.text, folder.digits) != NULL;
    return count;
}

void only_a_deleted_topics_objects_are_cleared(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){0});
    draw_object_faults(world);
    world_run(world, 2000);
    world->pace_ms = 0;
    audit_await_answers(world);
    watch_add(SIGHT_CLEARED, count_objects(world, SHELF_BOUNDED));
    operator_propose(world_pick(world, site_is_serving),
                     &(struct meta_command){META_DELETE_TOPIC,
                                            .topic.id = shelves_id(world, SHELF_BOUNDED).topic_id});
    audit_await_answers(world);
    world_run(world, world_draw(world, 2500));
    faults_crash(faults_pick_victim(world));
    faults_recover(world);
    world->objects.fault_odds = 0;
    for (uint64_t end_ms = world->now_ms + 3 * PATIENCE_MS; count_objects(world, SHELF_BOUNDED);
         world_run(world, 100))
        EXPECT(world->now_ms < end_ms, "a deleted topic's objects stay");
    world->shelves->items[SHELF_BOUNDED].is_deleted = true;
    audit_and_end(world);
}
