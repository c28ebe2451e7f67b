#include "format/meta_record.h"

#include "format/codec.h"

static void code_record(struct codec *codec, struct meta_record *record)
{
    record->kind = codec_below(codec, record->kind, META_KIND_COUNT);
    codec_number(codec, &record->term);
    codec_number(codec, &record->index);
    codec_number(codec, &record->value);
    codec_bytes(codec, &record->data);
}

void meta_record_put(struct buffer *out, struct meta_record record)
{
    code_record(&(struct codec){.out = out}, &record);
}

bool meta_record_take(struct slice *in, struct meta_record *record)
{
    struct codec codec = {.in = *in};
    *record = (struct meta_record){0};
    code_record(&codec, record);
    *in = codec.in;
    return !codec.failed;
}
