/* scenarios_network.c: the nodes are well, and what lies between them is not. */
#include "sim/cluster/audit.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/scenarios.h"

void the_network_is_partitioned(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 4; round++) {
        faults_partition(world);
        world_run(world, faults_draw_absence_ms(world));
        faults_recover(world);
    }
    audit_and_end(world);
}

/* How far a link's step gets depends on what is in memory, so a repeat may have any length. */
static void run_with_uneven_steps(struct world *world, uint64_t ms)
{
    for (uint64_t end_ms = world->now_ms + ms; world->now_ms < end_ms; world_run(world, 50)) {
        SITES_EACH (site, world) {
            if (site->machine.node)
                site->machine.node->broker.limits.copy_records = world_one_in(world, 2) ? 2 : 128;
        }
    }
}

void answers_are_lost(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world->pace_ms = 20;
    world->board.lost_answer_odds = 6 << world_draw(world, 3);
    world->board.stall_odds = 400 << world_draw(world, 4);
    for (int round = 0; round < 20; round++) {
        struct site *site = world_pick(world, site_is_enlisted);
        if (world_one_in(world, 8))
            faults_crash(site);
        else
            socket_break_channel(site->socket);
        run_with_uneven_steps(world, world_draw(world, 800));
        world_heal(world);
    }
    audit_and_end(world);
}
