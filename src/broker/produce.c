#include "broker/produce.h"

#include "base/bytes.h"
#include "base/invariant.h"
#include "broker/broker.h"
#include "broker/consume.h"
#include "broker/flush.h"
#include "broker/retention.h"

/* Beyond this in commands that wait for the journal buffer, further ones are refused. */
#define HELD_BYTES_MAX (256 * MIB)

static void stop_holding(struct produce_command *command)
{
    list_remove(&command->link);
    command->broker->held_produce_bytes -= command->held_batches.size;
    buffer_free(&command->held_batches);
}

static void finish(struct produce_command *command, enum broker_result result)
{
    stop_holding(command);
    command->done(command, result);
}

void produce_append(struct partition *partition, const struct change *change, const char *bytes)
{
    struct broker *broker = partition->topic->broker;
    log_append(&partition->log, change, bytes, broker->journal.last_sequence);
    flush_note_append(partition);
    broker_mark_changed(broker, partition);
}

static struct roll_limits roll_limits_of(const struct topic *topic)
{
    /* Retention removes whole segments, so a message outlives it by at most a segment's span. */
    uint64_t retention_ms = topic->config->settings[TOPIC_RETENTION_MS];
    return (struct roll_limits){topic->broker->limits.segment_bytes,
                                retention_ms ? retention_ms / 2 : NEVER};
}

static void append_batches(struct topic *topic, struct produce_command *command,
                           struct buffer *batches)
{
    struct broker *broker = topic->broker;
    uint64_t wall_ms = broker->host->wall_ms(broker->host);
    for (size_t at = 0, i = 0; at < batches->size; i++) {
        uint32_t index = get_u32(batches->data + at);
        INVARIANT(index < topic->partitions.count);
        struct partition *partition = topic->partitions.items[index];
        char *batch = batches->data + at + PRODUCE_PREFIX_SIZE;
        partition->produced_bytes += get_u32(batches->data + at + sizeof index);
        if (command->base_offsets)
            command->base_offsets[i] = partition->log.next_offset;

        struct change change = log_prepare(&partition->log, batch, wall_ms, roll_limits_of(topic));
        produce_append(partition, &change, journal_buffer_add(&broker->journal, &change));
        if (!partition->retention.place)
            retention_schedule(partition);
        list_append_once(&broker->uncommitted, &partition->uncommitted);
        at += PRODUCE_PREFIX_SIZE + change.append.batch.size;
    }
}

static bool has_disk_room(const struct broker *broker, const struct buffer *batches)
{
    return broker->reserved_bytes + batches->size <= broker->reserved_bytes_max;
}

/* False if the command must wait for room in the journal buffer. */
static bool try_admit(struct broker *broker, struct produce_command *command,
                      struct buffer *batches)
{
    struct topic *topic = broker_topic(broker, command->topic_id);
    if (!topic || !has_disk_room(broker, batches)) {
        finish(command, topic ? BROKER_NO_SPACE : BROKER_NO_TOPIC);
        return true;
    }
    if (broker->journal.held_bytes >= broker->limits.buffer_bytes)
        return false;

    append_batches(topic, command, batches);
    stop_holding(command);
    command->sequence = broker->journal.last_sequence;
    list_append(&broker->unsynced_produces, &command->link);
    return true;
}

void broker_produce(struct broker *broker, struct produce_command *command)
{
    command->link = (struct list){0};
    command->broker = broker;
    command->held_batches = (struct buffer){0};
    if (broker->failed) {
        finish(command, BROKER_FAILED);
        return;
    }
    if (list_is_empty(&broker->held_produces) && try_admit(broker, command, command->batches))
        return;
    if (broker->held_produce_bytes >= HELD_BYTES_MAX) {
        finish(command, BROKER_BUSY);
        return;
    }
    /* A connection has one request open, so waiting here pushes back on its socket. */
    buffer_put(&command->held_batches, buffer_slice(command->batches));
    broker->held_produce_bytes += command->held_batches.size;
    list_append(&broker->held_produces, &command->link);
}

void produce_admit_held(struct broker *broker)
{
    LIST_EACH (link, &broker->held_produces) {
        struct produce_command *command = CONTAINER_OF(link, struct produce_command, link);
        if (!try_admit(broker, command, &command->held_batches))
            return;
    }
}

/* Recovery takes a bad last unit for a torn one. With this in a later unit, damage to the records
 * is known for what it is, and their offsets are never given out again. */
static void journal_commit(struct broker *broker, const struct log *log, uint64_t first,
                           uint64_t now_ms)
{
    struct change change = {.kind = CHANGE_COMMITTED,
                            .partition = log->id,
                            .range = {.first = first, .count = log->high_watermark - first}};
    journal_buffer_add_range(&broker->journal, &change, now_ms);
}

void produce_commit(struct broker *broker, uint64_t sync_us)
{
    journal_buffer_written(&broker->journal);
    uint64_t now_ms = host_steady_ms(broker->host);
    uint64_t sequence = broker->journal.durable_sequence;

    LIST_EACH (link, &broker->uncommitted) {
        struct partition *partition = CONTAINER_OF(link, struct partition, uncommitted);
        uint64_t before = partition->log.high_watermark;
        log_commit(&partition->log, sequence);
        if (partition->log.committed_count == partition->log.tail.count)
            list_remove(link);
        if (partition->log.high_watermark == before)
            continue;
        journal_commit(broker, &partition->log, before, now_ms);
        partition->produced_messages += partition->log.high_watermark - before;
        histogram_observe(&partition->sync_time, sync_us);
        consume_wake(&partition->topic->group);
    }
}

void produce_answer_synced(struct broker *broker)
{
    LIST_EACH (link, &broker->unsynced_produces) {
        struct produce_command *command = CONTAINER_OF(link, struct produce_command, link);
        if (command->sequence > broker->journal.durable_sequence)
            break;
        finish(command, BROKER_OK);
    }
}

void produce_end_all(struct broker *broker, enum broker_result result)
{
    produce_answer_synced(broker);
    LIST_EACH (link, &broker->unsynced_produces)
        finish(CONTAINER_OF(link, struct produce_command, link), result);
    LIST_EACH (link, &broker->held_produces)
        finish(CONTAINER_OF(link, struct produce_command, link), result);
}
