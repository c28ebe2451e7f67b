/* scenarios_crash.c: the process or the power ends, at any moment. A torn write is part of every
 * power cut, so these also show that it is dropped without an error. */
#include "sim/audit.h"
#include "sim/clients.h"
#include "sim/scenarios.h"

/* Enough for the first boot, new journal files, checkpoints and a recycled file. */
#define OPERATIONS_SWEPT 200

/* Seeds in a row share a history, and end it one operation later each. */
void power_fails_at_each_operation(uint64_t seed)
{
    struct world *world = world_new((seed - 1) / OPERATIONS_SWEPT);
    sim_disk_stop_after(world->machine.disk, 1 + (seed - 1) % OPERATIONS_SWEPT);
    if (world_try_boot(world))
        world_run(world, NEVER);
    world_cut_power(world);
    world_boot(world);
    world_run(world, 200);
    audit_silence_and_end(world);
}

static void crash_during_recovery(struct world *world)
{
    sim_disk_stop_after(world->machine.disk, 1 + world_draw(world, 30));
    if (world_try_boot(world))
        world_run(world, world_draw(world, 100));
    world_end_somehow(world);
}

void crashes_follow_one_another(uint64_t seed)
{
    struct world *world = world_new(seed);
    for (int life = 0; life < 6; life++) {
        while (prng_one_in(&world->prng, 2))
            crash_during_recovery(world);
        world_boot(world);
        if (prng_one_in(&world->prng, 3))
            audit_logs(world);
        if (prng_one_in(&world->prng, 4))
            world_move_wall_clock(world, (int64_t)world_draw(world, 2 * HOUR_MS));
        sim_disk_stop_after(world->machine.disk, world_draw(world, 300));
        world_run(world, world_draw(world, 1000));
        if (machine_is_well(&world->machine) && prng_one_in(&world->prng, 3))
            world_settle(world);
        world_end_somehow(world);
    }
    world_boot(world);
    audit_silence_and_end(world);
}

/* All that is read becomes owed. */
static void serve_and_lose_power(struct world *world)
{
    world_kill(world);
    world_boot(world);
    if (prng_one_in(&world->prng, 2))
        world_run(world, world_draw(world, 30));
    else
        audit_logs(world);
    world_cut_power(world);
    world_boot(world);
}

void power_fails_after_unsynced_bytes_were_served(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 4; round++) {
        sim_disk_stop_after(world->machine.disk, 1 + world_draw(world, 40));
        world_run(world, NEVER);
        serve_and_lose_power(world);
    }
    audit_silence_and_end(world);
}

static void expect_stop_at_failed_sync(struct world *world)
{
    struct machine *machine = &world->machine;
    uint64_t failed_before = sim_disk_counts(machine->disk).failed_syncs;
    sim_disk_fail_sync_after(machine->disk, 1 + world_draw(world, 40));
    if (!machine->node && !world_try_boot(world)) {
        EXPECT(strstr(machine->boot_error.text, "the sync of"), "recovery says: %s",
               machine->boot_error.text);
        return;
    }
    while (sim_disk_counts(machine->disk).failed_syncs == failed_before)
        world_run(world, 1);
    world_rest(world, 0);
    struct ledger_topic *topic = clients_pick_topic(world);
    if (topic) {
        clients_consume(world, topic, ANY_PARTITION, 1, 0);
        clients_replay(world, topic, 0, 0);
    }
    EXPECT(store_has_ended(&machine->node->store) && world->open_requests == 0,
           "the node goes on after a failed sync");
    EXPECT(
        machine_logged(machine, "stopping, since nothing more can be promised error=the sync of"),
        "the log does not name the failed sync");
}

void a_sync_fails(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 3; round++) {
        if (prng_one_in(&world->prng, 3))
            world_end_somehow(world);
        expect_stop_at_failed_sync(world);
        serve_and_lose_power(world);
    }
    audit_and_end(world);
}
