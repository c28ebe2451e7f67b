/* share_state.c: a share as a list of changes, and back. */
#include "broker/broker.h"
#include "broker/dead_letters.h"
#include "broker/group.h"
#include "broker/share.h"

static void describe_range(struct buffer *out, const struct share *share, enum change_kind kind,
                           struct run run)
{
    if (run.first < run.end)
        change_put(out, &(struct change){kind, share->partition->log.id,
                                         .range = {share->group->id, run.first, run.end - run.first,
                                                   run.deliveries}});
}

static void describe_entry(struct buffer *out, const struct share *share, const struct lease *lease)
{
    struct host *host = share->group->topic->broker->host;
    struct change change = {
        CHANGE_HELD, share->partition->log.id,
        .lease = {share->group->id, lease->offset, .reason = lease_reason(lease)}};
    if (lease->state == LEASE_LEAVING) {
        change.kind = CHANGE_LEAVING;
        change.lease.parting = lease->note->parting;
    } else if (lease->state == LEASE_WAITING) {
        uint64_t now_ms = host_steady_ms(host);
        change.lease.until_ms = host->wall_ms(host) + MAX(lease->deadline_ms, now_ms) - now_ms;
    } else if (!lease->note) {
        return;
    }
    change_put(out, &change);
}

void share_describe(const struct share *share, struct buffer *out)
{
    if (share->seek_id || share->parting_number)
        change_put(out, &(struct change){CHANGE_POSITION, share->partition->log.id,
                                         .lease = {share->group->id, .seek_id = share->seek_id,
                                                   .parting.number = share->parting_number}});
    uint64_t described = 0;
    for (struct run owed; leases_owed_from(&share->leases, described, &owed);
         described = owed.end) {
        const struct lease *lease = leases_find(&share->leases, owed.first);
        describe_range(out, share, CHANGE_SETTLED, (struct run){described, owed.first, 0});
        if (owed.deliveries || lease)
            describe_range(out, share, CHANGE_DELIVERED, owed);
        if (lease)
            describe_entry(out, share, lease);
    }
    describe_range(out, share, CHANGE_SETTLED, (struct run){described, share->leases.next, 0});
}

static void restore_deliveries(struct leases *leases, const struct change *change)
{
    for (uint64_t i = 0; i < change->range.count; i++) {
        struct lease *lease = leases_open(leases, change->range.first + i);
        if (!lease)
            continue;
        lease->deliveries = (uint32_t)change->range.deliveries;
        if (lease->state != LEASE_READY)
            leases_set(leases, lease, LEASE_READY, 0);
    }
}

static void restore_entry(struct share *share, const struct change *change)
{
    struct host *host = share->group->topic->broker->host;
    struct lease *lease = leases_open(&share->leases, change->lease.offset);
    share->parting_number = MAX(share->parting_number, change->lease.parting.number);
    if (!lease)
        return;
    lease_annotate(lease, change->lease.parting, change->lease.reason);
    uint64_t wall_ms = host->wall_ms(host);
    if (change->kind == CHANGE_LEAVING)
        dead_letters_enlist(share, lease);
    else if (change->lease.until_ms > wall_ms)
        share_time(share, lease, LEASE_WAITING, host_steady_ms(host),
                   MIN(change->lease.until_ms - wall_ms, HOLD_MS_MAX));
    else
        leases_set(&share->leases, lease, LEASE_READY, 0);
}

void share_restore(struct partition *partition, const struct change *change)
{
    bool is_range = change->kind == CHANGE_SETTLED || change->kind == CHANGE_DELIVERED;
    struct group *group =
        group_ensure(partition->topic, is_range ? change->range.group : change->lease.group);
    struct share *share = group->shares.items[partition->log.id.index];
    if (change->kind == CHANGE_SETTLED) {
        leases_settle(&share->leases, change->range.first,
                      change->range.first + change->range.count);
    } else if (change->kind == CHANGE_DELIVERED) {
        restore_deliveries(&share->leases, change);
    } else if (change->kind == CHANGE_POSITION) {
        share_reset(share);
        share->seek_id = change->lease.seek_id;
        share->parting_number = MAX(share->parting_number, change->lease.parting.number);
        leases_settle(&share->leases, 0, change->lease.offset);
    } else {
        restore_entry(share, change);
    }
}
