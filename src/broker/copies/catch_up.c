/* catch_up.c: gives a follower what it lacks of the log, and then the readers' state. */
#include "broker/broker.h"
#include "broker/copies/follower.h"
#include "broker/copies/repair.h"
#include "broker/log/checkpoint.h"
#include "broker/upkeep/offload.h"

static struct partition *partition_of(const struct follower *follower)
{
    return follower->lead->partition;
}

static void put_epochs(struct follower *follower)
{
    const struct log *log = &partition_of(follower)->log;
    size_t i;
    ARRAY_SEARCH(i, &log->epochs, log->epochs.items[i].epoch <= follower->staged.epoch);
    for (; i < log->epochs.count && log->epochs.items[i].offset <= follower->staged.offset; i++) {
        relay_put_change(&follower->outbox,
                         &(struct change){CHANGE_EPOCH, log->id, .tip = log->epochs.items[i]});
        follower->staged.epoch = log->epochs.items[i].epoch;
    }
}

/* Every record is looked at, so that damage is repaired here and not passed on. */
static enum lookup look_up_batch(struct partition *partition, uint64_t offset, struct found *found)
{
    struct cold *cold = &partition->topic->broker->cold;
    enum lookup lookup = cold_look_up(cold, partition, offset, found);
    if (lookup == LOOKUP_ON_DISK)
        cold_request_bulk(cold, partition, offset, partition->topic->broker->limits.block_bytes);
    if (lookup == LOOKUP_ON_DISK || !found->batch)
        return lookup;
    uint32_t index = batch_first_damage(found->batch);
    struct batch_header header = batch_header_of(found->batch);
    if (index == header.count)
        return LOOKUP_FOUND;
    uint64_t damaged = header.base_offset + index;
    if (cold_look_up(cold, partition, damaged, &(struct found){0}) == LOOKUP_ON_DISK)
        return LOOKUP_ON_DISK;
    /* The follower could then take the place of the one copy that has it. */
    return repair_awaits_copy(partition, damaged) ? LOOKUP_UNREADABLE : LOOKUP_FOUND;
}

/* Compaction may have ended the follower's last batch within this one. */
static void put_batch(struct follower *follower, const char *batch)
{
    struct buffer scratch = {0};
    struct slice fresh = batch_from(batch, follower->staged_end, &scratch);
    if (fresh.size)
        relay_put_batch(&follower->outbox, partition_of(follower)->log.id, fresh);
    buffer_free(&scratch);
    follower->staged_end = follower->staged.offset = batch_end_offset(batch);
}

static void put_state(struct follower *follower)
{
    const struct partition *partition = partition_of(follower);
    const struct log *log = &partition->log;
    struct buffer state = {0};
    /* Damage may have left the log's end without records. */
    if (log->next_offset)
        change_put(&state, &(struct change){CHANGE_COMMITTED, log->id,
                                            .range = {.first = log->next_offset - 1, .count = 1}});
    change_put(&state, &(struct change){.kind = CHANGE_FORGET, .partition = log->id});
    change_put(&state, &(struct change){CHANGE_REVISION, log->id, .revision = partition->revision});
    checkpoint_describe_readers(partition, false, &state);
    struct change change;
    for (struct slice rest = buffer_slice(&state); change_take(&rest, &change);)
        relay_put_change(&follower->outbox, &change);
    buffer_free(&state);
    follower->phase = SESSION_STREAMING;
}

enum staging catch_up(struct follower *follower, size_t bytes_wanted)
{
    struct partition *partition = partition_of(follower);
    const struct log *log = &partition->log;
    struct buffer *outbox = &follower->outbox;
    if (outbox->size == 0 || follower->staged.offset < log->start_offset)
        relay_put_change(outbox, &(struct change){CHANGE_TRIM, log->id,
                                                  .bounds.start_offset = log->start_offset});
    follower->staged.offset = MAX(follower->staged.offset, log->start_offset);
    for (struct change change;
         offload_next_change(partition, &follower->staged_objects_end, &change);) {
        follower->staged.offset = MAX(follower->staged.offset, change.segment.end_offset);
        follower->staged_end = MAX(follower->staged_end, change.segment.end_offset);
        put_epochs(follower);
        relay_put_change(outbox, &change);
        if (outbox->size >= bytes_wanted && follower->staged.offset < log->high_watermark)
            return STAGING_READY;
    }

    put_epochs(follower);
    while (follower->staged.offset < log->next_offset) {
        struct found found;
        enum lookup lookup = look_up_batch(partition, follower->staged.offset, &found);
        if (lookup == LOOKUP_FOUND) {
            put_batch(follower, found.batch);
        } else if (lookup == LOOKUP_LOST &&
                   !repair_awaits_copy(partition, follower->staged.offset)) {
            follower->staged.offset = MIN(found.lost_end, log->next_offset);
        } else {
            return lookup == LOOKUP_ON_DISK ? STAGING_PENDING : STAGING_UNREADABLE;
        }
        /* In the same chunk, since a batch that compaction has left may span several. */
        put_epochs(follower);
        /* A copy that has all that is committed could succeed, so it must have the state too. */
        if (outbox->size >= bytes_wanted && follower->staged.offset < log->high_watermark)
            return STAGING_READY;
    }
    relay_put_change(
        outbox, &(struct change){CHANGE_TRIM, log->id, .bounds.start_offset = log->start_offset});
    put_state(follower);
    return STAGING_READY;
}
