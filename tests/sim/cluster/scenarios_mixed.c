/* scenarios_mixed.c: no fault waits for the last one to end. */
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/scenarios.h"

#define ROUNDS 50

static void do_harm(struct world *world)
{
    struct site *victim = faults_pick_victim(world);
    struct family *family = clients_pick_family(world);
    uint64_t choice = world_draw(world, 20);
    if (choice < 6)
        faults_crash(victim);
    else if (choice < 8)
        faults_stop(victim);
    else if (choice < 10)
        victim->is_paused = victim->machine.node != NULL;
    else if (choice < 13)
        faults_partition(world);
    else if (choice < 16)
        faults_slow_disk(victim);
    else if (choice < 17)
        faults_fill_disk(victim);
    else if (choice < 18 && family && world_one_in(world, 3))
        operator_remake_family(family);
    else
        socket_break_channel(victim->socket);
}

static void mend_something(struct world *world)
{
    uint64_t choice = world_draw(world, 6);
    if (choice == 0)
        world_heal(world);
    else if (choice < 3)
        switchboard_heal(&world->board);
    SITES_EACH (site, world) {
        if (site->is_paused && world_one_in(world, 2))
            faults_resume(site);
        else if (world_one_in(world, 2))
            site_boot(site);
    }
}

static void harm_and_end(struct world *world)
{
    world->board.lost_answer_odds = 200 * world_draw(world, 3);
    world->board.stall_odds = 2000 * world_draw(world, 3);
    for (int round = 0; round < ROUNDS; round++) {
        (world_one_in(world, 2) ? do_harm : mend_something)(world);
        world_run(world, world_draw(world, world_one_in(world, 3) ? 30 : 1200));
    }
    audit_and_end(world);
}

void faults_of_all_kinds_overlap(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world->may_lose = true;
    world->changes_members = world_one_in(world, 2);
    harm_and_end(world);
}

void a_queue_meets_faults_of_all_kinds(uint64_t seed)
{
    harm_and_end(queue_world(seed, (struct recipe){3, 5, .floors = FLOOR_MAJORITY}));
}
