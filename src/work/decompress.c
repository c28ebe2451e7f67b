#include "work/decompress.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/invariant.h"

#define STEP_BYTES (128 * KIB)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

static const char cut_short[] = "it ends too early";

/* These stop once `out` is over the size. They return NULL, or words that name the fault. */
static const char *inflate_gzip(struct slice in, size_t size_max, struct buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)in.data, .avail_in = (uInt)in.size};
    INVARIANT(inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK);
    int status = Z_OK;
    while (status == Z_OK && out->size <= size_max) {
        stream.next_out = (Bytef *)buffer_reserve(out, STEP_BYTES);
        stream.avail_out = STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += STEP_BYTES - stream.avail_out;
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream);
    }
    const char *fault = stream.msg ? stream.msg : cut_short;
    inflateEnd(&stream);
    return status == Z_STREAM_END ? NULL : fault;
}

static const char *inflate_zstd(struct slice in, size_t size_max, struct buffer *out)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    INVARIANT(context);
    ZSTD_inBuffer input = {in.data, in.size, 0};
    size_t status;
    bool has_more;
    do {
        ZSTD_outBuffer output = {buffer_reserve(out, STEP_BYTES), STEP_BYTES, 0};
        status = ZSTD_decompressStream(context, &output, &input);
        out->size += output.pos;
        has_more = input.pos < input.size || (status != 0 && output.pos == output.size);
    } while (!ZSTD_isError(status) && has_more && out->size <= size_max);
    ZSTD_freeDCtx(context);
    if (ZSTD_isError(status))
        return ZSTD_getErrorName(status);
    return status == 0 ? NULL : cut_short;
}

enum decompress_result decompress(enum compression compression, struct slice in, size_t size_max,
                                  struct buffer *out, struct error *error)
{
    bool gzip = compression == COMPRESSION_GZIP;
    const char *fault = (gzip ? inflate_gzip : inflate_zstd)(in, size_max, out);
    if (out->size > size_max)
        return DECOMPRESS_TOO_LARGE;
    if (fault)
        error_set(error, "invalid %s body: %s", gzip ? "gzip" : "zstd", fault);
    return fault ? DECOMPRESS_CORRUPT : DECOMPRESS_OK;
}
