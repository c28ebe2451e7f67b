#include "sim/harm.h"

#include "sim/audit.h"

struct world *stopped_world(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world_stop(world);
    world_boot(world);
    world_stop(world);
    return world;
}

struct world *settled_world(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world_await_answers(world);
    world_settle(world);
    return world;
}

struct world *crashed_world(uint64_t seed)
{
    struct world *world = settled_world(seed);
    world_cut_power(world);
    return world;
}

struct world *flushed_world(uint64_t seed)
{
    struct world *world = settled_world(seed);
    world_rest(world, 2000);
    world_kill(world);
    return world;
}

void live_on(struct world *world)
{
    audit_logs(world);
    world_run(world, world_draw(world, 500));
    world_end_somehow(world);
    world_boot(world);
    audit_and_end(world);
}
