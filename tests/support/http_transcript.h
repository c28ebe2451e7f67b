/* http_transcript.h: what the HTTP parser makes of a byte stream, as text that can be compared.
 * The unit tests and the fuzz target share it. */
#ifndef LEAT_TESTS_HTTP_TRANSCRIPT_H
#define LEAT_TESTS_HTTP_TRANSCRIPT_H
#include "base/invariant.h"
#include "base/memory.h"
#include "net/http_parser.h"

/* "METHOD path query name=value,... body;" for a request, and "!cause" for a fault. */
static inline void http_transcribe_request(const struct http_parser *parser, struct buffer *out)
{
    if (parser->fault) {
        buffer_put_char(out, '!');
        if (parser->fault == HTTP_FAULT_MALFORMED)
            buffer_put_text(out, parser->fault_cause);
        else
            buffer_put_text(out, parser->fault == HTTP_FAULT_HEAD_TOO_LARGE ? "head" : "body");
        return;
    }
    const struct http_request *request = &parser->head.request;
    INVARIANT(request->body.size <= parser->body_bytes_max);
    buffer_printf(out, "%.*s %.*s %.*s ", SLICE_PRINT(request->method), SLICE_PRINT(request->path),
                  SLICE_PRINT(request->query));
    for (size_t i = 0; i < request->header_count; i++)
        buffer_printf(out, "%.*s=%.*s,", SLICE_PRINT(request->headers[i].name),
                      SLICE_PRINT(request->headers[i].value));
    buffer_put_char(out, ' ');
    buffer_put(out, request->body);
    buffer_put_char(out, ';');
}

/* Feeds a copy that is freed at once, so a sanitizer sees any pointer kept into the input. */
static inline void http_transcribe_piece(struct http_parser *parser, struct slice piece,
                                         const struct http_limits *limits, struct buffer *out)
{
    char *copy = memcpy(memory_alloc(piece.size), piece.data, piece.size);
    for (struct slice rest = {copy, piece.size}; rest.size && !parser->fault;) {
        http_parser_feed(parser, &rest, limits);
        if (parser->state != HTTP_PARSER_DONE) {
            INVARIANT(rest.size == 0);
            break;
        }
        http_transcribe_request(parser, out);
        if (!parser->fault)
            http_parser_reset(parser);
    }
    free(copy);
}

/* Feeds pieces of the given sizes, over and over, until the first fault. An unfinished request
 * shows as "...". The caller frees the result. */
static inline struct buffer http_transcribe(struct slice stream, const struct http_limits *limits,
                                            const size_t *piece_sizes, size_t piece_count)
{
    struct buffer out = {0};
    struct http_parser parser = {0};
    for (size_t i = 0; stream.size && !parser.fault; i++) {
        struct slice piece = slice_prefix(stream, piece_sizes[i % piece_count]);
        stream = slice_after(stream, piece.size);
        http_transcribe_piece(&parser, piece, limits, &out);
    }
    if (!parser.fault && http_parser_has_begun(&parser))
        buffer_put_text(&out, "...");
    http_parser_free(&parser);
    return out;
}
#endif
