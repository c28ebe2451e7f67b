#include "broker/retention.h"

#include "broker/broker.h"
#include "broker/flush.h"
#include "broker/group.h"
#include "broker/share.h"

void retention_trim(struct partition *partition, uint64_t start_offset)
{
    struct broker *broker = partition->topic->broker;
    struct log *log = &partition->log;
    if (start_offset <= log->start_offset)
        return;
    log->start_offset = start_offset;

    size_t gone = 0;
    for (; gone < log->segments.count; gone++) {
        const struct segment_summary *segment = &log->segments.items[gone].summary;
        if (segment->end_offset > start_offset)
            break;
        size_t i;
        ARRAY_SEARCH(i, &log->tail, log->tail.items[i].segment_base < segment->base_offset);
        for (; i < log->tail.count && log->tail.items[i].segment_base == segment->base_offset; i++)
            log->tail.items[i].trim_sequence = broker->journal.last_sequence;
        flush_dispose(broker, DISPOSE_SEGMENT, (struct segment_id){log->id, segment->base_offset});
    }
    ARRAY_REMOVE(&log->segments, 0, gone);

    PARTITION_SHARES_EACH (share, partition)
        share_trim(share, start_offset);
    broker_mark_changed(broker, partition);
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

static uint64_t retention_ms_of(const struct partition *partition)
{
    return partition_is_owned(partition) ? partition->topic->config->settings[TOPIC_RETENTION_MS]
                                         : 0;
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

static uint64_t due_ms(const struct partition *partition)
{
    uint64_t retention_ms = retention_ms_of(partition);
    if (retention_ms == 0 || partition->log.segments.count == 0)
        return NEVER;
    uint64_t expired_ms = partition->log.segments.items[0].summary.last_time_ms + retention_ms + 1;
    return MIN(expired_ms, overdue_ms(partition));
}

static void on_due(struct timer *timer)
{
    struct partition *partition = CONTAINER_OF(timer, struct partition, retention);
    struct broker *broker = partition->topic->broker;
    const struct log *log = &partition->log;
    uint64_t wall_ms = broker->housekeeping_wall_ms;
    uint64_t cutoff = cutoff_ms(partition, wall_ms);
    uint64_t start_offset = 0;
    ARRAY_EACH (segment, &log->segments) {
        if (segment->summary.last_time_ms >= cutoff ||
            segment->summary.end_offset > log->high_watermark)
            break;
        start_offset = segment->summary.end_offset;
    }
    retention_advance(partition, start_offset);
    if (cutoff && log->segments.count && wall_ms >= overdue_ms(partition))
        cold_request_time(&broker->cold, partition, cutoff);
    timers_set(&broker->wall_timers, timer, MAX(due_ms(partition), wall_ms + 1));
}

void retention_schedule(struct partition *partition)
{
    partition->retention.fire = on_due;
    timers_set(&partition->topic->broker->wall_timers, &partition->retention, due_ms(partition));
}

void retention_found(struct partition *partition, uint64_t time_ms, uint64_t offset)
{
    struct host *host = partition->topic->broker->host;
    if (time_ms > cutoff_ms(partition, host->wall_ms(host)))
        return;
    retention_advance(partition, offset);

    struct log *log = &partition->log;
    if (log->segments.count && offset < log_flushed_part(log, log->segments.items).end_offset) {
        struct segment_summary *oldest = &log->segments.items[0].summary;
        oldest->first_time_ms = CLAMP(time_ms, oldest->first_time_ms, oldest->last_time_ms);
    }
    retention_schedule(partition);
}
