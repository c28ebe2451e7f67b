#include "broker/copies/following.h"

#include "broker/copies/agreement.h"
#include "broker/copies/epochs.h"
#include "broker/copies/succession.h"
#include "broker/copies/tenure.h"
#include "broker/log/apply.h"
#include "broker/produce/produce.h"
#include "meta/placement.h"

static void truncate_to(struct partition *partition, struct tip tip)
{
    struct broker *broker = partition->topic->broker;
    uint64_t count = partition->log.next_offset - tip.offset;
    if (count)
        LOG(broker->host->logger, INFO, "dropped records that the leader does not have",
            LOG_TEXT("topic", partition->topic->config->name),
            LOG_NUMBER("partition", partition->log.id.index), LOG_NUMBER("offset", tip.offset),
            LOG_NUMBER("count", count));
    apply_new_change(broker, &(struct change){CHANGE_TRUNCATE, partition->log.id, .tip = tip});
}

/* The leader may have dropped a tombstone that it never got, and it would keep what that hid. */
static bool has_slept_too_long(const struct partition *partition, const struct placement *placement,
                               const struct fork *fork)
{
    const struct broker *broker = partition->topic->broker;
    const struct topic_config *config = partition->topic->config;
    uint64_t retention_ms = config->settings[TOPIC_RETENTION_MS];
    /* One that can be elected has all that is committed, unless its disk has gone back in time. */
    bool can_lead = copies_find(&placement->copies, broker->self)->standing >= STANDING_ELIGIBLE;
    return topic_is_compacted(config) && retention_ms && partition->log.segments.count &&
           partition->log.next_offset < (can_lead ? fork->other_committed : fork->other_end) &&
           MAX(partition->log.last_time_ms, partition->chores.vouched_ms) + retention_ms <
               broker->housekeeping_wall_ms;
}

/* Leaves the log a prefix of the leader's. */
static enum relay_verdict probe(struct partition *partition, const struct placement *placement,
                                struct slice epochs)
{
    struct broker *broker = partition->topic->broker;
    const struct log *log = &partition->log;
    struct fork fork;
    if (!epochs_find_fork(log, epochs, &fork))
        return RELAY_REFUSED;
    /* An object holds only what is committed, and one that was cut would name no object. */
    fork.common.offset = MIN(MAX(fork.common.offset, log_local_start(log)), log->next_offset);

    /* Then the leader has lost what was committed, and this may be the only copy of it. */
    bool is_ahead = fork.common.offset > fork.other_end ||
                    MAX(fork.common.offset, fork.other_start) < log->high_watermark;
    bool must_go = is_ahead || partition->is_damaged || partition->is_being_set_aside ||
                   partition->lineage != placement->lineage ||
                   has_slept_too_long(partition, placement, &fork);
    if (must_go && !partition_is_blank(partition) &&
        copies_find(&placement->copies, broker->self)->standing >= STANDING_ELIGIBLE)
        return RELAY_LACKING;

    /* A checkpoint under way counts on the tail reaching its segments. */
    if ((must_go || fork.common.offset < log->next_offset) && log->tail.count) {
        broker->wants_flush = true;
        return RELAY_REFUSED;
    }
    /* A single copy moves without its epochs. If either log was one, this only seems ahead. */
    bool is_covered =
        partition->lineage == placement->lineage && log->high_watermark <= fork.other_unmarked_end;
    bool is_precious = is_ahead && log->is_shared && !is_covered;
    if (must_go && !(is_precious ? tenure_set_aside : tenure_discard)(partition))
        return RELAY_REFUSED;
    agreement_begin(partition);
    partition->chores.vouched_ms = broker->housekeeping_wall_ms;
    if (!must_go && (fork.common.offset < log->next_offset || fork.common.epoch < log_epoch(log)))
        truncate_to(partition, fork.common);
    /* A full disk refuses every chunk that has records, so retention must reach it here. */
    uint64_t start_offset = MIN(fork.other_start, log->next_offset);
    if (start_offset > log->start_offset)
        apply_new_change(
            broker, &(struct change){CHANGE_TRIM, log->id, .bounds.start_offset = start_offset});
    return RELAY_SYNCED;
}

static bool may_be_relayed(enum change_kind kind)
{
    return kind != CHANGE_RESET && kind != CHANGE_SEGMENT && kind != CHANGE_DROP &&
           kind != CHANGE_CLEAR && kind != CHANGE_LINEAGE && kind != CHANGE_TRUNCATE &&
           kind != CHANGE_DAMAGED;
}

/* Counts the changes. False unless all of them can follow the log. */
static bool vet(const struct log *log, struct slice body, size_t *count, bool *has_records)
{
    uint64_t next_offset = log->next_offset;
    for (struct change change; relay_take_change(&body, &change); ++*count) {
        if (!partition_id_equal(change.partition, log->id) || !may_be_relayed(change.kind))
            return false;
        if (change.kind == CHANGE_OFFLOADED)
            next_offset = MAX(next_offset, change.segment.end_offset);
        if (change.kind != CHANGE_APPEND)
            continue;
        struct batch_header header = batch_header_of(change.append.batch.data);
        if (header.base_offset < next_offset || header.base_offset > INT64_MAX)
            return false;
        next_offset = batch_header_end(header);
        *has_records = true;
    }
    return body.size == 0;
}

static enum relay_verdict apply(struct partition *partition, const struct relay_chunk *chunk)
{
    struct broker *broker = partition->topic->broker;
    size_t count = 0;
    bool has_records = false;
    if (chunk->previous_id != partition->chunk_id ||
        !vet(&partition->log, chunk->body, &count, &has_records) ||
        (has_records && !produce_has_disk_room(broker, chunk->body.size)))
        return RELAY_REFUSED;

    if (count > 1)
        journal_buffer_keep_together(&broker->journal, count, chunk->body.size);
    struct change change;
    for (struct slice rest = chunk->body; relay_take_change(&rest, &change);) {
        if (change.kind == CHANGE_APPEND)
            produce_add_copy(partition, (char *)change.append.batch.data);
        else
            apply_new_change(broker, &change);
    }
    if (chunk->has_leases)
        succession_keep_leases(partition, chunk->leases);
    return RELAY_SYNCED;
}

/* Then this node has yet to hear that its copy was given up, and would drop it when it does. */
static bool is_for_a_later_copy(const struct relay_chunk *chunk, const struct copy *own)
{
    return !chunk->previous_id && (int16_t)(chunk->starts - own->starts) > 0;
}

struct relay_receipt following_take(struct broker *broker, uint32_t sender,
                                    const struct relay_chunk *chunk)
{
    struct partition *partition = broker_partition(broker, chunk->partition);
    const struct placement *placement =
        partition ? placement_of(broker->catalogue, chunk->partition) : NULL;
    const struct copy *own = placement ? copies_find(&placement->copies, broker->self) : NULL;
    if (!own || broker->failed || sender == broker->self ||
        !placement_is_led_by(placement, sender) || placement->copies.epoch != chunk->epoch ||
        is_for_a_later_copy(chunk, own))
        return (struct relay_receipt){.verdict = RELAY_REFUSED};

    /* A probe that a slower channel has held up must not undo a later session. */
    enum relay_verdict verdict = chunk->previous_id ? apply(partition, chunk)
                                 : chunk->id > partition->chunk_id
                                     ? probe(partition, placement, chunk->body)
                                     : RELAY_REFUSED;
    if (verdict == RELAY_SYNCED)
        partition->chunk_id = chunk->id;
    return (struct relay_receipt){verdict, epochs_tip(&partition->log)};
}
