/* scenarios_time.c: the wall clock. The ledger times every lease by the steady one. */
#include "sim/audit.h"
#include "sim/clients.h"
#include "sim/scenarios.h"

void the_wall_clock_jumps(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 10; round++) {
        world_move_wall_clock(world, (int64_t)(world_draw(world, 4 * HOUR_MS) - 2 * HOUR_MS));
        if (!world->machine.node)
            world_boot(world);
        world_run(world, world_draw(world, prng_one_in(&world->prng, 2) ? 30 : 300));
        if (round < 9 && prng_one_in(&world->prng, 2))
            world_end_somehow(world);
    }
    audit_silence_and_end(world);
}

static void expect_old_messages_gone(struct world *world)
{
    ARRAY_EACH (message, &world->ledger.messages) {
        const struct topic *topic =
            broker_topic(&world->machine.node->broker, message->topic->config.id);
        uint64_t retention_ms = topic ? topic->config->settings[TOPIC_RETENTION_MS] : 0;
        uint64_t age_ms = machine_wall_ms(&world->machine) - message->sent_wall_ms;
        EXPECT(!retention_ms || message->presence != PRESENCE_OWED || age_ms < 2 * retention_ms ||
                   message->offset < topic->partitions.items[message->partition]->log.start_offset,
               "offset %" PRIu64 " is %" PRIu64 " ms old, with a retention of %" PRIu64,
               message->offset, age_ms, retention_ms);
    }
}

void retention_removes_old_messages(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world_await_answers(world);
    for (int round = 0; round < 16; round++) {
        world_move_wall_clock(world, (int64_t)world_draw(world, HOUR_MS));
        world_run(world, world_draw(world, 200));
        world_await_answers(world);
        if (prng_one_in(&world->prng, 4)) {
            world_end_somehow(world);
            world_boot(world);
        }
        world_rest(world, 3000);
        expect_old_messages_gone(world);
    }
    audit_silence_and_end(world);
}
