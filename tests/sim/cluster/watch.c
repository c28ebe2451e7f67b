#include "sim/cluster/watch.h"

#include "broker/marks.h"
#include "cluster/consensus_parts.h"
#include "meta/placement.h"

static uint64_t counts[SIGHT_COUNT];

void watch_count(enum sight sight)
{
    counts[sight]++;
}

bool watch_report(void)
{
    static const char *const names[SIGHT_COUNT] = {
        "accepted produces",
        "produces refused for space",
        "rerouted messages",
        "repeated parcels",
        "partly repeated link steps",
        "installed snapshots",
        "moves",
        "aborted moves",
        "forced moves",
        "copies too far behind to take over",
        "quarantines",
        "topics made again",
        "removed members",
    };
    bool has_all = true;
    for (int sight = 0; sight < SIGHT_COUNT; sight++) {
        print_message("%10" PRIu64 " %s\n", counts[sight], names[sight]);
        has_all &= counts[sight] > 0;
    }
    return has_all;
}

static bool takes_writes(const struct site *site, struct partition_id id)
{
    const struct partition *partition =
        site_is_serving(site) ? broker_partition(&site->machine.node->broker, id) : NULL;
    return partition && partition_takes_writes(partition);
}

static void note_writer(struct site *site, struct ledger_topic *topic,
                        const struct partition *partition)
{
    struct world *world = site->world;
    struct partition_id id = partition->log.id;
    struct ledger_partition *known = &topic->partitions[id.index];
    if (known->writer == site && known->lineage == partition->lineage)
        return;
    world_trace(world, "%s takes writes for %u.%d/%u, from offset %" PRIu64 " in lineage %u",
                site->name, topic->family->name, topic->role, id.index, partition->log.next_offset,
                partition->lineage);
    EXPECT(partition->lineage >= known->lineage, "%s takes writes that another has taken over",
           site->name);
    SITES_EACH (other, world)
        EXPECT(other == site || !takes_writes(other, id), "both %s and %s take writes", site->name,
               other->name);
    /* A node that dies while it joins comes back as another, though it had nothing to lose. */
    if (partition->lineage > known->lineage && known->reign_tick) {
        const struct placement *placement = placement_of(&site->machine.node->catalogue, id);
        EXPECT(world->may_lose, "a loss is accepted without need");
        ledger_accept_loss(&world->ledger, topic, id.index,
                           partition->lineage == known->lineage + 1 ? placement->lineage_start : 0);
    }
    known->lineage = partition->lineage;
    known->writer = site;
    known->reign_tick = ++world->ledger.tick;
}

void watch_site(struct site *site)
{
    const struct node *node = site->machine.node;
    if (node->consensus->install_write > site->seen_install) {
        site->seen_install = node->consensus->install_write;
        watch_count(SIGHT_SNAPSHOT_INSTALL);
    }
    ARRAY_EACH (family, &site->world->ledger.families) {
        for (int role = 0; role < ROLES && !(*family)->is_ended; role++) {
            const struct topic *topic = broker_topic(&node->broker, (*family)->topics[role].id);
            for (size_t i = 0; topic && i < topic->partitions.count; i++) {
                if (partition_takes_writes(topic->partitions.items[i]))
                    note_writer(site, &(*family)->topics[role], topic->partitions.items[i]);
            }
        }
    }
}

void watch_end(struct site *site)
{
    const struct node *node = site->machine.node;
    struct ledger *ledger = &site->world->ledger;
    counts[SIGHT_MOVE] += node->moves.completed;
    counts[SIGHT_FORCED_MOVE] += node->moves.forced;
    ARRAY_EACH (family, &ledger->families) {
        for (int role = 0; role < ROLES; role++) {
            struct ledger_topic *topic = &(*family)->topics[role];
            for (uint32_t i = 0; i < PARTITIONS_MAX; i++) {
                if (topic->partitions[i].writer != site)
                    continue;
                ledger_lose_acks(ledger, topic, i, node->broker.journal.durable_sequence);
                topic->partitions[i].writer = NULL;
            }
        }
    }
}

void watch_frame(struct switchboard *board, size_t receiver, struct slice frame)
{
    const struct site *site = &CONTAINER_OF(board, struct world, board)->sites[receiver];
    struct codec codec = {.in = frame};
    struct wire_head head = {0};
    struct partition_id id = {0};
    struct numbering numbering = {0};
    wire_code_head(&codec, &head);
    if (head.kind != WIRE_PARCEL)
        return;
    codec_partition(&codec, &id);
    codec_id(&codec, &numbering.stream);
    codec_number(&codec, &numbering.end);
    codec_bytes(&codec, &numbering.distances);
    if (!takes_writes(site, id))
        return;
    uint64_t reached =
        marks_reached(broker_partition(&site->machine.node->broker, id), numbering.stream);
    struct buffer batches = {(char *)codec.in.data, codec.in.size, codec.in.size};
    if (reached >= numbering.end)
        watch_count(SIGHT_REPEATED_PARCEL);
    else if (numbering.distances.size && !marks_are_all_fresh(&batches, &numbering, reached))
        watch_count(SIGHT_PARTLY_REPEATED_STEP);
}
