#include "broker/share.h"

#include "base/memory.h"
#include "broker/broker.h"
#include "broker/consume.h"
#include "broker/lead.h"

static struct broker *broker_of(const struct share *share)
{
    return share->group->topic->broker;
}

static void on_expiry(struct timer *timer)
{
    struct share *share = CONTAINER_OF(timer, struct share, expiry);
    struct broker *broker = broker_of(share);
    timers_set(&broker->timers, timer, leases_expire(&share->leases, host_steady_ms(broker->host)));
    leases_shrink(&share->leases);
    consume_wake(share->group);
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

void share_free(struct share *share)
{
    timers_cancel(&broker_of(share)->timers, &share->expiry);
    leases_free(&share->leases);
    free(share);
}

/* A deadline one visibility timeout from now, which the share's timer will not sleep through. */
static uint64_t arm_deadline(struct share *share, uint64_t now_ms)
{
    /* `now_ms` is rounded down, and a lease must not end early. */
    uint64_t deadline_ms = now_ms + 1 + share->group->topic->config->settings[TOPIC_VISIBILITY_MS];
    if (!share->expiry.place || deadline_ms < share->expiry.deadline_ms)
        timers_set(&broker_of(share)->timers, &share->expiry, deadline_ms);
    return deadline_ms;
}

static void journal_offset(struct share *share, enum change_kind kind, uint64_t offset,
                           uint32_t deliveries, uint64_t now_ms)
{
    struct broker *broker = broker_of(share);
    broker_mark_changed(broker, share->partition);
    struct change change = {
        .kind = kind,
        .partition = share->partition->log.id,
        .range = {share->group->id, offset, 1, deliveries},
    };
    lead_tell(share->partition, &change);
    /* A journal that is stuck on a full disk must not eat the memory. Without these entries a crash
     * only delivers again, and the next checkpoint has the state anyway. */
    if (broker->journal.held_bytes <= 4 * broker->limits.buffer_bytes)
        journal_buffer_add_range(&broker->journal, &change, now_ms);
}

void share_grant(struct share *share, const struct message *message, uint64_t now_ms)
{
    leases_grant(&share->leases, message->handle.offset, message->handle.nonce,
                 arm_deadline(share, now_ms));
    journal_offset(share, CHANGE_DELIVERED, message->handle.offset, message->deliveries, now_ms);
    share->consumed_messages++;
    share->consumed_bytes += message->record.payload.size;
}

void share_skip_damaged(struct share *share, uint64_t first, uint64_t end)
{
    struct host *host = broker_of(share)->host;
    uint64_t skipped = leases_skip(&share->leases, first, end);
    share->skipped_damaged += skipped;
    LOG(host->logger, ERROR, "skipped damaged messages",
        LOG_TEXT("topic", share->group->topic->config->name),
        LOG_NUMBER("partition", share->partition->log.id.index), LOG_NUMBER("offset", first),
        LOG_NUMBER("count", skipped));
}

bool broker_settle(struct broker *broker, uint64_t topic_id, struct receipt_handle handle,
                   enum settle_action action)
{
    struct topic *topic = broker_topic(broker, topic_id);
    if (!topic || handle.partition >= topic->partitions.count ||
        !partition_takes_writes(topic->partitions.items[handle.partition]))
        return false;
    struct share *share = topic->group.shares.items[handle.partition];
    uint64_t now_ms = host_steady_ms(broker->host);
    struct lease *lease = leases_find_held(&share->leases, handle.offset, handle.nonce, now_ms);
    if (!lease)
        return false;

    switch (action) {
    case SETTLE_EXTEND:
        leases_extend(&share->leases, lease, arm_deadline(share, now_ms));
        topic->group.extends++;
        return true;
    case SETTLE_NACK:
        leases_release(&share->leases, lease);
        topic->group.nacks++;
        break;
    case SETTLE_UNDO:
        journal_offset(share, CHANGE_DELIVERED, handle.offset, --lease->deliveries, now_ms);
        leases_release(&share->leases, lease);
        break;
    case SETTLE_ACK:
        leases_settle(&share->leases, handle.offset, handle.offset + 1);
        journal_offset(share, CHANGE_SETTLED, handle.offset, 0, now_ms);
        break;
    }
    /* An ack too may free a message, by lifting a cap. */
    consume_wake(&topic->group);
    return true;
}

bool share_note_oldest(struct share *share)
{
    uint64_t frontier = leases_frontier(&share->leases);
    if (share->oldest_offset == frontier + 1 || frontier >= share->partition->log.high_watermark)
        return true;
    struct found found;
    enum lookup lookup = cold_look_up(&broker_of(share)->cold, share->partition, frontier, &found);
    if (lookup == LOOKUP_FOUND)
        share->oldest_time_ms = found.time_ms;
    if (lookup == LOOKUP_FOUND || lookup == LOOKUP_LOST)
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
    uint64_t wall_ms = broker->host->wall_ms(broker->host);
    return wall_ms > time_ms ? wall_ms - time_ms : 0;
}
