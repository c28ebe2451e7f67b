#include "sim/cluster/api/outpost.h"

#include "base/duration.h"
#include "base/memory.h"

#define PATIENCE_MS 60000
#define STEP_MS_MAX 100

/* False if its disk has stopped. */
static bool go_on(struct outpost *outpost)
{
    struct machine *machine = &outpost->machine;
    uint64_t now_ms = machine_now_ms(machine);
    if (!machine_work(machine) && machine->wake_ms > now_ms)
        machine_pass_time(machine, MIN(machine->wake_ms - now_ms, STEP_MS_MAX));
    if (sim_disk_is_stopped(machine->disk))
        return false;
    EXPECT(machine_is_well(machine), "%s has failed: %s", outpost->options.name,
           machine->node->store.failure.text);
    front_poll(outpost->front);
    return true;
}

static void boot(struct outpost *outpost)
{
    struct machine *machine = &outpost->machine;
    EXPECT(machine_boot(machine), "%s does not start: %s", outpost->options.name,
           machine->boot_error.text);
    outpost->front = front_open(outpost->world, machine, NULL);
    for (uint64_t end_ms = machine_now_ms(machine) + PATIENCE_MS;
         !front_is_serving(outpost->front);)
        EXPECT(machine_now_ms(machine) < end_ms && go_on(outpost), "%s does not serve",
               outpost->options.name);
}

struct outpost *outpost_new(struct world *world, const char *name)
{
    struct outpost *outpost = NEW(struct outpost);
    struct machine *machine = &outpost->machine;
    outpost->world = world;
    machine_init(machine, prng_next(&world->prng));
    machine->steady_us = world->now_ms * 1000;
    machine->wall_offset_ms += world->clocks.record_lead_ms + 60 * MS_PER_SECOND;
    machine->parts.consensus.node_id = name;
    world_give_master_key(world, machine);
    outpost->options =
        (struct cluster_options){name,       .address = "", .url = "",
                                 .rack = "", .join = "",    .dead_after_ms = DEFAULT_DEAD_AFTER_MS};
    machine->cluster = &outpost->options;
    boot(outpost);
    return outpost;
}

void outpost_free(struct outpost *outpost)
{
    if (!outpost)
        return;
    front_kill(outpost->front);
    machine_free(&outpost->machine);
    free(outpost);
}

void outpost_threaten(struct outpost *outpost)
{
    sim_disk_stop_after(outpost->machine.disk, 1 + prng_below(&outpost->machine.prng, 6));
}

void outpost_restart(struct outpost *outpost)
{
    front_kill(outpost->front);
    sim_disk_power_cut(outpost->machine.disk);
    boot(outpost);
}

void outpost_step(struct outpost *outpost)
{
    if (!go_on(outpost))
        outpost_restart(outpost);
}

void outpost_ask(struct outpost *outpost, struct web_request *request)
{
    uint64_t end_ms = machine_now_ms(&outpost->machine) + PATIENCE_MS;
    front_send(outpost->front, request);
    for (front_poll(outpost->front); !request->has_ended; outpost_step(outpost))
        EXPECT(machine_now_ms(&outpost->machine) < end_ms, "%s does not answer",
               outpost->options.name);
}

void outpost_order(struct outpost *outpost, const char *method, const char *target,
                   const char *body, struct buffer *answer)
{
    struct web_request request = {0};
    web_request_write(&request, method, slice_of(target), FRONT_ROOT_LOGIN, SLICE(""),
                      slice_of(body));
    outpost_ask(outpost, &request);
    EXPECT(request.status / 100 == 2, "%s answers %s with %u %s", outpost->options.name, target,
           request.status, buffer_text(&request.answer));
    if (answer) {
        answer->size = 0;
        buffer_put(answer, buffer_slice(&request.answer));
    }
    web_request_free(&request);
}
