#include "sim/cluster/watch.h"

#include "broker/marks.h"
#include "cluster/consensus_parts.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/reigns.h"

static uint64_t counts[SIGHT_COUNT];

void watch_count(enum sight sight)
{
    counts[sight]++;
}

void watch_add(enum sight sight, uint64_t count)
{
    counts[sight] += count;
}

bool watch_report(void)
{
    static const char *const names[SIGHT_COUNT] = {
        [SIGHT_ACCEPTED] = "accepted produces",
        [SIGHT_NO_SPACE] = "produces refused for space",
        [SIGHT_REROUTE] = "rerouted messages",
        [SIGHT_REPEATED_PARCEL] = "repeated parcels",
        [SIGHT_PARTLY_REPEATED_STEP] = "partly repeated link steps",
        [SIGHT_SNAPSHOT_INSTALL] = "installed snapshots",
        [SIGHT_MOVE] = "moves",
        [SIGHT_ABORTED_MOVE] = "aborted moves",
        [SIGHT_FORCED_MOVE] = "forced moves",
        [SIGHT_COPY_BEHIND] = "copies too far behind to take over",
        [SIGHT_QUARANTINE] = "quarantines",
        [SIGHT_REMADE_TOPIC] = "topics made again",
        [SIGHT_REMOVED_MEMBER] = "removed members",
        [SIGHT_TOO_FEW] = "produces refused below the floor",
        [SIGHT_NO_LEADER] = "produces refused for want of a leader",
        [SIGHT_IN_DOUBT] = "produces in doubt",
        [SIGHT_PROVISIONAL] = "produces accepted by the leader alone",
        [SIGHT_ELECTION] = "elections",
        [SIGHT_YIELD] = "yields",
        [SIGHT_TWO_LEADERS] = "elections that the last leader did not know of",
        [SIGHT_DEPOSED] = "deposed leaders that clients went on asking",
        [SIGHT_STRANDED] = "leaders that lost only their followers",
        [SIGHT_HANDED_OVER] = "leaders that handed over in a rolling restart",
        [SIGHT_FIRM_ACK] = "acks that had to outlast an election",
        [SIGHT_TRUNCATION] = "truncations",
        [SIGHT_DIVERGENT_TAILS] = "pairs of leaders that died with tails of their own",
        [SIGHT_LOST_TAIL] = "last copies in sync that lost committed records",
        [SIGHT_STRAGGLER] = "copies that were behind, and the only ones in reach",
        [SIGHT_OUTDATED] = "leaders lost after acks below the floor",
        [SIGHT_BROKEN_MOVE] = "moves of a copy that lost an end",
        [SIGHT_NOTICED_DAMAGE] = "nodes that found their files damaged",
        [SIGHT_REPAIR] = "repaired records",
        [SIGHT_PROMOTION] = "promotions by hand",
        [SIGHT_CHANGED_COPIES] = "changes of replicas",
        [SIGHT_COMPARED_COPY] = "copies compared with another",
        [SIGHT_GIVEN_BACK] = "leases given back to a new owner",
        [SIGHT_DUPLICATE] = "jobs that were sent again, and known",
        [SIGHT_CAME_DUE] = "deliveries of scheduled jobs",
        [SIGHT_DEAD_LETTER] = "dead letters",
        [SIGHT_REDRIVEN] = "dead letters that came back",
        [SIGHT_BROKEN_REWRITE] = "faults during a rewrite",
        [SIGHT_COMPACTED] = "messages that compaction had removed",
        [SIGHT_EXPIRED_TOMBSTONE] = "messages whose tombstone had expired",
        [SIGHT_READ_PACK] = "packs that were read back",
        [SIGHT_READ_OBJECT] = "objects that were read back",
        [SIGHT_FALSE_UPLOAD] = "uploads that only seemed to succeed",
        [SIGHT_SWEEP] = "offloaded logs that were trimmed",
        [SIGHT_SCRUBBED] = "followers whose rot was repaired",
        [SIGHT_ROTTEN_SOURCE] = "rewrites whose source rotted",
        [SIGHT_CLEARED] = "objects of deleted topics",
    };
    bool has_all = true;
    for (int sight = 0; sight < SIGHT_COUNT; sight++) {
        print_message("%10" PRIu64 " %s\n", counts[sight], names[sight]);
        has_all &= counts[sight] > 0;
    }
    return has_all;
}

void watch_site(struct site *site)
{
    const struct node *node = site->machine.node;
    if (node->consensus->install_write > site->seen_install) {
        site->seen_install = node->consensus->install_write;
        watch_count(SIGHT_SNAPSHOT_INSTALL);
    }
    reigns_watch(site);
    if (site->world->queue)
        queue_watch(site);
}

void watch_end(struct site *site)
{
    const struct node *node = site->machine.node;
    counts[SIGHT_MOVE] += node->moves.completed;
    counts[SIGHT_FORCED_MOVE] += node->moves.forced;
    reigns_end(site);
    if (site->world->queue)
        queue_watch_end(site);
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
    codec_below(&codec, 0, ACKS_COUNT);
    const struct partition *partition = site_partition(site, id);
    if (!partition || !partition_takes_writes(partition))
        return;
    uint64_t reached = marks_reached(partition, numbering.stream);
    struct buffer batches = {(char *)codec.in.data, codec.in.size, codec.in.size};
    if (reached >= numbering.end)
        watch_count(SIGHT_REPEATED_PARCEL);
    else if (numbering.distances.size && !marks_are_all_fresh(&batches, &numbering, reached))
        watch_count(SIGHT_PARTLY_REPEATED_STEP);
}
