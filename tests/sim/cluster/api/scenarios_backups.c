/* scenarios_backups.c: backups that meet what the mixed scenario seldom brings together. */
#include "sim/cluster/api/backups.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"

#define PATIENCE_MS 60000

/* Each of its topics needs all of its copies to commit. */
static struct world *busy_world(uint64_t seed, uint32_t most_copies, uint64_t dead_after_ms,
                                uint64_t pace_ms)
{
    struct world *world = world_formed(
        seed, (struct recipe){2, most_copies, FLOOR_ALL, .founder_count = 3,
                              .dead_after_ms = dead_after_ms,
                              .features = FEATURE_FAMILIES | FEATURE_SHOP | FEATURE_BACKUPS});
    world_instant(world);
    shop_add(world);
    backups_add(world);
    operator_add_family(world, 0);
    world->pace_ms = pace_ms;
    EXPECT(world_run_until(world, operator_is_done, world, PATIENCE_MS), "no topic can be made");
    world_run(world, 500);
    return world;
}

struct outage {
    struct turmoil turmoil;
    struct world *world;
    uint64_t requests_left; /* Once the cut has begun. */
    bool has_begun;
};

static bool count_down(struct turmoil *turmoil, struct slice target)
{
    struct outage *outage = CONTAINER_OF(turmoil, struct outage, turmoil);
    outage->has_begun |= slice_starts_with(target, SLICE("/v1/backup/positions"));
    if (!outage->has_begun || outage->requests_left--)
        return true;
    outage->world->pace_ms = 50; /* Or the run could never catch up with the producers. */
    faults_recover(outage->world);
    return false;
}

/* Links to a topic below its floor stand still in a step. That has spread its copies over fewer
 * partitions than the steps that follow during the backup. */
void topics_grow_while_links_are_held_up(uint64_t seed)
{
    struct world *world = busy_world(seed, 3, 10000, 20);
    site_cut_power(world_pick(world, site_is_serving));
    world_run(world, 3500);
    for (int role = ROLE_REPLICA; role < ROLES; role++)
        operator_grow(world_pick(world, site_is_serving),
                      &clients_pick_family(world)->topics[role]);
    world_run(world, 300);
    struct outage outage = {
        {count_down, .spares_the_run = true}, world, .requests_left = 20 + world_draw(world, 15)};
    backups_run(world, &outage.turmoil);
    audit_and_end(world);
}

struct absence {
    struct turmoil turmoil;
    struct world *world;
    uint64_t end_ms;
};

static bool await_return(struct turmoil *turmoil, UNUSED struct slice target)
{
    struct absence *absence = CONTAINER_OF(turmoil, struct absence, turmoil);
    if (absence->world->now_ms < absence->end_ms)
        return true;
    faults_recover(absence->world);
    return false;
}

/* The successor has the last that was committed, but cannot learn so while it is below the floor.
 */
void a_backup_meets_a_leader_that_cannot_commit(uint64_t seed)
{
    struct world *world = busy_world(seed, 2, 90000, 4);
    struct site *victim = world_pick(world, site_is_serving);
    faults_isolate(victim, false, true);
    world->pace_ms = 0;
    world_run(world, 50);
    site_cut_power(victim);
    world_run(world, 8000);
    struct absence absence = {{await_return, .spares_the_run = true}, world, world->now_ms + 50000};
    backups_run(world, &absence.turmoil);
    audit_and_end(world);
}
