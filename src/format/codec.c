#include "format/codec.h"

#include "base/bytes.h"
#include "model/topic_config.h"

static void fail(struct codec *codec)
{
    codec->failed = true;
    codec->in.size = 0;
}

static struct slice take(struct codec *codec, uint64_t size)
{
    if (size > codec->in.size)
        fail(codec);
    struct slice taken = slice_prefix(codec->in, size);
    codec->in = slice_after(codec->in, taken.size);
    return taken;
}

void codec_number(struct codec *codec, uint64_t *value)
{
    if (codec->out) {
        char *out = buffer_reserve(codec->out, VARINT_SIZE_MAX);
        codec->out->size += put_varint(out, *value);
    } else if (!take_varint(&codec->in, value)) {
        fail(codec);
        *value = 0;
    }
}

uint32_t codec_below(struct codec *codec, uint32_t value, uint32_t bound)
{
    uint64_t wide = value;
    codec_number(codec, &wide);
    if (wide < bound)
        return (uint32_t)wide;
    fail(codec);
    return 0;
}

void codec_small(struct codec *codec, uint32_t *value)
{
    uint64_t wide = *value;
    codec_number(codec, &wide);
    if (wide > UINT32_MAX)
        fail(codec);
    *value = codec->failed ? 0 : (uint32_t)wide;
}

void codec_flag(struct codec *codec, bool *value)
{
    *value = codec_below(codec, *value, 2);
}

void codec_partition(struct codec *codec, struct partition_id *id)
{
    codec_id(codec, &id->topic_id);
    id->index = codec_below(codec, id->index, TOPIC_PARTITIONS_MAX);
}

void codec_id(struct codec *codec, uint64_t *value)
{
    if (codec->out) {
        put_u64(buffer_extend(codec->out, sizeof *value), *value);
        return;
    }
    struct slice bytes = take(codec, sizeof *value);
    *value = bytes.size ? get_u64(bytes.data) : 0;
}

void codec_bytes(struct codec *codec, struct slice *value)
{
    uint64_t size = value->size;
    codec_number(codec, &size);
    if (codec->out)
        buffer_put(codec->out, *value);
    else
        *value = take(codec, size);
}
