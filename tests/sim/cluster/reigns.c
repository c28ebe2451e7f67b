#include "sim/cluster/reigns.h"

#include "meta/placement.h"
#include "sim/cluster/watch.h"

#define PARTITION_FORMAT "%u.%d/%u"
#define PARTITION_PRINT(view)                                                                      \
    (view)->topic->family->name, (view)->topic->role, (view)->partition->log.id.index

/* One partition, as one node has it. */
struct view {
    struct site *site;
    struct ledger_topic *topic;
    struct ledger_partition *known;
    const struct partition *partition;
    const struct placement *placement;
};

/* Whether another node takes writes too, which only one of another epoch may. That can be the later
 * one, if the topic failed over before its maker heard that it exists. */
static bool has_rival(const struct view *view)
{
    struct partition_id id = view->partition->log.id;
    bool has_one = false;
    SITES_EACH (other, view->site->world) {
        const struct partition *partition = site_partition(other, id);
        if (other == view->site || !partition || !partition_takes_writes(partition))
            continue;
        const struct placement *placement = placement_of(&other->machine.node->catalogue, id);
        EXPECT(other->is_paused ||
                   (placement && placement->copies.epoch != view->placement->copies.epoch),
               "both %s and %s take writes", view->site->name, other->name);
        has_one = true;
    }
    return has_one;
}

static void note_epoch(const struct view *view, bool is_contested)
{
    struct world *world = view->site->world;
    const struct copies *copies = &view->placement->copies;
    struct ledger_partition *known = view->known;
    bool is_next = copies->epoch == known->epoch + 1;
    known->epoch = copies->epoch;
    /* Then the leases go on. An owner stays when `replicas` leaves 1, or returns to it. */
    if (is_next && (copies->was_yielded || known->writer == view->site)) {
        watch_add(SIGHT_YIELD, copies->was_yielded);
        return;
    }
    known->overlap_ms = MAX(known->overlap_ms, world->now_ms + (is_contested ? FENCE_MS : 0));
    size_t kept = ledger_fail_over(&world->ledger, view->topic, view->partition->log.id.index);
    if (known->writer == view->site || !known->serials.count)
        return;
    watch_count(SIGHT_ELECTION);
    watch_add(SIGHT_TWO_LEADERS, is_contested);
    watch_add(SIGHT_FIRM_ACK, kept);
}

static void note_writer(const struct view *view)
{
    struct world *world = view->site->world;
    struct ledger_partition *known = view->known;
    const struct partition *partition = view->partition;
    uint32_t epoch = view->placement->copies.epoch;
    world_trace(world,
                "%s takes writes for " PARTITION_FORMAT ", from offset %" PRIu64
                " in lineage %u, epoch %u",
                view->site->name, PARTITION_PRINT(view), partition->log.next_offset,
                partition->lineage, epoch);
    EXPECT(partition->lineage >= known->lineage, "%s takes writes that another has taken over",
           view->site->name);
    bool is_contested = has_rival(view);
    /* A node that dies while it joins comes back as another, though it had nothing to lose. */
    if (partition->lineage > known->lineage && known->writer_tick) {
        EXPECT(world->may_lose || !known->has_committed, "a loss is accepted without need");
        ledger_accept_loss(&world->ledger, view->topic, partition->log.id.index,
                           partition->lineage == known->lineage + 1 ? view->placement->lineage_start
                                                                    : 0);
    }
    if (epoch > known->epoch)
        note_epoch(view, is_contested);
    else
        known->reign_tick = ++world->ledger.tick;
    if (known->writer != view->site)
        known->writer_tick = ++world->ledger.tick;
    known->lineage = partition->lineage;
    known->writer = view->site;
}

static bool are_all_caught_up(const struct copies *copies)
{
    COPIES_EACH (copy, copies) {
        if (!copy_is_caught_up(copy))
            return false;
    }
    return copies->count > 0;
}

static void note_progress(const struct view *view)
{
    struct world *world = view->site->world;
    struct ledger_partition *known = view->known;
    /* The promise leaves out the time on the wire and on the follower's disk. */
    uint64_t window_ms = ACK_WINDOW_MS + 3 * world->board.delay_ms + 10 * DISK_DELAY_MS;
    const struct copies *copies = &view->placement->copies;
    if (copies->count == 0 ||
        copies_count(copies, STANDING_ELIGIBLE) > copies_count(copies, STANDING_IN_SYNC))
        known->exposed_ms = NEVER;
    else
        known->exposed_ms = MIN(known->exposed_ms, world->now_ms);
    known->has_committed |= view->partition->log.high_watermark > 0;
    ledger_commit(&world->ledger, known, view->partition->log.high_watermark);
    if (world->now_ms > MAX(world->calm_ms, known->overlap_ms) + window_ms &&
        are_all_caught_up(copies))
        known->firm_ms = MAX(known->firm_ms, world->now_ms - window_ms);
}

static void compare(const struct view *view, struct glimpse *before)
{
    const struct share *share = partition_share(view->partition);
    struct glimpse now = {
        partition_takes_writes(view->partition),
        view->placement->copies.epoch,
        view->partition->log.next_offset,
        2 * share->consumed_messages - share->leases.open_count,
    };
    if (now.next_offset && now.next_offset < before->next_offset && view->placement->copies.count) {
        world_trace(view->site->world,
                    "%s truncates " PARTITION_FORMAT " from %" PRIu64 " to %" PRIu64,
                    view->site->name, PARTITION_PRINT(view), before->next_offset, now.next_offset);
        watch_count(SIGHT_TRUNCATION);
    }
    if (now.took_writes && before->took_writes && now.epoch == before->epoch &&
        now.served != before->served) {
        EXPECT(now.epoch >= view->known->serving_epoch,
               "%s leases or takes an ack in " PARTITION_FORMAT ", and its successor has begun to",
               view->site->name, PARTITION_PRINT(view));
        view->known->serving_epoch = now.epoch;
    }
    *before = now;
}

/* One for each partition. */
static struct glimpse *glimpses_of(struct site *site, const struct ledger_topic *topic)
{
    size_t first = (topic->family->index * ROLES + topic->role) * PARTITIONS_MAX;
    while (site->glimpses.count < first + PARTITIONS_MAX)
        *ARRAY_PUSH(&site->glimpses) = (struct glimpse){0};
    return &site->glimpses.items[first];
}

static void watch_topic(struct site *site, struct ledger_topic *topic, bool has_polled)
{
    const struct topic *served = broker_topic(&site->machine.node->broker, topic->id);
    if (!served || topic->family->is_ended)
        return;
    const struct topic_entry *entry = topic_entry_of(served->config);
    struct glimpse *glimpses = glimpses_of(site, topic);
    for (size_t i = 0; i < entry->placements.count; i++) {
        struct ledger_partition *known = &topic->partitions[i];
        struct view view = {site, topic, known, served->partitions.items[i],
                            &entry->placements.items[i]};
        uint32_t epoch = view.placement->copies.epoch;
        struct glimpse *before = &glimpses[i];
        /* Most are as they were, and this runs after every poll. */
        if (!partition_is_owned(view.partition) && !before->took_writes &&
            before->next_offset == view.partition->log.next_offset)
            continue;
        compare(&view, before);
        if (!partition_takes_writes(view.partition) || epoch < known->epoch)
            continue;
        /* After a pause, it is the first poll that seals a partition which is moving. */
        if (!has_polled && view.partition->lineage < known->lineage)
            continue;
        if (known->writer != site || known->lineage != view.partition->lineage ||
            known->epoch != epoch)
            note_writer(&view);
        note_progress(&view);
    }
}

void reigns_watch_topic(struct site *site, struct ledger_topic *topic)
{
    if (!site->machine.dying)
        watch_topic(site, topic, false);
}

void reigns_watch(struct site *site)
{
    ARRAY_EACH (family, &site->world->ledger.families) {
        for (int role = 0; role < ROLES && !(*family)->is_ended; role++)
            watch_topic(site, &(*family)->topics[role], true);
    }
}

static void end_reign(struct site *site, struct ledger_topic *topic, uint32_t index)
{
    const struct node *node = site->machine.node;
    const struct placement *placement =
        placement_of(&node->catalogue, (struct partition_id){topic->id, index});
    uint64_t durable_sequence = node->broker.journal.durable_sequence;
    if (topic->was_single)
        ledger_lose_acks(&site->world->ledger, topic, index, durable_sequence);
    else if (placement && copies_count(&placement->copies, STANDING_IN_SYNC) <= 2)
        ledger_thin_acks(&site->world->ledger, topic, index, durable_sequence);
    topic->partitions[index].writer = NULL;
}

void reigns_end(struct site *site)
{
    struct ledger *ledger = &site->world->ledger;
    ARRAY_FREE(&site->glimpses);
    ARRAY_EACH (family, &ledger->families) {
        for (int role = 0; role < ROLES; role++) {
            struct ledger_topic *topic = &(*family)->topics[role];
            for (uint32_t i = 0; i < PARTITIONS_MAX; i++) {
                if (topic->partitions[i].writer == site)
                    end_reign(site, topic, i);
            }
        }
    }
}
