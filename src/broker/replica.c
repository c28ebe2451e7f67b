#include "broker/replica.h"

#include "broker/broker.h"
#include "broker/checkpoint.h"
#include "broker/produce.h"
#include "broker/restore.h"
#include "broker/retention.h"

/* More would make this node's own producers wait behind the copy. */
#define UNITS_AHEAD_MAX 2

enum replica_read replica_read(struct partition *partition, uint64_t *offset, uint64_t bytes_wanted,
                               struct buffer *out)
{
    struct broker *broker = partition->topic->broker;
    const struct log *log = &partition->log;
    size_t size_before = out->size;
    *offset = MAX(*offset, log->start_offset);
    while (*offset < log->high_watermark) {
        struct found found;
        enum lookup lookup = cold_look_up(&broker->cold, partition, *offset, &found);
        if (lookup == LOOKUP_ON_DISK)
            cold_request_bulk(&broker->cold, partition, *offset, broker->limits.block_bytes);
        if (out->size - size_before > MIN(bytes_wanted, broker->limits.block_bytes / 4 * 3))
            break;
        if (found.batch) {
            struct batch_header header = batch_header_of(found.batch);
            buffer_put(out, (struct slice){found.batch, header.size});
            *offset = header.base_offset + header.count;
        } else if (lookup == LOOKUP_LOST && !found.lacks_file) {
            *offset = MIN(found.lost_end, log->high_watermark);
        } else if (out->size > size_before) {
            break;
        } else {
            return lookup == LOOKUP_LOST ? REPLICA_UNREADABLE : REPLICA_PENDING;
        }
    }
    return REPLICA_READ;
}

void replica_describe(const struct partition *partition, bool is_final, struct buffer *out)
{
    checkpoint_describe_readers(partition, !is_final, out);
}

bool replica_has_room(const struct broker *broker)
{
    const struct journal_buffer *journal = &broker->journal;
    return journal->last_sequence <= journal->durable_sequence + UNITS_AHEAD_MAX &&
           journal->held_bytes < broker->limits.buffer_bytes / 4 * 3 &&
           produce_has_disk_room(broker, broker->limits.block_bytes);
}

static bool are_sound(struct slice batches, uint64_t next_offset)
{
    while (batches.size) {
        if (!batch_is_whole(batches))
            return false;
        struct batch_header header = batch_header_of(batches.data);
        if (header.base_offset < next_offset || batch_first_damage(batches.data) < header.count)
            return false;
        next_offset = header.base_offset + header.count;
        batches = slice_after(batches, header.size);
    }
    return true;
}

bool replica_append(struct partition *partition, uint64_t start_offset, struct slice batches)
{
    struct log *log = &partition->log;
    if (!are_sound(batches, log->next_offset))
        return false;
    bool is_durable = log->committed_count == log->tail.count;
    retention_advance(partition,
                      is_durable ? start_offset : MIN(start_offset, log->high_watermark));
    while (batches.size) {
        struct batch_header header = batch_header_of(batches.data);
        produce_add_copy(partition, (char *)batches.data);
        batches = slice_after(batches, header.size);
    }
    return true;
}

static void install(struct broker *broker, const struct change *change)
{
    journal_buffer_add(&broker->journal, change);
    restore_change(broker, change);
}

static bool is_state(const struct change *change, struct partition_id id)
{
    enum change_kind kind = change->kind;
    return partition_id_equal(change->partition, id) &&
           (change_is_about_leases(kind) || kind == CHANGE_CURSOR || kind == CHANGE_PLAN ||
            kind == CHANGE_MARK);
}

bool replica_install(struct partition *partition, uint64_t end_offset, struct slice state)
{
    struct broker *broker = partition->topic->broker;
    struct partition_id id = partition->log.id;
    struct change change;
    for (struct slice rest = state; rest.size;) {
        if (!change_take(&rest, &change) || !is_state(&change, id))
            return false;
    }
    if (end_offset > partition->log.next_offset)
        install(broker, &(struct change){CHANGE_COMMITTED, id,
                                         .range = {.first = end_offset - 1, .count = 1}});
    install(broker, &(struct change){.kind = CHANGE_FORGET, .partition = id});
    for (struct slice rest = state; change_take(&rest, &change);)
        install(broker, &change);
    return true;
}
