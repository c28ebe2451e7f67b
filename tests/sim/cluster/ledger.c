#include "sim/cluster/ledger.h"

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/host.h"
#include "sim/seeds.h"

#define MAGIC "<serial>"
#define MAGIC_SIZE (sizeof MAGIC - 1)

void ledger_free(struct ledger *ledger)
{
    LEDGER_PARTITIONS_EACH (known, ledger) {
        ARRAY_FREE(&known->serials);
        ARRAY_FREE(&known->provisional);
    }
    ARRAY_EACH (family, &ledger->families)
        free(*family);
    ARRAY_FREE(&ledger->families);
    ARRAY_FREE(&ledger->entries);
}

struct entry *ledger_entry(const struct ledger *ledger, uint64_t serial)
{
    return &ledger->entries.items[serial - 1];
}

struct ledger_topic *ledger_find_topic(const struct ledger *ledger, uint64_t id)
{
    ARRAY_EACH (family, &ledger->families) {
        for (int role = 0; role < ROLES; role++) {
            if ((*family)->topics[role].id == id)
                return &(*family)->topics[role];
        }
    }
    return NULL;
}

struct slice ledger_key(uint64_t serial)
{
    static const char keys[] = "abcdefghijklmnopq";
    return (struct slice){keys + serial % (sizeof keys - 1), serial % 3 == 0};
}

struct record ledger_record(const struct ledger *ledger, uint64_t serial, struct buffer *bytes)
{
    const struct entry *entry = ledger_entry(ledger, serial);
    size_t size = entry->size;
    bytes->size = 0;
    buffer_extend(bytes, size);
    memset(bytes->data, (int)(serial % 251), size);
    memcpy(bytes->data, MAGIC, MAGIC_SIZE);
    put_u64(bytes->data + MAGIC_SIZE, serial);
    return (struct record){
        buffer_slice(bytes), ledger_key(serial),
        .subject = {bytes->data, entry->family->may_be_sealed ? PAYLOAD_MIN : 0}};
}

/* 0 if it is none of the ledger's. */
static uint64_t serial_of(const struct ledger *ledger, struct slice payload)
{
    if (payload.size < PAYLOAD_MIN || memcmp(payload.data, MAGIC, MAGIC_SIZE) != 0)
        return 0;
    uint64_t serial = get_u64(payload.data + MAGIC_SIZE);
    return serial <= ledger->entries.count ? serial : 0;
}

void ledger_excuse(struct ledger *ledger, struct slice bytes)
{
    for (const char *at; bytes.size && (at = memmem(bytes.data, bytes.size, MAGIC, MAGIC_SIZE));) {
        bytes = slice_after(bytes, (size_t)(at - bytes.data));
        uint64_t serial = serial_of(ledger, bytes);
        if (serial)
            ledger_entry(ledger, serial)->is_excused = true;
        bytes = slice_after(bytes, MAGIC_SIZE);
    }
}

bool ledger_may_repeat(const struct ledger_topic *topic)
{
    for (size_t i = 0; i < PARTITIONS_MAX; i++) {
        if (topic->partitions[i].has_lost ||
            topic->family->topics[ROLE_SOURCE].partitions[i].has_lost)
            return true;
    }
    return false;
}

bool ledger_may_lose(const struct ledger_topic *topic)
{
    return topic->was_single || topic->family->topics[ROLE_SOURCE].was_single ||
           ledger_may_repeat(topic);
}

static bool is_at(const struct trace *copy, struct receipt_handle handle)
{
    return copy->is_placed && copy->partition == handle.partition && copy->offset == handle.offset;
}

void ledger_place(struct ledger *ledger, struct ledger_topic *topic, uint64_t serial,
                  struct receipt_handle handle)
{
    struct ledger_partition *partition = &topic->partitions[handle.partition];
    struct trace *copy = &ledger_entry(ledger, serial)->copies[topic->role];
    /* Nobody watches a family that is being deleted for losses. */
    if (topic->family->is_ended || (partition->has_lost && handle.offset >= partition->trusted_end))
        return;
    while (partition->serials.count <= handle.offset)
        *ARRAY_PUSH(&partition->serials) = 0;
    uint64_t *known = &partition->serials.items[handle.offset];
    EXPECT(!*known || *known == serial, COPY_FORMAT " has the offset of message %" PRIu64,
           COPY_PRINT(serial, topic), *known);
    *known = serial;
    if (copy->is_placed) {
        EXPECT(is_at(copy, handle) || ledger_may_repeat(topic),
               COPY_FORMAT " is stored twice: at %u/%" PRIu64 " and %" PRIu64 "/%" PRIu64,
               COPY_PRINT(serial, topic), copy->partition, copy->offset, handle.partition,
               handle.offset);
        return;
    }
    copy->is_placed = true;
    copy->partition = (uint32_t)handle.partition;
    copy->offset = handle.offset;
}

void ledger_accept(struct ledger *ledger, uint64_t serial, uint64_t offset)
{
    struct entry *entry = ledger_entry(ledger, serial);
    struct ledger_topic *topic = &entry->family->topics[ROLE_SOURCE];
    struct ledger_partition *known = &topic->partitions[entry->partition];
    entry->verdict = VERDICT_ACCEPTED;
    entry->accepted_tick = ledger->tick;
    known->accepted_ms = MAX(known->accepted_ms, entry->sent_ms);
    if (offset == NEVER)
        return;
    ledger_place(ledger, topic, serial, (struct receipt_handle){entry->partition, offset, 0});
    /* However slow the copies are, acks reach them no later than the records that follow. */
    if (entry->sent_ms > known->overlap_ms)
        known->firm_ms = MAX(known->firm_ms, entry->sent_ms - ACK_WINDOW_MS);
}

void ledger_accept_for_now(struct ledger *ledger, uint64_t serial, uint64_t offset)
{
    const struct entry *entry = ledger_entry(ledger, serial);
    struct ledger_partition *known =
        &entry->family->topics[ROLE_SOURCE].partitions[entry->partition];
    if (offset != NEVER && entry->sent_ms > known->overlap_ms)
        *ARRAY_PUSH(&known->provisional) = (struct promise){serial, offset};
}

void ledger_commit(struct ledger *ledger, struct ledger_partition *partition, uint64_t end)
{
    for (size_t i = partition->provisional.count; i-- > 0;) {
        struct promise promise = partition->provisional.items[i];
        if (promise.offset >= end)
            continue;
        ledger_accept(ledger, promise.serial, promise.offset);
        ARRAY_REMOVE(&partition->provisional, i, 1);
    }
}

uint64_t ledger_identify(const struct ledger *ledger, const struct ledger_topic *topic,
                         const struct message *message)
{
    uint64_t serial = serial_of(ledger, message->record.payload);
    EXPECT(serial, "a message was never produced");
    const struct entry *entry = ledger_entry(ledger, serial);
    struct buffer bytes = {0};
    struct record record = ledger_record(ledger, serial, &bytes);
    bool is_intact = slice_equal(record.payload, message->record.payload) &&
                     slice_equal(record.key, message->record.key);
    buffer_free(&bytes);
    EXPECT(is_intact, COPY_FORMAT " has changed", COPY_PRINT(serial, topic));
    EXPECT(entry->family == topic->family, COPY_FORMAT " is of another topic, or an earlier life",
           COPY_PRINT(serial, topic));
    EXPECT(entry->verdict != VERDICT_REFUSED, COPY_FORMAT " was refused",
           COPY_PRINT(serial, topic));
    return serial;
}

uint64_t ledger_read(struct ledger *ledger, struct ledger_topic *topic,
                     const struct message *message, uint64_t latest_ms)
{
    uint64_t serial = ledger_identify(ledger, topic, message);
    const struct entry *entry = ledger_entry(ledger, serial);
    EXPECT(topic->role != ROLE_DELAYED || latest_ms >= entry->due_ms, COPY_FORMAT " is early",
           COPY_PRINT(serial, topic));
    ledger_place(ledger, topic, serial, message->handle);
    return serial;
}

uint64_t ledger_deliver(struct ledger *ledger, struct ledger_topic *topic,
                        const struct message *message, struct instant asked, uint64_t now_ms,
                        uint64_t latest_ms)
{
    uint64_t serial = ledger_read(ledger, topic, message, latest_ms);
    struct trace *copy = &ledger_entry(ledger, serial)->copies[topic->role];
    struct ledger_partition *known = &topic->partitions[message->handle.partition];
    known->delivered_ms = MAX(known->delivered_ms, ledger_entry(ledger, serial)->sent_ms);
    if (!is_at(copy, message->handle)) {
        copy->delivered_tick = ++ledger->tick;
        return serial;
    }
    /* An answer that was long on its way may hold a lease that is older than the known one. */
    EXPECT(!copy->acked_tick || asked.tick < copy->acked_tick,
           COPY_FORMAT " comes after its ack at %" PRIu64 " ms, in partition %u",
           COPY_PRINT(serial, topic), copy->acked_ms, copy->partition);
    EXPECT(
        now_ms >= copy->leased_until_ms || known->reign_tick > MIN(copy->asked_tick, asked.tick) ||
            known->overlap_ms > MIN(copy->asked_ms, asked.ms) || asked.tick < copy->delivered_tick,
        COPY_FORMAT " has two leases", COPY_PRINT(serial, topic));
    copy->delivered_tick = ++ledger->tick;
    copy->asked_tick = asked.tick;
    copy->asked_ms = asked.ms;
    copy->nonce = message->handle.nonce;
    copy->leased_until_ms = asked.ms + topic->family->visibility_ms;
    return serial;
}

size_t ledger_fail_over(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition)
{
    struct ledger_partition *known = &topic->partitions[partition];
    size_t kept = 0;
    ARRAY_EACH (serial, &known->serials) {
        struct trace *copy = *serial ? &ledger_entry(ledger, *serial)->copies[topic->role] : NULL;
        if (!copy || copy->partition != partition)
            continue;
        if (copy->acked_ms >= MAX(known->firm_ms, ledger->has_lost_a_disk ? 0 : known->lone_ms) ||
            (copy->is_ack_on_one_disk && ledger->has_lost_a_disk))
            copy->acked_tick = 0;
        kept += copy->acked_tick != 0;
    }
    known->provisional.count = 0;
    known->reign_tick = known->crash_tick = ++ledger->tick;
    return kept;
}

/* The message's trace, if the partition's writer took its ack and has not synced that. */
static struct trace *unsynced_ack(struct ledger *ledger, const struct ledger_topic *topic,
                                  uint32_t partition, uint64_t serial, uint64_t durable_sequence)
{
    struct trace *copy = serial ? &ledger_entry(ledger, serial)->copies[topic->role] : NULL;
    return copy && copy->partition == partition &&
                   copy->acked_tick > topic->partitions[partition].writer_tick &&
                   copy->ack_sequence > durable_sequence
               ? copy
               : NULL;
}

void ledger_lose_acks(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                      uint64_t durable_sequence)
{
    struct ledger_partition *known = &topic->partitions[partition];
    ARRAY_EACH (serial, &known->serials) {
        struct trace *copy = unsynced_ack(ledger, topic, partition, *serial, durable_sequence);
        if (copy)
            copy->acked_tick = 0;
    }
    known->reign_tick = known->crash_tick = ++ledger->tick;
}

void ledger_thin_acks(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                      uint64_t durable_sequence)
{
    ARRAY_EACH (serial, &topic->partitions[partition].serials) {
        struct trace *copy = unsynced_ack(ledger, topic, partition, *serial, durable_sequence);
        if (copy)
            copy->is_ack_on_one_disk = true;
    }
}

void ledger_accept_loss(struct ledger *ledger, struct ledger_topic *topic, uint32_t partition,
                        uint64_t kept_end)
{
    struct ledger_partition *known = &topic->partitions[partition];
    known->trusted_end = known->has_lost ? MIN(known->trusted_end, kept_end) : kept_end;
    known->has_lost = true;
    ARRAY_EACH (serial, &known->serials) {
        struct trace *copy = *serial ? &ledger_entry(ledger, *serial)->copies[topic->role] : NULL;
        if (!copy || copy->partition != partition)
            continue;
        copy->acked_tick = 0;
        copy->is_placed &= copy->offset < kept_end;
    }
    known->serials.count = MIN(known->serials.count, kept_end);
    known->crash_tick = ++ledger->tick;
}
