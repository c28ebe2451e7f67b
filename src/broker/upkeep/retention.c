#include "broker/upkeep/retention.h"

#include "broker/broker.h"
#include "broker/groups/group.h"
#include "broker/groups/share.h"
#include "broker/links/cursor.h"
#include "broker/log/flush.h"

void retention_trim(struct partition *partition, uint64_t start_offset)
{
    struct log *log = &partition->log;
    if (start_offset <= log->start_offset)
        return;
    log->start_offset = start_offset;
    partition->chores.shed_sequence = partition->topic->broker->journal.last_sequence;

    const struct segment *kept = log_segment_from(log, start_offset);
    flush_drop_segments(partition, 0,
                        kept ? (size_t)(kept - log->segments.items) : log->segments.count);
    PARTITION_SHARES_EACH (share, partition)
        share_trim(share, start_offset);
}

void retention_advance(struct partition *partition, uint64_t start_offset)
{
    if (start_offset <= partition->log.start_offset)
        return;
    struct change change = {
        .kind = CHANGE_TRIM, .partition = partition->log.id, .bounds.start_offset = start_offset};
    broker_record(partition, &change);
    retention_trim(partition, start_offset);
    links_wake(partition); /* The message that blocked a port may be gone. */
}

static bool applies(const struct partition *partition)
{
    return partition_is_owned(partition) && !topic_is_compacted(partition->topic->config) &&
           !catalogue_is_restoring(partition->topic->broker->catalogue);
}

static uint64_t retention_ms_of(const struct partition *partition)
{
    return applies(partition) ? partition->topic->config->settings[TOPIC_RETENTION_MS] : 0;
}

/* Messages from before this time may go; 0 if none may. */
static uint64_t cutoff_ms(const struct partition *partition, uint64_t wall_ms)
{
    uint64_t retention_ms = retention_ms_of(partition);
    return retention_ms && wall_ms > retention_ms ? wall_ms - retention_ms : 0;
}

/* A segment from before the retention was shortened can span far more than it. From this time on,
 * its old messages must not wait for its young ones. */
static uint64_t overdue_ms(const struct partition *partition)
{
    uint64_t retention_ms = retention_ms_of(partition);
    return partition->log.segments.items[0].summary.first_time_ms + retention_ms +
           retention_ms / 2 + 1;
}

uint64_t retention_due_ms(const struct partition *partition)
{
    uint64_t retention_ms = retention_ms_of(partition);
    if (retention_ms == 0 || partition->log.segments.count == 0)
        return NEVER;
    uint64_t expired_ms = partition->log.segments.items[0].summary.last_time_ms + retention_ms + 1;
    return MIN(expired_ms, overdue_ms(partition));
}

static void apply_age(struct partition *partition, uint64_t wall_ms)
{
    const struct log *log = &partition->log;
    uint64_t cutoff = cutoff_ms(partition, wall_ms);
    uint64_t start_offset = 0;
    ARRAY_EACH (segment, &log->segments) {
        if (segment->summary.last_time_ms >= cutoff ||
            segment->summary.end_offset > log->high_watermark)
            break;
        start_offset = segment->summary.end_offset;
    }
    retention_advance(partition, start_offset);
    if (cutoff && log_segment_from(log, log->start_offset) && wall_ms >= overdue_ms(partition))
        cold_request_time(&partition->topic->broker->cold, partition, cutoff);
}

static uint64_t owed_to_links(const struct partition *partition)
{
    uint64_t offset = NEVER;
    ARRAY_EACH (member, &partition->linked_cursors) {
        const struct cursor *cursor = *member;
        if (cursor->plans.count)
            offset = MIN(offset, MAX(cursor->plans.items[0].first, cursor->durable.offset));
    }
    return offset;
}

static void apply_acks(struct partition *partition, uint64_t wall_ms)
{
    uint64_t for_groups = groups_frontier(partition);
    uint64_t for_links = owed_to_links(partition);
    uint64_t owed = MIN(for_groups, for_links);
    uint64_t start_offset = 0;
    /* With no reader at all, they are kept for the first. */
    if (owed == NEVER)
        return;
    ARRAY_EACH (segment, &partition->log.segments) {
        if (segment->summary.end_offset > MIN(owed, partition->log.high_watermark) ||
            segment->awaits_copy || !upkeep_is_closed(partition, segment, wall_ms))
            break;
        start_offset = segment->summary.end_offset;
    }
    retention_advance(partition, start_offset);
}

static void apply_ceiling(struct partition *partition, uint64_t wall_ms)
{
    const struct topic_config *config = partition->topic->config;
    const struct log *log = &partition->log;
    bool refuses = topic_refuses_when_full(config);
    uint64_t owed = refuses ? groups_frontier(partition) : NEVER;
    uint64_t bytes = log_size_bytes(log) + log_offloaded_bytes(log);
    uint64_t start_offset = 0;
    ARRAY_EACH (segment, &log->segments) {
        /* One that refuses must never be stuck behind a segment that cannot grow to its size. */
        bool may_go = segment != ARRAY_LAST(&log->segments) || refuses ||
                      wall_ms >= upkeep_closing_ms(partition);
        if (bytes < topic_ceiling_bytes(config) || !may_go || (refuses && segment->awaits_copy) ||
            segment->summary.end_offset > MIN(owed, log->high_watermark))
            break;
        start_offset = segment->summary.end_offset;
        bytes -= segment->summary.size;
    }
    retention_advance(partition, start_offset);
    partition->chores.held_bytes = bytes;
}

uint64_t retention_apply(struct partition *partition, uint64_t wall_ms)
{
    const struct topic_config *config = partition->topic->config;
    partition->chores.held_bytes = 0;
    if (!applies(partition))
        return NEVER;
    apply_age(partition, wall_ms);
    bool awaits_readers = config->settings[TOPIC_CLEANUP] == CLEANUP_ACKED;
    if (awaits_readers)
        apply_acks(partition, wall_ms);
    if (topic_ceiling_bytes(config)) {
        apply_ceiling(partition, wall_ms);
        awaits_readers |= partition->chores.held_bytes >= topic_ceiling_bytes(config);
    }
    return awaits_readers && partition->log.segments.count ? wall_ms : retention_due_ms(partition);
}

bool retention_refuses(struct partition *partition)
{
    if (partition_is_at_ceiling(partition))
        apply_ceiling(partition, 0);
    return partition_is_at_ceiling(partition);
}

void retention_found(struct partition *partition, uint64_t time_ms, uint64_t offset)
{
    struct host *host = partition->topic->broker->host;
    if (time_ms > cutoff_ms(partition, host_wall_ms(host)))
        return;
    struct log *log = &partition->log;
    /* The rest waits for a later pass: a start would take what was trimmed for committed. */
    retention_advance(partition, MIN(offset, log->high_watermark));
    if (offset > log->high_watermark)
        return;
    if (log->segments.count && offset < log_flushed_part(log, log->segments.items).end_offset) {
        struct segment_summary *oldest = &log->segments.items[0].summary;
        oldest->first_time_ms = CLAMP(time_ms, oldest->first_time_ms, oldest->last_time_ms);
    }
    upkeep_schedule(partition);
}
