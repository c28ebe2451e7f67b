#include "cluster/elections.h"

#include "cluster/cluster.h"
#include "cluster/heirs.h"
#include "meta/members.h"

/* A channel that closes is dialled again within this. */
#define ABSENCE_MS 300
/* However many commands are applied meanwhile. */
#define WALK_EVERY_MS 100
#define TIP_PATIENCE_MS 1000
#define BALANCE_EVERY_MS 1000

struct ballot {
    const struct cluster *cluster;
    uint32_t present[MEMBERS_MAX];
    uint32_t wins[MEMBERS_MAX];
    size_t present_count;
    bool is_patient;
    bool is_waiting;
    struct buffer changes;
    size_t count;
};

/* The count, for a member that is absent. */
static size_t seat_of(const struct ballot *ballot, uint32_t member)
{
    size_t seat = 0;
    while (seat < ballot->present_count && ballot->present[seat] != member)
        seat++;
    return seat;
}

static bool is_present(const struct ballot *ballot, uint32_t member)
{
    return seat_of(ballot, member) < ballot->present_count;
}

/* One in sync before one that is only eligible, and among equals the one that has won least. */
static uint32_t best_trusted(const struct ballot *ballot, const struct copies *copies)
{
    const struct copy *best = NULL;
    COPIES_EACH (copy, copies) {
        if (!copies_trust(copies, copy) || !cluster_can_reach(ballot->cluster, copy->member))
            continue;
        if (!best || copy->standing > best->standing ||
            (copy->standing == best->standing && ballot->wins[seat_of(ballot, copy->member)] <
                                                     ballot->wins[seat_of(ballot, best->member)]))
            best = copy;
    }
    return best ? best->member : 0;
}

/* A lone candidate has no second witness, so it waits for any copy that might be fuller. */
static bool awaits_tips(struct ballot *ballot, const struct copies *copies)
{
    COPIES_EACH (copy, copies) {
        const struct member *member = members_get(ballot->cluster->catalogue, copy->member);
        if (copy->has_reported || !member || copy->standing == STANDING_NEW)
            continue;
        bool is_due = is_present(ballot, copy->member) && ballot->is_patient;
        ballot->is_waiting |= is_present(ballot, copy->member);
        if (is_due || (copies_count(copies, STANDING_ELIGIBLE) == 1 && !member->is_dead))
            return true;
    }
    return false;
}

static void decide(struct ballot *ballot, struct partition_id id, const struct placement *placement)
{
    const struct copies *copies = &placement->copies;
    if (!copies->is_leaderless && is_present(ballot, placement->owner))
        return;
    uint32_t winner = best_trusted(ballot, copies);
    if (!winner && copies->is_leaderless) {
        if (!copies->fullest)
            return;
        /* Without a winner the search begins anew, among those that are left. */
        winner = is_present(ballot, copies->fullest) ? copies->fullest : 0;
        if (winner && (!copies_may_lead(copies, winner) || awaits_tips(ballot, copies)))
            return;
    }
    if (winner)
        ballot->wins[seat_of(ballot, winner)]++;
    move_command_put_change(
        &ballot->changes, (struct copy_change){COPY_ELECT, id, copies->version, .member = winner});
    ballot->count++;
}

static void hold(struct ballot *ballot)
{
    ARRAY_EACH (topic, &ballot->cluster->catalogue->by_id.members) {
        const struct topic_entry *entry = *topic;
        for (uint32_t i = 0; topic_replicas(&entry->config) > 1 && i < entry->placements.count &&
                             ballot->count < COPY_CHANGES_MAX;
             i++)
            decide(ballot, (struct partition_id){entry->config.id, i}, &entry->placements.items[i]);
    }
}

static void on_applied(struct proposal *proposal, UNUSED enum meta_result result,
                       UNUSED const struct topic_config *topic)
{
    struct elections *elections = CONTAINER_OF(proposal, struct elections, proposal);
    elections->is_proposing = false;
    elections->walk_ms = 0;
}

static uint64_t call_roll(struct ballot *ballot)
{
    uint64_t roll = 0;
    MEMBERS_EACH (member, ballot->cluster->catalogue) {
        bool can_reach = cluster_can_reach(ballot->cluster, member->number);
        if (!can_reach && cluster_silence_ms(ballot->cluster, member->number) >= ABSENCE_MS)
            continue;
        ballot->present[ballot->present_count++] = member->number;
        roll += member->log_id + can_reach;
    }
    return roll;
}

void elections_poll(struct cluster *cluster, uint64_t now_ms)
{
    struct elections *elections = &cluster->controller.elections;
    uint64_t applied = *cluster->peers.applied;
    if (elections->is_proposing)
        return;
    struct ballot ballot = {cluster,
                            .is_patient = !elections->waiting_since_ms ||
                                          now_ms < elections->waiting_since_ms + TIP_PATIENCE_MS};
    uint64_t roll = call_roll(&ballot);
    if (applied != elections->applied)
        elections->walk_ms = MIN(elections->walk_ms, elections->walked_ms + WALK_EVERY_MS);
    if (roll != elections->roll || now_ms >= elections->walk_ms) {
        elections->walked_ms = now_ms;
        hold(&ballot);
        elections->roll = roll;
        elections->applied = applied;
        elections->walk_ms = ballot.is_waiting ? now_ms + TIP_PATIENCE_MS / 4 : NEVER;
        if (!ballot.is_waiting || !elections->waiting_since_ms)
            elections->waiting_since_ms = ballot.is_waiting ? now_ms : 0;
    }
    if (ballot.count == 0 && applied != elections->balanced_applied &&
        now_ms >= elections->balance_ms) {
        elections->balance_ms = now_ms + BALANCE_EVERY_MS;
        elections->balanced_applied = applied;
        heirs_name(cluster->catalogue, ballot.present, ballot.present_count, &ballot.changes);
    }
    if (ballot.changes.size) {
        elections->is_proposing = true;
        elections->proposal = (struct proposal){.done = on_applied, .is_leaders_own = true};
        consensus_propose(cluster->consensus,
                          &(struct meta_command){META_CHANGE_COPIES,
                                                 .move.changes = buffer_slice(&ballot.changes)},
                          &elections->proposal);
    }
    buffer_free(&ballot.changes);
}
