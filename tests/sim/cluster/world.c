#include "sim/cluster/world.h"

#include <stdio.h>

#include "base/memory.h"
#include "sim/cluster/api/backups.h"
#include "sim/cluster/api/ocean.h"
#include "sim/cluster/api/papers.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/autopsy.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/sockets/tcp.h"
#include "sim/cluster/watch.h"

/* Far more than any burst of work needs: beyond them, a node keeps its core busy for nothing. */
#define STEPS_PER_MS_MAX 100000
/* Frames that were held up arrive, and channels are dialled again. */
#define AFTERMATH_MS (STALL_MS_MAX + 1000)
#define MASTER_KEY "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

uint64_t world_draw(struct world *world, uint64_t bound)
{
    return prng_below(&world->prng, bound);
}

bool world_one_in(struct world *world, uint64_t odds)
{
    return prng_one_in(&world->prng, odds);
}

struct instant world_instant(struct world *world)
{
    return (struct instant){++world->ledger.tick, world->now_ms};
}

bool world_uses(const struct world *world, enum feature feature)
{
    return world->recipe.features & feature;
}

void world_give_master_key(const struct world *world, struct machine *machine)
{
    if (world_uses(world, FEATURE_ENCRYPTION))
        master_key_parse(SLICE(MASTER_KEY), &machine->parts.master);
}

void world_publish_key_set(struct world *world, bool has_spare_key)
{
    (void)snprintf(world->key_set_path, sizeof world->key_set_path, "%s",
                   papers_key_set(has_spare_key));
}

void world_forget_acks(const struct site *site, uint64_t since_ms)
{
    LEDGER_PARTITIONS_EACH (known, &site->world->ledger)
        known->firm_ms = MIN(known->firm_ms, since_ms);
}

void world_trace(const struct world *world, const char *format, ...)
{
    if (!seeds_are_traced())
        return;
    va_list arguments;
    va_start(arguments, format);
    print_message("%" PRIu64 " ms: ", world->now_ms);
    vprint_message(format, arguments);
    print_message("\n");
    va_end(arguments);
}

struct world *world_new(uint64_t seed, struct recipe recipe)
{
    static const size_t founder_counts[] = {1, 3, 3, 3, 5};
    struct world *world = NEW(struct world);
    world->prng.state = seed << 32;
    world->now_ms = 1000;
    seeds_on_failure(autopsy_print, world);
    world->dead_after_ms = 1500 + 500 * world_draw(world, 4);
    world->move_bytes_per_second = world_one_in(world, 3) ? 80 * KIB : 0;
    world->founder_count = founder_counts[world_draw(world, COUNT_OF(founder_counts))];
    if (recipe.founder_count)
        world->founder_count = recipe.founder_count;
    if (recipe.dead_after_ms)
        world->dead_after_ms = recipe.dead_after_ms;
    world->recipe = recipe;
    int rack_count = recipe.most_copies ? (int)world_draw(world, 4) : 0;
    list_init(&world->consumes);
    sim_objects_init(&world->objects, ~seed);
    switchboard_init(&world->board, prng_next(&world->prng), &world->now_ms);
    world->board.delay_ms = 1 << world_draw(world, 5);
    world->board.tap = watch_frame;
    for (int i = 0; i < SITES_MAX; i++) {
        struct site *site = &world->sites[i];
        site->world = world;
        site->socket = &world->board.sockets[i];
        (void)snprintf(site->name, sizeof site->name, "n%d", i + 1);
        (void)snprintf(site->address, sizeof site->address, "n%d:7942", i + 1);
        (void)snprintf(site->listing, sizeof site->listing, "n%d@n%d:7942", i + 1, i + 1);
        if (rack_count)
            (void)snprintf(site->rack, sizeof site->rack, "r%c", 'a' + i % rack_count);
        world->founders[i] = site->listing;
    }
    if (world_uses(world, FEATURE_JWTS))
        world_publish_key_set(world, true);
    if (world_uses(world, FEATURE_REMOTE))
        ocean_add(world);
    for (size_t i = 0; i < world->founder_count; i++)
        site_enlist(&world->sites[i]);
    return world;
}

void world_free(struct world *world)
{
    seeds_on_failure(NULL, NULL);
    SITES_EACH (site, world)
        site_dismiss(site);
    EXPECT(world->open_requests == 0, "a request outlives its node");
    switchboard_free(&world->board);
    ledger_free(&world->ledger);
    queue_free(world->queue);
    shelves_free(world->shelves);
    shop_free(world->shop);
    ocean_free(world->ocean);
    backups_free(world->backups);
    relics_free(world->relics);
    sim_objects_free(&world->objects);
    ARRAY_FREE(&world->used_keys);
    ARRAY_FREE(&world->erases);
    ARRAY_FREE(&world->leases);
    EXPECT(tcp_is_unused(), "a socket outlives its node");
    free(world);
}

static uint64_t due_ms(const struct site *site)
{
    if (!site_is_running(site))
        return NEVER;
    uint64_t disk_ms = site->machine.jobs.count && !site->is_disk_hung ? site->disk_due_ms : NEVER;
    return site->has_input ? 0 : MIN(MIN(site->machine.wake_ms, site->socket->due_ms), disk_ms);
}

/* It may not go on as if nothing had happened, once the job has reported. */
static bool stops_for_a_sync(const struct site *site)
{
    const struct machine *machine = &site->machine;
    if (!site->may_fail_sync || sim_disk_counts(machine->disk).failed_syncs == site->failed_syncs)
        return false;
    EXPECT(machine->node->store.failed || machine->jobs.count, "%s goes on after a failed sync",
           site->name);
    return machine->node->store.failed;
}

static void run_site(struct site *site)
{
    struct world *world = site->world;
    struct machine *machine = &site->machine;
    bool has_input = socket_deliver(site->socket) || site->has_input;
    bool was_idle = machine->jobs.count == 0;
    site->has_input = false;
    if (!was_idle && world->now_ms >= site->disk_due_ms && !site->is_disk_hung)
        has_input = was_idle = machine_work(machine);
    if (sim_disk_is_stopped(machine->disk)) {
        (site->keeps_power ? site_kill : site_cut_power)(site);
        return;
    }
    if (stops_for_a_sync(site)) {
        watch_count(SIGHT_FAILED_SYNC);
        site_kill(site);
        return;
    }
    EXPECT(machine_is_well(machine), "%s has failed: %s", site->name,
           machine->node->store.failure.text);
    if (was_idle)
        site->disk_due_ms = world->now_ms + world_draw(world, site->disk_delay_ms + 1);
    if (has_input || world->now_ms >= machine->wake_ms) {
        if (site->front)
            front_poll(site->front);
        else
            machine_poll(machine);
        watch_site(site);
    }
}

static bool has_fault(const struct world *world)
{
    SITES_EACH (site, (struct world *)world) {
        if (!site_is_serving(site) || site->disk_delay_ms > DISK_DELAY_MS || site->is_disk_full ||
            site->is_disk_hung || site->lacks_descriptors)
            return true;
    }
    return world->board.is_cut || world->board.stall_odds || world->board.lost_answer_odds;
}

void world_step(struct world *world, uint64_t end_ms)
{
    if (world->pace_ms && world->now_ms >= world->request_ms) {
        world->request_ms = world->now_ms + world_draw(world, world->pace_ms + 1);
        clients_act(world, world_pick(world, site_is_serving));
    }
    uint64_t next_ms = world->pace_ms ? MIN(end_ms, world->request_ms) : end_ms;
    uint64_t ocean_ms = world->ocean ? ocean_step(world) : NEVER;
    next_ms = MIN(next_ms, ocean_ms);
    for (size_t i = 0, first = world_draw(world, SITES_MAX); i < SITES_MAX; i++) {
        struct site *site = &world->sites[(first + i) % SITES_MAX];
        uint64_t site_ms = due_ms(site);
        if (site_ms <= world->now_ms) {
            EXPECT(++world->steps_this_ms < STEPS_PER_MS_MAX, "%s spins", site->name);
            run_site(site);
            return;
        }
        next_ms = MIN(next_ms, site_ms);
    }
    world->now_ms = MAX(world->now_ms, next_ms);
    world->steps_this_ms = 0;
    if (has_fault(world) || world->board.has_broken)
        world->calm_ms = world->now_ms + AFTERMATH_MS;
    world->board.has_broken = false;
    SITES_EACH (site, world)
        site->machine.steady_us = world->now_ms * 1000;
}

void world_run(struct world *world, uint64_t ms)
{
    for (uint64_t end_ms = world->now_ms + ms; world->now_ms < end_ms;)
        world_step(world, end_ms);
}

bool world_run_until(struct world *world, bool (*condition)(void *context), void *context,
                     uint64_t ms)
{
    for (uint64_t end_ms = world->now_ms + ms; !condition(context); world_step(world, end_ms)) {
        if (world->now_ms >= end_ms)
            return false;
    }
    return true;
}

struct site *world_pick(struct world *world, bool (*is_wanted)(const struct site *site))
{
    struct site *picked = NULL;
    uint64_t seen = 0;
    for (struct site *site = world->sites; site < world->sites + SITES_MAX; site++) {
        if (is_wanted(site) && world_draw(world, ++seen) == 0)
            picked = site;
    }
    return picked;
}

struct site *world_leader(struct world *world)
{
    struct site *leader = NULL;
    uint64_t term = 0;
    SITES_EACH (site, world) {
        if (!site_is_serving(site))
            continue;
        struct consensus_status status = consensus_status(site->machine.node->consensus);
        if (status.is_leader && status.term > term) {
            leader = site;
            term = status.term;
        }
    }
    return leader;
}

bool world_has_leader(void *world)
{
    return world_leader(world) != NULL;
}

struct site *world_member(struct world *world, const struct catalogue *catalogue, uint32_t number)
{
    const struct member *member = members_get(catalogue, number);
    SITES_EACH (site, world) {
        if (member && slice_is(member->name, site->name))
            return site;
    }
    return NULL;
}

const struct catalogue *world_catalogue(struct world *world)
{
    struct site *site = world_leader(world);
    if (!site)
        site = world_pick(world, site_is_serving);
    return site ? &site->machine.node->catalogue : NULL;
}
