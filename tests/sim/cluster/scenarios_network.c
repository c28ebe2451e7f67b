/* scenarios_network.c: the nodes are well, and what lies between them is not. */
#include "sim/cluster/audit.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/scenarios.h"

static void cut_somehow(struct world *world)
{
    uint64_t choice = world_draw(world, 5);
    uint64_t side = world_draw(world, 1 << SITES_MAX);
    if (choice < 3) {
        faults_isolate(faults_pick_victim(world), choice != 0, choice != 1);
        return;
    }
    for (size_t from = 0; from < SITES_MAX; from++) {
        for (size_t to = 0; to < SITES_MAX; to++) {
            if (choice == 3 ? (side >> from & 1) != (side >> to & 1) : world_one_in(world, 4))
                switchboard_cut(&world->board, from, to);
        }
    }
}

void the_network_is_partitioned(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 4; round++) {
        cut_somehow(world);
        world_run(world, faults_draw_absence_ms(world));
        faults_recover(world);
    }
    audit_and_end(world);
}

void answers_are_lost(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world->board.lost_answer_odds = 10 << world_draw(world, 4);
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
