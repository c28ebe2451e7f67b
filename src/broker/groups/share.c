#include "broker/groups/share.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/copies/lead.h"
#include "broker/groups/consume.h"
#include "broker/groups/dead_letters.h"
#include "broker/groups/outcome.h"
#include "broker/groups/triage.h"
#include "broker/links/shipment.h"

static struct broker *broker_of(const struct share *share)
{
    return share->group->topic->broker;
}

static void on_expiry(struct timer *timer)
{
    struct share *share = CONTAINER_OF(timer, struct share, expiry);
    outcome_expire(share);
    dead_letters_wake(share);
}

struct share *share_new(struct group *group, struct partition *partition)
{
    struct share *share = NEW(struct share);
    share->group = group;
    share->partition = partition;
    share->expiry.fire = on_expiry;
    list_init(&share->pinned.commands);
    return share;
}

void share_reset(struct share *share)
{
    timers_cancel(&broker_of(share)->timers, &share->expiry);
    leases_free(&share->leases);
    triage_free(share);
    shipment_disown(share->shipment);
    ARRAY_FREE(&share->partings);
    list_remove(&share->parting);
    share->seek_id = share->oldest_offset = share->oldest_time_ms = 0;
}

void share_free(struct share *share)
{
    share_reset(share);
    free(share);
}

void share_seek(struct share *share, struct position position)
{
    const struct log *log = &share->partition->log;
    /* Only an accepted loss leaves a position beyond the end. */
    uint64_t offset = MAX(MIN(position.offset, log->next_offset), log->start_offset);
    struct change change = {CHANGE_POSITION, log->id,
                            .lease = {share->group->id, offset, .seek_id = position.seek_id,
                                      .parting.number = share->parting_number}};
    broker_record(share->partition, &change);
    share_apply(share->partition, &change);
    consume_wake(share->group);
}

void share_look_by(struct share *share, uint64_t deadline_ms)
{
    if (!share->expiry.place || deadline_ms < share->expiry.deadline_ms)
        timers_set(&broker_of(share)->timers, &share->expiry, deadline_ms);
}

void share_time(struct share *share, struct lease *lease, enum lease_state state, uint64_t now_ms,
                uint64_t span_ms)
{
    /* `now_ms` is rounded down, and neither a lease nor a delay may end early. */
    uint64_t deadline_ms = now_ms + 1 + span_ms;
    share_look_by(share, deadline_ms);
    leases_set(&share->leases, lease, state, deadline_ms);
}

void share_record(struct share *share, const struct change *change, uint64_t now_ms)
{
    struct broker *broker = broker_of(share);
    bool is_dropped = broker_drops_lease_changes(broker);
    if (is_dropped)
        share->partition->journal_gaps = (1U << CHECKPOINT_SLOTS) - 1;
    broker_mark_changed(broker, share->partition);
    lead_tell(share->partition, change);
    if (is_dropped)
        return;
    if (change->kind == CHANGE_HELD)
        journal_buffer_add_lingering(&broker->journal, change, now_ms);
    else
        journal_buffer_add_range(&broker->journal, change, now_ms);
}

static void record_offset(struct share *share, enum change_kind kind, uint64_t offset,
                          uint32_t deliveries, uint64_t now_ms)
{
    share_record(share,
                 &(struct change){kind, share->partition->log.id,
                                  .range = {share->group->id, offset, 1, deliveries}},
                 now_ms);
}

void share_grant(struct share *share, const struct message *message, const struct terms *terms)
{
    const struct record *record = &message->record;
    struct lease *lease =
        leases_grant(&share->leases, message->handle.offset, message->handle.nonce);
    if (share->group->topic->config->is_ordered && record->key.size && !lease->key)
        lease->key = digest_of_key(broker_of(share), record->key);
    lease->accepted_ms = (int64_t)(terms->now_ms - terms->wall_ms + message->time_ms) | 1;
    share_time(share, lease, LEASE_HELD, terms->now_ms, terms->visibility_ms);
    record_offset(share, CHANGE_DELIVERED, message->handle.offset, message->deliveries,
                  terms->now_ms);
    rate_add(&share->lease_rate, 1, terms->now_ms);
    share->consumed_messages++;
    share->consumed_bytes += record->payload.size;
}

void share_release(struct share *share, struct lease *lease, uint64_t now_ms)
{
    record_offset(share, CHANGE_DELIVERED, lease->offset, lease->deliveries, now_ms);
    leases_set(&share->leases, lease, LEASE_READY, 0);
}

void share_settle(struct share *share, uint64_t offset, uint64_t key, uint64_t now_ms)
{
    leases_settle(&share->leases, offset, offset + 1);
    record_offset(share, CHANGE_SETTLED, offset, 0, now_ms);
    uint64_t next = key ? keys_release(&share->keys, key, offset) : UINT64_MAX;
    if (next == UINT64_MAX)
        return;
    leases_unpark(&share->leases, next, next + 1);
    share->judged_end = MIN(share->judged_end, next);
    consume_wake(share->group);
}

void share_trim(struct share *share, uint64_t start_offset)
{
    uint64_t count = leases_settle(&share->leases, 0, start_offset);
    share->expired_unacked += share->group->entry ? count : 0;
    if (count)
        triage_forget_keys(share);
    consume_wake(share->group);
}

void share_pass_gone(struct share *share, uint64_t offset, uint64_t end, uint64_t now_ms)
{
    struct leases *leases = &share->leases;
    const struct lease *lease = leases_find(leases, offset);
    if (lease) {
        share_settle(share, offset, lease->key, now_ms);
        return;
    }
    size_t next;
    ARRAY_SEARCH(next, &leases->entries, leases->entries.items[next].offset <= offset);
    end = MIN(end, share->partition->log.high_watermark);
    if (next < leases->entries.count)
        end = MIN(end, leases->entries.items[next].offset);
    leases_settle(leases, offset, end);
    share_record(share,
                 &(struct change){CHANGE_SETTLED, share->partition->log.id,
                                  .range = {share->group->id, offset, end - offset, 0}},
                 now_ms);
}

void share_count(const struct share *share, uint64_t counts[static MESSAGE_STATES])
{
    const struct leases *leases = &share->leases;
    uint64_t blocked = share->keys.waiting_count;
    counts[MESSAGE_IN_FLIGHT] = leases->counts[LEASE_HELD] + leases->counts[LEASE_LEAVING];
    counts[MESSAGE_SCHEDULED] =
        leases->counts[LEASE_WAITING] + leases->parked.offset_count - blocked;
    counts[MESSAGE_BLOCKED] = blocked;
    counts[MESSAGE_READY] =
        leases_count_open(leases, MAX(share->partition->log.high_watermark, leases->next)) -
        counts[MESSAGE_IN_FLIGHT] - counts[MESSAGE_SCHEDULED] - blocked;
}

void share_skip_damaged(struct share *share, uint64_t first, uint64_t end)
{
    struct host *host = broker_of(share)->host;
    uint64_t skipped = leases_skip(&share->leases, first, end);
    share->skipped_damaged += skipped;
    triage_forget_keys(share);
    LOG(host->logger, ERROR, "skipped damaged messages",
        LOG_TEXT("topic", share->group->topic->config->name),
        LOG_NUMBER("partition", share->partition->log.id.index), LOG_NUMBER("offset", first),
        LOG_NUMBER("count", skipped));
}

bool share_note_oldest(struct share *share)
{
    uint64_t frontier = leases_frontier(&share->leases);
    if (share->oldest_offset == frontier + 1 || frontier >= share->partition->log.high_watermark)
        return true;
    struct found found;
    enum lookup lookup = cold_look_up(&broker_of(share)->cold, share->partition, frontier, &found);
    if (lookup_has_time(lookup))
        share->oldest_time_ms = found.time_ms;
    if (lookup_has_time(lookup) || lookup == LOOKUP_LOST)
        share->oldest_offset = frontier + 1;
    return lookup != LOOKUP_ON_DISK;
}

uint64_t share_oldest_age_ms(struct share *share)
{
    struct broker *broker = broker_of(share);
    uint64_t frontier = leases_frontier(&share->leases);
    const struct segment *segment = log_segment_from(&share->partition->log, frontier);
    if (!segment || frontier >= share->partition->log.high_watermark)
        return 0;
    if (frontier != segment->summary.base_offset && !share_note_oldest(share))
        cold_request(&broker->cold, share->partition, frontier);

    uint64_t time_ms = MAX(share->oldest_time_ms, segment->summary.first_time_ms);
    uint64_t wall_ms = host_wall_ms(broker->host);
    return wall_ms > time_ms ? wall_ms - time_ms : 0;
}
