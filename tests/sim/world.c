#include "sim/world.h"

#include "base/memory.h"
#include "sim/audit.h"
#include "sim/clients.h"
#include "sim/copies.h"

#define ACKS_LAST_AFTER_MS 100
#define STOP_GRACE_MS 10000
/* Far more rounds than any wait needs: beyond them, the node is stuck. */
#define ROUNDS_MAX 100000

uint64_t world_draw(struct world *world, uint64_t bound)
{
    return prng_below(&world->prng, bound);
}

static void note_wall_clock(struct world *world)
{
    world->ledger.latest_wall_ms =
        MAX(world->ledger.latest_wall_ms, machine_wall_ms(&world->machine));
}

static void pass_time(struct world *world, uint64_t ms)
{
    machine_pass_time(&world->machine, ms);
    note_wall_clock(world);
}

void world_move_wall_clock(struct world *world, int64_t by_ms)
{
    world->machine.wall_offset_ms += by_ms;
    /* A produce that waits for room gets its time only when it is let in. */
    ARRAY_EACH (message, &world->ledger.messages) {
        if (message->presence == PRESENCE_UNSURE)
            message->sent_wall_ms = MIN(message->sent_wall_ms, machine_wall_ms(&world->machine));
    }
    note_wall_clock(world);
}

static void step(struct world *world)
{
    uint64_t choice = world_draw(world, 100);
    if (choice < 30)
        clients_act(world);
    else if (choice < 70)
        machine_work(&world->machine);
    else if (choice < 78)
        pass_time(world, world_draw(world, prng_one_in(&world->prng, 10) ? 1500 : 20));
    else
        machine_poll(&world->machine);
}

/* The core thread and the other jobs go on while a job is halfway. */
static void interlude(void *context)
{
    struct world *world = context;
    while (world->busy && machine_is_well(&world->machine) && prng_one_in(&world->prng, 2))
        step(world);
}

struct world *world_new(uint64_t seed)
{
    struct world *world = NEW(struct world);
    world->prng.state = seed << 32;
    world->changes_topics = true;
    list_init(&world->consumes);
    machine_init(&world->machine, seed);
    sim_disk_set_interlude(world->machine.disk, interlude, world);
    note_wall_clock(world);
    return world;
}

void world_free(struct world *world)
{
    machine_free(&world->machine);
    copies_free(world);
    ledger_free(&world->ledger);
    ARRAY_FREE(&world->leased);
    free(world);
}

struct world *world_in_use(uint64_t seed)
{
    struct world *world = world_new(seed);
    world_boot(world);
    while (world->answers[BROKER_OK] == 0)
        world_run(world, 300 + world_draw(world, 1500));
    return world;
}

void world_run(struct world *world, uint64_t steps)
{
    world->busy = true;
    for (uint64_t i = 0; i < steps && machine_is_well(&world->machine); i++)
        step(world);
    world->busy = false;
}

static void work_off(struct world *world)
{
    unsigned rounds = 0;
    do {
        machine_poll(&world->machine);
        EXPECT(++rounds < ROUNDS_MAX, "the node spins");
    } while (machine_work(&world->machine) ||
             (machine_is_well(&world->machine) &&
              world->machine.wake_ms <= machine_now_ms(&world->machine)));
}

void world_rest(struct world *world, uint64_t ms)
{
    uint64_t end_ms = machine_now_ms(&world->machine) + ms;
    work_off(world);
    while (machine_is_well(&world->machine) && machine_now_ms(&world->machine) < end_ms) {
        pass_time(world, MIN(world->machine.wake_ms, end_ms) - machine_now_ms(&world->machine));
        work_off(world);
    }
}

void world_await_answers(struct world *world)
{
    work_off(world);
    for (unsigned rounds = 0; world->open_requests && machine_is_well(&world->machine); rounds++) {
        EXPECT(rounds < 1000, "a request never gets its answer");
        world_rest(world, 100);
    }
}

void world_settle(struct world *world)
{
    clients_hang_up(world);
    world_rest(world, ACKS_LAST_AFTER_MS);
    if (machine_is_well(&world->machine))
        ledger_make_lasting(&world->ledger);
}

bool world_try_boot(struct world *world)
{
    if (!machine_boot(&world->machine))
        return false;
    audit_catalogue(world);
    return true;
}

void world_boot(struct world *world)
{
    EXPECT(world_try_boot(world), "recovery failed: %s", world->machine.boot_error.text);
}

void world_kill(struct world *world)
{
    if (seeds_are_traced())
        print_message("%" PRIu64 " ms: the process ends\n", machine_now_ms(&world->machine));
    machine_kill(&world->machine);
    ledger_end_process(&world->ledger);
    world->leased.count = 0;
}

void world_cut_power(struct world *world)
{
    world_kill(world);
    if (seeds_are_traced())
        print_message("the power fails\n");
    sim_disk_power_cut(world->machine.disk);
}

void world_stop(struct world *world)
{
    struct machine *machine = &world->machine;
    if (machine_is_well(machine)) {
        broker_drain(&machine->node->broker);
        store_expect_stop(&machine->node->store, STOP_GRACE_MS);
        world_await_answers(world);
        store_stop(&machine->node->store);
    }
    for (unsigned rounds = 0; machine_is_well(machine) && !store_has_ended(&machine->node->store);
         rounds++) {
        EXPECT(rounds < ROUNDS_MAX, "the node does not stop");
        machine_poll(machine);
        if (!machine_work(machine))
            pass_time(world, 1);
    }
    if (machine_is_well(machine))
        ledger_make_lasting(&world->ledger);
    world_kill(world);
}

void world_end_somehow(struct world *world)
{
    uint64_t choice = world_draw(world, 5);
    (choice == 0 ? world_stop : choice == 1 ? world_kill : world_cut_power)(world);
}
