/* reports.c: what this node tells the catalogue: as a leader, which followers are in sync and whom
 * it yields to; and what candidacy.c adds. One command has all that is due. */
#include "broker/groups/group.h"
#include "broker/produce/produce.h"
#include "replication/parts.h"

#define TICK_MS 50
/* A follower that is in reach leaves the in-sync set after this long without progress. */
#define STALL_MS 2500
#define RENEWAL_MS 500
/* A stranded leader leaves its followers this long to bid, before it serves without them. */
#define BIDDING_MS 1000

void report_add(struct copy_report *report, struct copy_change change)
{
    move_command_put_change(&report->changes, change);
    report->count++;
}

static void tend_session(struct follower *follower, uint64_t now_ms)
{
    struct lead *lead = follower->lead;
    if (follower->contact->is_down && follower->phase != SESSION_NONE)
        follower_end_session(follower);
    if (!follower->contact->is_down && follower->phase == SESSION_NONE &&
        now_ms >= follower->rest_ms)
        follower_begin_session(follower);

    /* A successor that it admits early would know nothing of the last leader's leases. */
    if (follower->has_state && follower->copy.standing != STANDING_IN_SYNC &&
        now_ms >= lead->partition->succession.quiet_until_ms)
        follower->is_joining = true;
    if (follower->is_joining && !follower->has_state && !lead->has_proposed) {
        follower->is_joining = false;
        lead_advance(lead);
    }
}

/* Whether the copies that it has lost might commit without it, as it cannot without them. */
static bool is_stranded(const struct lead *lead)
{
    uint32_t floor = copies_commit_floor(&lead->copies, lead->partition->topic->config);
    uint32_t in_reach = 1;
    bool has_bidder = false;
    ARRAY_EACH (follower, &lead->followers) {
        in_reach += !(*follower)->contact->is_down;
        has_bidder |=
            (*follower)->contact->is_down && copies_trust(&lead->copies, &(*follower)->copy);
    }
    return has_bidder && in_reach < floor && lead->followers.count >= floor;
}

static void note_stranding(struct cluster *cluster, struct lead *lead, uint64_t now_ms)
{
    if (!lead->copies.is_stranded) {
        lead->stranded_ms = 0;
    } else if (!lead->stranded_ms) {
        lead->stranded_ms = now_ms;
        cluster_hand_over(cluster); /* Bids go through Raft's leader, which they must reach. */
    }
}

/* Consumers wait for a copy that could succeed, so one that is away must lose that right. */
static bool holds_up_consumers(const struct follower *follower, const struct copy_change *change,
                               uint64_t now_ms)
{
    const struct lead *lead = follower->lead;
    bool is_bidding =
        change->is_stranded && (!lead->stranded_ms || now_ms < lead->stranded_ms + BIDDING_MS);
    return copy_is_current(&follower->copy) && follower_oldest(follower).lease_ms != NEVER &&
           !is_bidding && now_ms >= lead->partition->succession.quiet_until_ms;
}

/* An election need not wait for a copy that has left. So that may not leave with acks which this
 * disk is slow to take. One that is full must not stop the consumers who would free it. */
static bool may_have_more_acks(const struct follower *follower, uint64_t now_ms)
{
    const struct broker *broker = follower->lead->partition->topic->broker;
    uint64_t unsynced_ms = journal_buffer_lingering_ms(&broker->journal);
    return unsynced_ms < follower->stalled_ms && now_ms > unsynced_ms + LEASE_WINDOW_MS &&
           produce_has_disk_room(broker, 1);
}

static void judge(const struct follower *follower, struct copy_change *change, uint64_t now_ms)
{
    const struct copies *copies = &follower->lead->copies;
    uint32_t bit = 1U << (copies_find(copies, follower->copy.member) - copies->items);
    bool is_stalled = follower->stalled_ms != NEVER && now_ms >= follower->stalled_ms + STALL_MS;
    if (follower->is_lacking && follower->copy.standing >= STANDING_ELIGIBLE)
        change->lacking |= bit;
    else if (follower->copy.standing == STANDING_IN_SYNC &&
             (follower->contact->is_down || is_stalled))
        change->lagging |= may_have_more_acks(follower, now_ms) ? 0 : bit;
    else if (!copy_is_caught_up(&follower->copy) && follower_is_level(follower))
        change->caught_up |= bit;

    bool is_away = change->lagging & bit || !follower_counts(follower);
    if (is_away && holds_up_consumers(follower, change, now_ms))
        change->outdated |= bit;
}

/* Whatever else can happen to such a one attends to its lead again. */
static bool is_settled(const struct follower *follower)
{
    if (follower->contact->is_down)
        return follower->copy.standing < STANDING_ELIGIBLE && !follower->is_joining;
    return follower->has_state ? copy_is_caught_up(&follower->copy)
                               : follower->phase != SESSION_NONE && !follower_counts(follower) &&
                                     follower->copy.standing != STANDING_ELIGIBLE;
}

/* `report` is NULL while no command can be sent. */
static void tend(struct replicator *replicator, struct lead *lead, struct copy_report *report,
                 uint64_t now_ms)
{
    struct partition *partition = lead->partition;
    struct copy_change change = {COPY_REPORT, partition->log.id, .basis = lead->copies.version,
                                 .is_stranded = is_stranded(lead)};
    note_stranding(replicator->cluster, lead, now_ms);
    bool has_settled = !lead->has_proposed && !lead->copies.heir && !lead->yields_to &&
                       !replicator->cluster->is_leaving &&
                       now_ms >= partition->succession.quiet_until_ms;
    ARRAY_EACH (follower, &lead->followers) {
        tend_session(*follower, now_ms);
        judge(*follower, &change, now_ms);
        has_settled &= is_settled(*follower);
        if (report)
            report->needs_renewal |= (*follower)->copy.standing == STANDING_ELIGIBLE;
    }
    groups_wake(partition->topic);

    bool has_news = change.caught_up || change.lagging || change.lacking || change.outdated ||
                    change.is_stranded != lead->copies.is_stranded;
    if (yield_step(replicator->cluster, lead, now_ms))
        change = (struct copy_change){COPY_YIELD, change.partition, change.basis,
                                      .member = lead->yields_to};
    /* After one whose outcome is unknown, even an empty one settles the matter. */
    if (report && report->count < COPY_CHANGES_MAX &&
        (has_news || change.kind == COPY_YIELD || lead->has_proposed)) {
        lead->has_proposed = true;
        report_add(report, change);
    }
    if (has_settled && !has_news)
        list_remove(&lead->unsettled);
}

static void on_applied(struct proposal *proposal, enum meta_result result,
                       UNUSED const struct topic_config *topic)
{
    struct replicator *replicator = CONTAINER_OF(proposal, struct replicator, reporter.proposal);
    replicator->reporter.is_proposing = false;
    /* Any election that this node has not seen comes after its own command. */
    if (result == META_OK)
        replicator->broker->current_until_ms = replicator->reporter.proposed_ms + TRUST_MS;
}

static void propose(struct replicator *replicator, const struct copy_report *report,
                    uint64_t now_ms)
{
    struct reporter *reporter = &replicator->reporter;
    reporter->is_proposing = true;
    reporter->proposed_ms = now_ms;
    reporter->proposal.done = on_applied;
    consensus_propose(
        replicator->cluster->consensus,
        &(struct meta_command){META_CHANGE_COPIES, .move.changes = buffer_slice(&report->changes)},
        &reporter->proposal);
}

uint64_t reports_poll(struct replicator *replicator, uint64_t now_ms)
{
    struct broker *broker = replicator->broker;
    struct reporter *reporter = &replicator->reporter;
    if (list_is_empty(&broker->unsettled_leads) && list_is_empty(&broker->unreported)) {
        broker->has_lead_news = false;
        return NEVER;
    }
    /* News comes with every frame, and a pass over all that are unsettled may be long. */
    uint64_t due_ms =
        broker->has_lead_news ? reporter->tended_ms + 1 : reporter->tended_ms + TICK_MS;
    if (now_ms < due_ms)
        return due_ms;

    struct copy_report report = {0};
    bool may_propose =
        !reporter->is_proposing && consensus_status(replicator->cluster->consensus).leader;
    candidacies_report(replicator, may_propose ? &report : NULL, now_ms);
    LIST_EACH (link, &broker->unsettled_leads)
        tend(replicator, CONTAINER_OF(link, struct lead, unsettled), may_propose ? &report : NULL,
             now_ms);
    broker->has_lead_news = false;
    reporter->tended_ms = now_ms;
    if (report.count || (report.needs_renewal && now_ms >= reporter->proposed_ms + RENEWAL_MS))
        propose(replicator, &report, now_ms);
    buffer_free(&report.changes);
    return now_ms + TICK_MS;
}
