/* scenarios_copies.c: a replicated partition's copies fall behind, lose records, and move. */
#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/image.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/shelves.h"
#include "sim/cluster/subject.h"
#include "sim/cluster/watch.h"

#define PATIENCE_MS 20000

static void boot_in_any_order(struct world *world)
{
    for (size_t i = 0, first = world_draw(world, SITES_MAX); i < SITES_MAX; i++) {
        struct site *site = &world->sites[(first + i) % SITES_MAX];
        if (site->is_enlisted && !site->machine.node) {
            site_boot(site);
            world_run(world, world_draw(world, 2500));
        }
    }
}

/* One follower leaves, and misses records. The other leaves with all that was committed. */
static void harm_the_last_copy(uint64_t seed, bool is_wiped)
{
    struct world *world =
        subject_world(seed, (struct recipe){2, 3, FLOOR_MAJORITY, .founder_count = 5});
    struct subject subject = subject_pick(world);
    struct site *leader = subject.leader;
    struct image image = image_take(leader);
    uint64_t image_end = site_partition(leader, subject.id)->log.next_offset;
    for (size_t i = 0; i < subject.follower_count; i++) {
        subject_use(&subject, 500);
        faults_crash(subject.followers[i]);
        subject_await_lag(&subject, subject.followers[i]);
    }
    subject_use(&subject, world_draw(world, 500));
    watch_add(SIGHT_LOST_TAIL,
              subject.known->writer == leader && subject.known->serials.count > image_end);
    site_cut_power(leader);
    /* But for the subject's, where it has lost records too. */
    uint64_t firm_ms = subject.known->firm_ms;
    if (!is_wiped)
        world_forget_acks(leader, image.taken_ms - ACK_WINDOW_MS);
    subject.known->firm_ms = firm_ms;
    image_restore(&image, leader);
    /* It is back first, and so has every chance to be trusted. */
    (is_wiped ? faults_replace_disk : site_boot)(leader);
    subject_use(&subject, 1000 + world_draw(world, 2000));
    boot_in_any_order(world);
    faults_recover(world);
    audit_and_end(world);
}

void the_last_copy_in_sync_loses_its_tail(uint64_t seed)
{
    harm_the_last_copy(seed, false);
}

void the_last_copy_in_sync_loses_its_disk(uint64_t seed)
{
    harm_the_last_copy(seed, true);
}

/* It has never restarted, so only its standing speaks against it. */
void only_a_copy_that_is_behind_is_in_reach(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){3, 3, FLOOR_MAJORITY, .founder_count = 5});
    struct subject subject = subject_pick(world);
    struct site *straggler = subject.followers[0];
    faults_isolate(straggler, true, true);
    subject_await_lag(&subject, straggler);
    subject_use(&subject, 500);
    watch_add(SIGHT_STRAGGLER, subject.known->serials.count >
                                   site_partition(straggler, subject.id)->log.next_offset);
    socket_drop_sent(subject.leader->socket);
    site_cut_power(subject.leader);
    if (world_one_in(world, 2))
        site_cut_power(subject.followers[1]);
    else
        subject.followers[1]->is_paused = true;
    switchboard_heal(&world->board);
    subject_use(&subject, 5000);
    boot_in_any_order(world);
    audit_and_end(world);
}

/* It has every message and has never restarted, but the leader has taken acks without it. */
void only_a_copy_that_lacks_acks_is_in_reach(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){2, 3, FLOOR_MAJORITY, .founder_count = 5,
                                            .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    struct subject subject = subject_pick(world);
    world->pace_ms = 0;
    for (int i = 0; i < 20; i++)
        subject_await_202(&subject);
    for (size_t i = 0; i < subject.follower_count; i++) {
        faults_isolate(subject.followers[i], true, true);
        for (uint64_t end_ms = world->now_ms + 2 * DEFAULT_DEAD_AFTER_MS;
             subject_standing(&subject, subject.followers[i]) == STANDING_IN_SYNC;
             world_run(world, 100))
            EXPECT(world->now_ms < end_ms, "%s is cut off, and stays in sync",
                   subject.followers[i]->name);
    }
    const struct share *share = partition_share(site_partition(subject.leader, subject.id));
    uint64_t consumed_before = share->consumed_messages;
    subject_consume_at_leader(&subject, 12, 250);
    EXPECT(subject.known->writer != subject.leader || share->consumed_messages > consumed_before,
           "consuming does not go on below the floor");
    watch_add(SIGHT_OUTDATED, subject.known->writer == subject.leader);

    if (seed % 2)
        site_cut_power(subject.leader);
    switchboard_heal(&world->board);
    faults_isolate(subject.leader, true, true);
    subject_use(&subject, 8000);
    faults_recover(world);
    audit_and_end(world);
}

/* With a floor of 1, records were committed on that disk alone. Only the operator may go on. */
void no_copy_is_left_that_can_lead(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){2, 2, .floors = FLOOR_ONE});
    struct subject subject = subject_pick(world);
    site_cut_power(subject.followers[0]);
    subject_await_lag(&subject, subject.followers[0]);
    subject_use(&subject, 500);
    const struct placement *placement = subject_placement(&subject);
    /* Unless a move has made another meanwhile. */
    bool was_alone = placement && copies_count(&placement->copies, STANDING_ELIGIBLE) == 1 &&
                     !placement->target && subject.known->writer == subject.leader;
    site_cut_power(subject.leader);
    subject.epoch = subject.known->epoch;
    world->may_lose = true;
    site_boot(subject.followers[0]);
    faults_replace_disk(subject.leader);
    EXPECT(!world_run_until(world, subject_has_successor, &subject, 6000) || !was_alone,
           "a copy that is behind leads, and nobody has promoted it");
    audit_and_end(world);
}

void too_few_copies_are_in_sync(uint64_t seed)
{
    struct world *world = subject_world(
        seed, (struct recipe){2, seed % 2 ? 3 : 5, seed % 2 ? FLOOR_MAJORITY : FLOOR_ALL,
                              .founder_count = 5, .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    struct subject subject = subject_pick(world);
    size_t missing = subject.follower_count + 2 - subject.floor;
    for (int i = 0; i < 10; i++)
        subject_await_202(&subject);
    for (size_t i = 0; i < missing; i++)
        faults_crash(subject.followers[i]);
    /* Other levels have floors of their own. */
    world->pace_ms = 0;
    uint64_t first = world->ledger.entries.count + 1;
    for (size_t i = 0; i < missing; i++)
        subject_await_lag(&subject, subject.followers[i]);
    subject_use(&subject, 500);
    uint64_t last = world->ledger.entries.count + 1;
    subject_produce(&subject, subject.leader, ACKS_ALL);
    subject_use(&subject, PRODUCE_TIMEOUT_MS + 500);
    for (uint64_t serial = first; serial <= world->ledger.entries.count; serial++)
        EXPECT(ledger_entry(&world->ledger, serial)->verdict != VERDICT_ACCEPTED,
               "message %" PRIu64 " is accepted below the floor", serial);
    EXPECT(ledger_entry(&world->ledger, last)->verdict == VERDICT_REFUSED,
           "a produce below the floor is not refused");
    const struct partition *partition = site_partition(subject.leader, subject.id);
    EXPECT(partition_share(partition)->leases.next == partition->log.high_watermark,
           "consuming does not go on below the floor");
    audit_and_end(world);
}

enum stage { STAGE_BEGUN, STAGE_COPYING, STAGE_CAUGHT_UP, STAGE_YIELDED, STAGE_COUNT };

struct move {
    struct subject subject;
    struct site *target;
    enum stage stage;
};

static bool has_reached(void *context)
{
    const struct move *move = context;
    const struct placement *placement = subject_placement(&move->subject);
    const struct partition *copy = site_partition(move->target, move->subject.id);
    if (!placement)
        return false;
    const bool reached[STAGE_COUNT] = {
        placement->target != 0,
        placement->target && copy && copy->log.next_offset,
        placement->target && placement->copies.heir,
        placement->copies.epoch > move->subject.epoch,
    };
    return reached[move->stage];
}

void an_end_of_a_replicated_move_dies(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){2, 3, FLOOR_ANY, .founder_count = 5});
    for (uint64_t round = seed; round < seed + 3; round++) {
        struct move move = {subject_pick(world), .stage = (enum stage)(round % STAGE_COUNT)};
        move.target = operator_move(world_leader(world), move.subject.id);
        for (int i = 0; i < 10; i++)
            subject_produce(&move.subject, move.subject.leader, ACKS_ALL);
        watch_add(SIGHT_BROKEN_MOVE, world_run_until(world, has_reached, &move, 3000));
        for (uint64_t steps = world_draw(world, 40); steps > 0; steps--)
            world_step(world, NEVER);
        uint64_t choice = world_draw(world, 5);
        if (world_one_in(world, 4))
            operator_abort_a_move(world_pick(world, site_is_serving));
        if (choice < 3)
            faults_crash(move.target);
        if (choice >= 2)
            faults_crash(move.subject.leader);
        subject_use(&move.subject, faults_draw_absence_ms(world) / 2);
        faults_recover(world);
    }
    audit_and_end(world);
}

static bool is_moving_by_hand(void *context)
{
    const struct placement *placement = subject_placement(context);
    return placement && placement->target && placement->is_pinned;
}

static bool is_still(void *context)
{
    const struct placement *placement = subject_placement(context);
    return placement && !placement->target;
}

/* The target is down meanwhile, so that another copy takes over before it has caught up. */
void a_move_by_hand_outlives_its_leader(uint64_t seed)
{
    struct world *world =
        subject_world(seed, (struct recipe){2, 3, FLOOR_MAJORITY, .founder_count = 5,
                                            .dead_after_ms = DEFAULT_DEAD_AFTER_MS});
    struct subject subject = subject_pick(world);
    struct site *site = world_leader(world);
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    struct placement wanted = {.move_id = 1, .is_pinned = true};
    MEMBERS_EACH (member, catalogue) {
        if (member->number != site->machine.node->broker.self &&
            !placement_has(placement_of(catalogue, subject.id), member->number))
            wanted.target = member->number;
    }
    faults_crash(world_member(world, catalogue, wanted.target));
    operator_propose(
        site, &(struct meta_command){META_START_MOVE, .move = {subject.id, .placement = wanted}});
    EXPECT(world_run_until(world, is_moving_by_hand, &subject, PATIENCE_MS), "no move begins");
    faults_crash(subject.leader);
    subject_use(&subject, 5000 + world_draw(world, 5000));
    faults_recover(world);
    EXPECT(world_run_until(world, is_still, &subject, PATIENCE_MS), "the move does not end");
    audit_convergence(world);
    EXPECT(subject_placement(&subject)->owner == wanted.target &&
               subject_placement(&subject)->is_pinned,
           "a partition does not stay where it was moved by hand");
    audit_and_end(world);
}

void replicas_are_raised_and_lowered(uint64_t seed)
{
    struct world *world = world_of(seed, (struct recipe){1, 5, .floors = FLOOR_ANY});
    for (int round = 0; round < 12; round++) {
        struct site *site = world_pick(world, site_is_serving);
        struct family *family = clients_pick_family(world);
        if (site)
            operator_change_copies(
                site, family->topics[world_one_in(world, 2) ? 0 : world_draw(world, ROLES)].id);
        world_run(world, world_draw(world, world_one_in(world, 2) ? 50 : 1000));
        if (round % 4 == 1 && world_one_in(world, 2))
            faults_crash(faults_pick_victim(world));
        else if (round % 4 == 1)
            faults_partition(world);
        else if (round % 4 == 0)
            faults_recover(world);
    }
    audit_and_end(world);
}

static void set_replicas(struct site *site, uint64_t topic_id, uint64_t replicas)
{
    operator_propose(
        site, &(struct meta_command){META_UPDATE_TOPIC,
                                     {topic_id, .settings[TOPIC_REPLICAS] = replicas},
                                     .mask = 1U << TOPIC_REPLICAS | 1U << TOPIC_MIN_IN_SYNC});
    audit_convergence(site->world);
}

/* Its epoch is then all that a checkpoint has to keep of it. */
void an_empty_partition_is_single_for_a_while(uint64_t seed)
{
    struct world *world = shelves_world(seed, (struct recipe){2, 2, .floors = FLOOR_MAJORITY});
    uint64_t topic_id = shelves_id(world, SHELF_PLAIN).topic_id;
    set_replicas(world->sites, topic_id, 1);
    struct site *owner = shelves_owner(world, SHELF_PLAIN);
    struct store *store = &owner->machine.node->store;
    store->limits.checkpoint_bytes = 64 * MIB;
    store->checkpointer.due_ms = 0;
    world_run(world, 500);
    world->pace_ms = 20;
    world_run(world, 150);
    set_replicas(owner, topic_id, 2);
    site_cut_power(owner);
    world_run(world, 2000);
    audit_and_end(world);
}

void replicas_fall_to_one_during_a_failover(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    struct subject subject = subject_pick(world);
    struct ledger_topic *topic = &subject.family->topics[ROLE_SOURCE];
    for (int i = 0; i < 60; i++)
        subject_produce(&subject, subject.leader, ACKS_ALL);
    world_run(world, 300);

    /* It has a wrong idea of who is alive, so the old leader has all its time left. */
    struct buffer changes = {0};
    const struct copies *copies = &subject_placement(&subject)->copies;
    struct site *successor = subject.followers[0];
    move_command_put_change(&changes,
                            (struct copy_change){COPY_ELECT, subject.id, copies->version,
                                                 .member = successor->machine.node->broker.self});
    faults_isolate(subject.leader, true, true);
    operator_propose(successor, &(struct meta_command){META_CHANGE_COPIES,
                                                       .move.changes = buffer_slice(&changes)});
    buffer_free(&changes);
    world_run_until(world, subject_has_successor, &subject, PATIENCE_MS);

    struct meta_command lower = {META_UPDATE_TOPIC,
                                 {topic->id, .settings[TOPIC_REPLICAS] = 1},
                                 .mask = 1U << TOPIC_REPLICAS};
    operator_note_copies(topic, &lower.topic);
    operator_propose(successor, &lower);
    subject_use(&subject, 300);
    for (int i = 0; i < 30; i++, world_run(world, 100)) {
        subject_consume(&subject, successor);
        subject_consume(&subject, subject.leader);
    }
    faults_recover(world);
    audit_and_end(world);
}

/* Once it is in reach it may be given new copies, which a leader would drop if it took it for down.
 */
void a_follower_returns(uint64_t seed)
{
    struct world *world = subject_world(seed, (struct recipe){3, 3, .floors = FLOOR_MAJORITY});
    struct subject subject = subject_pick(world);
    struct site *follower = subject.followers[0];
    uint32_t number = follower->machine.node->broker.self;
    faults_stop(follower);
    subject_use(&subject, 500 + world_draw(world, 1000));
    site_boot(follower);
    struct node *leader = subject.leader->machine.node;
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS;
         !cluster_can_reach(&leader->cluster, number); world_step(world, end_ms))
        EXPECT(world->now_ms < end_ms, "%s stays out of reach", follower->name);
    EXPECT(!contact_ensure(&leader->broker, number)->is_down, "%s is in reach, and counts as down",
           follower->name);
    audit_and_end(world);
}
