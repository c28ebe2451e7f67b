/* http_response.h: words the head of an answer. No I/O. */
#ifndef LEAT_NET_HTTP_RESPONSE_H
#define LEAT_NET_HTTP_RESPONSE_H
#include <time.h>

#include "base/buffer.h"

/* The Date line, worded once a second. A zeroed one is ready. */
struct http_date {
    time_t second;
    size_t size;
    char line[48];
};

struct http_response {
    unsigned status;
    const char *content_type; /* Or NULL. */
    const char *connection;   /* Or NULL. */
    struct slice date_line;
    struct slice header_lines;
    size_t body_bytes;
};

/* Valid until the next call. */
struct slice http_date_line(struct http_date *date, time_t now);
bool http_status_has_body(unsigned status);
/* Appends the status line, the headers and the empty line. */
void http_response_put_head(struct buffer *out, const struct http_response *response);
#endif
