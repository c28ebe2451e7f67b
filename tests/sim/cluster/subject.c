#include "sim/cluster/subject.h"

#include "meta/placement.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"

#define PATIENCE_MS 60000
#define USE_EVERY_MS 80

struct world *subject_world(uint64_t seed, struct recipe recipe)
{
    struct world *world = world_of(seed, recipe);
    world->changes_moves = world->changes_members = world->changes_copies = false;
    uint64_t pace_ms = world->pace_ms;
    audit_convergence(world);
    world->pace_ms = MAX(pace_ms, 40);
    return world;
}

static bool is_all_in_sync(struct world *world)
{
    const struct site *leader = world_leader(world);
    if (!leader)
        return false;
    const struct node *node = leader->machine.node;
    SITES_EACH (site, world) {
        if (!site_is_serving(site) || *consensus_applied(site->machine.node->consensus) !=
                                          *consensus_applied(node->consensus))
            return false;
    }
    ARRAY_EACH (topic, &node->catalogue.by_id.members) {
        const struct topic_entry *entry = *topic;
        ARRAY_EACH (placement, &entry->placements) {
            if (audit_copies_unrest(&placement->copies, &entry->config) || placement->target)
                return false;
        }
    }
    return true;
}

struct subject subject_pick(struct world *world)
{
    for (uint64_t end_ms = world->now_ms + PATIENCE_MS; !is_all_in_sync(world);
         world_run(world, 20))
        EXPECT(world->now_ms < end_ms, "the copies do not catch up while clients are busy");
    const struct catalogue *catalogue = world_catalogue(world);
    struct subject subject = {world, .family = clients_pick_family(world)};
    struct ledger_topic *topic = &subject.family->topics[ROLE_SOURCE];
    const struct topic_entry *entry = catalogue_entry(catalogue, topic->id);
    subject.id =
        (struct partition_id){topic->id, (uint32_t)world_draw(world, entry->placements.count)};
    const struct placement *placement = placement_of(catalogue, subject.id);
    subject.known = &topic->partitions[subject.id.index];
    subject.leader = world_member(world, catalogue, placement->owner);
    subject.floor = copies_floor(&placement->copies, &entry->config, ACKS_ALL);
    subject.epoch = placement->copies.epoch;
    COPIES_EACH (copy, &placement->copies) {
        if (copy->member == placement->owner)
            continue;
        size_t at = world_draw(world, ++subject.follower_count);
        subject.followers[subject.follower_count - 1] = subject.followers[at];
        subject.followers[at] = world_member(world, catalogue, copy->member);
    }
    world_trace(world, "the subject is %u.0/%u, which %s leads", subject.family->name,
                subject.id.index, subject.leader->name);
    return subject;
}

const struct placement *subject_placement(const struct subject *subject)
{
    const struct catalogue *catalogue = world_catalogue(subject->world);
    return catalogue ? placement_of(catalogue, subject->id) : NULL;
}

enum standing subject_standing(const struct subject *subject, const struct site *site)
{
    const struct catalogue *catalogue = world_catalogue(subject->world);
    const struct placement *placement = catalogue ? placement_of(catalogue, subject->id) : NULL;
    if (!placement)
        return STANDING_COUNT;
    COPIES_EACH (copy, &placement->copies) {
        if (world_member(subject->world, catalogue, copy->member) == site)
            return copy->standing;
    }
    return STANDING_NEW;
}

bool subject_has_successor(void *context)
{
    const struct subject *subject = context;
    return subject->known->epoch > subject->epoch && subject->known->writer;
}

static bool can_ask(const struct subject *subject, const struct site *site)
{
    return site && site_is_serving(site) && !site->is_stopping &&
           subject->id.index < clients_partition_count(site, &subject->family->topics[ROLE_SOURCE]);
}

void subject_produce(const struct subject *subject, struct site *site, enum acks level)
{
    if (can_ask(subject, site))
        clients_produce_at(site, subject->family, subject->id.index, level);
}

void subject_await_202(const struct subject *subject)
{
    struct world *world = subject->world;
    uint64_t since_ms = world->now_ms;
    subject_produce(subject, subject->leader, ACKS_ALL);
    while (subject->known->accepted_ms < since_ms && world->now_ms < since_ms + PRODUCE_TIMEOUT_MS)
        world_step(world, since_ms + PRODUCE_TIMEOUT_MS);
}

void subject_await_lag(const struct subject *subject, const struct site *follower)
{
    uint64_t end_ms = subject->world->now_ms + PATIENCE_MS;
    for (; subject_standing(subject, follower) >= STANDING_IN_SYNC; subject_use(subject, 100))
        EXPECT(subject->world->now_ms < end_ms, "%s is away, and stays in sync", follower->name);
}

void subject_consume(const struct subject *subject, struct site *site)
{
    if (!can_ask(subject, site))
        return;
    clients_settle(site, SETTLE_ACK);
    clients_consume(site, &subject->family->topics[ROLE_SOURCE], subject->id.index, 16, 0);
}

void subject_consume_at_leader(const struct subject *subject, int rounds, uint64_t rest_ms)
{
    for (int i = 0; i < rounds; i++, world_run(subject->world, rest_ms))
        subject_consume(subject, subject->leader);
}

void subject_use(const struct subject *subject, uint64_t ms)
{
    struct world *world = subject->world;
    for (uint64_t end_ms = world->now_ms + ms; world->now_ms < end_ms;) {
        subject_produce(subject, world_pick(world, site_is_serving), ACKS_ALL);
        subject_consume(subject, world_pick(world, site_is_serving));
        uint64_t rest_ms = 1 + world_draw(world, 2 * USE_EVERY_MS);
        world_run(world, MIN(rest_ms, end_ms - world->now_ms));
    }
}
