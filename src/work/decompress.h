/* decompress.h: undoes gzip and zstd, up to a size. It may take long, so it belongs in a job. */
#ifndef LEAT_WORK_DECOMPRESS_H
#define LEAT_WORK_DECOMPRESS_H
#include "base/buffer.h"
#include "base/error.h"

enum compression { COMPRESSION_GZIP, COMPRESSION_ZSTD };
enum decompress_result { DECOMPRESS_OK, DECOMPRESS_CORRUPT, DECOMPRESS_TOO_LARGE };

/* `out` must be empty. Sets `error` with DECOMPRESS_CORRUPT. Joined streams count as one. */
enum decompress_result decompress(enum compression compression, struct slice in, size_t size_max,
                                  struct buffer *out, struct error *error);
#endif
