#include "net/http_parser.h"

void http_parser_fail(struct http_parser *parser, enum http_fault fault, const char *cause)
{
    parser->state = HTTP_PARSER_DONE;
    parser->fault = fault;
    parser->fault_cause = cause;
    parser->head.request.body = (struct slice){0};
    buffer_free(&parser->body);
}

static void finish(struct http_parser *parser)
{
    parser->state = HTTP_PARSER_DONE;
    parser->head.request.body = parser->body.size ? buffer_slice(&parser->body) : SLICE("");
}

void http_parser_limit_body(struct http_parser *parser, size_t bytes_max)
{
    parser->body_bytes_max = MIN(parser->body_bytes_max, bytes_max);
    if (parser->body.size + parser->body_bytes_left > parser->body_bytes_max)
        http_parser_fail(parser, HTTP_FAULT_BODY_TOO_LARGE, NULL);
}

static void begin_body(struct http_parser *parser, const struct http_limits *limits)
{
    parser->body_bytes_left = parser->head.framing.content_length;
    if (parser->body_bytes_left == 0 && !parser->head.framing.chunked) {
        finish(parser);
        return;
    }
    parser->state = HTTP_PARSER_BODY;
    parser->body_bytes_max = SIZE_MAX;
    http_parser_limit_body(parser, limits->body_limit(&parser->head.request));
}

static void feed_head(struct http_parser *parser, struct slice *input,
                      const struct http_limits *limits)
{
    switch (http_head_feed(&parser->head, input, limits->head_bytes_max)) {
    case HTTP_HEAD_MORE:
        break;
    case HTTP_HEAD_DONE:
        begin_body(parser, limits);
        break;
    case HTTP_HEAD_MALFORMED:
        http_parser_fail(parser, HTTP_FAULT_MALFORMED, parser->head.cause);
        break;
    case HTTP_HEAD_TOO_LARGE:
        http_parser_fail(parser, HTTP_FAULT_HEAD_TOO_LARGE, NULL);
        break;
    }
}

static void feed_declared_body(struct http_parser *parser, struct slice *input)
{
    struct slice data = slice_prefix(*input, (size_t)parser->body_bytes_left);
    buffer_put(&parser->body, data);
    *input = slice_after(*input, data.size);
    parser->body_bytes_left -= data.size;
    if (parser->body_bytes_left == 0)
        finish(parser);
}

static void feed_chunked_body(struct http_parser *parser, struct slice *input)
{
    struct http_chunked *chunked = &parser->chunked;
    for (struct slice data; (data = http_chunked_next(chunked, input)).size > 0;) {
        if (data.size + chunked->chunk_bytes_left > parser->body_bytes_max - parser->body.size) {
            http_parser_fail(parser, HTTP_FAULT_BODY_TOO_LARGE, NULL);
            return;
        }
        buffer_put(&parser->body, data);
    }
    if (chunked->state == HTTP_CHUNKED_MALFORMED)
        http_parser_fail(parser, HTTP_FAULT_MALFORMED, chunked->cause);
    else if (chunked->state == HTTP_CHUNKED_DONE)
        finish(parser);
}

void http_parser_feed(struct http_parser *parser, struct slice *input,
                      const struct http_limits *limits)
{
    if (parser->state == HTTP_PARSER_HEAD)
        feed_head(parser, input, limits);
    if (parser->state != HTTP_PARSER_BODY)
        return;
    if (parser->head.framing.chunked)
        feed_chunked_body(parser, input);
    else
        feed_declared_body(parser, input);
}

bool http_parser_has_begun(const struct http_parser *parser)
{
    return parser->state != HTTP_PARSER_HEAD || parser->head.text.size > 0;
}

size_t http_parser_capacity(const struct http_parser *parser)
{
    return parser->head.text.capacity + parser->head.headers.capacity * sizeof(struct http_header) +
           parser->body.capacity;
}

void http_parser_reset(struct http_parser *parser)
{
    http_head_reset(&parser->head);
    parser->state = HTTP_PARSER_HEAD;
    parser->fault = HTTP_FAULT_NONE;
    parser->fault_cause = NULL;
    parser->chunked = (struct http_chunked){0};
    parser->body.size = parser->body_bytes_max = 0;
    parser->body_bytes_left = 0;
}

void http_parser_free(struct http_parser *parser)
{
    http_head_free(&parser->head);
    buffer_free(&parser->body);
    http_parser_reset(parser);
}
