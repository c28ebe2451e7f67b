/* http_discard.h: passes over the rest of a refused body, so that its connection can take another
 * request. No I/O, and no memory. */
#ifndef LEAT_NET_HTTP_DISCARD_H
#define LEAT_NET_HTTP_DISCARD_H
#include "net/http_parser.h"

#define HTTP_DISCARD_BYTES_MAX (32 * MIB)

/* A zeroed one has nothing to pass over. */
struct http_discard {
    uint64_t declared_bytes_left;
    bool is_in_chunks;
    struct http_chunked chunked;
};

/* Takes over where the parser stands. False if the start of the next request cannot be found. */
bool http_discard_begin(struct http_discard *discard, const struct http_parser *parser);
/* Takes the body's bytes from the front of `input`. False if they turn out malformed or too many.
 */
bool http_discard_feed(struct http_discard *discard, struct slice *input);

static inline bool http_discard_is_open(const struct http_discard *discard)
{
    return discard->declared_bytes_left || discard->is_in_chunks;
}
#endif
