/* http_parser.h: gathers one whole request, head and body, from pieces of any size. No I/O.
 * How the bytes were split never changes the result. */
#ifndef LEAT_NET_HTTP_PARSER_H
#define LEAT_NET_HTTP_PARSER_H
#include "net/http_chunked.h"
#include "net/http_head.h"

struct http_limits {
    size_t head_bytes_max;
    /* Asked once for each request that has a body. */
    size_t (*body_limit)(const struct http_request *head);
};

enum http_parser_state { HTTP_PARSER_HEAD, HTTP_PARSER_BODY, HTTP_PARSER_DONE };

/* A zeroed one is ready for a request. */
struct http_parser {
    enum http_parser_state state;
    enum http_fault fault;
    const char *fault_cause;
    struct http_head head; /* `head.request` is the result. */
    struct http_chunked chunked;
    struct buffer body; /* Grows as bytes arrive, whatever length was declared. */
    size_t body_bytes_max;
    uint64_t body_bytes_left; /* Of a declared length. After a fault: what is still to come. */
};

/* Copies bytes from the front of `input`. Once the state is DONE, the rest is the next request. */
void http_parser_feed(struct http_parser *parser, struct slice *input,
                      const struct http_limits *limits);
/* Lowers the limit of a body that has begun. */
void http_parser_limit_body(struct http_parser *parser, size_t bytes_max);
/* Ends the request with a fault, and drops its body. */
void http_parser_fail(struct http_parser *parser, enum http_fault fault, const char *cause);
/* False while it has seen nothing but empty lines. */
bool http_parser_has_begun(const struct http_parser *parser);
/* The memory that it holds. */
size_t http_parser_capacity(const struct http_parser *parser);
/* Readies it for another request, and keeps its memory. */
void http_parser_reset(struct http_parser *parser);
/* Leaves it zeroed. */
void http_parser_free(struct http_parser *parser);
#endif
