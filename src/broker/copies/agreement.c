#include "broker/copies/agreement.h"

#include "broker/broker.h"
#include "broker/copies/repair.h"
#include "broker/produce/dedup.h"
#include "broker/produce/marks.h"

void agreement_apply(struct partition *partition, uint64_t offset)
{
    struct log *log = &partition->log;
    offset = MIN(offset, log->next_offset);
    log->high_watermark = log->is_shared ? MAX(log->high_watermark, offset) : offset;
    log->is_shared = true;
    marks_commit(partition, log->high_watermark);
}

struct change agreement_reach(struct partition *partition, uint64_t offset)
{
    struct broker *broker = partition->topic->broker;
    struct change change = {CHANGE_AGREED, partition->log.id, .tip.offset = offset};
    journal_buffer_add_lingering(&broker->journal, &change, host_steady_ms(broker->host));
    agreement_apply(partition, offset);
    broker_mark_changed(broker, partition);
    return change;
}

void agreement_begin(struct partition *partition)
{
    if (!partition->log.is_shared)
        agreement_reach(partition, log_synced_end(&partition->log));
}

void agreement_end(struct partition *partition)
{
    partition->log.is_shared = false;
    partition->log.high_watermark = log_synced_end(&partition->log);
    marks_commit(partition, NEVER);
}

void agreement_truncate(struct partition *partition, struct tip tip)
{
    struct broker *broker = partition->topic->broker;
    struct log *log = &partition->log;
    repair_cancel(partition);
    flush_cut_tail(partition, tip.offset);
    while (log->segments.count) {
        struct segment *last = ARRAY_LAST(&log->segments);
        if (last->summary.base_offset < tip.offset) {
            /* Its file keeps the dropped batches, beyond the end that readers go by. */
            last->summary.is_cut |= last->summary.end_offset > tip.offset;
            last->summary.end_offset = MIN(last->summary.end_offset, tip.offset);
            break;
        }
        flush_dispose_files(broker, log->id, &last->summary);
        log->segments.count--;
    }
    /* What is left was trimmed before, so no later trim would take it. */
    if (log->segments.count && tip.offset <= log->start_offset)
        flush_drop_segments(partition, 0, log->segments.count);
    while (log->epochs.count && ARRAY_LAST(&log->epochs)->epoch > tip.epoch)
        log->epochs.count--;
    log->next_offset = tip.offset;
    log->high_watermark = MIN(log->high_watermark, tip.offset);
    marks_truncate(partition, tip.offset);
    cold_forget(&broker->cold, partition);
    dedup_recall(partition);
}
