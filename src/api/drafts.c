#include "api/drafts.h"

#include "base/bytes.h"
#include "base/memory.h"

#define NO_DRAFT UINT16_MAX
#define KEPT_BYTES (256 * KIB)

struct drafts *drafts_new(void)
{
    struct drafts *drafts = NEW(struct drafts);
    memset(drafts->first_of_partition, 0xff, sizeof drafts->first_of_partition);
    return drafts;
}

void drafts_free(struct drafts *drafts)
{
    buffer_free(&drafts->text);
    buffer_free(&drafts->batches);
    free(drafts);
}

bool drafts_begin(struct drafts *drafts, const struct http_request *request, struct buffer *scratch,
                  struct refusal *refusal)
{
    /* Memory that the last produce used well is kept for the next, which is likely its like. */
    drafts->count = 0;
    buffer_reset(&drafts->text, MAX(KEPT_BYTES, 4 * request->body.size));
    buffer_reset(&drafts->batches, MAX(KEPT_BYTES, 4 * request->body.size));
    headers_clear(&drafts->request_headers);
    return headers_add_request(&drafts->request_headers, request, scratch, refusal);
}

struct draft_bytes drafts_text_since(const struct drafts *drafts, size_t start)
{
    return (struct draft_bytes){NULL, start, drafts->text.size - start};
}

static struct slice bytes_of(const struct drafts *drafts, struct draft_bytes bytes)
{
    if (bytes.data || bytes.size == 0)
        return (struct slice){bytes.data, bytes.size};
    return (struct slice){drafts->text.data + bytes.start, bytes.size};
}

static bool add_headers(struct drafts *drafts, struct draft *draft, struct slice object,
                        struct buffer *scratch, struct refusal *refusal)
{
    struct headers *headers = &drafts->request_headers;
    if (object.size) {
        headers = &drafts->message_headers;
        headers_clear(headers);
        if (!headers_add_object(headers, object, scratch, refusal) ||
            !headers_add_defaults(headers, &drafts->request_headers, refusal))
            return false;
    }
    size_t start = drafts->text.size;
    headers_put(headers, &drafts->text);
    draft->headers = drafts_text_since(drafts, start);
    return true;
}

bool drafts_add(struct drafts *drafts, const struct topic *topic, struct draft draft,
                struct slice headers, const uint64_t *partition, struct buffer *scratch,
                struct refusal *refusal)
{
    if (draft.payload.size == 0)
        return refusal_set(refusal, 400, "a message has at least one byte", "message required");
    if (draft.payload.size > PAYLOAD_BYTES_MAX || draft.key.size > KEY_BYTES_MAX)
        return refusal_set(refusal, 413,
                           "a payload, and a key, may each have at most 1048576 bytes",
                           "message too large");
    if (partition && *partition >= topic->config->settings[TOPIC_PARTITIONS])
        return refusal_set(refusal, 400, "partitions count from 0; GET the topic for their number",
                           "invalid argument: partition out of range");
    if (!add_headers(drafts, &draft, headers, scratch, refusal))
        return false;
    draft.partition = partition ? (uint32_t)*partition : ANY_PARTITION;
    drafts->items[drafts->count++] = draft;
    return true;
}

/* Chains the drafts of each partition, in their order. */
static void place(struct drafts *drafts, struct topic *topic)
{
    uint32_t partition_count = (uint32_t)topic->config->settings[TOPIC_PARTITIONS];
    for (struct draft *draft = drafts->items; draft < drafts->items + drafts->count; draft++) {
        if (draft->partition == ANY_PARTITION)
            draft->partition =
                draft->key.size
                    ? topic_partition_of_key(bytes_of(drafts, draft->key), partition_count)
                    : topic_take_turn(topic);
    }
    for (size_t i = drafts->count; i-- > 0;) {
        uint16_t *first = &drafts->first_of_partition[drafts->items[i].partition];
        drafts->items[i].next = *first;
        *first = (uint16_t)i;
    }
}

/* Takes drafts off the partition's chain until the batch is full. */
static void encode_batch(struct drafts *drafts, uint32_t partition, uint32_t batch_number,
                         struct receipt *receipts)
{
    size_t prefix = drafts->batches.size;
    size_t payload_bytes = 0;
    buffer_extend(&drafts->batches, PRODUCE_PREFIX_SIZE);
    batch_begin(&drafts->builder, &drafts->batches, drafts->salt += BATCH_RECORDS_MAX + 1);

    uint16_t *first = &drafts->first_of_partition[partition];
    for (; *first != NO_DRAFT && !batch_is_full(&drafts->builder);
         *first = drafts->items[*first].next) {
        const struct draft *draft = &drafts->items[*first];
        if (receipts)
            receipts[*first] = (struct receipt){partition, batch_number, drafts->builder.count};
        batch_add(&drafts->builder, &(struct record){.payload = bytes_of(drafts, draft->payload),
                                                     .key = bytes_of(drafts, draft->key),
                                                     .headers = bytes_of(drafts, draft->headers)});
        payload_bytes += draft->payload.size;
    }
    batch_end(&drafts->builder);
    put_u32(drafts->batches.data + prefix, partition);
    put_u32(drafts->batches.data + prefix + sizeof partition, (uint32_t)payload_bytes);
}

void drafts_encode(struct drafts *drafts, struct topic *topic, struct receipt *receipts)
{
    place(drafts, topic);
    uint32_t batch_count = 0;
    for (size_t i = 0; i < drafts->count; i++) {
        uint32_t partition = drafts->items[i].partition;
        while (drafts->first_of_partition[partition] != NO_DRAFT)
            encode_batch(drafts, partition, batch_count++, receipts);
    }
}
