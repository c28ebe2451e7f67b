/* scenarios_disks.c: one member's disk is lost, damaged or full. */
#include <stdio.h>
#include <string.h>

#include "broker/produce/ingress.h"
#include "cluster/joining.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"

static void start_moves(struct world *world)
{
    struct site *site = world_pick(world, site_is_serving);
    const struct family *family = clients_pick_family(world);
    for (uint64_t role = world_draw(world, ROLES + 1); role-- > 0;)
        operator_move(site, (struct partition_id){family->topics[role].id, 0});
    world_run(world, world_draw(world, 10 * world->board.delay_ms + 20));
}

/* The others must be a cluster without it, so all have joined first. */
static struct site *crash_a_member(struct world *world)
{
    uint64_t pace_ms = world->pace_ms;
    bool changes_members = world->changes_members;
    audit_convergence(world);
    world->pace_ms = pace_ms;
    world->changes_members = false;
    world_run(world, 500 + world_draw(world, 2000));
    struct site *victim = faults_pick_victim(world);
    start_moves(world);
    faults_crash(victim);
    world_run(world, faults_draw_absence_ms(world));
    world->may_lose = true;
    world->changes_members = changes_members;
    return victim;
}

static void live_on(struct world *world)
{
    faults_recover(world);
    world_run(world, world_draw(world, 2000));
    faults_crash(faults_pick_victim(world));
    world_run(world, world_draw(world, 1000));
    faults_recover(world);
    audit_and_end(world);
}

void a_member_returns_with_an_empty_disk(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    struct site *victim = crash_a_member(world);
    struct cluster_options options = victim->options;
    faults_replace_disk(victim);
    /* A founder comes back as it was first started, and must not found again. */
    if (!options.founder_count && options.peer_count && !world->changes_members) {
        site_kill(victim);
        victim->options = options;
    }
    live_on(world);
}

/* They were held up in the network, and their sender's disk has been replaced again since. */
void requests_to_join_outlive_their_sender(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    struct site *victim = crash_a_member(world);
    faults_replace_disk(victim);
    audit_convergence(world);
    struct peer sender = {.address = victim->address, .log_id = prng_next(&world->prng) | 1};
    memcpy(sender.name, victim->name, sizeof victim->name);
    for (int i = 0; i < 5; i++, world_run(world, 100)) {
        struct site *leader = world_leader(world);
        if (leader && leader != victim)
            admission_judge(&site_touch(leader)->cluster, &sender, &(struct join_request){0});
    }
    live_on(world);
}

void a_member_returns_with_damaged_metadata(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    faults_damage_metadata(crash_a_member(world));
    live_on(world);
}

static void delete_ingress_files(struct site *site, uint64_t topic_id, enum ingress_kind kind)
{
    char folder[32];
    struct buffer paths = {0};
    (void)snprintf(folder, sizeof folder, "%016" PRIx64 "/", ingress_twin_id(topic_id, kind));
    site_excuse_files(site, folder);
    sim_disk_list_files(site->machine.disk, &paths);
    for (struct slice rest = buffer_slice(&paths); rest.size;) {
        const char *path = slice_cut(&rest, '\0').data;
        if (strstr(path, folder))
            sim_disk_delete(site->machine.disk, path);
    }
    buffer_free(&paths);
}

/* What it accepts afterwards must not wait behind them for ever. */
void segments_of_an_ingress_log_are_missing(uint64_t seed)
{
    struct world *world = world_with_single_sources(seed);
    world->changes_members = false;
    struct site *victim = world_pick(world, site_is_serving);
    faults_isolate(victim, true, true);
    world_run(world, 2800);
    faults_stop(victim);
    ARRAY_EACH (family, &world->ledger.families)
        delete_ingress_files(victim, (*family)->topics[ROLE_SOURCE].id,
                             (enum ingress_kind)world_draw(world, INGRESS_KINDS));
    faults_recover(world);
    world_run(world, 500);
    world->pace_ms = 0;
    world_run(world, MISSING_FILE_PATIENCE_MS);
    audit_and_end(world);
}

void a_disk_is_full(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 3; round++) {
        faults_fill_disk(faults_pick_victim(world));
        world_run(world, world_draw(world, 2000));
        if (world_one_in(world, 2))
            faults_crash(faults_pick_victim(world));
        world_run(world, faults_draw_absence_ms(world));
        faults_recover(world);
    }
    audit_and_end(world);
}
