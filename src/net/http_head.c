#include "net/http_head.h"

#include "net/http_syntax.h"

#define TEXT_CAPACITY_MIN 256
#define BLOCK_BYTES 16
#define TLS_HANDSHAKE_BYTE 0x16

/* The functions that return `const char *` give the cause of a refusal, or NULL. */

static void move_slice(struct slice *slice, const char *from, const char *to)
{
    if (slice->data)
        slice->data = to + (slice->data - from);
}

/* Doubles, so that moving the slices costs linear time in all. */
static void grow_text(struct http_head *head, size_t extra)
{
    struct buffer old = head->text;
    head->text = (struct buffer){0};
    buffer_reserve(&head->text, MAX(old.size + extra, MAX(old.capacity * 2, TEXT_CAPACITY_MIN)));
    buffer_put(&head->text, buffer_slice(&old));

    move_slice(&head->request.method, old.data, head->text.data);
    move_slice(&head->request.path, old.data, head->text.data);
    move_slice(&head->request.query, old.data, head->text.data);
    ARRAY_EACH (header, &head->headers) {
        move_slice(&header->name, old.data, head->text.data);
        move_slice(&header->value, old.data, head->text.data);
    }
    buffer_free(&old);
}

static inline bool run_has_control(const char *run, size_t size)
{
    unsigned char found = 0;
    for (size_t i = 0; i < size; i++)
        found |= http_is_control(run[i]);
    return found;
}

/* Compilers check a block of a fixed size with vector instructions. The last one may overlap. */
static bool has_control(struct slice text)
{
    if (text.size < BLOCK_BYTES)
        return run_has_control(text.data, text.size);
    size_t last = text.size - BLOCK_BYTES;
    for (size_t start = 0; start < last; start += BLOCK_BYTES) {
        if (run_has_control(text.data + start, BLOCK_BYTES))
            return true;
    }
    return run_has_control(text.data + last, BLOCK_BYTES);
}

static bool is_token(struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!http_token_lower(text.data[i]))
            return false;
    }
    return text.size > 0;
}

/* Drops the scheme and authority of an absolute target. False if it is not one. */
static bool skip_origin(struct slice *target)
{
    struct slice scheme = slice_cut(target, ':');
    if (!slice_equal_folded(scheme, SLICE("http")) && !slice_equal_folded(scheme, SLICE("https")))
        return false;
    if (!slice_starts_with(*target, SLICE("//")))
        return false;
    size_t end = 2;
    while (end < target->size && target->data[end] != '/' && target->data[end] != '?')
        end++;
    *target = slice_after(*target, end);
    return end > 2;
}

static const char *parse_request_line(struct http_head *head, struct slice line)
{
    if (has_control(line) || memchr(line.data, '\t', line.size))
        return "control character in the request line";
    struct slice method = slice_cut(&line, ' ');
    struct slice target = slice_cut(&line, ' ');
    if (!is_token(method))
        return "invalid method";
    if (target.size == 0 || line.size == 0 || memchr(line.data, ' ', line.size))
        return "the request line is not a method, a target and a version";

    head->framing.is_http_1_0 = slice_equal(line, SLICE("HTTP/1.0"));
    if (!head->framing.is_http_1_0 && !slice_equal(line, SLICE("HTTP/1.1")))
        return "unsupported HTTP version";
    if (target.data[0] != '/' && !slice_equal(target, SLICE("*")) && !skip_origin(&target))
        return "invalid request target";

    head->request.method = method;
    head->request.path = slice_cut(&target, '?');
    head->request.query = target;
    return NULL;
}

static const char *note_content_length(struct http_framing *framing, struct slice value)
{
    int64_t length = 0;
    if (!slice_to_int64(value, &length) || value.data[0] == '+' || value.data[0] == '-')
        return "invalid Content-Length";
    if (framing->has_content_length && framing->content_length != (uint64_t)length)
        return "conflicting Content-Length headers";
    framing->has_content_length = true;
    framing->content_length = (uint64_t)length;
    return NULL;
}

static void note_connection(struct http_framing *framing, struct slice options)
{
    while (options.size) {
        struct slice option = slice_trim(slice_cut(&options, ','));
        framing->asks_close |= slice_equal_folded(option, SLICE("close"));
        framing->asks_keep_alive |= slice_equal_folded(option, SLICE("keep-alive"));
    }
}

static const char *note_header(struct http_framing *framing, struct http_header header)
{
    if (slice_equal(header.name, SLICE("content-length")))
        return note_content_length(framing, header.value);

    if (slice_equal(header.name, SLICE("host"))) {
        if (framing->has_host)
            return "more than one Host header";
        framing->has_host = true;
    } else if (slice_equal(header.name, SLICE("transfer-encoding"))) {
        if (framing->chunked || !slice_equal_folded(header.value, SLICE("chunked")))
            return "unsupported Transfer-Encoding";
        framing->chunked = true;
    } else if (slice_equal(header.name, SLICE("connection"))) {
        note_connection(framing, header.value);
    } else if (slice_equal(header.name, SLICE("expect")) && !framing->is_http_1_0) {
        framing->expects_continue |= slice_equal_folded(header.value, SLICE("100-continue"));
    }
    return NULL;
}

/* `line` is followed by its CR, which ends the scan of the name. */
static const char *parse_header(struct http_head *head, char *line, size_t size)
{
    size_t colon = 0;
    for (char lower; (lower = http_token_lower(line[colon])) != 0; colon++)
        line[colon] = lower;
    if (line[colon] == ' ' || line[colon] == '\t')
        return colon ? "space in a header name or before its colon" : "folded header line";
    if (colon == size)
        return "header without a colon";
    if (colon == 0 || line[colon] != ':')
        return "invalid header name";

    struct slice value = {line + colon + 1, size - colon - 1};
    if (has_control(value))
        return "control character in a header value";
    struct http_header header = {{line, colon}, slice_trim(value)};
    *ARRAY_PUSH(&head->headers) = header;
    return note_header(&head->framing, header);
}

static const char *finish(struct http_head *head)
{
    const struct http_framing *framing = &head->framing;
    if (framing->chunked && framing->has_content_length)
        return "both Content-Length and Transfer-Encoding";
    if (framing->chunked && framing->is_http_1_0)
        return "Transfer-Encoding in an HTTP/1.0 request";
    if (!framing->has_host && !framing->is_http_1_0)
        return "missing Host header";

    if (head->request.path.size == 0)
        head->request.path = SLICE("/");
    head->request.headers = head->headers.items;
    head->request.header_count = head->headers.count;
    return NULL;
}

static enum http_head_result judge(struct http_head *head, const char *cause,
                                   enum http_head_result otherwise)
{
    head->cause = cause;
    return cause ? HTTP_HEAD_MALFORMED : otherwise;
}

/* The text ends with a line feed. */
static enum http_head_result parse_last_line(struct http_head *head)
{
    bool is_first = head->line_start == 0;
    char *line = head->text.data + head->line_start;
    size_t size = head->text.size - head->line_start;
    if (size < 2 || line[size - 2] != '\r')
        return judge(head, "line ends without a carriage return", HTTP_HEAD_MORE);
    size -= 2;

    if (is_first && size == 0) {
        head->text.size = 0;
        return HTTP_HEAD_MORE;
    }
    head->line_start = head->text.size;
    if (is_first)
        return judge(head, parse_request_line(head, (struct slice){line, size}), HTTP_HEAD_MORE);
    if (size == 0)
        return judge(head, finish(head), HTTP_HEAD_DONE);
    if (head->headers.count == HTTP_HEADERS_MAX)
        return HTTP_HEAD_TOO_LARGE;
    return judge(head, parse_header(head, line, size), HTTP_HEAD_MORE);
}

/* Another protocol may never send a line feed, so it is told at once. */
static const char *check_first_byte(char c)
{
    if (http_token_lower(c) || c == '\r' || c == '\n')
        return NULL;
    return c == TLS_HANDSHAKE_BYTE ? "TLS handshake on a plain HTTP port" : "invalid method";
}

enum http_head_result http_head_feed(struct http_head *head, struct slice *input, size_t bytes_max)
{
    enum http_head_result result = HTTP_HEAD_MORE;
    while (result == HTTP_HEAD_MORE && input->size) {
        if (head->text.size == 0 && (head->cause = check_first_byte(input->data[0])) != NULL)
            return HTTP_HEAD_MALFORMED;
        struct slice piece = slice_prefix(*input, bytes_max - head->text.size);
        if (piece.size == 0)
            return HTTP_HEAD_TOO_LARGE;
        const char *line_feed = memchr(piece.data, '\n', piece.size);
        if (line_feed)
            piece.size = (size_t)(line_feed - piece.data) + 1;

        if (head->text.capacity - head->text.size < piece.size)
            grow_text(head, piece.size);
        buffer_put(&head->text, piece);
        *input = slice_after(*input, piece.size);
        if (line_feed)
            result = parse_last_line(head);
    }
    return result;
}

void http_head_reset(struct http_head *head)
{
    head->text.size = head->line_start = head->headers.count = 0;
    head->request = (struct http_request){0};
    head->framing = (struct http_framing){0};
    head->cause = NULL;
}

void http_head_free(struct http_head *head)
{
    buffer_free(&head->text);
    ARRAY_FREE(&head->headers);
    http_head_reset(head);
}
