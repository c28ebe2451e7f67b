#include "broker/log/checkpoint.h"

#include "broker/broker.h"
#include "broker/groups/group.h"
#include "broker/groups/share.h"
#include "broker/links/cursor.h"

bool checkpoint_has_news(const struct broker *broker, int slot)
{
    return !list_is_empty(&broker->changed[slot]) || broker->dropped_topics[slot].count;
}

static void describe_cursor(struct buffer *out, const struct cursor *cursor, bool is_cautious)
{
    struct change change = cursor_change(cursor);
    if (is_cautious) {
        /* What is not durable yet counts as one step that is under way. */
        if (cursor->durable.offset < cursor->written.offset)
            change.cursor.reach = MAX(cursor->reach, cursor->written.offset);
        change.cursor.progress = cursor->durable;
        change.cursor.spread = cursor->spread;
    }
    change_put(out, &change);
    change.kind = CHANGE_PLAN;
    ARRAY_EACH (plan, &cursor->plans) {
        change.cursor.plan =
            (struct planned_range){plan->version_id, plan->first, plan->end, plan->schemas};
        change_put(out, &change);
    }
}

void checkpoint_describe_readers(const struct partition *partition, bool is_cautious,
                                 struct buffer *out)
{
    PARTITION_SHARES_EACH (share, partition)
        share_describe(share, out);
    ARRAY_EACH (cursor, &partition->cursors.members)
        describe_cursor(out, *cursor, is_cautious);
    for (size_t i = 0; !is_cautious && i < partition->marks.count; i++)
        change_put(out, &(struct change){CHANGE_MARK, partition->log.id,
                                         .mark = partition->marks.items[i]});
    ARRAY_EACH (mark, &partition->tentative_marks)
        change_put(out, &(struct change){CHANGE_MARK, partition->log.id, .mark = *mark});
}

static void describe_partition(struct checkpoint_plan *plan, struct partition *partition)
{
    struct log *log = &partition->log;
    change_put(&plan->changes, &(struct change){CHANGE_RESET, log->id,
                                                .bounds = {log->start_offset, log->next_offset,
                                                           log->last_time_ms}});
    ARRAY_EACH (segment, &log->segments) {
        change_put(&plan->changes,
                   &(struct change){segment->summary.form == SEGMENT_OFFLOADED ? CHANGE_OFFLOADED
                                                                               : CHANGE_SEGMENT,
                                    log->id, .segment = segment->summary});
        if (segment->unsynced)
            *ARRAY_PUSH(&plan->segments) = (struct unsynced_segment){
                {log->id, segment->summary.base_offset}, segment->name_unsynced};
        segment->unsynced = segment->name_unsynced = false;
    }
    if (partition->lineage)
        change_put(&plan->changes,
                   &(struct change){CHANGE_LINEAGE, log->id, .lineage = partition->lineage,
                                    .first_lineage = partition->first_lineage});
    ARRAY_EACH (start, &log->epochs)
        change_put(&plan->changes, &(struct change){CHANGE_EPOCH, log->id, .tip = *start});
    if (log->is_shared)
        change_put(&plan->changes,
                   &(struct change){CHANGE_AGREED, log->id, .tip.offset = log->high_watermark});
    if (partition->is_damaged)
        change_put(&plan->changes, &(struct change){.kind = CHANGE_DAMAGED, .partition = log->id});
    if (partition->revision.number)
        change_put(&plan->changes,
                   &(struct change){CHANGE_REVISION, log->id, .revision = partition->revision});
    checkpoint_describe_readers(partition, false, &plan->changes);
}

static bool has_state(const struct partition *partition)
{
    /* Else the next start would make that seek again, and undo all that came after it. */
    PARTITION_SHARES_EACH (share, partition) {
        if (share->seek_id)
            return true;
    }
    return !partition_is_blank(partition) || partition->lineage || partition->log.is_shared ||
           partition->log.epochs.count || partition->is_damaged;
}

struct checkpoint_plan checkpoint_prepare(struct broker *broker, int slot, bool whole)
{
    struct checkpoint_plan plan = {.sequence = journal_buffer_cut(&broker->journal)};
    if (whole) {
        ARRAY_EACH (member, &broker->topics.members) {
            struct topic *topic = *member;
            ARRAY_EACH (partition, &topic->partitions) {
                if (has_state(*partition))
                    describe_partition(&plan, *partition);
            }
        }
    } else {
        ARRAY_EACH (id, &broker->dropped_topics[slot])
            change_put(&plan.changes, &(struct change){.kind = CHANGE_DROP, .partition = {*id, 0}});
    }
    ARRAY_FREE(&broker->dropped_topics[slot]);

    LIST_EACH (link, &broker->changed[slot]) {
        struct partition *partition = CONTAINER_OF(link - slot, struct partition, changed);
        if (!whole)
            describe_partition(&plan, partition);
        partition->journal_gaps &= ~(1U << slot);
        list_remove(link);
    }
    return plan;
}

void checkpoint_plan_free(struct checkpoint_plan *plan)
{
    buffer_free(&plan->changes);
    ARRAY_FREE(&plan->segments);
}
