/* task_backup.c: the tasks that read a partition for a backup, and fill one from it. */
#include "broker/broker.h"
#include "broker/copies/lead.h"
#include "broker/groups/group.h"
#include "broker/links/copier.h"
#include "broker/links/plans.h"
#include "broker/links/shipment.h"
#include "broker/log/apply.h"
#include "broker/log/checkpoint.h"
#include "broker/produce/produce.h"
#include "broker/tasks/task_steps.h"
#include "broker/upkeep/retention.h"
#include "format/excerpt.h"

static void answer(struct task *task, struct excerpt *excerpt)
{
    const struct partition *partition = task->partition;
    excerpt->lineage = partition->lineage;
    excerpt->start_offset = partition->log.start_offset;
    excerpt->end_offset = partition->log.next_offset;
    excerpt->is_busy = partition->topic->broker->open_produce_bytes > 0;
    excerpt_code(&(struct codec){.out = &task->messages}, excerpt);
}

enum task_progress step_positions(struct task *task)
{
    ARRAY_EACH (member, &task->partition->linked_cursors) {
        struct cursor *cursor = *member;
        /* A position has room for one spread, so what went by the one before must be behind it. */
        if (cursor->durable.offset < cursor->spread_from)
            return STEP_WAITS;
        /* So that the backup notices if this node has not heard that a topic grew. */
        if (cursor->durable.offset >= MAX(cursor->written.offset, cursor->reach))
            copier_foresee_spread(cursor);
    }
    struct buffer state = {0};
    checkpoint_describe_readers(task->partition, true, &state);
    answer(task, &(struct excerpt){.state = buffer_slice(&state)});
    buffer_free(&state);
    return STEP_DONE;
}

/* Copies within a node leave no mark, since their cursor says the same. A backup reads the two at
 * different times, so it gets one. */
static void put_cursors_as_marks(const struct partition *partition, const struct link *link,
                                 struct buffer *out)
{
    const struct broker *broker = partition->topic->broker;
    const struct topic *source =
        link_leads_to(link, partition->topic->id) ? broker_topic(broker, link->source_id) : NULL;
    for (uint32_t i = 0; source && i < source->partitions.count; i++) {
        const struct partition *from = source->partitions.items[i];
        ARRAY_EACH (member, &from->linked_cursors) {
            const struct cursor *cursor = *member;
            struct mark mark = {shipment_stream(cursor->port_id, from->lineage, i),
                                cursor->written.offset, .time_ms = broker->housekeeping_wall_ms};
            if (cursor->link == link)
                change_put(out, &(struct change){CHANGE_MARK, partition->log.id, .mark = mark});
        }
    }
}

static void put_marks(const struct partition *partition, struct buffer *out)
{
    const struct link *parent = topic_entry_of(partition->topic->config)->parent;
    ARRAY_EACH (mark, &partition->marks)
        change_put(out, &(struct change){CHANGE_MARK, partition->log.id, .mark = *mark});
    if (parent)
        put_cursors_as_marks(partition, parent, out);
    ARRAY_EACH (route, &partition->topic->broker->catalogue->routes.members)
        put_cursors_as_marks(partition, *route, out);
}

/* Appends the batch at the excerpt's offset, or its sound part there. False if it must be read. */
static bool export_next(struct partition *partition, struct excerpt *excerpt,
                        struct buffer *batches)
{
    struct broker *broker = partition->topic->broker;
    uint64_t offset = excerpt->next_offset;
    struct found found;
    enum lookup lookup = cold_look_up(&broker->cold, partition, offset, &found);
    if (lookup == LOOKUP_ON_DISK)
        cold_request_bulk(&broker->cold, partition, offset, broker->limits.read_bytes);
    if (lookup == LOOKUP_ON_DISK || lookup == LOOKUP_UNREADABLE)
        return false;
    if (lookup == LOOKUP_LOST) {
        excerpt->next_offset = MIN(found.lost_end, partition->log.next_offset);
        excerpt->lost += excerpt->next_offset - offset;
        return true;
    }
    uint64_t base_offset = batch_header_of(found.batch).base_offset;
    uint64_t end = batch_end_offset(found.batch);
    if (!batch_is_sound(found.batch)) {
        uint64_t sound_end = offset + 1;
        while (sound_end < end &&
               batch_record(found.batch, (uint32_t)(sound_end - base_offset), &found.record))
            sound_end++;
        end = sound_end;
    }
    (void)batch_put_part(batches, found.batch, offset, end);
    excerpt->next_offset = end;
    return true;
}

enum task_progress step_export(struct task *task)
{
    struct partition *partition = task->partition;
    const struct log *log = &partition->log;
    /* A single copy's marks are ahead of its sync, so the answer waits for that instead. */
    uint64_t end = log->is_shared ? log->high_watermark : log->next_offset;
    struct excerpt excerpt = {.next_offset = MAX(task->order->offset, log->start_offset)};
    uint64_t first = excerpt.next_offset;
    struct buffer batches = {0};
    struct buffer marks = {0};
    while (excerpt.next_offset < end &&
           batches.size < partition->topic->broker->limits.read_bytes &&
           export_next(partition, &excerpt, &batches))
        continue;
    excerpt.is_last = excerpt.next_offset >= end && !lead_doubts_end(partition);
    if (!excerpt.is_last && excerpt.next_offset == first)
        return STEP_WAITS;
    if (excerpt.is_last)
        put_marks(partition, &marks);
    else /* So that it is in memory when the next is asked for. */
        cold_read_ahead(&partition->topic->broker->cold, partition, excerpt.next_offset);
    excerpt.batches = buffer_slice(&batches);
    excerpt.state = buffer_slice(&marks);
    answer(task, &excerpt);
    task->has_changed = excerpt.next_offset > log->high_watermark;
    buffer_free(&batches);
    buffer_free(&marks);
    return STEP_DONE;
}

static enum task_progress refuse(struct task *task, enum broker_result result)
{
    task->result = result;
    return STEP_DONE;
}

static bool takes_changes(const struct partition *partition)
{
    return produce_has_journal_room(partition->topic->broker) &&
           (!partition->lead || lead_admit(partition->lead, ACKS_ALL) == BROKER_OK);
}

enum task_progress step_import(struct task *task)
{
    struct partition *partition = task->partition;
    struct broker *broker = partition->topic->broker;
    struct slice batches = task->order->key;
    if (!catalogue_is_restoring(broker->catalogue) ||
        (!task->has_begun && !excerpt_check_batches(batches)))
        return refuse(task, BROKER_REFUSED);
    if (!produce_has_disk_room(broker, batches.size))
        return refuse(task, BROKER_NO_SPACE);
    if (!takes_changes(partition))
        return STEP_WAITS;
    produce_add_copies(partition, batches);
    task->answer.offset = partition->log.next_offset;
    task->has_changed = true;
    return STEP_DONE;
}

enum task_progress step_install(struct task *task)
{
    struct partition *partition = task->partition;
    struct broker *broker = partition->topic->broker;
    const struct task_order *order = task->order;
    if (!catalogue_is_restoring(broker->catalogue) ||
        !change_list_is_state(order->key, partition->log.id) ||
        order->end_offset != partition->log.next_offset || order->offset > order->end_offset)
        return refuse(task, BROKER_REFUSED);
    if (!takes_changes(partition) || partition->log.high_watermark < order->end_offset)
        return STEP_WAITS;
    struct change change = {.kind = CHANGE_FORGET, .partition = partition->log.id};
    struct slice rest = order->key;
    retention_advance(partition, order->offset);
    do {
        /* However old the backup is, links have yet to send their repeats. */
        if (change.kind == CHANGE_MARK)
            change.mark.time_ms = task->triage->wall_ms;
        broker_record(partition, &change);
        apply_change(broker, &change);
    } while (change_take(&rest, &change));
    PARTITION_SHARES_EACH (share, partition)
        (void)leases_settle(&share->leases, 0, partition->log.start_offset);
    plans_follow(partition->topic);
    task->has_changed = true;
    return STEP_DONE;
}
