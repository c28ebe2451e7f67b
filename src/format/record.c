#include "format/record.h"

#include "format/codec.h"

enum {
    HAS_KEY = 1 << 0,
    HAS_HEADERS = 1 << 1,
    HAS_SUBJECT = 1 << 2,
    HAS_ID = 1 << 3,
    HAS_DUE = 1 << 4,
    HAS_GROUP = 1 << 5,
    NO_COPY = 1 << 6,
    IS_SEALED = 1 << 7,
    IS_TOMBSTONE = 1 << 8,
    FLAGS_BOUND = 1 << 9,
};

static uint32_t flags_of(const struct record *record)
{
    return (record->key.size ? HAS_KEY : 0) | (record->headers.size ? HAS_HEADERS : 0) |
           (record->subject.size ? HAS_SUBJECT : 0) | (record->id.size ? HAS_ID : 0) |
           (record->due_ms ? HAS_DUE : 0) | (record->group ? HAS_GROUP : 0) |
           (record->no_copy ? NO_COPY : 0) | (record->is_sealed ? IS_SEALED : 0) |
           (record->is_tombstone ? IS_TOMBSTONE : 0);
}

static void code_fields(struct codec *codec, struct record *record)
{
    uint32_t flags = codec_below(codec, flags_of(record), FLAGS_BOUND);
    if (flags & HAS_KEY)
        codec_bytes(codec, &record->key);
    if (flags & HAS_HEADERS)
        codec_bytes(codec, &record->headers);
    if (flags & HAS_SUBJECT)
        codec_bytes(codec, &record->subject);
    if (flags & HAS_ID)
        codec_bytes(codec, &record->id);
    if (flags & HAS_DUE)
        codec_number(codec, &record->due_ms);
    if (flags & HAS_GROUP)
        codec_number(codec, &record->group);
    if (flags & IS_SEALED)
        codec_bytes(codec, &record->seals);
    record->no_copy = flags & NO_COPY;
    record->is_sealed = flags & IS_SEALED;
    record->is_tombstone = flags & IS_TOMBSTONE;
}

void record_put(struct buffer *out, const struct record *record)
{
    struct record fields = *record;
    code_fields(&(struct codec){.out = out}, &fields);
    buffer_put(out, record->payload);
}

bool record_parse(struct slice bytes, struct record *record)
{
    struct codec codec = {.in = bytes};
    *record = (struct record){0};
    code_fields(&codec, record);
    record->payload = codec.in;
    return !codec.failed;
}

void record_put_header(struct buffer *headers, struct slice name, struct slice value)
{
    struct codec codec = {.out = headers};
    codec_bytes(&codec, &name);
    codec_bytes(&codec, &value);
}

bool record_take_header(struct slice *headers, struct slice *name, struct slice *value)
{
    struct codec codec = {.in = *headers};
    *name = *value = (struct slice){0};
    codec_bytes(&codec, name);
    codec_bytes(&codec, value);
    *headers = codec.in;
    return !codec.failed;
}
