/* scenarios_network.c: the nodes are well, and what lies between them is not. */
#include "cluster/consensus_parts.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/seals.h"
#include "sim/cluster/subject.h"

void the_network_is_partitioned(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < 4; round++) {
        faults_partition(world);
        world_run(world, faults_draw_absence_ms(world));
        faults_recover(world);
    }
    audit_and_end(world);
}

/* How far a link's step gets depends on what is in memory, so a repeat may have any length. */
static void run_with_uneven_steps(struct world *world, uint64_t ms)
{
    for (uint64_t end_ms = world->now_ms + ms; world->now_ms < end_ms; world_run(world, 50)) {
        SITES_EACH (site, world) {
            if (site->machine.node)
                site->machine.node->broker.limits.copy_records = world_one_in(world, 2) ? 2 : 128;
        }
    }
}

void answers_are_lost(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    world->pace_ms = 20;
    world->board.lost_answer_odds = 6 << world_draw(world, 3);
    world->board.stall_odds = 400 << world_draw(world, 4);
    for (int round = 0; round < 20; round++) {
        struct site *site = world_pick(world, site_is_enlisted);
        if (world_one_in(world, 8))
            faults_crash(site);
        else
            socket_break_channel(site->socket);
        run_with_uneven_steps(world, world_draw(world, 800));
        world_heal(world);
    }
    audit_and_end(world);
}

/* A step that has reached some of its destinations is made again, and some of its records are gone.
 */
void keys_are_erased_while_a_link_waits(uint64_t seed)
{
    struct world *world =
        world_of(seed, (struct recipe){1, 1, FLOOR_ANY, .features = FEATURE_ENCRYPTION,
                                       .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    world->pace_ms = 10;
    for (uint64_t round = 0; round < 3; round++) {
        struct site *victim = world_pick(world, site_is_serving);
        struct family *family = clients_pick_family(world);
        site_kill(victim);
        for (int i = 0; i < 20; i++)
            clients_act(world, world_pick(world, site_is_serving));
        world_run(world, 1500);
        struct site *site = world_pick(world, site_is_serving);
        for (uint64_t key = 0; key < 5; key++)
            seals_erase(site, family->topics[ROLE_SOURCE].id, ledger_key(3 * (5 * round + key)));
        world_run(world, 300);
        faults_recover(world);
    }
    audit_and_end(world);
}

/* The other has gone through elections that nobody won, and cannot win for its shorter log. */
void the_voter_with_the_longest_log_is_terms_behind(uint64_t seed)
{
    struct world *world = world_new(seed, (struct recipe){.founder_count = 3});
    world_run(world, 5000);
    world_instant(world); /* From now on, no node founds a cluster. */
    struct site *leader = world_leader(world);
    struct site *ahead = &world->sites[(leader - world->sites + 1) % 3];
    site_cut_power(&world->sites[(leader - world->sites + 2) % 3]);
    faults_isolate(leader, true, true);
    operator_propose(leader, &(struct meta_command){META_SET_VERSION, .version = WIRE_VERSION_MAX});
    world_run(world, 3000);
    socket_drop_sent(leader->socket);
    site_kill(leader);
    struct consensus *consensus = ahead->machine.node->consensus;
    consensus->log.term = consensus->raft.current_term += 2 + seed % 3;
    switchboard_heal(&world->board);
    site_boot(leader);
    EXPECT(world_run_until(world, world_has_leader, world, 20000),
           "two of three voters elect no leader");
    audit_and_end(world);
}

static void propose_replicas(struct site *site, const struct family *family, uint64_t replicas)
{
    for (int role = 0; role < ROLES; role++)
        operator_propose(site, &(struct meta_command){
                                   META_UPDATE_TOPIC,
                                   {family->topics[role].id, .settings[TOPIC_REPLICAS] = replicas},
                                   .mask = 1U << TOPIC_REPLICAS});
    world_run(site->world, 150);
}

static bool has_fewer_copies(void *site)
{
    ARRAY_EACH (topic, &((struct site *)site)->machine.node->catalogue.by_id.members) {
        if (topic_replicas(*topic) < 3)
            return true;
    }
    return false;
}

/* A leader may never see that a copy was gone. A follower may drop its copy only after it has been
 * taken for the new one. */
void copies_go_and_come_back_while_a_node_hears_no_metadata(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 3, FLOOR_MAJORITY, .founder_count = 3,
                                            .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    world_run(world, 1500);
    audit_convergence(world);
    struct site *leader = world_leader(world);
    const struct family *family = clients_pick_family(world);
    struct site *victim;
    while ((victim = world_pick(world, site_is_serving)) == leader)
        continue;
    bool is_long = seed % 2 == 0;
    faults_cut(leader, victim);
    propose_replicas(leader, family, 2);
    world_run(world, is_long ? 1500 : 0);
    propose_replicas(leader, family, 3);
    world_run(world, is_long ? 1300 : 100);
    /* So that a snapshot takes the place of what was on its way. */
    for (int i = 0; !is_long && i < 20; i++)
        socket_break_channel(victim->socket);
    switchboard_heal(&world->board);
    if (is_long && world_run_until(world, has_fewer_copies, victim, 500)) {
        faults_cut(leader, victim);
        world_run(world, 1200);
    }
    audit_and_end(world);
}
