/* scenarios_shortage.c: the node runs short of disk space or of file descriptors. */
#include "sim/audit.h"
#include "sim/clients.h"
#include "sim/scenarios.h"

#define DISK_BYTES (4 * MIB)

static void expect_produce_to_give(struct world *world, enum broker_result result)
{
    struct ledger_topic *topic = clients_pick_topic(world);
    uint64_t before = world->answers[result];
    EXPECT(topic, "no topic is left");
    clients_produce(world, topic);
    world_await_answers(world);
    EXPECT(world->answers[result] > before, "a produce did not give result %d", result);
}

static void expect_writes_to_resume(struct world *world)
{
    world_rest(world, 2000);
    clients_create_topic(world, 0);
    world_await_answers(world);
    expect_produce_to_give(world, BROKER_OK);
}

static void work_on_a_full_disk(struct world *world)
{
    world_run(world, 500);
    if (prng_one_in(&world->prng, 2)) {
        world_end_somehow(world);
        world_boot(world);
    }
    audit_logs(world);
    audit_deliveries(world);
}

static void delete_all_topics(struct world *world)
{
    ARRAY_EACH (topic, &world->ledger.topics) {
        if ((*topic)->presence == PRESENCE_OWED)
            clients_delete_topic(world, *topic);
    }
    world_await_answers(world);
}

void messages_fill_the_disk(uint64_t seed)
{
    struct world *world = world_new(seed);
    world->changes_topics = false;
    world->machine.parts.limits.checkpoint_bytes = 64 * KIB;
    sim_disk_set_capacity(world->machine.disk, DISK_BYTES / 2);
    world_boot(world);
    for (int round = 0; world->answers[BROKER_NO_SPACE] == 0; round++) {
        EXPECT(round < 1000, "no produce is refused");
        world_run(world, 100);
    }
    work_on_a_full_disk(world);
    delete_all_topics(world);
    expect_writes_to_resume(world);
    audit_and_end(world);
}

void another_program_fills_the_disk(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    struct sim_disk *disk = world->machine.disk;
    uint64_t capacity = sim_disk_counts(disk).used_bytes + DISK_BYTES;
    world->changes_topics = false;
    sim_disk_set_capacity(disk, capacity);
    sim_disk_set_foreign_bytes(disk, DISK_BYTES - world_draw(world, 3) * 8 * KIB);
    world_run(world, 300);
    world_rest(world, 500);
    expect_produce_to_give(world, BROKER_NO_SPACE);
    work_on_a_full_disk(world);
    if (prng_one_in(&world->prng, 2))
        delete_all_topics(world);

    sim_disk_set_foreign_bytes(disk, 0);
    expect_writes_to_resume(world);
    world_cut_power(world);
    world_boot(world);
    audit_and_end(world);
}

void file_descriptors_run_out(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    struct sim_disk *disk = world->machine.disk;
    for (int round = 0; round < 40; round++) {
        sim_disk_fail_opens(disk, world_draw(world, 6));
        world_run(world, world_draw(world, 100));
        EXPECT(sim_disk_counts(disk).open_files <= STORE_FILES_MAX, "too many files are open");
    }
    sim_disk_fail_opens(disk, 0);
    world_rest(world, 200);
    audit_logs(world);
    world_end_somehow(world);
    world_boot(world);
    audit_and_end(world);
}

void a_stop_meets_a_lasting_shortage(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    sim_disk_fail_opens(world->machine.disk, UINT64_MAX);
    world_run(world, world_draw(world, 1000));
    world_stop(world);
    world_boot(world);
    audit_and_end(world);
}
