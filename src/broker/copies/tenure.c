#include "broker/copies/tenure.h"

#include "broker/broker.h"
#include "broker/copies/agreement.h"
#include "broker/copies/epochs.h"
#include "broker/copies/lead.h"
#include "broker/copies/repair.h"
#include "broker/copies/succession.h"
#include "broker/groups/group.h"
#include "broker/groups/share.h"
#include "broker/links/cursor.h"
#include "broker/log/replay.h"
#include "broker/produce/dedup.h"
#include "meta/placement.h"

static const struct placement *placement_for(const struct partition *partition)
{
    return placement_of(partition->topic->broker->catalogue, partition->log.id);
}

static void write_lineage(struct partition *partition, enum change_kind kind, uint32_t lineage)
{
    struct broker *broker = partition->topic->broker;
    partition->lineage = lineage;
    if (kind == CHANGE_CLEAR)
        partition->first_lineage = lineage;
    journal_buffer_add(&broker->journal,
                       &(struct change){kind, partition->log.id, .lineage = lineage,
                                        .first_lineage = partition->first_lineage});
    broker_mark_changed(broker, partition);
}

void tenure_set(struct partition *partition, enum tenure tenure)
{
    partition->tenure = tenure;
    if (!partition_takes_writes(partition)) {
        ARRAY_EACH (cursor, &partition->linked_cursors)
            cursor_halt(*cursor);
    }
    links_wake(partition);
    groups_resume(partition);
    groups_wake(partition->topic);
}

static void begin_epoch(struct partition *partition, uint32_t epoch)
{
    struct change change = {CHANGE_EPOCH, partition->log.id,
                            .tip = {epoch, partition->log.next_offset}};
    epochs_add(&partition->log, change.tip);
    broker_record(partition, &change);
}

static void own(struct partition *partition, const struct placement *placement)
{
    struct log *log = &partition->log;
    const struct copies *copies = placement && placement->copies.count ? &placement->copies : NULL;
    if (partition->is_damaged)
        broker_mark_changed(partition->topic->broker, partition);
    partition->is_damaged = false; /* There is no better copy. */
    if (placement && placement->lineage != partition->lineage) {
        write_lineage(partition, CHANGE_LINEAGE, placement->lineage);
        if (log->is_shared)
            agreement_reach(partition, log_synced_end(log));
    }
    if (placement && placement->copies.epoch > log_epoch(log)) {
        lead_follow(partition, NULL);
        begin_epoch(partition, placement->copies.epoch);
    }
    if (!copies && (log->is_shared || partition->tenure == TENURE_NONE))
        agreement_end(partition);
    if (partition->tenure == TENURE_NONE)
        partition->tenure = TENURE_OWNED;
    lead_follow(partition, copies);
}

static void disown(struct partition *partition, const struct placement *placement)
{
    struct broker *broker = partition->topic->broker;
    partition->tenure = TENURE_NONE;
    lead_follow(partition, NULL);
    replay_end_all(partition, BROKER_MOVED);
    if (!placement_has(placement, broker->self) &&
        (!partition_is_blank(partition) || partition->log.is_shared))
        list_append(&broker->strays, &partition->stray);
}

static void follow(struct partition *partition, const struct placement *placement)
{
    list_remove(&partition->stray);
    /* One without a placement has data that stale metadata must not hide. */
    if (!placement || placement_is_led_by(placement, partition->topic->broker->self))
        own(partition, placement);
    else
        disown(partition, placement);
    if (placement)
        succession_follow(partition, placement);
}

void tenure_follow(struct topic *topic)
{
    const struct topic_entry *entry = topic_entry_of(topic->config);
    for (size_t i = 0; i < topic->partitions.count; i++)
        follow(topic->partitions.items[i],
               i < entry->placements.count ? &entry->placements.items[i] : NULL);
}

void tenure_forget_readers(struct partition *partition)
{
    PARTITION_SHARES_EACH (share, partition)
        share_reset(share);
    cursors_free(partition);
    ARRAY_FREE(&partition->marks);
    ARRAY_FREE(&partition->tentative_marks);
    partition->journal_gaps = 0;
}

void tenure_clear(struct partition *partition)
{
    struct broker *broker = partition->topic->broker;
    struct log *log = &partition->log;
    log_commit(log, NEVER);
    flush_drop_tail(partition, log->tail.count);
    ARRAY_EACH (segment, &log->segments)
        flush_dispose_files(broker, log->id, &segment->summary);
    repair_cancel(partition);
    upkeep_forget(partition);
    log_free(log);
    *log = (struct log){.id = log->id};
    cold_forget(&broker->cold, partition);
    partition->is_damaged = false;
    partition->chunk_id = 0;
    partition->revision = (struct revision){0};
    dedup_free(partition);
    tenure_forget_readers(partition);
}

/* Within a lineage, a partition changes hands only once the new owner has all of it. */
static bool may_hold_the_only_copy(const struct partition *partition,
                                   const struct placement *placement)
{
    if (partition->log.segments.count == 0 || partition->lineage == placement->lineage)
        return false;
    return partition->lineage + 1 != placement->lineage ||
           partition->log.next_offset > placement->lineage_start;
}

/* The files move before the journal says that they are gone: a crash between only repeats it. */
static bool discard(struct partition *partition, bool keeps_files)
{
    struct broker *broker = partition->topic->broker;
    const struct placement *placement = placement_for(partition);
    if (!partition->is_being_set_aside && keeps_files) {
        if (partition->log.tail.count)
            return false;
        partition->is_being_set_aside = true;
        flush_dispose(broker, SET_PARTITION_ASIDE,
                      (struct segment_id){.partition = partition->log.id});
    }
    if (partition->is_being_set_aside && flush_is_setting_aside(broker, partition->log.id))
        return false;
    partition->is_being_set_aside = false;
    write_lineage(partition, CHANGE_CLEAR, placement->lineage);
    tenure_clear(partition);
    return true;
}

bool tenure_discard(struct partition *partition)
{
    return discard(partition, may_hold_the_only_copy(partition, placement_for(partition)));
}

bool tenure_set_aside(struct partition *partition)
{
    return discard(partition, partition->log.segments.count > 0);
}

void tenure_sweep(struct broker *broker)
{
    LIST_EACH (link, &broker->strays) {
        if (tenure_discard(CONTAINER_OF(link, struct partition, stray)))
            list_remove(link);
    }
}
