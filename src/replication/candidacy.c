/* candidacy.c: what a copy says of itself in a change of leader: how far it reaches, that it would
 * do better than a stranded leader, or that the last leader must have stopped. */
#include "broker/copies/epochs.h"
#include "broker/groups/group.h"
#include "meta/placement.h"
#include "replication/parts.h"

/* Two heartbeats. A copy that was only paused has answered one by the time it could bid. */
#define LEADER_SILENCE_MS 500

static bool would_do_better(struct replicator *replicator, const struct partition *partition,
                            const struct placement *placement, uint64_t now_ms)
{
    const struct cluster *cluster = replicator->cluster;
    uint64_t heard_ms = contact_ensure(replicator->broker, placement->owner)->answered_ms;
    uint32_t in_reach = 0;
    COPIES_EACH (copy, &placement->copies)
        in_reach += copy->member != placement->owner && cluster_hears_from(cluster, copy->member);
    return !cluster->is_leaving && now_ms >= heard_ms + LEADER_SILENCE_MS &&
           in_reach >= copies_commit_floor(&placement->copies, partition->topic->config);
}

/* False while it has nothing to say. */
static bool speak(struct replicator *replicator, struct partition *partition,
                  struct copy_change *change, uint64_t now_ms)
{
    struct broker *broker = replicator->broker;
    const struct placement *placement = placement_of(broker->catalogue, partition->log.id);
    if (!placement)
        return false;
    const struct copies *copies = &placement->copies;
    *change =
        (struct copy_change){COPY_TIP, partition->log.id, copies->epoch, .member = broker->self};
    if (copies->is_leaderless) {
        change->lacking = partition->is_damaged;
        change->tip = epochs_tip(&partition->log);
        change->revision = partition->revision;
        /* A copy that won by an unsynced tail could lose it, and still count as a witness. */
        return partition->succession.tip_sequence <= broker->journal.durable_sequence;
    }
    if (copies->is_stranded) {
        change->kind = COPY_ELECT;
        change->basis = copies->version;
        return would_do_better(replicator, partition, placement, now_ms);
    }
    change->kind = COPY_UNRIVALLED;
    if (now_ms < partition->succession.quiet_until_ms)
        return false;
    groups_wake(partition->topic);
    return true;
}

void candidacies_report(struct replicator *replicator, struct copy_report *report, uint64_t now_ms)
{
    LIST_EACH (link, &replicator->broker->unreported) {
        struct copy_change change;
        if (speak(replicator, CONTAINER_OF(link, struct partition, succession.unreported), &change,
                  now_ms) &&
            report && report->count < COPY_CHANGES_MAX)
            report_add(report, change);
    }
}
