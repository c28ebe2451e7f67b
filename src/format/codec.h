/* codec.h: one function describes a layout, and serves both to write it and to read it. */
#ifndef LEAT_FORMAT_CODEC_H
#define LEAT_FORMAT_CODEC_H
#include "format/batch.h"

/* Start with {.out = ...} to write, or {.in = ...} to read. */
struct codec {
    struct buffer *out;
    struct slice in; /* What is left to read. */
    bool failed;     /* Stays set. Fields read after it are zero or empty. */
};

/* A varint. */
void codec_number(struct codec *codec, uint64_t *value);
/* A varint that must be below `bound`. Returns the value that was written or read. */
uint32_t codec_below(struct codec *codec, uint32_t value, uint32_t bound);
/* A varint of 32 bits. */
void codec_small(struct codec *codec, uint32_t *value);
void codec_flag(struct codec *codec, bool *value);
/* The topic's id, then the index. */
void codec_partition(struct codec *codec, struct partition_id *id);
/* Eight little-endian bytes. */
void codec_id(struct codec *codec, uint64_t *value);
/* A varint size, then the bytes. What is read points into the input. */
void codec_bytes(struct codec *codec, struct slice *value);
#endif
