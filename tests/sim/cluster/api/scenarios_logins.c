/* scenarios_logins.c: a node that is cut off while logins come and go. */
#include "sim/cluster/api/backups.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/scenarios.h"

#define PATIENCE_MS 60000

static struct world *world_that_leaves_one_behind(uint64_t seed, unsigned features)
{
    struct world *world =
        world_formed(seed, (struct recipe){3, 3, FLOOR_MAJORITY, .founder_count = 3,
                                           .features = FEATURE_SHOP | features});
    world_instant(world);
    shop_add(world);
    world->pace_ms = 20;
    EXPECT(world_run_until(world, shop_is_open, world, PATIENCE_MS), "the shop does not open");
    world_run(world, 2000);
    faults_isolate(world_pick(world, site_is_serving), true, true);
    world_run(world, 4000);
    return world;
}

/* It then learns of the changes from a snapshot, and remembers what it has verified. */
void a_node_misses_the_end_of_a_login(uint64_t seed)
{
    audit_and_end(world_that_leaves_one_behind(seed, 0));
}

static bool go_on(UNUSED struct turmoil *turmoil, UNUSED struct slice target)
{
    return true;
}

void a_backup_asks_a_node_that_is_cut_off(uint64_t seed)
{
    struct world *world = world_that_leaves_one_behind(seed, FEATURE_BACKUPS);
    world->pace_ms = 0;
    backups_add(world);
    backups_run(world, &(struct turmoil){go_on, .spares_the_run = true});
    audit_and_end(world);
}
