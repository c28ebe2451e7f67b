/* fuzz_http.c: the HTTP parser takes any bytes, and gives one result however they are split. */
#include "fuzz/fuzz.h"
#include "support/http_transcript.h"

#define HEAD_BYTES_MAX 1024
#define BODY_BYTES_MAX 256

static size_t body_limit(UNUSED const struct http_request *head)
{
    return BODY_BYTES_MAX;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct http_limits limits = {HEAD_BYTES_MAX, body_limit};
    struct slice stream = {(const char *)data, size};
    size_t piece_sizes[] = {1, 1 + size % 7, 1 + size % 61};

    struct buffer whole = http_transcribe(stream, &limits, &size, 1);
    for (size_t count = 1; count <= COUNT_OF(piece_sizes); count += 2) {
        struct buffer split = http_transcribe(stream, &limits, piece_sizes, count);
        INVARIANT(slice_equal(buffer_slice(&whole), buffer_slice(&split)));
        buffer_free(&split);
    }
    buffer_free(&whole);
    return 0;
}
