/* scenarios_queues.c: a job queue at work, whose partitions change hands. */
#include "base/duration.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clocks.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/image.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/scenarios.h"

#define ROUNDS 4

static struct world *world_with_any_copies(uint64_t seed)
{
    return queue_world(seed, seed % 2 ? (struct recipe){1, 3, .floors = FLOORS_SAFE}
                                      : (struct recipe){0});
}

static struct partition_id draw_partition(struct world *world)
{
    const struct topic_config *topic =
        &world->queue->topics[world_one_in(world, 3) ? QUEUE_DEAD : QUEUE_JOBS];
    return (struct partition_id){topic->id,
                                 (uint32_t)world_draw(world, topic->settings[TOPIC_PARTITIONS])};
}

static struct site *owner_of(struct world *world, struct partition_id id)
{
    const struct catalogue *catalogue = world_catalogue(world);
    const struct placement *placement = catalogue ? placement_of(catalogue, id) : NULL;
    return placement ? world_member(world, catalogue, placement->owner) : faults_pick_victim(world);
}

static bool is_shipping(void *site)
{
    const struct node *node = ((struct site *)site)->machine.node;
    return !node || node->broker.links.shipped_bytes;
}

/* Often at a moment when dead letters are on their way from it. */
static struct site *await_victim(struct world *world)
{
    struct site *victim = owner_of(world, draw_partition(world));
    if (world_one_in(world, 3))
        faults_slow_disk(world_pick(world, site_is_enlisted));
    if (!world_one_in(world, 4))
        world_run_until(world, is_shipping, victim, 1000);
    world_run(world, world_draw(world, 4 * world->board.delay_ms + 10));
    return victim;
}

void a_queue_is_restarted(uint64_t seed)
{
    struct world *world = world_with_any_copies(seed);
    world->board.lost_answer_odds = 200 * world_draw(world, 2);
    for (int round = 0; round < ROUNDS; round++) {
        struct site *victim = await_victim(world);
        uint64_t choice = world_draw(world, 4);
        (choice == 0 ? faults_stop : faults_crash)(victim);
        SITES_EACH (site, world) {
            if (choice == 1)
                site_cut_power(site);
        }
        world_run(world, faults_draw_absence_ms(world) / 2);
        faults_recover(world);
    }
    audit_and_end(world);
}

/* As a machine does that has yet to learn the time. Its retries must not wait for that. */
void a_queue_starts_with_its_clocks_behind(uint64_t seed)
{
    struct world *world = world_with_any_copies(seed);
    world_run(world, 3000);
    SITES_EACH (site, world)
        faults_crash(site);
    clocks_step(world, NULL, -(int64_t)MS_PER_HOUR);
    faults_recover(world);
    audit_and_end(world);
}

/* It reads the ids before any scrub has mended them, and leads again later. */
void a_queues_copy_starts_with_rot(uint64_t seed)
{
    struct world *world = queue_world(seed, (struct recipe){2, 2, .floors = FLOOR_MAJORITY});
    struct partition_id id = {world->queue->topics[QUEUE_JOBS].id, 0};
    world_run(world, 1500);
    struct site *victim = owner_of(world, id);
    faults_stop(victim);
    site_boot(victim);
    struct path first = layout_segment(&(struct segment_id){id, 0});
    for (int i = 0; i < 3; i++)
        faults_harm_file(victim, first.text);
    faults_recover(world);
    world_run(world, 1500);
    if (owner_of(world, id) != victim)
        faults_stop(owner_of(world, id));
    faults_recover(world);
    world_run(world, 4000);
    audit_and_end(world);
}

/* It has every job, so only its revision shows that it lacks what became of them. */
void a_queues_copy_forgets_its_acks(uint64_t seed)
{
    struct world *world = queue_world(seed, (struct recipe){2, 3, .floors = FLOOR_MAJORITY});
    world_run(world, 1500);
    world->queue->is_closed = true;
    world_run(world, 100);
    struct site *victim = faults_pick_victim(world);
    struct image image = image_take(victim);
    world_run(world, 500 + world_draw(world, 2000));
    SITES_EACH (site, world)
        site_cut_power(site);
    image_restore(&image, victim);
    faults_recover(world);
    world->queue->is_closed = false;
    audit_and_end(world);
}

void a_queue_is_moved(uint64_t seed)
{
    struct world *world = world_with_any_copies(seed);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        struct partition_id id = draw_partition(world);
        struct site *source = owner_of(world, id);
        struct site *site = world_pick(world, site_is_serving);
        struct site *target = site ? operator_move(site, id) : NULL;
        if (site && world_one_in(world, 5))
            operator_change_copies(site, draw_partition(world).topic_id);
        world_run(world, world_draw(world, 1200));
        if (!target || !world_one_in(world, 4))
            continue;
        faults_crash(world_one_in(world, 2) ? source : target);
        faults_recover(world);
    }
    audit_and_end(world);
}

void a_queue_fails_over(uint64_t seed)
{
    struct world *world = queue_world(seed, (struct recipe){3, 5, .floors = FLOOR_MAJORITY});
    world->board.lost_answer_odds = 200 * world_draw(world, 2);
    for (int round = 0; round < ROUNDS; round++) {
        struct site *victim = await_victim(world);
        uint64_t choice = world_draw(world, 6);
        if (choice < 2)
            faults_crash(victim);
        else if (choice < 3)
            faults_stop(victim);
        else if (choice < 4)
            victim->is_paused = true;
        else
            faults_isolate(victim, !world_one_in(world, 3), true);
        world_run(world, 2500 + world_draw(world, 2000));
        if (victim->is_paused)
            faults_resume(victim);
        faults_recover(world);
    }
    audit_and_end(world);
}
