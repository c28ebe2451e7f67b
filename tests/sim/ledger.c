#include "sim/ledger.h"

#include "base/bytes.h"
#include "base/host.h"
#include "sim/seeds.h"
#include "support/prng.h"

#define MARK_SIZE (sizeof LEDGER_PAYLOAD_MARK - 1)
#define SERIAL_DIGITS 8
#define LETTER_BITS 0x0f0f0f0f0f0f0f0fU
#define LETTER_BASE 0x6161616161616161U

void ledger_free(struct ledger *ledger)
{
    ARRAY_EACH (topic, &ledger->topics) {
        for (int i = 0; i < LEDGER_PARTITIONS_MAX; i++)
            ARRAY_FREE(&(*topic)->serials[i]);
        free(*topic);
    }
    ARRAY_FREE(&ledger->topics);
    ARRAY_FREE(&ledger->messages);
    buffer_free(&ledger->scratch);
}

struct ledger_message *ledger_message(const struct ledger *ledger, uint64_t serial)
{
    EXPECT(serial >= 1 && serial <= ledger->messages.count, "a message that nobody produced");
    return &ledger->messages.items[serial - 1];
}

struct record ledger_record(struct ledger *ledger, uint64_t serial)
{
    size_t size = ledger_message(ledger, serial)->size;
    struct buffer *bytes = &ledger->scratch;
    struct prng prng = {serial};
    bytes->size = 0;
    buffer_printf(bytes, LEDGER_PAYLOAD_MARK "%0*" PRIu64, SERIAL_DIGITS, serial);
    while (bytes->size < size) {
        uint64_t noise = prng_next(&prng);
        put_u64(buffer_extend(bytes, sizeof noise),
                ledger_is_json(serial) ? (noise & LETTER_BITS) + LETTER_BASE : noise);
    }
    bytes->size = size;
    bytes->data[size - 1] = ledger_is_json(serial) ? '"' : '\0';
    if (serial % 5 == 0)
        record_put_header(bytes, SLICE("trace"), SLICE("value"));

    struct slice all = buffer_slice(bytes);
    return (struct record){.payload = slice_prefix(all, size),
                           .key = slice_prefix(SLICE(LEDGER_KEY), serial % 3 * 5),
                           .headers = slice_after(all, size)};
}

void ledger_place(struct ledger *ledger, uint64_t serial, uint64_t offset)
{
    struct ledger_message *message = ledger_message(ledger, serial);
    EXPECT(message->presence != PRESENCE_BARRED, "refused message %" PRIu64 " was stored", serial);
    EXPECT(message->offset == NEVER || message->offset == offset,
           "message %" PRIu64 " has the offsets %" PRIu64 " and %" PRIu64, serial, message->offset,
           offset);
    __auto_type serials = &message->topic->serials[message->partition];
    while (serials->count <= offset)
        *ARRAY_PUSH(serials) = 0;
    EXPECT(serials->items[offset] == 0 || serials->items[offset] == serial,
           "offset %" PRIu64 " names the messages %" PRIu64 " and %" PRIu64, offset,
           serials->items[offset], serial);
    serials->items[offset] = serial;
    message->offset = offset;
    message->presence = PRESENCE_OWED;
}

uint64_t ledger_serial_of(struct slice payload)
{
    int64_t serial = 0;
    struct slice digits = slice_prefix(slice_after(payload, MARK_SIZE), SERIAL_DIGITS);
    bool ok =
        slice_starts_with(payload, SLICE(LEDGER_PAYLOAD_MARK)) && slice_to_int64(digits, &serial);
    return ok ? (uint64_t)serial : 0;
}

uint64_t ledger_identify(struct ledger *ledger, const struct record *record)
{
    EXPECT(record->payload.size >= LEDGER_PAYLOAD_MIN, "a payload that nobody produced");
    uint64_t serial = ledger_serial_of(record->payload);
    struct record sent = ledger_record(ledger, serial);
    EXPECT(slice_equal(record->payload, sent.payload) && slice_equal(record->key, sent.key) &&
               slice_equal(record->headers, sent.headers),
           "message %" PRIu64 " has changed", serial);
    return serial;
}

uint64_t ledger_read(struct ledger *ledger, const struct ledger_topic *topic,
                     const struct message *message)
{
    uint64_t serial = ledger_identify(ledger, &message->record);
    struct ledger_message *known = ledger_message(ledger, serial);
    EXPECT(known->topic == topic && known->partition == message->handle.partition,
           "message %" PRIu64 " is in another partition", serial);
    EXPECT(known->time_ms == 0 || known->time_ms == message->time_ms,
           "the time of message %" PRIu64 " has changed", serial);
    known->time_ms = message->time_ms;
    ledger_place(ledger, serial, message->handle.offset);
    return serial;
}

uint64_t ledger_deliver(struct ledger *ledger, const struct ledger_topic *topic,
                        const struct message *message, uint64_t now_ms)
{
    uint64_t serial = ledger_read(ledger, topic, message);
    struct ledger_message *known = ledger_message(ledger, serial);
    EXPECT(!known->acked, "message %" PRIu64 " came again after its ack", serial);
    EXPECT(!known->nonce || now_ms >= known->lease_end_ms, "message %" PRIu64 " has two leases",
           serial);
    EXPECT(message->deliveries > known->least_deliveries &&
               message->deliveries <= known->deliveries + 1,
           "message %" PRIu64 " has the delivery count %u after %u to %u", serial,
           message->deliveries, known->least_deliveries, known->deliveries);
    known->least_deliveries = known->deliveries = message->deliveries;
    known->nonce = message->handle.nonce;
    known->lease_end_ms = now_ms + topic->config.settings[TOPIC_VISIBILITY_MS];
    return serial;
}

bool ledger_may_have_aged(const struct ledger *ledger, const struct ledger_message *message)
{
    uint64_t retention_ms = message->topic->least_retention_ms;
    return retention_ms && message->sent_wall_ms + retention_ms < ledger->latest_wall_ms;
}

void ledger_make_lasting(struct ledger *ledger)
{
    ARRAY_EACH (message, &ledger->messages) {
        message->lasting_deliveries = message->least_deliveries;
        message->ack_lasts = message->acked;
    }
}

void ledger_excuse_acks(struct ledger *ledger)
{
    ARRAY_EACH (message, &ledger->messages) {
        message->lasting_deliveries = 0;
        message->ack_lasts = false;
    }
    ledger_end_process(ledger);
}

void ledger_end_process(struct ledger *ledger)
{
    ARRAY_EACH (message, &ledger->messages) {
        message->least_deliveries = message->lasting_deliveries;
        message->acked = message->ack_lasts;
        message->nonce = 0;
    }
}
