/* http_head.h: parses a request line and its headers, from pieces of any size. No I/O. */
#ifndef LEAT_NET_HTTP_HEAD_H
#define LEAT_NET_HTTP_HEAD_H
#include "base/array.h"
#include "net/http_exchange.h"

#define HTTP_HEADERS_MAX 1024

enum http_head_result { HTTP_HEAD_MORE, HTTP_HEAD_DONE, HTTP_HEAD_MALFORMED, HTTP_HEAD_TOO_LARGE };

/* What the head says about the body and the connection. */
struct http_framing {
    uint64_t content_length;
    bool has_content_length;
    bool chunked;
    bool is_http_1_0;
    bool asks_close;
    bool asks_keep_alive;
    bool expects_continue;
    bool has_host;
};

/* A zeroed one is ready for a request. */
struct http_head {
    struct buffer text; /* The lines so far. Every slice of `request` points into it. */
    size_t line_start;  /* Lines before this offset are parsed, and never looked at again. */
    ARRAY(struct http_header) headers;
    struct http_request request; /* Its headers are set only once the head is done. */
    struct http_framing framing;
    const char *cause; /* Static words, after HTTP_HEAD_MALFORMED. */
};

/* Copies bytes from the front of `input`, up to the end of the head. Any result but
 * HTTP_HEAD_MORE is final. Empty lines before the request do not count towards `bytes_max`. */
enum http_head_result http_head_feed(struct http_head *head, struct slice *input, size_t bytes_max);
/* Readies it for another request, and keeps its memory. */
void http_head_reset(struct http_head *head);
/* Leaves it zeroed. */
void http_head_free(struct http_head *head);
#endif
