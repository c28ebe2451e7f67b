#include "format/relay.h"

#include "base/bytes.h"

#define SIZE_BYTES sizeof(uint32_t)

void relay_code_chunk(struct codec *codec, struct relay_chunk *chunk)
{
    codec_partition(codec, &chunk->partition);
    codec_small(codec, &chunk->epoch);
    codec_number(codec, &chunk->id);
    codec_number(codec, &chunk->previous_id);
    if (!chunk->previous_id)
        chunk->starts = (uint16_t)codec_below(codec, chunk->starts, UINT16_MAX + 1);
    codec_flag(codec, &chunk->has_leases);
    codec_bytes(codec, &chunk->leases);
    codec_bytes(codec, &chunk->body);
}

void relay_code_receipt(struct codec *codec, struct relay_receipt *receipt)
{
    receipt->verdict = codec_below(codec, receipt->verdict, RELAY_VERDICTS);
    codec_small(codec, &receipt->tip.epoch);
    codec_number(codec, &receipt->tip.offset);
}

void relay_put_change(struct buffer *body, const struct change *change)
{
    size_t start = body->size;
    buffer_extend(body, SIZE_BYTES);
    change_put(body, change);
    if (change->kind == CHANGE_APPEND)
        buffer_put(body, change->append.batch);
    put_u32(body->data + start, (uint32_t)(body->size - start - SIZE_BYTES));
}

void relay_put_batch(struct buffer *body, struct partition_id partition, struct slice batch)
{
    struct change change = {CHANGE_APPEND, partition, .append.batch = batch};
    struct batch_header header = batch_header_of(batch.data);
    struct batch_place place = change_place(&change);
    relay_put_change(body, &change);
    batch_stamp(body->data + body->size - batch.size, &header, &place);
}

bool relay_take_change(struct slice *body, struct change *change)
{
    if (body->size < SIZE_BYTES || get_u32(body->data) > body->size - SIZE_BYTES)
        return false;
    size_t size = get_u32(body->data);
    struct slice bytes = {body->data + SIZE_BYTES, size};
    if (!change_take(&bytes, change))
        return false;
    *body = slice_after(*body, SIZE_BYTES + size);
    return true;
}
