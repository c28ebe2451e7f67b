/* http_chunked.h: removes chunked framing, from pieces of any size. No I/O, and no memory.
 *
 *     size in hex [; extensions] CRLF  data CRLF  ...  0 CRLF  [name: value CRLF]...  CRLF
 */
#ifndef LEAT_NET_HTTP_CHUNKED_H
#define LEAT_NET_HTTP_CHUNKED_H
#include "base/macros.h"
#include "base/slice.h"

/* Extensions and trailers are dropped. Together they may exceed the data by this much. */
#define HTTP_CHUNKED_EXTRA_BYTES_MAX (16 * KIB)

enum http_chunked_state {
    HTTP_CHUNKED_SIZE,
    HTTP_CHUNKED_AFTER_SIZE,
    HTTP_CHUNKED_EXTENSION,
    HTTP_CHUNKED_DATA,
    HTTP_CHUNKED_AFTER_DATA,
    HTTP_CHUNKED_TRAILER_START,
    HTTP_CHUNKED_TRAILER_NAME,
    HTTP_CHUNKED_TRAILER_VALUE,
    HTTP_CHUNKED_LINE_FEED,
    HTTP_CHUNKED_DONE,
    HTTP_CHUNKED_MALFORMED,
};

/* A zeroed one is ready for a body. */
struct http_chunked {
    enum http_chunked_state state;
    enum http_chunked_state after_line_feed;
    unsigned size_digits;
    uint64_t chunk_bytes_left;
    uint64_t data_bytes;
    uint64_t extra_bytes;
    const char *cause; /* Static words, once malformed. */
};

/* Takes bytes from the front of `input`, and returns the next run of data, which points into it.
 * The run is empty if the input ran out, or the state became DONE or MALFORMED. */
struct slice http_chunked_next(struct http_chunked *chunked, struct slice *input);
#endif
