#include "net/http_discard.h"

static bool is_within_limit(const struct http_discard *discard)
{
    const struct http_chunked *chunked = &discard->chunked;
    return discard->declared_bytes_left <= HTTP_DISCARD_BYTES_MAX &&
           chunked->chunk_bytes_left <= HTTP_DISCARD_BYTES_MAX &&
           chunked->data_bytes + chunked->chunk_bytes_left <= HTTP_DISCARD_BYTES_MAX;
}

bool http_discard_begin(struct http_discard *discard, const struct http_parser *parser)
{
    const struct http_framing *framing = &parser->head.framing;
    *discard = (struct http_discard){
        .declared_bytes_left = parser->body_bytes_left,
        .is_in_chunks = framing->chunked && parser->chunked.state != HTTP_CHUNKED_DONE,
        .chunked = parser->chunked,
    };
    if (parser->fault != HTTP_FAULT_NONE && parser->fault != HTTP_FAULT_BODY_TOO_LARGE &&
        parser->fault != HTTP_FAULT_BUDGET_FULL)
        return false;
    /* A client that asked first may or may not go on to send its body. */
    bool has_begun =
        parser->chunked.data_bytes || parser->body_bytes_left < framing->content_length;
    return !http_discard_is_open(discard) ||
           ((has_begun || !framing->expects_continue) && is_within_limit(discard));
}

bool http_discard_feed(struct http_discard *discard, struct slice *input)
{
    if (!discard->is_in_chunks) {
        size_t count = (size_t)MIN(discard->declared_bytes_left, input->size);
        *input = slice_after(*input, count);
        discard->declared_bytes_left -= count;
        return true;
    }
    while (http_chunked_next(&discard->chunked, input).size)
        continue;
    discard->is_in_chunks = discard->chunked.state != HTTP_CHUNKED_DONE;
    return discard->chunked.state != HTTP_CHUNKED_MALFORMED && is_within_limit(discard);
}
