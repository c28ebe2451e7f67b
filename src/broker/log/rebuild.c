#include "broker/log/rebuild.h"

#include "broker/broker.h"
#include "broker/groups/group.h"
#include "broker/groups/share.h"
#include "broker/links/cursor.h"
#include "broker/log/apply.h"
#include "broker/log/flush.h"
#include "broker/produce/dedup.h"

const struct segment_summary *rebuild_known_segment(struct broker *broker,
                                                    const struct segment_id *id)
{
    const struct segment *segment =
        log_local_segment(&broker_ensure_partition(broker, id->partition)->log, id->base_offset);
    return segment && segment->summary.form == SEGMENT_PLAIN ? &segment->summary : NULL;
}

bool rebuild_drop_replaced(struct broker *broker, const struct segment_id *id)
{
    const struct log *log = &broker_ensure_partition(broker, id->partition)->log;
    /* An object that another copy has uploaded may overlap the first of its own segments. */
    const struct segment *other =
        log_segment_from(log, MAX(id->base_offset, log_offloaded_end(log)));
    if (rebuild_known_segment(broker, id) || !other ||
        other->summary.base_offset > id->base_offset || other->summary.form != SEGMENT_PACKED)
        return false;
    flush_dispose(broker, DISPOSE_SEGMENT, *id);
    return true;
}

bool rebuild_knows_pack(struct broker *broker, const struct segment_id *id, uint64_t serial)
{
    struct segment *segment =
        log_local_segment(&broker_ensure_partition(broker, id->partition)->log, id->base_offset);
    if (!segment || segment->summary.form != SEGMENT_PACKED || segment->summary.serial != serial)
        return false;
    segment->lacks_file = false;
    return true;
}

bool rebuild_found_pack(struct broker *broker, struct partition_id id,
                        const struct segment_summary *pack)
{
    struct partition *partition = broker_ensure_partition(broker, id);
    const struct segment *first = log_segment_from(&partition->log, pack->base_offset);
    bool is_news = pack->end_offset > partition->log.next_offset || !first ||
                   first->summary.base_offset >= pack->end_offset;
    bool is_stale = is_news ? partition->was_cleared : pack->lineage < partition->first_lineage;
    if (!is_stale && upkeep_adopt(partition, pack))
        return is_news;
    flush_dispose_files(broker, id, pack);
    return false;
}

void rebuild_note_file(struct broker *broker, const struct segment_id *id)
{
    const struct segment_summary *known = rebuild_known_segment(broker, id);
    if (known)
        CONTAINER_OF(known, struct segment, summary)->lacks_file = false;
}

bool rebuild_segment_is_complete(struct broker *broker, const struct segment_id *id)
{
    const struct segment_summary *known = rebuild_known_segment(broker, id);
    return known && log_local_segment(&broker_ensure_partition(broker, id->partition)->log,
                                      known->end_offset);
}

bool rebuild_segment_was_replayed(struct broker *broker, const struct segment_id *id)
{
    const struct segment_summary *known = rebuild_known_segment(broker, id);
    return known && CONTAINER_OF(known, struct segment, summary)->unsynced;
}

void rebuild_file_size(struct broker *broker, const struct segment_id *id, uint64_t size)
{
    struct log *log = &broker_ensure_partition(broker, id->partition)->log;
    struct segment *last = log->segments.count ? ARRAY_LAST(&log->segments) : NULL;
    /* Once the journal was replayed into it, its size no longer shows whether it was there. */
    if (last && last->summary.base_offset == id->base_offset && last->summary.form == SEGMENT_PLAIN)
        last->may_be_replaced = last->unsynced || size < last->summary.size;
}

bool rebuild_found_segment(struct broker *broker, struct partition_id id,
                           const struct segment_summary *summary)
{
    struct partition *partition = broker_ensure_partition(broker, id);
    if (summary->end_offset <= log_local_start(&partition->log)) {
        flush_dispose(broker, DISPOSE_SEGMENT, (struct segment_id){id, summary->base_offset});
        return false;
    }
    log_add_segment(&partition->log, summary);
    broker_mark_changed(broker, partition);
    return true;
}

static void finish_segments(struct partition *partition)
{
    struct log *log = &partition->log;
    ARRAY_EACH (segment, &log->segments) {
        partition->is_damaged |= segment->lacks_file && log->is_shared;
        /* A search of the disk also finds the batches that were truncated. */
        if (segment != ARRAY_LAST(&log->segments) && segment->summary.form == SEGMENT_PLAIN)
            segment->summary.end_offset =
                MIN(segment->summary.end_offset, segment[1].summary.base_offset);
    }
}

static void finish_partition(struct partition *partition, bool has_gaps)
{
    struct log *log = &partition->log;
    uint64_t seen = log->start_offset;
    PARTITION_SHARES_EACH (share, partition)
        seen = MAX(seen, share->leases.next);
    ARRAY_EACH (cursor, &partition->cursors.members)
        seen = MAX(seen, cursor_furthest_offset(*cursor));
    /* After damage, readers may know offsets that the log has lost. They are never given again. */
    log->next_offset = MAX(log->next_offset, seen);
    log->high_watermark = log->is_shared ? MAX(log->high_watermark, seen) : log->next_offset;
    finish_segments(partition);
    uint64_t lowest = log->segments.count ? NEVER : 0;
    ARRAY_EACH (segment, &log->segments)
        lowest = MIN(lowest, segment->summary.base_offset);
    /* Trims may be among what was lost. Otherwise a gap at the start is damage, which a move has
     * brought along, and readers must report it. */
    if (has_gaps)
        log->start_offset = MAX(log->start_offset, lowest);
    PARTITION_SHARES_EACH (share, partition)
        share_trim(share, log->start_offset);
    dedup_recall(partition);
}

/* A cursor is behind its copies only after damage. It then counts them again, and makes none. */
static void apply_origin(struct broker *broker, const struct batch_origin *origin)
{
    if (!broker_knows_topic(broker, origin->source.topic_id) ||
        origin->source.index >= TOPIC_PARTITIONS_MAX)
        return;
    struct partition *source = broker_ensure_partition(broker, origin->source);
    uint64_t port_id = origin->port_id - cursor_origin_salt(source);
    struct cursor *cursor =
        source->lineage ? cursor_find(source, port_id) : cursor_ensure(source, port_id);
    if (cursor && origin->end_offset > MAX(cursor->written.offset, cursor->copied_end)) {
        cursor->copied_end = origin->end_offset;
        broker_mark_changed(broker, cursor->source);
    }
}

void rebuild_finish(struct broker *broker, bool has_gaps)
{
    /* Else they may name a source that is elsewhere, and of which this node has only a part. */
    for (size_t i = 0; has_gaps && i < broker->links.recovered_origins.members.count; i++)
        apply_origin(broker, broker->links.recovered_origins.members.items[i]);
    links_forget_origins(&broker->links);
    ARRAY_EACH (member, &broker->topics.members) {
        struct topic *topic = *member;
        ARRAY_EACH (partition, &topic->partitions)
            finish_partition(*partition, has_gaps);
    }
}

void rebuild_distrust(struct topic *topic)
{
    ARRAY_EACH (partition, &topic->partitions)
        apply_change(topic->broker,
                     &(struct change){.kind = CHANGE_DAMAGED, .partition = (*partition)->log.id});
}

void rebuild_commit(struct broker *broker)
{
    LIST_EACH (link, &broker->changed[0]) {
        const struct log *log = &CONTAINER_OF(link, struct partition, changed)->log;
        struct change change = {CHANGE_COMMITTED, log->id,
                                .range = {.first = log->next_offset - 1, .count = 1}};
        if (log->segments.count && ARRAY_LAST(&log->segments)->unsynced)
            journal_buffer_add(&broker->journal, &change);
    }
}
