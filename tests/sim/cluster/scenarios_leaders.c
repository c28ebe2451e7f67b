/* scenarios_leaders.c: a replicated partition loses its leader. */
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/subject.h"
#include "sim/cluster/watch.h"

#define FAILOVER_MS 5000
#define PATIENCE_MS 10000
#define SETTLING_MS 100

static void expect_flow_within(const struct subject *subject, uint64_t ms)
{
    struct world *world = subject->world;
    for (uint64_t fault_ms = world->now_ms;; subject_use(subject, 50)) {
        /* Not those that were on their way. */
        bool accepts = subject->known->accepted_ms > fault_ms + SETTLING_MS;
        if (accepts && subject->known->delivered_ms > fault_ms + SETTLING_MS &&
            subject_has_successor((void *)subject))
            return;
        EXPECT(world->now_ms < fault_ms + ms, "no message is %s after a failover",
               accepts ? "delivered" : "accepted");
    }
}

void a_leader_is_destroyed(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 5, FLOOR_ONE | FLOOR_MAJORITY,
                                            .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    struct subject subject = subject_pick(world);
    subject_use(&subject, 1000 + world_draw(world, 1000));
    subject = subject_pick(world);
    /* Nor does anything answer for it, as a kernel would. */
    faults_isolate(subject.leader, true, true);
    site_cut_power(subject.leader);
    expect_flow_within(&subject, FAILOVER_MS);
    subject_use(&subject, 500);
    faults_replace_disk(subject.leader);
    audit_and_end(world);
}

void a_leaders_disk_hangs(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 5, FLOOR_ONE | FLOOR_MAJORITY,
                                            .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    struct subject subject = subject_pick(world);
    subject.leader->is_disk_hung = true;
    subject_use(&subject, 3000);
    expect_flow_within(&subject, FAILOVER_MS);
    faults_recover(world);
    audit_and_end(world);
}

void a_lone_leaders_disk_hangs(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){2, 2, .floors = FLOOR_ONE});
    struct subject subject = subject_pick(world);
    site_cut_power(subject.followers[0]);
    subject_await_lag(&subject, subject.followers[0]);
    world->pace_ms = 0;
    for (int i = 0; i < 40; i++)
        subject_await_202(&subject);
    subject.leader->is_disk_hung = true;
    for (int i = 0; i < 10; i++, world_run(world, 200))
        subject_consume(&subject, subject.leader);
    world_run(world, 1000);
    const struct partition *partition = site_partition(subject.leader, subject.id);
    EXPECT(list_is_empty(&partition->topic->group.overdue) || !list_is_empty(&partition->reads),
           "a consumer waits for a hung write beyond its time");
    site_cut_power(subject.leader);
    faults_recover(world);
    audit_and_end(world);
}

/* The follower alone has synced the last acks, and must not lose its place to the leader for it. */
void a_follower_dies_while_its_leaders_disk_hangs(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){2, 2, FLOOR_ONE, .founder_count = 5});
    struct subject subject = subject_pick(world);
    world->pace_ms = 0;
    for (int i = 0; i < 40; i++)
        subject_await_202(&subject);
    world_run(world, 300);
    for (int i = 0; i < 4; i++, world_run(world, 15))
        clients_consume(subject.leader, &subject.family->topics[ROLE_SOURCE], subject.id.index, 16,
                        0);
    subject.leader->is_disk_hung = true;
    for (int i = 0; i < 3; i++, world_run(world, 120))
        clients_settle(subject.leader, SETTLE_ACK);
    site_kill(subject.followers[0]);
    world_run(world, 1500);
    site_cut_power(subject.leader);
    site_boot(subject.leader);
    world_run(world, 3 * world->dead_after_ms);
    faults_recover(world);
    audit_and_end(world);
}

/* Its own clients go on asking it, and hold its leases. */
static void use_both_sides(const struct subject *subject, uint64_t ms)
{
    struct world *world = subject->world;
    for (uint64_t end_ms = world->now_ms + ms; world->now_ms < end_ms;) {
        subject_consume(subject, subject->leader);
        if (world_one_in(world, 3))
            subject_produce(subject, subject->leader,
                            world_one_in(world, 2) ? ACKS_LEADER : ACKS_ALL);
        subject_use(subject, 100);
    }
}

void a_leader_is_deposed_unawares(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){2, 5, .floors = FLOOR_ANY});
    for (uint64_t round = seed; round < seed + 2; round++) {
        struct subject subject = subject_pick(world);
        /* So that it has something to lease. */
        for (int i = 0; i < 20; i++)
            subject_produce(&subject, subject.leader, ACKS_ALL);
        world_run(world, 300);
        uint64_t choice = world_draw(world, 4);
        if (round % 2)
            subject.leader->is_paused = true;
        if (round % 2 == 0 || choice < 2)
            faults_isolate(subject.leader, choice != 2, choice != 3);
        use_both_sides(&subject, 3500 + world_draw(world, 2000));
        const struct partition *partition = site_partition(subject.leader, subject.id);
        watch_add(SIGHT_DEPOSED, partition_takes_writes(partition) &&
                                     subject.known->serving_epoch > subject.epoch);
        faults_resume(subject.leader);
        use_both_sides(&subject, 500);
        faults_recover(world);
    }
    audit_and_end(world);
}

/* Raft's leader reaches it all along, or is that very node. */
void a_leader_loses_only_its_followers(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 3, FLOOR_MAJORITY, .founder_count = 5,
                                            .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    struct subject subject = subject_pick(world);
    for (int tries = 0; tries < 8 && seed % 2 && subject.leader != world_leader(world); tries++)
        subject = subject_pick(world);
    subject_use(&subject, 500);
    faults_separate(subject.leader, subject.followers[0]);
    if (world_one_in(world, 2))
        subject_use(&subject, world_draw(world, 4000));
    if (subject.known->writer == subject.leader) {
        faults_separate(subject.leader, subject.followers[1]);
        expect_flow_within(&subject, FAILOVER_MS);
        watch_count(SIGHT_STRANDED);
    }
    use_both_sides(&subject, 500);
    faults_recover(world);
    audit_and_end(world);
}

/* Returns whether it has died with records that no other copy has. */
static bool die_with_a_tail(const struct subject *subject, struct site *leader)
{
    struct world *world = subject->world;
    const struct partition *partition = site_partition(leader, subject->id);
    uint64_t shared_end = partition->log.next_offset;
    faults_isolate(leader, false, true);
    for (uint64_t count = 1 + world_draw(world, 4); count > 0; count--) {
        subject_produce(subject, leader, ACKS_LEADER);
        world_run(world, 20);
    }
    bool has_tail = partition->log.next_offset > shared_end;
    /* What it has sent must never arrive. */
    socket_drop_sent(leader->socket);
    site_cut_power(leader);
    switchboard_heal(&world->board);
    return has_tail;
}

/* They have then dropped what they take for their own tails, and have got nothing in return. */
static bool have_followers_met_successor(void *context)
{
    const struct subject *subject = context;
    for (size_t i = 0; i < subject->follower_count; i++) {
        const struct partition *copy = site_partition(subject->followers[i], subject->id);
        if (copy && !partition_is_owned(copy) &&
            (copy->succession.epoch < subject->known->epoch || !copy->chunk_id))
            return false;
    }
    return true;
}

void two_leaders_die_with_divergent_tails(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 5, FLOOR_ONE | FLOOR_MAJORITY, .founder_count = 5});
    for (int round = 0; round < 2; round++) {
        struct subject subject = subject_pick(world);
        subject_use(&subject, 300);
        subject_await_202(&subject);
        bool has_tail = die_with_a_tail(&subject, subject.leader);
        EXPECT(world_run_until(world, subject_has_successor, &subject, PATIENCE_MS),
               "no copy takes over");
        if ((seed + round) % 2)
            world_run_until(world, have_followers_met_successor, &subject, 1000);
        else
            subject_use(&subject, world_one_in(world, 2) ? 0 : world_draw(world, 400));
        subject.epoch = subject.known->epoch;
        if (subject.known->writer && die_with_a_tail(&subject, subject.known->writer))
            watch_add(SIGHT_DIVERGENT_TAILS, has_tail);
        if (world_one_in(world, 2))
            site_boot(subject.leader);
        world_run_until(world, subject_has_successor, &subject, PATIENCE_MS);
        subject_use(&subject, world_draw(world, 1000));
        faults_recover(world);
    }
    audit_and_end(world);
}

/* A follower with a slow disk may have fallen behind, and one copy alone waits for a witness. */
static bool has_two_witnesses(const struct subject *subject)
{
    size_t count = 0;
    for (size_t i = 0; i < subject->follower_count; i++)
        count += subject_standing(subject, subject->followers[i]) >= STANDING_ELIGIBLE;
    return count >= 2;
}

/* The leader stays away, so all that counts is what the followers had synced. */
void power_fails_and_the_leader_returns_last(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){3, 5, .floors = FLOOR_ANY});
    for (int round = 0; round < 2; round++) {
        struct subject subject = subject_pick(world);
        for (size_t i = 0; i < subject.follower_count; i++)
            subject.followers[i]->disk_delay_ms = 20 << world_draw(world, 2);
        subject_use(&subject, 500 + world_draw(world, 500));
        subject_await_202(&subject);
        SITES_EACH (site, world)
            site_cut_power(site);
        SITES_EACH (site, world) {
            site->disk_delay_ms = DISK_DELAY_MS;
            if (site != subject.leader)
                site_boot(site);
        }
        EXPECT(world_run_until(world, subject_has_successor, &subject, 2 * PATIENCE_MS) ||
                   !has_two_witnesses(&subject),
               "no copy takes over");
        subject_use(&subject, 300);
        faults_recover(world);
    }
    audit_and_end(world);
}

void nodes_restart_in_turn(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 5, .floors = FLOOR_ONE | FLOOR_MAJORITY});
    world->forbids_errors = true;
    world->pace_ms = 20;
    SITES_EACH (site, world) {
        struct subject subject = subject_pick(world);
        for (int tries = 0; tries < 8 && subject.leader != site; tries++)
            subject = subject_pick(world);
        subject_use(&subject, 200);
        faults_stop(site);
        watch_add(SIGHT_HANDED_OVER, site == subject.leader && subject_has_successor(&subject));
        subject_use(&subject, world_draw(world, world_one_in(world, 3) ? 3000 : 300));
        site_boot(site);
    }
    subject_pick(world);
    world->forbids_errors = false;
    audit_and_end(world);
}
