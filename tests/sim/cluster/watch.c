#include "sim/cluster/watch.h"
#include "sim/cluster/autopsy.h"

#include "broker/produce/marks.h"
#include "cluster/consensus_parts.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/reigns.h"

#define SHORT_RUN 48
#define LONG_RUN 2000
#define WHOLE_RUN 100000

static _Atomic uint64_t *counts;

void watch_begin(void)
{
    counts = seeds_share(SIGHT_COUNT * sizeof *counts);
}

void watch_count(enum sight sight)
{
    counts[sight]++;
}

void watch_add(enum sight sight, uint64_t count)
{
    if (count)
        counts[sight] += count;
}

static const struct {
    const char *name;
    uint64_t mixed_seeds; /* Within so many, the mixed scenario must reach it. */
} sights[SIGHT_COUNT] = {
    [SIGHT_ACCEPTED] = {"accepted produces", SHORT_RUN},
    [SIGHT_NO_SPACE] = {"produces refused for space", SHORT_RUN},
    [SIGHT_REROUTE] = {"rerouted messages", SHORT_RUN},
    [SIGHT_REPEATED_PARCEL] = {"repeated parcels", SHORT_RUN},
    [SIGHT_PARTLY_REPEATED_STEP] = {"partly repeated link steps", LONG_RUN},
    [SIGHT_SNAPSHOT_INSTALL] = {"installed snapshots", SHORT_RUN},
    [SIGHT_MOVE] = {"moves", SHORT_RUN},
    [SIGHT_ABORTED_MOVE] = {"aborted moves", LONG_RUN},
    [SIGHT_FORCED_MOVE] = {"forced moves", WHOLE_RUN},
    [SIGHT_COPY_BEHIND] = {"copies too far behind to take over", NEVER},
    [SIGHT_QUARANTINE] = {"quarantines", LONG_RUN},
    [SIGHT_REMADE_TOPIC] = {"topics made again", SHORT_RUN},
    [SIGHT_REMOVED_MEMBER] = {"removed members", LONG_RUN},
    [SIGHT_TOO_FEW] = {"produces refused below the floor", SHORT_RUN},
    [SIGHT_NO_LEADER] = {"produces refused for want of a leader", SHORT_RUN},
    [SIGHT_IN_DOUBT] = {"produces in doubt", SHORT_RUN},
    [SIGHT_PROVISIONAL] = {"produces accepted by the leader alone", SHORT_RUN},
    [SIGHT_ELECTION] = {"elections", SHORT_RUN},
    [SIGHT_YIELD] = {"yields", SHORT_RUN},
    [SIGHT_TWO_LEADERS] = {"elections that the last leader did not know of", LONG_RUN},
    [SIGHT_DEPOSED] = {"deposed leaders that clients went on asking", NEVER},
    [SIGHT_STRANDED] = {"leaders that lost only their followers", NEVER},
    [SIGHT_HANDED_OVER] = {"leaders that handed over in a rolling restart", NEVER},
    [SIGHT_FIRM_ACK] = {"acks that had to outlast an election", SHORT_RUN},
    [SIGHT_TRUNCATION] = {"truncations", SHORT_RUN},
    [SIGHT_DIVERGENT_TAILS] = {"pairs of leaders that died with tails of their own", NEVER},
    [SIGHT_LOST_TAIL] = {"last copies in sync that lost committed records", NEVER},
    [SIGHT_STRAGGLER] = {"copies that were behind, and the only ones in reach", NEVER},
    [SIGHT_OUTDATED] = {"leaders lost after acks below the floor", NEVER},
    [SIGHT_BROKEN_MOVE] = {"moves of a copy that lost an end", NEVER},
    [SIGHT_NOTICED_DAMAGE] = {"nodes that found their files damaged", NEVER},
    [SIGHT_REPAIR] = {"repaired records", LONG_RUN},
    [SIGHT_PROMOTION] = {"promotions by hand", LONG_RUN},
    [SIGHT_CHANGED_COPIES] = {"changes of replicas", SHORT_RUN},
    [SIGHT_COMPARED_COPY] = {"copies compared with another", SHORT_RUN},
    [SIGHT_GIVEN_BACK] = {"leases given back to a new owner", NEVER},
    [SIGHT_DUPLICATE] = {"jobs that were sent again, and known", SHORT_RUN},
    [SIGHT_CAME_DUE] = {"deliveries of scheduled jobs", SHORT_RUN},
    [SIGHT_DEAD_LETTER] = {"dead letters", SHORT_RUN},
    [SIGHT_REDRIVEN] = {"dead letters that came back", SHORT_RUN},
    [SIGHT_BROKEN_REWRITE] = {"faults during a rewrite", NEVER},
    [SIGHT_COMPACTED] = {"messages that compaction had removed", SHORT_RUN},
    [SIGHT_EXPIRED_TOMBSTONE] = {"messages whose tombstone had expired", SHORT_RUN},
    [SIGHT_READ_PACK] = {"packs that were read back", SHORT_RUN},
    [SIGHT_READ_OBJECT] = {"objects that were read back", SHORT_RUN},
    [SIGHT_FALSE_UPLOAD] = {"uploads that only seemed to succeed", LONG_RUN},
    [SIGHT_SWEEP] = {"offloaded logs that were trimmed", SHORT_RUN},
    [SIGHT_SCRUBBED] = {"followers whose rot was repaired", NEVER},
    [SIGHT_ROTTEN_SOURCE] = {"rewrites whose source rotted", NEVER},
    [SIGHT_CLEARED] = {"objects of deleted topics", NEVER},
    [SIGHT_SEALED] = {"sealed messages", SHORT_RUN},
    [SIGHT_ERASED_KEY] = {"erased data keys", SHORT_RUN},
    [SIGHT_ERASED_MESSAGE] = {"erased messages of families", LONG_RUN},
    [SIGHT_PAUSED_GROUP] = {"pauses of a group", SHORT_RUN},
    [SIGHT_SEEK] = {"seeks", SHORT_RUN},
    [SIGHT_CEILING] = {"produces refused at a ceiling", LONG_RUN},
    [SIGHT_AGED] = {"messages that were trimmed by age", LONG_RUN},
    [SIGHT_PINNED_MOVE] = {"moves by hand", SHORT_RUN},
    [SIGHT_ORDER] = {"orders accepted over HTTP", SHORT_RUN},
    [SIGHT_MISFIT] = {"orders refused by the schema", SHORT_RUN},
    [SIGHT_WIDENED] = {"widened schemas", SHORT_RUN},
    [SIGHT_MAPPED] = {"orders published through a mapping", SHORT_RUN},
    [SIGHT_OVER_QUOTA] = {"orders refused by a quota", SHORT_RUN},
    [SIGHT_ENDED_LOGIN] = {"logins refused after their end", SHORT_RUN},
    [SIGHT_TLS_ANSWER] = {"answers inside TLS", LONG_RUN},
    [SIGHT_CERTIFICATE] = {"logins by a certificate", LONG_RUN},
    [SIGHT_JWT] = {"logins by a JWT", SHORT_RUN},
    [SIGHT_EXPIRED_LOGIN] = {"tokens and JWTs refused after their time", LONG_RUN},
    [SIGHT_WITHDRAWN_KEY] = {"JWTs refused after their key was withdrawn", LONG_RUN},
    [SIGHT_EXPORTED] = {"orders at the remote", SHORT_RUN},
    [SIGHT_STRAY_EXPORT] = {"batches that reached the remote after their sender gave up",
                            SHORT_RUN},
    [SIGHT_BACKUP] = {"backups through faults", SHORT_RUN},
    [SIGHT_BROKEN_BACKUP] = {"backups that failed or were killed", LONG_RUN},
    [SIGHT_RESUMED_RESTORE] = {"restores that were run again", LONG_RUN},
    [SIGHT_RESTORED] = {"restored messages of families", SHORT_RUN},
    [SIGHT_CRASH] = {"crashes", SHORT_RUN},
    [SIGHT_BLACKOUT] = {"power cuts on all nodes", SHORT_RUN},
    [SIGHT_BROKEN_RECOVERY] = {"power cuts during recovery", SHORT_RUN},
    [SIGHT_UNSYNCED_BYTES] = {"starts on unsynced bytes", SHORT_RUN},
    [SIGHT_FAILED_SYNC] = {"nodes that stopped for a failed sync", SHORT_RUN},
    [SIGHT_STOP] = {"orderly stops", SHORT_RUN},
    [SIGHT_PAUSE] = {"pauses of a node", SHORT_RUN},
    [SIGHT_CUT] = {"cuts of the network", SHORT_RUN},
    [SIGHT_BROKEN_CHANNEL] = {"broken channels", SHORT_RUN},
    [SIGHT_SLOW_DISK] = {"slow disks", SHORT_RUN},
    [SIGHT_HUNG_DISK] = {"hung disks", SHORT_RUN},
    [SIGHT_FULL_DISK] = {"full disks", SHORT_RUN},
    [SIGHT_NO_DESCRIPTORS] = {"shortages of descriptors", SHORT_RUN},
    [SIGHT_CLOCK_STEP] = {"steps of a wall clock", SHORT_RUN},
    [SIGHT_SECOND_PROCESS] = {"second processes on a directory", SHORT_RUN},
    [SIGHT_NEWER_FORMAT] = {"starts on a newer format", SHORT_RUN},
    [SIGHT_CHECK] = {"checks of a stopped node", SHORT_RUN},
    [SIGHT_OFFLINE_REPAIR] = {"repairs of a stopped node", LONG_RUN},
    [SIGHT_BAD_CLIENTS] = {"spells of slow or deaf clients", SHORT_RUN},
    [SIGHT_SLOW_REQUEST] = {"slow requests that were served", SHORT_RUN},
    [SIGHT_LATE_REQUEST] = {"slow requests that were timed out", SHORT_RUN},
    [SIGHT_DEAF_CLIENT] = {"deaf clients that were dropped", SHORT_RUN},
    [SIGHT_HELD_CLIENT] = {"waits for the memory of unread answers", LONG_RUN},
    [SIGHT_HANG_UP] = {"HTTP clients that hung up", SHORT_RUN},
    [SIGHT_DAMAGED_RELIC] = {"damaged records of a topic that began with one copy", LONG_RUN},
    [SIGHT_LOST_RELIC] = {"damaged records that no copy had", LONG_RUN},
    [SIGHT_WIPED_DISK] = {"wiped disks", SHORT_RUN},
    [SIGHT_DAMAGED_METADATA] = {"damaged metadata files", SHORT_RUN},
    [SIGHT_MISSING_METADATA] = {"deleted metadata files", SHORT_RUN},
    [SIGHT_STALE_METADATA] = {"metadata files that went back in time", LONG_RUN},
    [SIGHT_ROT] = {"damaged segments, packs and indexes", SHORT_RUN},
    [SIGHT_DAMAGED_CHECKPOINT] = {"damaged checkpoints", SHORT_RUN},
    [SIGHT_DAMAGED_JOURNAL] = {"damaged journals", SHORT_RUN},
    [SIGHT_MISDIRECTED_WRITE] = {"misdirected writes", SHORT_RUN},
    [SIGHT_FORGETFUL_DISK] = {"disks that went back in time", SHORT_RUN},
};

bool watch_report(uint64_t mixed_seeds)
{
    bool has_all = true;
    for (int sight = 0; sight < SIGHT_COUNT; sight++) {
        uint64_t count = counts[sight];
        bool is_due = mixed_seeds ? sights[sight].mixed_seeds <= mixed_seeds : sight < SIGHT_SEALED;
        if (is_due || count)
            print_message("%10" PRIu64 " %s\n", count, sights[sight].name);
        has_all &= !is_due || count > 0;
    }
    return has_all;
}

static void watch_leader(const struct site *site)
{
    const struct consensus *consensus = site->machine.node->consensus;
    const struct raft_log *log = &consensus->log;
    uint64_t last_term = raft_log_last_index(log) > log->snapshot.index
                             ? ARRAY_LAST(&log->entries)->term
                             : log->snapshot.term;
    EXPECT(!consensus_status(consensus).is_leader || consensus->raft.configuration.n == 1 ||
               last_term == log->term,
           "%s leads Raft without an entry of its own", site->name);
}

void watch_site(struct site *site)
{
    const struct node *node = site->machine.node;
    if (node->consensus->install_write > site->seen_install) {
        site->seen_install = node->consensus->install_write;
        watch_count(SIGHT_SNAPSHOT_INSTALL);
    }
    site->has_joined |= node->cluster.has_checked_in;
    autopsy_follow(site);
    watch_leader(site);
    reigns_watch(site);
    if (site->world->queue)
        queue_watch(site);
}

void watch_end(struct site *site)
{
    EXPECT(!machine_logged(&site->machine, "metadata contradicts"),
           "%s has committed other metadata than its leader", site->name);
    const struct node *node = site->machine.node;
    counts[SIGHT_MOVE] += node->moves.completed;
    counts[SIGHT_FORCED_MOVE] += node->moves.forced;
    counts[SIGHT_REPAIR] += node->broker.repaired_records;
    faults_note_lone_files(site);
    reigns_end(site);
    if (site->world->relics)
        relics_note_log(site);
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
