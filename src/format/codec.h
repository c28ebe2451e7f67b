/* codec.h: one function describes a layout, and serves both to write it and to read it. */
#ifndef LEAT_FORMAT_CODEC_H
#define LEAT_FORMAT_CODEC_H
#include "base/buffer.h"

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
/* Eight little-endian bytes. */
void codec_id(struct codec *codec, uint64_t *value);
/* A varint size, then the bytes. What is read points into the input. */
void codec_bytes(struct codec *codec, struct slice *value);
#endif
