#include "sim/cluster/faults.h"

#include "sim/cluster/api/front.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"

#define SPARE_BYTES (8 * MIB)
#define HAND_OVER_PATIENCE_MS 3000
#define STOP_PATIENCE_MS 500

struct site *faults_pick_victim(struct world *world)
{
    struct site *leader = world_leader(world);
    return leader && world_one_in(world, 2) ? leader : world_pick(world, site_is_enlisted);
}

uint64_t faults_draw_absence_ms(struct world *world)
{
    return world_draw(world, world_one_in(world, 4) ? 300 : world->dead_after_ms * 5 / 2);
}

void faults_slow_disk(struct site *site)
{
    world_trace(site->world, "the disk of %s is slow", site->name);
    site->disk_delay_ms = 20 << world_draw(site->world, 4);
}

void faults_fill_disk(struct site *site)
{
    struct sim_disk *disk = site->machine.disk;
    world_trace(site->world, "the disk of %s is full", site->name);
    site->is_disk_full = true;
    sim_disk_set_capacity(disk, sim_disk_counts(disk).used_bytes + SPARE_BYTES);
    sim_disk_set_foreign_bytes(disk, SPARE_BYTES - world_draw(site->world, 4) * 200 * KIB);
}

static bool is_down(void *site)
{
    return !((struct site *)site)->machine.node;
}

bool faults_stop_disk(struct site *site, uint64_t operation, uint64_t patience_ms)
{
    sim_disk_stop_after(site->machine.disk, operation);
    bool is_stopped = world_run_until(site->world, is_down, site, patience_ms);
    if (site->is_enlisted)
        sim_disk_stop_after(site->machine.disk, 0);
    return is_stopped;
}

void faults_fail_sync(struct site *site, uint64_t sync)
{
    if (!site->may_fail_sync)
        site->failed_syncs = sim_disk_counts(site->machine.disk).failed_syncs;
    site->may_fail_sync = true;
    sim_disk_fail_sync_after(site->machine.disk, sync);
}

void faults_crash(struct site *site)
{
    uint64_t choice = world_draw(site->world, 4);
    if (site->is_enlisted && choice == 0)
        faults_stop_disk(site, 1 + world_draw(site->world, 6), 200);
    if (site->is_enlisted)
        (choice == 1 ? site_kill : site_cut_power)(site);
}

void faults_replace_disk(struct site *site)
{
    world_trace(site->world, "%s gets an empty disk", site->name);
    site->world->ledger.has_lost_a_disk = true;
    site_excuse_files(site, "");
    site_dismiss(site);
    site_enlist(site);
}

void faults_isolate(struct site *site, bool is_deaf, bool is_mute)
{
    struct world *world = site->world;
    size_t index = (size_t)(site - world->sites);
    world_trace(world, "%s is%s%s", site->name, is_deaf ? " deaf" : "", is_mute ? " mute" : "");
    for (size_t other = 0; other < SITES_MAX; other++) {
        if (is_deaf)
            switchboard_cut(&world->board, other, index);
        if (is_mute)
            switchboard_cut(&world->board, index, other);
    }
}

void faults_cut(struct site *from, struct site *to)
{
    struct world *world = from->world;
    switchboard_cut(&world->board, (size_t)(from - world->sites), (size_t)(to - world->sites));
}

void faults_separate(struct site *one, struct site *other)
{
    faults_cut(one, other);
    faults_cut(other, one);
}

void faults_partition(struct world *world)
{
    uint64_t choice = world_draw(world, 5);
    uint64_t side = world_draw(world, 1 << SITES_MAX);
    world_trace(world, "the network is cut in way %" PRIu64 ", along %#" PRIx64, choice, side);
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

static bool has_handed_over(void *context)
{
    const struct node *node = ((struct site *)context)->machine.node;
    return !node || (node_has_handed_over(node) && !node->gateway.open_produces &&
                     !node->broker.open_produce_bytes);
}

static bool has_ended(void *context)
{
    const struct node *node = ((struct site *)context)->machine.node;
    return !node || store_has_ended(&node->store);
}

void faults_stop(struct site *site)
{
    if (!site_is_running(site))
        return;
    world_trace(site->world, "%s stops", site->name);
    site->is_stopping = true;
    if (site->front)
        front_stop(site->front);
    node_leave(site_touch(site));
    world_run_until(site->world, has_handed_over, site, HAND_OVER_PATIENCE_MS);
    if (site->machine.node) {
        node_disconnect(site_touch(site));
        store_stop(&site->machine.node->store);
        world_run_until(site->world, has_ended, site, STOP_PATIENCE_MS);
    }
    site_kill(site);
}

void faults_resume(struct site *site)
{
    world_trace(site->world, "%s goes on", site->name);
    site->is_paused = false;
    for (int i = 0; i < 8 && site_is_serving(site); i++)
        clients_act(site->world, site);
}

static bool is_in_touch(void *context)
{
    SITES_EACH (site, (struct world *)context) {
        const struct node *node = site->machine.node;
        if (!site_is_serving(site) || node->cluster.is_removed)
            continue;
        MEMBERS_EACH (member, &node->catalogue) {
            if (!cluster_can_reach(&node->cluster, member->number))
                return false;
        }
    }
    return true;
}

void faults_recover(struct world *world)
{
    world_heal(world);
    world_run_until(world, is_in_touch, world, 3000);
    world_run(world, world_draw(world, 1500));
}
