/* scenarios_leases.c: leases and acks that do not get where they should. */
#include "base/duration.h"
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/subject.h"
#include "sim/cluster/watch.h"

#define LONG_LEASE_MS 60000
/* Less than the silence that closes the gateway's channels. */
#define PAUSE_MS 1200

struct absentee {
    struct consume_command command;
    struct subject subject;
    struct message offered;
};

static size_t take_none(struct consume_command *command, const struct message *messages,
                        UNUSED size_t count)
{
    CONTAINER_OF(command, struct absentee, command)->offered = messages[0];
    return 0;
}

static void on_done(UNUSED struct consume_command *command, UNUSED enum broker_result result)
{
}

static struct leases *leases_at(const struct subject *subject, const struct site *site)
{
    return &partition_share(site_partition(site, subject->id))->leases;
}

static bool has_moved(void *context)
{
    const struct subject *subject = context;
    return subject->known->writer && subject->known->writer != subject->leader;
}

/* One that neither the partition nor Raft will miss. */
static struct site *pick_bystander(const struct subject *subject)
{
    SITES_EACH (site, subject->world) {
        if (site != world_leader(subject->world) &&
            !placement_has(subject_placement(subject), site->machine.node->broker.self))
            return site;
    }
    return NULL;
}

void a_lease_is_given_back_after_its_partition_has_moved(uint64_t seed)
{
    uint32_t copies = 1 + seed % 2;
    struct world *world =
        subject_world(seed, (struct recipe){copies, copies, FLOOR_MAJORITY, .founder_count = 5});
    struct absentee absentee = {.subject = subject_pick(world)};
    struct subject *subject = &absentee.subject;
    subject_await_202(subject);
    audit_convergence(world);
    subject->leader = subject->known->writer;
    struct site *gateway = pick_bystander(subject);

    size_t held_count = leases_at(subject, subject->leader)->counts[LEASE_HELD];
    absentee.command = (struct consume_command){
        subject->id.topic_id, subject->id.index, 1,
        .take = take_none,    .done = on_done,   .visibility_ms = LONG_LEASE_MS};
    gateway_consume(&site_touch(gateway)->gateway, &absentee.command);
    for (uint64_t end_ms = world->now_ms + PAUSE_MS;
         absentee.command.seeker && world->now_ms < end_ms &&
         leases_at(subject, subject->leader)->counts[LEASE_HELD] <= held_count;)
        world_step(world, end_ms);
    gateway->is_paused = true;
    operator_move(world_leader(world), subject->id);
    bool is_elsewhere = world_run_until(world, has_moved, subject, PAUSE_MS);
    gateway->is_paused = false;
    world_run(world, 3000);

    if (absentee.offered.deliveries) {
        const struct lease *lease =
            leases_find(leases_at(subject, subject->known->writer), absentee.offered.handle.offset);
        EXPECT(!lease || lease->deliveries == absentee.offered.deliveries - 1,
               "a lease that reached nobody is counted");
        watch_add(SIGHT_GIVEN_BACK, is_elsewhere);
    }
    audit_and_end(world);
}

/* As a leader does while its disk is stuck. */
static struct subject leave_acks_out(struct world *world)
{
    struct subject subject = subject_pick(world);
    world->pace_ms = 0;
    for (int i = 0; i < 40; i++)
        subject_await_202(&subject);
    world_run(world, 500); /* With a record that only it has, it would win all the same. */
    struct broker_limits *limits = &subject.leader->machine.node->broker.limits;
    size_t buffer_bytes = limits->buffer_bytes;
    limits->buffer_bytes = 0;
    subject_consume_at_leader(&subject, 2, 400);
    limits->buffer_bytes = buffer_bytes;
    return subject;
}

/* It has the last word, but only its followers have them. */
void a_leader_leaves_acks_out_of_its_journal(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    struct subject subject = leave_acks_out(world);
    for (size_t i = 0; i < subject.follower_count; i++)
        site_cut_power(subject.followers[i]);
    subject_consume_at_leader(&subject, 2, 40);
    site_cut_power(subject.leader);
    faults_recover(world);
    audit_and_end(world);
}

/* Or an outdated copy could win against it, and undo the acks that it has synced since. */
void a_leader_journals_revisions_again_after_a_gap(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    struct subject subject = leave_acks_out(world);
    const struct store *store = &subject.leader->machine.node->store;
    uint64_t end_ms = world->now_ms + 300 * MS_PER_SECOND;
    for (uint64_t enough = store->stats.checkpoints + CHECKPOINT_SLOTS + 1;
         store->stats.checkpoints < enough; subject_use(&subject, 500))
        EXPECT(world->now_ms < end_ms, "%s takes no checkpoints", subject.leader->name);
    subject_use(&subject, 1000);
    uint64_t number = site_partition(subject.leader, subject.id)->revision.number;
    world_run(world, 500);
    SITES_EACH (site, world)
        site_cut_power(site);
    site_boot(subject.leader);
    const struct topic *topic =
        sorted_set_find(&subject.leader->machine.node->broker.topics, &subject.id.topic_id);
    const struct partition *recovered = topic->partitions.items[subject.id.index];
    EXPECT(recovered->revision.number >= number, "revision %" PRIu64 " comes back as %" PRIu64,
           number, recovered->revision.number);
    faults_recover(world);
    audit_and_end(world);
}
