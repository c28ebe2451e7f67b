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

/* A link's step then ends where its read does, so one that is made again has another length. */
static void vary_steps(struct site *site)
{
    struct broker_limits *limits = &site->machine.parts.limits.broker;
    limits->copy_records = 128;
    limits->copy_bytes = 32 * KIB;
    limits->read_bytes = KIB;
    limits->cache_bytes = 64 * KIB;
    site_kill(site);
    site_boot(site);
}

void answers_are_lost(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    SITES_EACH (site, world)
        vary_steps(site);
    world->pace_ms = 20;
    world->board.lost_answer_odds = 6 << world_draw(world, 3);
    world->board.stall_odds = 400 << world_draw(world, 4);
    for (int round = 0; round < 20; round++) {
        struct site *site = world_pick(world, site_is_enlisted);
        if (world_one_in(world, 8))
            faults_crash(site);
        else
            socket_break_channel(site->socket);
        world_run(world, world_draw(world, 800));
        world_heal(world);
    }
    audit_and_end(world);
}
