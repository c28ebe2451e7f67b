#include "broker/log/apply.h"

#include "broker/broker.h"
#include "broker/copies/agreement.h"
#include "broker/copies/epochs.h"
#include "broker/copies/tenure.h"
#include "broker/groups/share.h"
#include "broker/links/cursor.h"
#include "broker/produce/marks.h"
#include "broker/produce/produce.h"
#include "broker/upkeep/offload.h"
#include "broker/upkeep/retention.h"

static void apply_append(struct partition *partition, const struct change *change)
{
    links_note_origin(&partition->topic->broker->links, change->append.batch.data);
    if (!log_can_append(&partition->log, change))
        return;
    struct journal_buffer *journal = &partition->topic->broker->journal;
    produce_append(partition, change, journal_buffer_keep(journal, change->append.batch));
    log_commit(&partition->log, journal->durable_sequence);
    ARRAY_LAST(&partition->log.segments)->may_be_replaced = true;
}

static void reset(struct partition *partition, const struct change *change)
{
    struct log *log = &partition->log;
    log->segments.count = log->epochs.count = 0;
    log->is_shared = partition->is_damaged = false;
    log->start_offset = change->bounds.start_offset;
    log->next_offset = change->bounds.next_offset;
    log->last_time_ms = change->bounds.last_time_ms;
    partition->revision = (struct revision){0};
    tenure_forget_readers(partition);
}

void apply_change(struct broker *broker, const struct change *change)
{
    struct partition *partition = broker_ensure_partition(broker, change->partition);
    switch (change->kind) {
    case CHANGE_APPEND:
        apply_append(partition, change);
        break;
    case CHANGE_DELIVERED:
    case CHANGE_SETTLED:
    case CHANGE_HELD:
    case CHANGE_LEAVING:
    case CHANGE_POSITION:
    case CHANGE_STRIPES:
        share_apply(partition, change);
        break;
    case CHANGE_COMMITTED:
        partition->log.next_offset =
            MAX(partition->log.next_offset, change->range.first + change->range.count);
        break;
    case CHANGE_TRIM:
        retention_trim(partition, change->bounds.start_offset);
        break;
    case CHANGE_RESET:
        reset(partition, change);
        break;
    case CHANGE_SEGMENT:
        log_add_segment(&partition->log, &change->segment);
        ARRAY_LAST(&partition->log.segments)->may_be_replaced = true;
        ARRAY_LAST(&partition->log.segments)->lacks_file = true;
        break;
    case CHANGE_OFFLOADED:
        offload_apply(partition, &change->segment);
        break;
    case CHANGE_PLAN:
    case CHANGE_CURSOR:
        cursor_apply(cursor_ensure(partition, change->cursor.port_id), change);
        break;
    case CHANGE_MARK:
        marks_apply(partition, &change->mark);
        break;
    case CHANGE_FORGET:
        tenure_forget_readers(partition);
        break;
    case CHANGE_CLEAR:
        tenure_clear(partition);
        partition->was_cleared = true;
        partition->lineage = change->lineage;
        partition->first_lineage = change->first_lineage;
        break;
    case CHANGE_LINEAGE:
        partition->lineage = change->lineage;
        partition->first_lineage = change->first_lineage;
        break;
    case CHANGE_EPOCH:
        epochs_add(&partition->log, change->tip);
        break;
    case CHANGE_AGREED:
        agreement_apply(partition, change->tip.offset);
        break;
    case CHANGE_TRUNCATE:
        agreement_truncate(partition, change->tip);
        break;
    case CHANGE_REVISION:
        partition->revision = change->revision;
        break;
    case CHANGE_DAMAGED:
        partition->is_damaged = true;
        break;
    case CHANGE_DROP:
        broker_forget_topic(broker, partition->topic);
        return;
    case CHANGE_KIND_COUNT:
        break;
    }
    broker_mark_changed(broker, partition);
}

void apply_new_change(struct broker *broker, const struct change *change)
{
    journal_buffer_add(&broker->journal, change);
    apply_change(broker, change);
}
