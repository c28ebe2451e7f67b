/* scenarios_nodes.c: nodes die, stand still, come and go. */
#include "cluster/controller.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"

#define ROUNDS 4

void power_fails_on_all_nodes(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < ROUNDS; round++) {
        SITES_EACH (site, world) {
            if (world_one_in(world, 2))
                faults_slow_disk(site);
        }
        /* So that some records are on their way into an ingress log. */
        if (world_one_in(world, 2))
            faults_crash(faults_pick_victim(world));
        world_run(world, world_draw(world, 1500));
        SITES_EACH (site, world)
            site_cut_power(site);
        SITES_EACH (site, world) {
            site_boot(site);
            world_run(world, world_draw(world, 200));
        }
        faults_recover(world);
    }
    audit_and_end(world);
}

/* A link's step that was under way would now be decided otherwise. */
static void change_destinations(struct world *world)
{
    struct site *site = world_pick(world, site_is_serving);
    struct family *family = clients_pick_family(world);
    if (!site || !family)
        return;
    operator_replace_route(site, family);
    operator_grow(site, &family->topics[ROLE_REPLICA + world_draw(world, ROLES - 1)]);
}

void nodes_crash_in_turn(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < ROUNDS; round++) {
        struct site *victim = faults_pick_victim(world);
        faults_slow_disk(victim);
        world_run(world, world_draw(world, 800));
        (world_one_in(world, 5) ? faults_stop : faults_crash)(victim);
        change_destinations(world);
        uint64_t absence_ms = faults_draw_absence_ms(world);
        world_run(world, absence_ms / 2);
        if (world_one_in(world, 3))
            faults_crash(faults_pick_victim(world));
        world_run(world, absence_ms / 2);
        faults_recover(world);
    }
    audit_and_end(world);
}

void a_node_is_paused(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < ROUNDS; round++) {
        struct site *victim = faults_pick_victim(world);
        world_trace(world, "%s is paused", victim->name);
        victim->is_paused = true;
        world_run(world, faults_draw_absence_ms(world));
        faults_resume(victim);
        faults_recover(world);
    }
    audit_and_end(world);
}

void a_topic_is_made_again_while_a_node_is_away(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 2; round++) {
        struct site *victim = faults_pick_victim(world);
        uint64_t choice = world_draw(world, 3);
        if (choice == 0)
            faults_crash(victim);
        else if (choice == 1)
            faults_isolate(victim, true, true);
        else
            victim->is_paused = true;
        world_run(world, world_draw(world, 500));
        struct family *family = clients_pick_family(world);
        if (family)
            operator_remake_family(family);
        world_run_until(world, operator_is_done, world, world->dead_after_ms * 2);
        world_run(world, world_draw(world, 500));
        faults_recover(world);
    }
    /* That may bring the deleted topics' folders back. */
    if (seed % 2) {
        SITES_EACH (site, world)
            site_cut_power(site);
    }
    audit_and_end(world);
}

void members_join_and_leave(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world->changes_members = true;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        operator_change_members(world);
        world_run(world, world_draw(world, 1500));
        if (world_one_in(world, 2))
            continue;
        faults_crash(world->leaver && world_one_in(world, 2) ? world->leaver
                                                             : faults_pick_victim(world));
        world_run(world, faults_draw_absence_ms(world) / 2);
        faults_recover(world);
    }
    audit_and_end(world);
}

static bool has_more_voters(void *context)
{
    struct site *founder = context;
    return consensus_status(founder->machine.node->consensus).voters > 1;
}

/* The founder may have yet to store that change, and the others to hear of it. */
void a_node_fails_as_a_sole_voter_gets_company(uint64_t seed)
{
    struct world *world =
        world_formed(seed, (struct recipe){.founder_count = 1, .dead_after_ms = 8000});
    struct site *founder = world->sites;
    world_instant(world); /* From now on, no node founds a cluster. */
    EXPECT(!has_more_voters(founder), "the votes are shared too soon for this scenario");
    EXPECT(world_run_until(world, has_more_voters, founder, 10000), "no other node gets a vote");
    struct site *voter = founder + 1;
    while (!controller_is_voter(&founder->machine.node->cluster,
                                cluster_self(&voter->machine.node->cluster)))
        voter++;
    bool loses_voter = seed % 2;
    if (loses_voter)
        site_cut_power(voter);
    founder->is_disk_hung = !loses_voter;
    world_run(world, 200);
    site_cut_power(founder);
    founder->is_disk_hung = false;
    if (loses_voter)
        faults_replace_disk(voter);
    else
        faults_isolate(founder, true, true);
    site_boot(founder);
    world_run(world, 3000);
    audit_and_end(world);
}

/* It would pass the office on before it has written anything. */
void a_node_that_is_stopping_is_elected(uint64_t seed)
{
    struct world *world = world_formed(seed, (struct recipe){.founder_count = 3});
    struct site *leader = world_leader(world);
    struct site *site = &world->sites[leader == world->sites];
    world_instant(world); /* From now on, no node founds a cluster. */
    node_leave(site_touch(site));
    consensus_hand_over(site_touch(leader)->consensus, site->machine.node->broker.self);
    world_run(world, 1000);
    EXPECT(world_leader(world) != site, "%s stops, and goes on leading", site->name);
    site_kill(site);
    audit_and_end(world);
}

/* No entry would be taken until that one had caught up. */
void a_leader_stops_while_a_voter_lags(uint64_t seed)
{
    struct world *world = world_formed(seed, (struct recipe){.founder_count = 3});
    audit_convergence(world);
    struct site *leader = world_leader(world);
    size_t first = (size_t)(leader - world->sites);
    struct site *laggard = &world->sites[(first + 1 + seed % 2) % 3];
    struct site *level = &world->sites[(first + 2 - seed % 2) % 3];
    laggard->is_disk_hung = true;
    /* Any entry will do. */
    operator_propose(leader,
                     &(struct meta_command){META_MARK_MEMBER, .mask = META_DRAINING,
                                            .member.number = leader->machine.node->broker.self});
    world_run(world, 200);
    node_leave(site_touch(leader));
    world_run(world, 300);
    EXPECT(world_leader(world) == level, "%s has caught up, and is passed over", level->name);
    site_kill(leader);
    audit_and_end(world);
}

static bool leaver_is_found_empty(void *context)
{
    struct site *leader = world_leader(context);
    return leader && leader->machine.node->cluster.peers.counts[WIRE_BACKLOG][RPC_ANSWERED] > 0;
}

/* In between, it takes messages for an owner that it cannot reach. */
void a_drain_is_called_off_and_begun_again(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world->changes_members = true;
    for (int round = 0; round < 10 * ROUNDS && !world->leaver; round++) {
        operator_change_members(world);
        world_run(world, world->leaver ? 0 : 500);
    }
    if (world->leaver && world_run_until(world, leaver_is_found_empty, world, 10000)) {
        struct site *owner = world_pick(world, site_is_serving);
        if (owner != world->leaver && owner != world_leader(world))
            site_kill(owner);
        operator_toggle_drain(world);
        for (uint64_t end_ms = world->now_ms + 20 + world_draw(world, 40);
             world->now_ms < end_ms;) {
            struct family *family = clients_pick_family(world);
            if (family && site_is_serving(world->leaver) &&
                clients_partition_count(world->leaver, &family->topics[ROLE_SOURCE]))
                clients_produce(world->leaver, family, 0);
            world_run(world, 2);
        }
        operator_toggle_drain(world);
        world_run(world, 500);
    }
    audit_and_end(world);
}

/* The leader shows it as removed, or another node knows that it has no vote. */
static bool leaver_is_out(void *context)
{
    struct world *world = context;
    uint32_t leaver = cluster_self(&world->leaver->machine.node->cluster);
    SITES_EACH (site, world) {
        const struct node *node = site->machine.node;
        if (site == world_leader(world)
                ? !members_get(&node->catalogue, leaver)
                : site != world->leaver && !controller_is_voter(&node->cluster, leaver))
            return true;
    }
    return false;
}

static void forget(struct site *leader, const struct site *absent)
{
    struct slice name = slice_of(absent->name);
    uint32_t number = (uint32_t)controller_server_named(&leader->machine.node->cluster, name)->id;
    operator_propose(leader,
                     &(struct meta_command){META_PUT_MEMBER,
                                            .member = {number, .name = name, .is_removed = true}});
}

/* Two of the three that stay are left. They are no majority while the leaver has a vote, or a
 * founder that never started and was forgotten. */
void the_leader_dies_as_a_voter_is_removed(uint64_t seed)
{
    bool has_absentee = seed % 2;
    size_t founders = 4 + has_absentee;
    struct world *world =
        world_new(seed, (struct recipe){.founder_count = founders, .dead_after_ms = 8000});
    struct site *absent = &world->sites[4];
    if (has_absentee)
        site_dismiss(absent);
    EXPECT(world_run_until(world, world_has_leader, world, 60000), "no cluster forms");
    world_run(world, 1000);
    world_instant(world); /* From now on, no node founds a cluster. */
    struct site *leader = world_leader(world);
    EXPECT(consensus_status(leader->machine.node->consensus).voters == founders,
           "the votes change too soon for this scenario");
    if (has_absentee)
        forget(leader, absent);
    world->leaver = &world->sites[leader == world->sites];
    operator_toggle_drain(world);
    EXPECT(world_run_until(world, leaver_is_out, world, 10000), "nobody leaves");
    site_cut_power(world->leaver);
    site_cut_power(leader);
    EXPECT(world_run_until(world, world_has_leader, world, 10000),
           "those that stay elect no leader");
    audit_and_end(world);
}
