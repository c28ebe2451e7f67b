#include "broker/log/flush.h"

#include "broker/broker.h"
#include "broker/copies/repair.h"
#include "format/file_header.h"

/* A new segment may take a block each for its file, its index and its directory. */
#define NEW_SEGMENT_BYTES (12 * KIB)
/* With many partitions, waiting for this much of each makes for fewer, larger writes. */
#define BYTES_WORTH_A_WRITE (16 * KIB)

static uint64_t reserve_of(const struct tail_batch *batch)
{
    return batch_header_of(batch->bytes).size +
           (batch->position == FILE_HEADER_SIZE ? NEW_SEGMENT_BYTES : 0);
}

void flush_note_append(struct partition *partition)
{
    struct broker *broker = partition->topic->broker;
    broker->reserved_bytes += reserve_of(ARRAY_LAST(&partition->log.tail));
    broker->unflushed_count += !list_is_linked(&partition->unflushed);
    list_append_once(&broker->unflushed, &partition->unflushed);
}

void flush_drop_tail(struct partition *partition, size_t count)
{
    struct broker *broker = partition->topic->broker;
    for (size_t i = 0; i < count; i++)
        broker->flushed_bytes += reserve_of(&partition->log.tail.items[i]);
    log_drop_tail(&partition->log, count);
    if (count && partition->log.tail.count == 0) {
        list_remove(&partition->unflushed);
        broker->unflushed_count--;
    }
}

void flush_cut_tail(struct partition *partition, uint64_t offset)
{
    struct broker *broker = partition->topic->broker;
    struct log *log = &partition->log;
    while (log->tail.count && ARRAY_LAST(&log->tail)->end_offset > offset) {
        broker->flushed_bytes += reserve_of(ARRAY_LAST(&log->tail));
        if (--log->tail.count == 0) {
            list_remove(&partition->unflushed);
            broker->unflushed_count--;
        }
    }
    log->committed_count = MIN(log->committed_count, log->tail.count);
}

void flush_dispose(struct broker *broker, enum disposal_kind kind, struct segment_id segment)
{
    /* A topic's fate is in the metadata, so a stuck journal cannot keep it from freeing space. */
    uint64_t sequence =
        kind == DISPOSE_SEGMENT || kind == DISPOSE_PACK ? broker->journal.last_sequence : 0;
    *ARRAY_PUSH(&broker->disposals) = (struct disposal){kind, segment, .sequence = sequence};
    broker->disposal_sequence = MIN(broker->disposal_sequence, sequence);
}

void flush_dispose_files(struct broker *broker, struct partition_id id,
                         const struct segment_summary *segment)
{
    if (segment->form == SEGMENT_OFFLOADED)
        return;
    flush_dispose(broker, segment->form == SEGMENT_PACKED ? DISPOSE_PACK : DISPOSE_SEGMENT,
                  (struct segment_id){id, segment->base_offset});
    ARRAY_LAST(&broker->disposals)->serial = segment->serial;
}

void flush_drop_segments(struct partition *partition, size_t index, size_t count)
{
    struct broker *broker = partition->topic->broker;
    struct log *log = &partition->log;
    for (size_t at = index; at < index + count; at++) {
        const struct segment_summary *segment = &log->segments.items[at].summary;
        size_t i;
        ARRAY_SEARCH(i, &log->tail, log->tail.items[i].segment_base < segment->base_offset);
        for (; segment->form == SEGMENT_PLAIN && i < log->tail.count &&
               log->tail.items[i].segment_base == segment->base_offset;
             i++)
            log->tail.items[i].trim_sequence = broker->journal.last_sequence;
        flush_dispose_files(broker, log->id, segment);
    }
    ARRAY_REMOVE(&log->segments, index, count);
    broker_mark_changed(broker, partition);
}

bool flush_is_setting_aside(const struct broker *broker, struct partition_id id)
{
    ARRAY_EACH (disposal, &broker->disposals) {
        if (disposal->kind == SET_PARTITION_ASIDE &&
            partition_id_equal(disposal->segment.partition, id))
            return true;
    }
    return false;
}

bool flush_is_pressing(const struct broker *broker)
{
    const struct journal_buffer *journal = &broker->journal;
    size_t enough = MAX(2 * journal->block_size, broker->unflushed_count * BYTES_WORTH_A_WRITE);
    return broker->disposal_sequence <= journal->durable_sequence || repair_awaits_flush(broker) ||
           ((broker->wants_flush ||
             journal->held_bytes >= MIN(enough, broker->limits.buffer_bytes / 2)) &&
            journal->durable_sequence > broker->flushed_sequence);
}

static void plan_partition(struct flush_plan *plan, const struct log *log)
{
    struct flush_run *run = NULL;
    uint64_t run_end = 0;
    for (size_t i = 0; i < log->committed_count; i++) {
        const struct tail_batch *batch = &log->tail.items[i];
        if (batch->trim_sequence <= plan->sequence)
            continue;
        if (!run || run->place.segment.base_offset != batch->segment_base ||
            run_end != batch->position) {
            run = ARRAY_PUSH(&plan->runs);
            *run = (struct flush_run){{{log->id, batch->segment_base}, batch->position},
                                      .first_batch = plan->batches.count};
        }
        size_t size = batch_header_of(batch->bytes).size;
        *ARRAY_PUSH(&plan->batches) = (struct slice){batch->bytes, size};
        run->batch_count++;
        run_end = batch->position + size;
    }
}

void flush_prepare(struct broker *broker, struct flush_plan *plan)
{
    plan->sequence = broker->journal.durable_sequence;
    plan->disposals.count = plan->runs.count = plan->batches.count = 0;
    broker->wants_flush = false;
    buffer_free(&plan->patch);
    repair_plan(broker, plan);
    ARRAY_EACH (disposal, &broker->disposals) {
        if (disposal->sequence <= plan->sequence)
            *ARRAY_PUSH(&plan->disposals) = *disposal;
    }
    LIST_EACH (link, &broker->unflushed)
        plan_partition(plan, &CONTAINER_OF(link, struct partition, unflushed)->log);
}

/* Those that were queued after the plan was made come after those that are in it. */
static void forget_disposals(struct broker *broker, const struct flush_plan *plan)
{
    size_t done = 0;
    size_t kept = 0;
    broker->disposal_sequence = NEVER;
    ARRAY_EACH (disposal, &broker->disposals) {
        if (done < plan->disposals.count && disposal->sequence <= plan->sequence) {
            done++;
            continue;
        }
        broker->disposal_sequence = MIN(broker->disposal_sequence, disposal->sequence);
        broker->disposals.items[kept++] = *disposal;
    }
    broker->disposals.count = kept;
}

void flush_done(struct broker *broker, const struct flush_plan *plan)
{
    LIST_EACH (link, &broker->unflushed) {
        struct partition *partition = CONTAINER_OF(link, struct partition, unflushed);
        size_t count;
        ARRAY_SEARCH(count, &partition->log.tail,
                     partition->log.tail.items[count].sequence <= plan->sequence);
        flush_drop_tail(partition, count);
    }
    forget_disposals(broker, plan);
    repair_flushed(broker);
    broker->flushed_sequence = plan->sequence;
    journal_buffer_release(&broker->journal, plan->sequence);
}

void flush_plan_free(struct flush_plan *plan)
{
    ARRAY_FREE(&plan->disposals);
    ARRAY_FREE(&plan->runs);
    buffer_free(&plan->patch);
    ARRAY_FREE(&plan->batches);
}
